use batch::batch;

fn index_of_the_wrong_type(y: &mut [f64]) {
    batch!(for i in 0..8u32 { y[i] = 0.0; });
}

fn main() {}
