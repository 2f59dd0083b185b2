use batch::batch;

fn histogram(bins: &mut [u32], key: &[usize]) {
    batch!(for i in 0..8 { bins[key[i]] += 1; });
}

fn main() {}
