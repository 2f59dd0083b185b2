//! The values that one loop of a nest counts through, by position.

use std::iter::{Rev, StepBy};
use std::ops::{Range, RangeInclusive};

use batch_runtime::__private::Int;

/// What can stand after `in` under `hide_communication`.
#[diagnostic::on_unimplemented(
    message = "`hide_communication` cannot cut a loop over `{Self}` into boundary and interior",
    label = "not a range of integers",
    note = "count the cells of each axis with a range, and index the arrays"
)]
pub trait Header: Iterator<Item: Int> {
    /// A stretch of the same values, ascending: order does not matter where each iteration owns its cell.
    type Stretch: Stretch<Item = Self::Item>;
}

#[diagnostic::do_not_recommend]
impl<T: Int> Header for Range<T>
where
    Self: Iterator<Item = T>,
{
    type Stretch = Self;
}

#[diagnostic::do_not_recommend]
impl<T: Int> Header for RangeInclusive<T>
where
    Self: Iterator<Item = T>,
{
    type Stretch = Self;
}

#[diagnostic::do_not_recommend]
impl<H: Header + DoubleEndedIterator> Header for Rev<H> {
    type Stretch = H::Stretch;
}

#[diagnostic::do_not_recommend]
impl<H: Header> Header for StepBy<H> {
    type Stretch = StepBy<H::Stretch>;
}

/// The header of one loop of a box.
pub trait Stretch: Iterator<Item: Int> {
    /// The values from `first` to `last`, which are `step` apart.
    fn between(first: Self::Item, last: Self::Item, step: usize) -> Self;
}

impl<T: Int> Stretch for Range<T>
where
    Self: Iterator<Item = T>,
{
    #[inline]
    fn between(first: T, last: T, _: usize) -> Self {
        first..last.plus(1)
    }
}

impl<T: Int> Stretch for RangeInclusive<T>
where
    Self: Iterator<Item = T>,
{
    #[inline]
    fn between(first: T, last: T, _: usize) -> Self {
        first..=last
    }
}

impl<S: Stretch> Stretch for StepBy<S> {
    #[inline]
    fn between(first: S::Item, last: S::Item, step: usize) -> Self {
        S::between(first, last, 1).step_by(step)
    }
}

/// A header that has been evaluated.
pub struct Counter<S: Stretch> {
    lowest: S::Item,
    step: usize,
    count: usize,
}

/// Reads a header. That of a loop inside an empty one never runs, and is `None`.
#[inline]
#[track_caller]
pub fn counter<H: Header>(header: Option<H>) -> Counter<H::Stretch> {
    let empty = Counter { lowest: Int::from_i64(0), step: 1, count: 0 };
    let Some(mut header) = header else { return empty };
    let count = header.size_hint().1.expect("a loop over cells has at most `usize::MAX` iterations");
    let Some(first) = header.next() else { return empty };
    let Some(second) = header.next() else { return Counter { lowest: first, step: 1, count } };
    let step = usize::try_from(first.min(second).distance(first.max(second)));
    let step = step.expect("a loop over cells has steps of at most `usize::MAX`");
    let lowest = if first < second { first } else { first.plus(-(step as i128) * (count - 1) as i128) };
    Counter { lowest, step, count }
}

impl<S: Stretch> Counter<S> {
    /// The number of iterations.
    #[inline]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The distance between two values.
    #[inline]
    pub fn step(&self) -> usize {
        self.step
    }

    /// The value at a position.
    #[inline]
    pub fn value(&self, position: usize) -> S::Item {
        self.lowest.plus(position as i128 * self.step as i128)
    }

    /// The values at these positions, of which there is at least one.
    #[inline]
    pub fn part(&self, positions: Range<usize>) -> S {
        S::between(self.value(positions.start), self.value(positions.end - 1), self.step)
    }
}
