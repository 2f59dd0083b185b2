use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [f64]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), for (i, cell) in u.iter_mut().enumerate() {
        *cell = i as f64;
    })
}

fn main() {}
