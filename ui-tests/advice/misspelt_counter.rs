use batch::batch;

fn misspelt_counter(y: &mut [f64]) {
    batch!(for i in 0..9 { y[j] = i as f64; });
}

fn main() {}
