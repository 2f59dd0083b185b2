use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [[f64; 4]]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), for q in 0..4 {
        u[1][q] = 1.0;
    })
}

fn main() {}
