//! The atomics of the dispatch protocol, in one place so that loom can replace them.

#[cfg(loom)]
pub(super) use loom::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32, AtomicU64, Ordering, fence};
#[cfg(not(loom))]
pub(super) use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU32, AtomicU64, Ordering, fence};

/// A value on cache lines of its own. Many CPUs fetch lines in pairs, hence 128.
#[repr(align(128))]
pub(super) struct Padded<T>(pub(super) T);
