use batch::batch;

fn open_range_in_a_variable(y: &mut [f64], tail: fn(usize) -> std::ops::RangeFrom<usize>) {
    batch!(for i in 0..8 { y[tail(i)].fill(0.0); });
}

fn main() {}
