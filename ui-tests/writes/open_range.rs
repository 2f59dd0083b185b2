use batch::batch;

fn open_range(y: &mut [f64]) {
    batch!(for i in 0..8 { y[4 * i..].fill(0.0); });
}

fn main() {}
