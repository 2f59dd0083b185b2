use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [f64], mut wet: usize) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), {
        for i in 1..7 {
            wet += usize::from(u[i] > 0.0);
        }
        for i in 0..wet {
            u[i] = 0.0;
        }
    })
}

fn main() {}
