use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [f64], v: &[f64]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), mutate(v), for i in 1..7 {
        u[i] = v.len() as f64;
    })
}

fn main() {}
