use batch::batch;

fn carried_value(x: &[f64], y: &mut [f64], mut previous: f64) {
    batch!(for i in 0..8 { y[i] = x[i] - previous; previous = x[i]; });
}

fn main() {}
