use batch::batch;

trait Mirror { fn swap(&mut self, a: usize, b: usize); }
impl Mirror for Vec<u8> { fn swap(&mut self, a: usize, b: usize) { self[a] = self[b]; } }

pub fn run(mut y: Vec<u8>) {
    batch!(for i in 0..9 { y.swap(2 * i, 2 * i + 1); });
}

fn main() {}
