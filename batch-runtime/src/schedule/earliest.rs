//! Of the panics or exits that threads report, the one that the plain loop would have met.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

/// The value from the earliest chunk that has offered one.
pub(crate) struct Earliest<T>(Mutex<Option<(u64, T)>>);

impl<T> Earliest<T> {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// Keeps the value if it is the earliest so far.
    pub(crate) fn offer(&self, position: u64, value: T) {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let loser = match *kept {
            Some((earlier, _)) if earlier <= position => Some(value),
            _ => kept.replace((position, value)).map(|(_, loser)| loser),
        };
        drop(kept);
        // The plain loop would not have made the loser, so a panic from its destructor must not count.
        if let Err(from_drop) = catch_unwind(AssertUnwindSafe(|| drop(loser))) {
            std::mem::forget(from_drop);
        }
    }

    #[inline]
    pub(crate) fn take(&mut self) -> Option<(u64, T)> {
        let kept = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        // Even a store of `None` would have to fetch the line back from the workers.
        if kept.is_some() { kept.take() } else { None }
    }
}
