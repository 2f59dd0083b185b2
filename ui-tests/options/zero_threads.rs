use batch::batch;

fn zero_threads(y: &mut [f64]) {
    batch!(threads = 0, for i in 0..8 { y[i] = 0.0; });
}

fn main() {}
