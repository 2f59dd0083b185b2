//! Values that count their drops, and panics that carry a number.

use std::sync::atomic::{AtomicIsize, Ordering::SeqCst};

static LIVE: AtomicIsize = AtomicIsize::new(0);

/// A value that counts how many of its kind exist, and may panic when it is dropped.
pub struct Tracked {
    pub number: usize,
    pub is_armed: bool,
}

impl Tracked {
    pub fn new(number: usize, is_armed: bool) -> Self {
        LIVE.fetch_add(1, SeqCst);
        Self { number, is_armed }
    }

    pub fn live() -> isize {
        LIVE.load(SeqCst)
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        LIVE.fetch_sub(1, SeqCst);
        if self.is_armed {
            throw(self.number);
        }
    }
}

/// Panics with a number, and prints nothing.
pub fn throw(number: usize) -> ! {
    std::panic::resume_unwind(Box::new(number))
}

/// The result of some work, or the number that it threw.
pub fn caught<R>(work: impl FnOnce() -> R) -> Result<R, usize> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .map_err(|payload| *payload.downcast().expect("the payload is the one that was thrown"))
}
