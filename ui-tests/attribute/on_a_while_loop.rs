#[batch::attr::batch]
fn count_down(mut n: u32) {
    #[batch]
    while n > 0 { n -= 1; }
}

fn main() {}
