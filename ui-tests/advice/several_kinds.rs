use batch::batch;

fn several_kinds(x: &[usize], y: &mut [usize], bins: &mut [u32], seen: &mut std::collections::BTreeSet<usize>) {
    let mut sum = 0;
    batch!(for i in 0..40 { sum += x[i]; y[i] = sum; bins[x[i]] += 1; seen.insert(x[i]); });
}

fn main() {}
