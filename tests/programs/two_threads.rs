//! A user's first program. It ends only if two threads share its loop.

use std::sync::Barrier;

use batch::batch;

fn main() {
    let (both, mut squares, mut sum) = (Barrier::new(2), [0; 2], 0);
    batch!(
        min_batch = 1,
        for i in 0..2 {
            both.wait();
            squares[i] = (i + 3) * (i + 3);
            sum += squares[i];
        }
    );
    println!("{squares:?} {sum}");
}
