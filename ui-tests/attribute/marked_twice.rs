#[batch::attr::batch]
fn clear(y: &mut [f64]) {
    #[batch(threads = 2)]
    #[batch(min_batch = 64)]
    for i in 0..y.len() { y[i] = 0.0; }
}

fn main() {}
