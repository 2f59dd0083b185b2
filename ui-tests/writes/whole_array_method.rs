use batch::batch;

fn whole_array_method(y: &mut [f64]) {
    batch!(for i in 0..8 { y[i] /= y.iter().sum::<f64>(); });
}

fn main() {}
