#[batch::attr::batch(threads = 2)]
fn clear(y: &mut [f64]) {
    #[batch]
    for i in 0..y.len() { y[i] = 0.0; }
}

fn main() {}
