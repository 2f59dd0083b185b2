//! The fork_union crate, whose workers spin and whose caller works too.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fork_union::{CacheAligned, SpinMutex, ThreadPool};

use super::split::Pool;
use super::{Bins, cpus, pieces};

pub struct ForkUnion {
    pool: ThreadPool,
    /// The bits of each thread's partial sum.
    sums: Vec<CacheAligned<AtomicU64>>,
}

impl ForkUnion {
    pub fn new() -> Self {
        Self {
            pool: fork_union::spawn(cpus()),
            sums: (0..cpus()).map(|_| CacheAligned(AtomicU64::new(0))).collect(),
        }
    }
}

// SAFETY: fork_union hands out each index once, and joins before these calls return.
unsafe impl Pool for ForkUnion {
    fn shares(&mut self, len: usize, work: impl Fn(Range<usize>) + Sync) {
        fork_union::for_slices(&mut self.pool, len, move |first, count| {
            work(first.task_index..first.task_index + count)
        });
    }

    fn on_demand(&mut self, len: usize, grain: usize, work: impl Fn(Range<usize>) + Sync) {
        fork_union::for_n_dynamic(&mut self.pool, len.div_ceil(grain), move |piece| {
            work(piece.task_index * grain..len.min((piece.task_index + 1) * grain));
        });
    }

    fn sum(&mut self, len: usize, work: impl Fn(Range<usize>) -> f64 + Sync) -> f64 {
        let sums = &self.sums[..len.min(self.sums.len())];
        fork_union::for_slices(&mut self.pool, len, move |first, count| {
            sums[first.thread_index]
                .0
                .store(work(first.task_index..first.task_index + count).to_bits(), Relaxed);
        });
        sums.iter().map(|sum| f64::from_bits(sum.0.load(Relaxed))).sum()
    }

    fn count(&mut self, len: usize, bins: &mut Bins, work: impl Fn(Range<usize>) -> Bins + Sync) {
        let bins = SpinMutex::new(bins);
        self.shares(len, |indices| {
            let counted = work(indices);
            pieces::add_bins(&mut bins.lock(), &counted);
        });
    }
}
