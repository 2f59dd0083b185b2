use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [f64], x: &[u32], best: &mut u32, at: &mut usize) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), for i in 1..7 {
        u[i] = 1.0;
        if x[i] > *best {
            *best = x[i];
            *at = i;
        }
    })
}

fn main() {}
