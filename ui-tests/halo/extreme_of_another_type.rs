use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [f64], mut last: char) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), for i in 1..7 {
        u[i] = 1.0;
        last = last.max(char::from(i as u8));
    })
}

fn main() {}
