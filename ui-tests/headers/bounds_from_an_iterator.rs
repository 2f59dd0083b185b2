use batch::batch;

fn bounds_from_an_iterator(y: &mut [f64], ends: &std::collections::BTreeMap<usize, usize>) {
    batch!(for (lo, hi) in ends.iter() { y[*lo..*hi].fill(0.0); });
}

fn main() {}
