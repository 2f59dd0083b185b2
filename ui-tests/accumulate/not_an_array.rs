use batch::batch;

fn not_an_array(bins: &mut [std::collections::VecDeque<u32>], key: &[usize]) {
    batch!(accumulate(bins), for &k in key { bins[0][k] += 1; bins[1][k] += 1; });
}

fn main() {}
