use batch::attr::batch;
use batch::halo::Domain;

#[batch]
fn step(domain: &mut Domain<1>, u: &mut [f64]) {
    #[batch(hide_communication(domain, u))]
    for i in 1..7 {
        u[i] = 1.0;
    }
    u[0] = 0.0;
}

fn main() {}
