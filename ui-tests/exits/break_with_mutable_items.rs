use batch::batch;

fn break_with_mutable_items(y: &mut [f64]) {
    batch!(for v in y { if *v < 0.0 { break; } *v = 1.0; });
}

fn main() {}
