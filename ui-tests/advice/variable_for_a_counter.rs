use batch::batch;

fn variable_for_a_counter(y: &mut [f64], j: usize) {
    batch!(for i in 0..9 { y[j] = i as f64; });
}

fn main() {}
