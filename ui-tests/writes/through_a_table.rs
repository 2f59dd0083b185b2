use batch::batch;

fn through_a_table(y: &mut [f64], to: &[usize]) {
    batch!(for i in 0..8 { y[to[i]] = 0.0; });
}

fn main() {}
