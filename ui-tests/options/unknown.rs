use batch::batch;

fn unknown(y: &mut [f64]) {
    batch!(colour = 4, for i in 0..8 { y[i] = 0.0; });
}

fn main() {}
