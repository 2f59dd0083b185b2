use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [f64], table: &[usize]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), scatter(u), for i in 1..7 {
        u[table[i]] = 1.0;
    })
}

fn main() {}
