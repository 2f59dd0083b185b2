#[batch::attr::batch]
fn fill(y: &mut [u32], mut count: u32) {
    let mut next = || { count += 1; count };
    #[batch]
    for i in 0..y.len() { y[i] = next(); }
}

fn main() {}
