use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [f64], load: fn(usize) -> Result<f64, batch::Error>) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), for i in 1..7 {
        u[i] = load(i)?;
    })
}

fn main() {}
