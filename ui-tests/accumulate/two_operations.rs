use batch::batch;

fn two_operations(bins: &mut [u32], key: &[usize]) {
    batch!(accumulate(bins), for &k in key { bins[k] += 1; bins[k / 2] *= 2; });
}

fn main() {}
