use batch::batch;

pub fn run(y: &mut [u8]) {
    batch!(for i in 1..9 { y[i] += 1; y.swap(i - 1, i); });
}

fn main() {}
