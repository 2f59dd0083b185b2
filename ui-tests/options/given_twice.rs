use batch::batch;

fn given_twice(y: &mut [f64]) {
    batch!(threads = 2, threads = 4, for i in 0..8 { y[i] = 0.0; });
}

fn main() {}
