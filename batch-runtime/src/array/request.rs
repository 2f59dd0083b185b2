//! The part of an array that a method such as `row_mut` asks for, and the indices that `get` finds.
//!
//! Safety does not rest on these: whoever lends a part checks it against the array itself.

use std::ops::{Range, RangeInclusive, RangeTo};

use super::out_of_bounds;
use super::user::Coordinates;
use crate::index::extent::MAX_AXES;

/// The lengths of an array's axes.
#[derive(Clone, Copy)]
pub struct Extents {
    lengths: [usize; MAX_AXES],
    rank: usize,
}

impl Extents {
    #[inline(always)]
    pub(crate) fn new(rank: usize, len: impl Fn(usize) -> usize) -> Self {
        Self { lengths: std::array::from_fn(|axis| if axis < rank { len(axis) } else { 1 }), rank }
    }

    #[inline(always)]
    pub(crate) fn lengths(&self) -> &[usize] {
        &self.lengths[..self.rank]
    }
}

/// What `get` takes.
#[diagnostic::on_unimplemented(
    message = "`batch!` cannot tell which elements an index of type `{Self}` covers",
    note = "use `usize`, a tuple or array of them, or a range with an end"
)]
pub trait Within {
    /// Whether an array with these lengths has it.
    fn is_within(&self, lengths: &[usize]) -> bool;
}

#[diagnostic::do_not_recommend]
impl<I: Coordinates<Int = usize>> Within for I {
    #[inline(always)]
    fn is_within(&self, lengths: &[usize]) -> bool {
        self.to_axes().iter().zip(lengths).all(|(&index, &len)| (index as usize) < len)
    }
}

macro_rules! ranges {
    ($($range:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Within for $range {
            #[inline(always)]
            fn is_within(&self, lengths: &[usize]) -> bool {
                [(); usize::MAX][..lengths[0]].get(self.clone()).is_some()
            }
        }
    )*};
}

ranges!(Range<usize> RangeInclusive<usize> RangeTo<usize>);

/// Evenly spaced indices on one axis.
#[derive(Clone, Copy)]
pub(crate) struct Pick {
    pub(crate) first: usize,
    pub(crate) count: usize,
    pub(crate) step: isize,
    /// Whether it is a range. A single index leaves no axis in an ndarray view.
    #[allow(dead_code, reason = "only ndarray's adapter reads it")]
    pub(crate) is_range: bool,
}

impl Pick {
    /// The index of the element with this number. It is out of bounds where the sum overflows.
    #[inline(always)]
    pub(crate) fn index(&self, number: usize) -> usize {
        usize::try_from(self.first as i128 + number as i128 * self.step as i128).unwrap_or(usize::MAX)
    }
}

/// The indices of a part, for each axis.
#[derive(Clone, Copy)]
pub struct Request {
    name: &'static str,
    extents: Extents,
    pub(crate) picks: [Pick; MAX_AXES],
    /// A bit for each axis of the view that the array does not have.
    #[allow(dead_code, reason = "only ndarray's adapter reads it")]
    pub(crate) new_axes: u64,
}

#[allow(dead_code, reason = "each crate's adapter uses some")]
impl Request {
    /// All of an array.
    #[inline(always)]
    pub(crate) fn whole(name: &'static str, extents: Extents) -> Self {
        let all =
            |axis| Pick { first: 0, count: extents.lengths[axis], step: 1, is_range: axis < extents.rank };
        Self { name, extents, picks: std::array::from_fn(all), new_axes: 0 }
    }

    #[inline(always)]
    pub(crate) fn lengths(&self) -> &[usize] {
        self.extents.lengths()
    }

    /// Keeps one index of an axis.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn at(mut self, axis: usize, index: usize) -> Self {
        let len = self.lengths()[axis];
        if index >= len {
            out_of_bounds(self.name, 0..len as i64, index as i64);
        }
        self.picks[axis] = Pick { first: index, count: 1, step: 1, is_range: false };
        self
    }

    /// Keeps every `step`-th index of a range, from its end if the step is negative.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn along(mut self, axis: usize, Range { start, end }: Range<usize>, step: isize) -> Self {
        let len = self.lengths()[axis];
        if start.max(end) > len {
            out_of_bounds(self.name, 0..len as i64, start.max(end) as i64);
        }
        assert!(step != 0, "the step of a slice of `{}` must not be zero", self.name);
        let count = end.saturating_sub(start).div_ceil(step.unsigned_abs());
        let first = if step < 0 && count != 0 { end - 1 } else { start };
        self.picks[axis] = Pick { first, count, step: if count > 1 { step } else { 1 }, is_range: true };
        self
    }
}
