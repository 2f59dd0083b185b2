use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [f64], v: &mut [f64]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u, v), {
        for i in 1..7 {
            u[i] = 1.0;
        }
        for i in 1..7 {
            v[i] = u[i + 1];
        }
    })
}

fn main() {}
