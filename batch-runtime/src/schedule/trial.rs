//! Checks that sharing pays for a loop that has copies to join, or claims to make.
//!
//! Those costs grow with the loop, so no length is safe from them. A shared call shows about how much of its work
//! was such overhead. If that leaves the gain of a few in a row in doubt, the next call runs alone, which then costs
//! little more.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// The calls that run alone after a first loss. Each further loss in a row doubles them.
const SHORTEST_WAIT: u32 = 8;
const LONGEST_WAIT: u32 = 256;
/// The doubtful calls before a trial, of which the best counts. The first wakes the workers, and finds cold caches.
const DOUBTFUL_CALLS: u32 = 4;
/// A call this long counts twice.
const SLOW_NANOS: u64 = 2_000_000;
/// The doubtful calls that are shared after a win.
const TRUSTED_CALLS: u32 = 32;

thread_local!(static SURPLUS: Cell<u64> = const { Cell::new(0) });

/// Notes work that this thread has done only because its loop is shared.
pub(crate) fn note_surplus(nanos: u64) {
    SURPLUS.set(SURPLUS.get().saturating_add(nanos));
}

/// What has been noted since the last call.
pub(crate) fn take_surplus() -> u64 {
    SURPLUS.take()
}

/// Its numbers only steer, as a site's do.
pub(crate) struct Trial {
    /// The calls that are still to run alone.
    wait: AtomicU32,
    /// How many the last loss cost.
    penalty: AtomicU32,
    trusted: AtomicU32,
    doubts: AtomicU32,
    /// The time of the best doubtful call, and its iterations until a call alone has been compared with it.
    nanos: AtomicU64,
    len: AtomicU64,
}

impl Trial {
    pub(super) const fn new() -> Self {
        Self {
            wait: AtomicU32::new(0),
            penalty: AtomicU32::new(0),
            trusted: AtomicU32::new(0),
            doubts: AtomicU32::new(0),
            nanos: AtomicU64::new(0),
            len: AtomicU64::new(0),
        }
    }

    /// Whether a call of this much work should run alone. A trial says nothing about far longer ones.
    #[inline]
    pub(super) fn wants_alone(&self, estimate: u64) -> bool {
        self.wait.load(Relaxed) != 0 && estimate / 4 <= self.nanos.load(Relaxed)
    }

    /// Notes a shared call that took `nanos` with its joins, and would seem to take `work` alone.
    pub(crate) fn note_shared(&self, len: u64, nanos: u64, work: u64) {
        let trusted = self.trusted.load(Relaxed);
        if nanos < work - work / 4 {
            self.penalty.store(0, Relaxed);
            self.doubts.store(0, Relaxed);
        } else if trusted != 0 && nanos / 2 < self.nanos.load(Relaxed) {
            self.trusted.store(trusted - 1, Relaxed);
        } else {
            let doubts = self.doubts.load(Relaxed);
            if doubts == 0 || !self.is_faster_than(len, nanos) {
                self.nanos.store(nanos, Relaxed);
                self.len.store(len, Relaxed);
            }
            let doubts = doubts + 1 + u32::from(nanos >= SLOW_NANOS);
            self.doubts.store(if doubts < DOUBTFUL_CALLS { doubts } else { 0 }, Relaxed);
            self.wait.store(u32::from(doubts >= DOUBTFUL_CALLS), Relaxed);
        }
    }

    /// Whether the best doubtful call took less for each iteration.
    fn is_faster_than(&self, len: u64, nanos: u64) -> bool {
        u128::from(self.nanos.load(Relaxed)) * u128::from(len)
            < u128::from(nanos) * u128::from(self.len.load(Relaxed))
    }

    pub(crate) fn note_alone(&self, len: u64, nanos: u64) {
        let Some(mut wait) = self.wait.load(Relaxed).checked_sub(1) else { return };
        if self.len.load(Relaxed) != 0 {
            let has_won = self.is_faster_than(len, nanos - nanos / 16);
            self.len.store(0, Relaxed);
            if !has_won {
                wait = (2 * self.penalty.load(Relaxed)).clamp(SHORTEST_WAIT, LONGEST_WAIT);
            }
            self.penalty.store(wait, Relaxed);
            self.trusted.store(if has_won { TRUSTED_CALLS } else { 0 }, Relaxed);
        }
        self.wait.store(wait, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 1,000 calls run alone, if one takes 1 ms alone and seems to take `work`.
    fn calls_alone(shared_nanos: u64, work: u64) -> usize {
        let trial = Trial::new();
        let call = |_: &u32| {
            let is_alone = trial.wants_alone(1_000_000);
            match is_alone {
                true => trial.note_alone(500, 1_000_000),
                false => trial.note_shared(500, shared_nanos, work),
            }
            is_alone
        };
        (0..1000).filter(call).count()
    }

    #[test]
    fn a_clear_gain_is_never_tried_alone() {
        assert_eq!(calls_alone(550_000, 1_000_000), 0);
    }

    #[test]
    fn a_doubtful_gain_is_seldom_tried_alone() {
        assert!((1..40).contains(&calls_alone(700_000, 800_000)));
    }

    #[test]
    fn a_loss_is_seldom_tried_again() {
        assert!((970..1000).contains(&calls_alone(2_000_000, 1_000_000)));
    }

    #[test]
    fn a_far_longer_call_is_shared_after_a_loss() {
        let trial = Trial::new();
        (0..2).for_each(|_| trial.note_shared(500, 2_000_000, 1_000_000));
        trial.note_alone(500, 1_000_000);
        assert!(trial.wants_alone(1_000_000) && !trial.wants_alone(100_000_000));
    }
}
