use batch::batch;

fn move_closure_with_a_state(mut next: impl FnMut() -> u64 + Copy + Sync, sum: &mut u64) {
    batch!(for v in (0..8).map(move |_| next()) { *sum += v; });
}

fn main() {}
