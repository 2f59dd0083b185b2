use batch::batch;

fn set(y: &mut [f64], i: usize) { y[i] = 0.0; }

fn mutable_reference_passed_on(y: &mut [f64]) {
    batch!(for i in 0..8 { set(y, i); });
}

fn main() {}
