use batch::batch;

trait Wrapping { fn get(&self, at: usize) -> Option<&u8>; }
impl Wrapping for Vec<u8> { fn get(&self, at: usize) -> Option<&u8> { Some(&self[at % 4]) } }

pub fn run(mut y: Vec<u8>) {
    batch!(for i in 0..9 { y[i] = *y.get(i).unwrap(); });
}

fn main() {}
