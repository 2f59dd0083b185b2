use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<2>, u: &mut [f64]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), for i in 1..7 {
        for j in 1..7 {
            const WIDTH: usize = 8;
            u[i * WIDTH + j] = 1.0;
        }
    })
}

fn main() {}
