//! Recursion through loops. A planned loop takes kilobytes of stack, and one that simply runs takes little.

use std::cell::Cell;

/// A thread that is inside this many planned loops has offered its pool enough to do.
const MOST_LEVELS: u32 = 16;
/// A loop this long is seldom a step of a deep recursion, and may be the work at its end.
const WIDE: u64 = 1024;

thread_local!(static LEVELS: Cell<u32> = const { Cell::new(0) });

/// Counts a planned loop while this thread is inside it.
pub(crate) struct Depth(());

impl Depth {
    #[inline]
    pub(crate) fn enter() -> Self {
        LEVELS.set(LEVELS.get() + 1);
        Self(())
    }
}

impl Drop for Depth {
    #[inline]
    fn drop(&mut self) {
        LEVELS.set(LEVELS.get() - 1);
    }
}

/// Whether a loop of this length should run as one chunk, to save stack.
#[inline]
pub(crate) fn is_deep(len: u64) -> bool {
    len < WIDE && LEVELS.get() >= MOST_LEVELS
}
