//! Pools of a test's own, so that other tests do not take its threads.

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Meeting;

/// The sizes on which a result must be the same.
pub const POOL_SIZES: [usize; 4] = [1, 2, 3, 7];

/// A new pool.
pub fn pool(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// Runs `work` on a new pool.
pub fn on_pool<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    pool(threads).install(work)
}

/// Runs `work` on a pool of each of [`POOL_SIZES`].
pub fn on_each_pool(work: impl Fn() + Sync) {
    for threads in POOL_SIZES {
        on_pool(threads, &work);
    }
}

impl Meeting {
    /// Of every thread in the current pool.
    pub fn of_pool() -> Self {
        Self::of(rayon::current_num_threads())
    }
}
