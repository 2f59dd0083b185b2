use batch::batch;

fn next(seed: &mut u64) -> u64 { *seed += 1; *seed }

fn borrowed_seed(y: &mut [u64], mut seed: u64) {
    batch!(for i in 0..40 { y[i] = next(&mut seed); });
}

fn main() {}
