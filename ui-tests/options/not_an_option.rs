use batch::batch;

fn not_an_option(y: &mut [f64]) {
    batch!(64, for i in 0..8 { y[i] = 0.0; });
}

fn main() {}
