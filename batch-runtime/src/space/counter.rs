//! Requires that what indexes a written array is a counter.

use std::marker::PhantomData;

use crate::raw::computed::Integers;

/// A space whose items are its counters, so that they may index an array that the loop writes.
#[diagnostic::on_unimplemented(
    message = "this index comes from data and not from a range, so two iterations could write one element",
    label = "not a loop counter",
    note = "name the array in `ordered(..)`; or in `scatter(..)`, which checks each access, or in `accumulate(..)` for \
            `+=`; `enumerate_pixels` gives counters only with the feature `image`"
)]
pub trait Counts<V> {}

#[diagnostic::do_not_recommend]
impl<T, const WRAPS: bool> Counts<T> for Integers<T, WRAPS> {}

/// The type of a loop's counter.
pub struct CounterType<V>(PhantomData<fn() -> V>);

impl<V> CounterType<V> {
    /// One that `check` has yet to settle.
    pub const OPEN: Self = Self(PhantomData);

    /// Requires a space to yield counters, and takes their type from it.
    #[inline(always)]
    pub fn check<S: Counts<V>>(&self, space: S) -> S {
        space
    }

    /// Gives a counter, or a tuple of them, its type.
    #[inline(always)]
    pub fn typed(&self, value: V) -> V {
        value
    }
}
