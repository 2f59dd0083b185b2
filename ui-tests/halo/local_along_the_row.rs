use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<2>, u: &mut [f64]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), local(left = 0.0), for i in 1..7 {
        for j in 1..7 {
            u[i * 8 + j] = if j == 1 { 0.0 } else { left };
            left = j as f64;
        }
    })
}

fn main() {}
