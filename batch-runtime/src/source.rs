//! A user's own headers: a [`Source`], or any iterator once it is buffered.

use std::vec;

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

/// Buffers any iterator, so that a `batch!` loop can split it as it does a `Vec`.
///
/// The iterator runs to its end on the calling thread first, and its items are held in one allocation. A loop also
/// takes the iterator itself, and then holds only a wave of its items at a time.
///
/// ```
/// # use batch::batch;
/// let mut stock = std::collections::BTreeMap::from([("bolts", 3), ("nuts", 4)]);
/// batch!(for count in batch::items(stock.values_mut()) { *count *= 10; });
/// assert_eq!(stock["nuts"], 40);
/// ```
pub fn items<I: IntoIterator>(iter: I) -> vec::IntoIter<I::Item> {
    Vec::from_iter(iter).into_iter()
}
