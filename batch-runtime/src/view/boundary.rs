//! What the expansion works out a segment's boundaries with.

use crate::array::key::Key;

/// The lowest index of a key. A backwards range has none: the body skips it, or panics on it.
#[inline(always)]
pub fn lowest<I, K: Key<I>>(_: std::marker::PhantomData<I>, key: K) -> Option<i64> {
    (!key.is_backwards()).then(|| key.span().0)
}

/// The highest index of a key, likewise.
#[inline(always)]
pub fn highest<I, K: Key<I>>(_: std::marker::PhantomData<I>, key: K) -> Option<i64> {
    let (start, len) = (!key.is_backwards()).then(|| key.span())?;
    Some(start.wrapping_add(len as i64).wrapping_sub(1))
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
