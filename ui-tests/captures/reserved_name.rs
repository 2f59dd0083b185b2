use batch::batch;

fn reserved_name(y: &mut [f64]) {
    batch!(for i in 0..8 { let __batch_mark_1 = 0.0; y[i] = __batch_mark_1; });
}

fn main() {}
