//! What the dispatch protocol takes from outside, in one place so that its loom models can replace it.

#[cfg(all(test, loom))]
pub(super) use {
    super::models::clock::Instant,
    super::models::pool as rayon_core,
    loom::hint::spin_loop,
    loom::sync::atomic::{AtomicPtr, AtomicU8, AtomicU64, Ordering, fence},
};
#[cfg(not(all(test, loom)))]
pub(super) use {
    ::rayon_core,
    std::hint::spin_loop,
    std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU64, Ordering, fence},
    std::time::Instant,
};

/// Whether this build is the models'. They must take few steps, and the same ones on every run.
pub(super) const IS_MODEL: bool = cfg!(all(test, loom));

/// A value on cache lines of its own. Many CPUs fetch lines in pairs, hence 128.
#[repr(align(128))]
pub(super) struct Padded<T>(pub(super) T);
