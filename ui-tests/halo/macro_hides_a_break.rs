use batch::batch;
use batch::halo::Domain;

macro_rules! stop {
    () => {
        if std::hint::black_box(true) {
            break;
        }
    };
}

fn step(domain: &mut Domain<2>, u: &mut [f64]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), for i in 1..7 {
        for j in 1..7 {
            stop!();
            u[i * 8 + j] = 1.0;
        }
    })
}

fn main() {}
