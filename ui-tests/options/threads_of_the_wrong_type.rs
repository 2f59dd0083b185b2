use batch::batch;

fn threads_of_the_wrong_type(y: &mut [f64], count: i32) {
    batch!(threads = count, for i in 0..8 { y[i] = 0.0; });
}

fn main() {}
