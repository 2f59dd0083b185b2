#[batch::attr::batch]
fn clear(y: &mut [f64]) {
    #[batch = "threads = 2"]
    for i in 0..y.len() { y[i] = 0.0; }
}

fn main() {}
