//! Integer ranges as spaces.

use std::hint::assert_unchecked;
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeInclusive};

use super::{Flat, IntoSpace};
use crate::index::interval::Interval;
use crate::int::Int;

/// Consecutive integers. With `WRAPS` they go on past the end of their type, as `0..` does.
pub struct Integers<T, const WRAPS: bool> {
    start: T,
    count: u128,
}

// SAFETY: integers go to any thread, and the count is fixed.
unsafe impl<T: Int, const WRAPS: bool> Flat for Integers<T, WRAPS> {
    type Item = T;
    const IS_WIDE: bool = true;
    const COUNTER_TYPE: Option<Interval> = T::VALUES;

    #[inline(always)]
    fn count(&self) -> u128 {
        self.count
    }

    #[inline(always)]
    unsafe fn at(&self, position: u64) -> T {
        let value = self.start.plus(position.into());
        if !WRAPS && size_of::<T>() < size_of::<i64>() {
            // SAFETY: within the range, the sum does not wrap in `T`. Saying so lets `i as usize` fold.
            unsafe { assert_unchecked(value.to_i64() == self.start.to_i64().wrapping_add(position as i64)) };
        }
        value
    }

    #[inline(always)]
    fn first_counter(&self) -> i64 {
        self.start.to_i64()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Int> IntoSpace for Range<T> {
    type Space = Integers<T, false>;

    #[inline(always)]
    fn into_space(self) -> Self::Space {
        Integers { start: self.start, count: self.start.distance(self.end) }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Int> IntoSpace for RangeInclusive<T> {
    type Space = Integers<T, false>;

    #[inline(always)]
    fn into_space(self) -> Self::Space {
        let (start, end) = (*self.start(), *self.end());
        // A range that has been iterated to its end reports an excluded bound.
        let has_end = start <= end && matches!(self.end_bound(), Bound::Included(_));
        Integers { start, count: start.distance(end).saturating_add(u128::from(has_end)) }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Int> IntoSpace for RangeFrom<T> {
    type Space = Integers<T, true>;

    #[inline(always)]
    fn into_space(self) -> Self::Space {
        Integers { start: self.start, count: 1 << 64 }
    }
}

/// A space whose items are its counters, so that they may index an array that the loop writes.
#[diagnostic::on_unimplemented(
    message = "this index comes from data and not from a range, so two iterations could write one element",
    label = "not a loop counter",
    note = "name the array in `scatter(..)`, which checks each access, or in `accumulate(..)` for `+=`"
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
