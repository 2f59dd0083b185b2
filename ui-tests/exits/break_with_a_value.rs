use batch::batch;

fn break_with_a_value(x: &[f64]) {
    batch!(for v in x { if *v < 0.0 { break v; } });
}

fn main() {}
