use batch::batch;

fn missing_comma(y: &mut [f64]) {
    batch!(threads = 2 for i in 0..8 { y[i] = 0.0; });
}

fn main() {}
