use batch::batch;

fn filter(y: &mut [f64]) {
    batch!(for i in (0..8).filter(|i| i % 2 == 0) { y[i] = 0.0; });
}

fn main() {}
