use batch::batch;

fn running_sum(x: &[f64], y: &mut [f64], mut sum: f64) {
    batch!(for i in 0..8 { sum += x[i]; y[i] = sum; });
}

fn main() {}
