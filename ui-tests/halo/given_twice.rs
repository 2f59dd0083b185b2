use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [f64], v: &mut [f64]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), hide_communication(domain, v), for i in 1..7 {
        u[i] = v[i];
    })
}

fn main() {}
