//! Checks that sharing a site's short calls pays, by running a few of them alone now and then.
//!
//! The cut-off's constants cannot know how far apart the cores are, nor that a loop's threads fight over cache
//! lines or a lock. Such a loop even looks dearer while it is shared, and would stay shared.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use super::cutoff::{LONG_NANOS, SHARE_NANOS};

/// The calls of each kind that are compared. The best counts, since the first find their data in another cache.
const COMPARED: u32 = 4;
/// The measured calls between two audits, for each thread that an audit leaves idle.
const INTERVAL: u32 = 16;
/// After a lost audit, the bar falls by one part in this many with each measured call.
const FORGETTING: u64 = 512;
const LOWEST_BAR: u64 = 2 * SHARE_NANOS;

pub(super) struct Audit {
    /// The measured calls until the verdict. The last `COMPARED` run alone.
    countdown: AtomicU32,
    /// The threads of the last shared call.
    threads: AtomicU32,
    /// The least time for an iteration in the compared calls of each kind.
    shared: AtomicU64,
    alone: AtomicU64,
    /// The least work that is shared, in nanoseconds.
    bar: AtomicU64,
}

impl Audit {
    pub(super) const fn new() -> Self {
        Self {
            countdown: AtomicU32::new(2 * COMPARED),
            threads: AtomicU32::new(2),
            shared: AtomicU64::new(u64::MAX),
            alone: AtomicU64::new(u64::MAX),
            bar: AtomicU64::new(LOWEST_BAR),
        }
    }

    pub(super) fn forget(&self) {
        self.bar.store(LOWEST_BAR, Relaxed);
        self.begin(0);
    }

    fn begin(&self, wait: u32) {
        self.shared.store(u64::MAX, Relaxed);
        self.alone.store(u64::MAX, Relaxed);
        self.countdown.store(wait.saturating_add(2 * COMPARED), Relaxed);
    }

    pub(super) fn least_to_share(&self) -> u64 {
        self.bar.load(Relaxed)
    }

    /// Whether the next call that is not long should run alone, and be measured.
    #[inline]
    pub(super) fn wants_a_call_alone(&self) -> bool {
        self.countdown.load(Relaxed) <= COMPARED
    }

    pub(super) fn note_shared(&self, cost_of_iteration: u64, threads: usize) {
        let countdown = self.countdown.load(Relaxed);
        if countdown <= COMPARED {
            return;
        }
        if countdown <= 2 * COMPARED {
            self.shared.fetch_min(cost_of_iteration, Relaxed);
            self.threads.store(threads as u32, Relaxed);
        }
        self.countdown.store(countdown - 1, Relaxed);
    }

    pub(super) fn note_alone(&self, cost_of_iteration: u64, nanos: u64) {
        let (countdown, bar) = (self.countdown.load(Relaxed), self.bar.load(Relaxed));
        if countdown > COMPARED {
            if bar > LOWEST_BAR {
                self.bar.store(bar - bar.div_ceil(FORGETTING), Relaxed);
            }
            return;
        }
        let alone = self.alone.fetch_min(cost_of_iteration, Relaxed).min(cost_of_iteration);
        if countdown > 1 {
            return self.countdown.store(countdown - 1, Relaxed);
        }
        // Sharing must win clearly, since it also leaves the results in other caches.
        if self.shared.load(Relaxed) < alone - alone / 16 {
            self.begin(INTERVAL.saturating_mul(self.threads.load(Relaxed)));
        } else {
            self.bar.store(nanos.saturating_add(nanos / 2).clamp(LOWEST_BAR, LONG_NANOS), Relaxed);
            self.begin(0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Goes through one audit of a loop that takes 4 µs alone, and returns the shared calls before it.
    fn hold(audit: &Audit, shared_nanos: u64) -> u32 {
        let mut shared_calls = 0;
        while !audit.wants_a_call_alone() {
            audit.note_shared(shared_nanos, 8);
            shared_calls += 1;
        }
        (0..COMPARED).for_each(|_| audit.note_alone(4000, 4000));
        assert!(!audit.wants_a_call_alone());
        shared_calls
    }

    #[test]
    fn a_site_that_gains_stays_shared_and_is_seldom_audited() {
        let audit = Audit::new();
        assert_eq!(hold(&audit, 2000), COMPARED);
        assert_eq!(hold(&audit, 2000), COMPARED + 8 * INTERVAL);
        assert_eq!(audit.least_to_share(), LOWEST_BAR);
    }

    #[test]
    fn a_site_that_loses_runs_alone_for_a_while() {
        let audit = Audit::new();
        hold(&audit, 4100);
        let calls_alone = (0..10_000).take_while(|_| {
            audit.note_alone(4000, 4000);
            audit.least_to_share() > 4000
        });
        assert!((100..400).contains(&calls_alone.count()));
    }
}
