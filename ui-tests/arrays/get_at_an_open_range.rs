use batch::batch;

pub fn run(y: &mut [u8], rest: &[std::ops::RangeFrom<usize>]) {
    batch!(scatter(y), for i in 0..9 { y.get_mut(rest[i].clone()).unwrap().fill(0); });
}

fn main() {}
