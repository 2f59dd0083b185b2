use batch::batch;

fn shared_reference(y: &[f64]) {
    batch!(for i in 0..8 { y[i] = 0.0; });
}

fn main() {}
