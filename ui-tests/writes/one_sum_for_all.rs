use batch::batch;

fn one_sum_for_all(y: &mut [f64], x: &[f64]) {
    batch!(for i in 0..8 { y[0] += x[i]; });
}

fn main() {}
