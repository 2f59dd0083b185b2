use batch::batch;

fn value_of_the_wrong_type(y: &mut [f64]) {
    batch!(for i in 0..8 { y[i] = i; });
}

fn main() {}
