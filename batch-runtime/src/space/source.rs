//! A user's own headers.

use super::{Flat, IntoSpace};
use crate::one_error::Once;

/// A sequence that `batch!` can split, because it can give any of its items directly.
///
/// A `Source`, or a reference to one, may stand after `in`, and takes `.enumerate()`, `.zip()` and the other
/// adaptors there. Its items may repeat, so they do not count as loop counters: to index a written array,
/// use `.enumerate()` or `scatter`.
///
/// ```
/// # use batch::batch;
/// struct Linspace { end: f64, points: usize }
///
/// impl batch::Source for Linspace {
///     type Item = f64;
///     fn len(&self) -> usize { self.points }
///     fn item(&self, index: usize) -> f64 { self.end * index as f64 / (self.points - 1) as f64 }
/// }
///
/// let (times, mut y) = (Linspace { end: 2.0, points: 5 }, [0.0; 5]);
/// batch!(for (i, t) in times.enumerate() { y[i] = t * t; });
/// assert_eq!(y, [0.0, 0.25, 1.0, 2.25, 4.0]);
/// ```
pub trait Source: Sync {
    /// What the loop's pattern binds.
    type Item;

    /// The number of items. It is read once for each loop.
    fn len(&self) -> usize;

    /// The item at an index below `len`. It is asked for at most once in a loop, on any thread.
    fn item(&self, index: usize) -> Self::Item;

    /// Whether there are no items.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<S: Source + ?Sized> Source for &S {
    type Item = S::Item;

    fn len(&self) -> usize {
        S::len(self)
    }

    fn item(&self, index: usize) -> S::Item {
        S::item(self, index)
    }
}

/// A [`Source`] with its length fixed.
pub struct Sourced<S> {
    source: S,
    count: usize,
}

// SAFETY: the source is `Sync`, and its items stay on the thread that makes them.
unsafe impl<S: Source> Flat for Sourced<S> {
    type Item = S::Item;

    #[inline(always)]
    fn count(&self) -> u128 {
        self.count as u128
    }

    #[inline(always)]
    unsafe fn at(&self, position: u64) -> S::Item {
        self.source.item(position as usize)
    }
}

#[diagnostic::do_not_recommend]
impl<S: Source> IntoSpace for S {
    type Space = <S::Item as Once<Sourced<S>>>::Out;

    #[inline]
    fn into_space(self) -> Sourced<S> {
        Sourced { count: self.len(), source: self }
    }
}
