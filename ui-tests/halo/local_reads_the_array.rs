use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [f64]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), local(first = u[1]), for i in 1..7 {
        u[i] += first;
    })
}

fn main() {}
