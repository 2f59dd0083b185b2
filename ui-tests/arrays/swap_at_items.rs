use batch::batch;

pub fn run(y: &mut [u8], chosen: Vec<usize>) {
    batch!(for i in chosen { y.swap(i, i + 20); });
}

fn main() {}
