use batch::batch;

fn helper_under_a_guard(y: &mut [f64], at: fn(usize) -> usize) {
    batch!(for i in 0..8 { if i > 0 { y[at(i - 1)] = 0.0; } });
}

fn main() {}
