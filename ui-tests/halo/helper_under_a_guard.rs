use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<2>, u: &mut [f64], at: fn(usize, usize) -> usize) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), for i in 1..7 {
        for j in 1..7 {
            if j > 1 {
                u[at(i, j - 2)] = 1.0;
            }
        }
    })
}

fn main() {}
