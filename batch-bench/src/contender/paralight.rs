//! The paralight crate, whose pinned workers sleep between loops while the caller waits.

use std::ops::Range;

use paralight::prelude::*;

use super::split::{Pool, share};
use super::{Bins, cpus, pieces};

pub struct Paralight {
    fixed: ThreadPool,
    stealing: ThreadPool,
    threads: usize,
}

impl Paralight {
    pub fn new() -> Self {
        let pool = |range_strategy| {
            let (num_threads, cpu_pinning) =
                (ThreadCount::AvailableParallelism, CpuPinningPolicy::IfSupported);
            ThreadPoolBuilder { num_threads, range_strategy, cpu_pinning }.build()
        };
        Self {
            fixed: pool(RangeStrategy::Fixed),
            stealing: pool(RangeStrategy::WorkStealing),
            threads: cpus(),
        }
    }

    fn even(&mut self, len: usize) -> impl ParallelIterator<Item = Range<usize>> {
        let threads = self.threads;
        (0..threads)
            .into_par_iter()
            .with_thread_pool(&mut self.fixed)
            .map(move |index| share(len, index, threads))
    }
}

// SAFETY: paralight hands out each index once, and joins before these calls return.
unsafe impl Pool for Paralight {
    fn shares(&mut self, len: usize, work: impl Fn(Range<usize>) + Sync) {
        self.even(len).for_each(work);
    }

    fn on_demand(&mut self, len: usize, grain: usize, work: impl Fn(Range<usize>) + Sync) {
        let pieces = (0..len.div_ceil(grain)).into_par_iter().with_thread_pool(&mut self.stealing);
        pieces.for_each(|piece| work(piece * grain..len.min((piece + 1) * grain)));
    }

    fn sum(&mut self, len: usize, work: impl Fn(Range<usize>) -> f64 + Sync) -> f64 {
        self.even(len).map(work).sum()
    }

    fn count(&mut self, len: usize, bins: &mut Bins, work: impl Fn(Range<usize>) -> Bins + Sync) {
        let add = |mut bins: Bins, more: Bins| {
            pieces::add_bins(&mut bins, &more);
            bins
        };
        pieces::add_bins(bins, &self.even(len).map(work).reduce(|| [0; _], add));
    }
}
