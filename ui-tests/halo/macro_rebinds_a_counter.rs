use batch::batch;
use batch::halo::Domain;

macro_rules! shift {
    ($j:ident) => {
        let $j = $j - 1;
    };
}

fn step(domain: &mut Domain<2>, u: &mut [f64]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), for i in 1..7 {
        for j in 1..7 {
            shift!(j);
            u[i * 8 + j] = 1.0;
        }
    })
}

fn main() {}
