//! What the expansion works out a segment's boundaries with.

use crate::array::key::Key;

/// The lowest index of a key.
#[inline(always)]
#[track_caller]
pub fn lowest<I, K: Key<I>>(_: std::marker::PhantomData<I>, key: K) -> i64 {
    key.span().0
}

/// The highest index of a key.
#[inline(always)]
#[track_caller]
pub fn highest<I, K: Key<I>>(_: std::marker::PhantomData<I>, key: K) -> i64 {
    let (start, len) = key.span();
    start.wrapping_add(len as i64).wrapping_sub(1)
}

/// The least of the boundaries that there are.
#[inline(always)]
pub fn least<const N: usize>(boundaries: [Option<i64>; N]) -> Option<i64> {
    boundaries.into_iter().flatten().min()
}

/// The greatest of the boundaries that there are.
#[inline(always)]
pub fn greatest<const N: usize>(boundaries: [Option<i64>; N]) -> Option<i64> {
    boundaries.into_iter().flatten().max()
}

/// Evaluates one boundary, in a closure that `?` can leave.
#[inline(always)]
pub fn call(boundary: impl FnOnce() -> Option<i64>) -> Option<i64> {
    boundary()
}
