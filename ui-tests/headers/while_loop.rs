use batch::batch;

fn while_loop(mut n: u32) {
    batch!(while n > 0 { n -= 1; });
}

fn main() {}
