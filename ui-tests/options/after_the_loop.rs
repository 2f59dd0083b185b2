use batch::batch;

fn after_the_loop(y: &mut [f64]) {
    batch!(for i in 0..8 { y[i] = 0.0; }, threads = 2);
}

fn main() {}
