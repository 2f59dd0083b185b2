use batch::batch;

fn break_with_writes(y: &mut [f64]) {
    batch!(for i in 0..8 { if y[i] < 0.0 { break; } y[i] = 1.0; });
}

fn main() {}
