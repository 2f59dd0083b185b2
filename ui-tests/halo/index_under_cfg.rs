use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<2>, u: &mut [f64]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), for i in 1..7 {
        for j in 1..7 {
            #[cfg(not(test))]
            let cell = i * 8 + j;
            #[cfg(test)]
            let cell = j * 8 + i;
            u[cell] = 1.0;
        }
    })
}

fn main() {}
