use batch::batch;

fn zero_min_batch(y: &mut [f64]) {
    batch!(min_batch = 0, for i in 0..8 { y[i] = 0.0; });
}

fn main() {}
