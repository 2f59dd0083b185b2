use batch::batch;

fn callback_without_sync(y: &mut [f64], f: impl Fn(usize) -> f64) {
    batch!(for i in 0..8 { y[i] = f(i); });
}

fn main() {}
