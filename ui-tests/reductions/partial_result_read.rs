use batch::batch;

fn partial_result_read(y: &mut [u32], mut sum: u32) {
    batch!(reduce(sum, 0, |a, b| a + b), for i in 0..8 { sum += 1; y[i] = sum; });
}

fn main() {}
