use batch::batch;

fn step(u: &mut [f64], v: &mut [f64]) -> Result<(), batch::Error> {
    batch!(hide_communication(u, v), for i in 1..7 {
        v[i] = 1.0;
    })
}

fn main() {}
