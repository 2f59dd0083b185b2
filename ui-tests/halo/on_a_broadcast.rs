use batch::broadcast;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, u: &mut [f64], x: &[f64]) {
    broadcast!(hide_communication(domain, u), u = 2.0 * x);
}

fn main() {}
