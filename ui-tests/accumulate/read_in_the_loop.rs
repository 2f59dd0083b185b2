use batch::batch;

fn read_in_the_loop(bins: &mut [u32], key: &[usize], rank: &mut [u32]) {
    batch!(accumulate(bins), for i in 0..8 { rank[i] = bins[key[i]]; bins[key[i]] += 1; });
}

fn main() {}
