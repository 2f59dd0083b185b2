use batch::batch;

fn state_without_a_value(y: &mut [u32], mut seed: u32) {
    batch!(state(seed), for i in 0..8 { seed += 1; y[i] = seed; });
}

fn main() {}
