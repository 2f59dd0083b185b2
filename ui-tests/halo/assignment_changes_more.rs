use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [f64], inflow: &mut Vec<f64>) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, u), {
        for i in 1..7 {
            u[i] = inflow[i];
        }
        u[0] = inflow.remove(0);
    })
}

fn main() {}
