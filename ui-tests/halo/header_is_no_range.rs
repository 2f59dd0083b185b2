use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [f64], cells: &[usize]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), for i in cells.iter().copied() {
        u[i] = 1.0;
    })
}

fn main() {}
