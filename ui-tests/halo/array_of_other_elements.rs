use batch::batch;
use batch::halo::Domain;

fn step(domain: &mut Domain<1>, names: &mut [String]) -> Result<(), batch::Error> {
    batch!(hide_communication(domain, names), for i in 1..7 {
        names[i] = i.to_string();
    })
}

fn main() {}
