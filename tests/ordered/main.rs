//! Loops whose items the caller takes in order: those with `ordered`, and those over any iterator.

// The plain copies are the loops that people write.
#![allow(clippy::explicit_counter_loop, clippy::manual_flatten, clippy::manual_memcpy)]
#![allow(clippy::assign_op_pattern, clippy::manual_is_multiple_of, clippy::needless_late_init)]

mod adaptors;
mod exits;
mod explain;
mod iterators;
mod options;
mod resources;
mod statements;

/// A seeded generator that is neither `Send` nor `Clone`.
#[derive(Debug)]
struct Dice(u64, std::marker::PhantomData<*const ()>);

impl Dice {
    fn new() -> Self {
        Self(42, std::marker::PhantomData)
    }

    fn roll(&mut self) -> u64 {
        self.0 = mix(self.0);
        self.0 >> 40
    }
}

/// Stands for the slow part of a body.
fn mix(value: u64) -> u64 {
    value.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407).rotate_left(17)
}

fn text() -> String {
    (0..300).map(|line| format!("  w{} W{} x{}\n", line % 7, line % 5, line % 11)).collect()
}
