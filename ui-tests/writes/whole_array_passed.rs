use batch::batch;

fn whole_array_passed(y: &mut [f64], norm: fn(&[f64]) -> f64) {
    batch!(for i in 0..8 { y[i] /= norm(y); });
}

fn main() {}
