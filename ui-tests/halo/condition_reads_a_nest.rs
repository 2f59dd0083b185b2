use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [f64]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), {
        for i in 1..7 {
            u[i] -= 1.0;
        }
        if u[1] < 0.0 {
            u[0] = 0.0;
        }
    })
}

fn main() {}
