use batch::batch;

pub fn run(y: &mut [u8]) {
    batch!(for i in 0..9 { y[i] = y.get(i..).map_or(0, |rest| rest[0]); });
}

fn main() {}
