use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [f64]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), for step in 0..10 {
        for i in 1..7 {
            u[i] += f64::from(step);
        }
    })
}

fn main() {}
