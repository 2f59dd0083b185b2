use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<2>, u: &mut [f64]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), for i in 1..7 {
        for j in 1..7 {
            let mut cell = [i, j];
            cell[1] -= 1;
            u[cell[0] * 8 + cell[1]] = 1.0;
        }
    })
}

fn main() {}
