#[batch::attr::batch]
fn fill(y: &mut [f64], gain: std::cell::Cell<f64>) {
    let get = || gain.get();
    #[batch]
    for i in 0..y.len() { y[i] = get(); }
}

fn main() {}
