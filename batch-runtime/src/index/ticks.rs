//! The axes of a grid, and positions in it. Safety rests on the values of an axis being distinct.

use std::iter::{Rev, StepBy};
use std::ops::{Range, RangeInclusive};

use super::extent::Progression;
use super::int::Int;
use crate::one_error::Once;

/// A position in a box of cells, in row-major order.
#[derive(Clone, Copy)]
pub struct Odometer<const N: usize>(pub(crate) [u64; N]);

impl<const N: usize> Odometer<N> {
    /// Divides, once for each share.
    #[inline]
    pub(crate) fn at(mut position: u64, counts: [u64; N]) -> Self {
        let mut digits = [0; N];
        if position != 0 {
            for axis in (1..N).rev() {
                (digits[axis], position) = (position % counts[axis], position / counts[axis]);
            }
            digits[0] = position;
        }
        Self(digits)
    }

    /// The cells left in the current row.
    #[inline(always)]
    pub(crate) fn run(&self, counts: [u64; N]) -> u64 {
        counts[N - 1] - self.0[N - 1]
    }

    /// Moves along the row, and carries at its end.
    #[inline]
    pub(crate) fn advance(&mut self, by: u64, counts: [u64; N]) {
        self.0[N - 1] += by;
        for axis in (1..N).rev() {
            if self.0[axis] < counts[axis] {
                return;
            }
            self.0[axis] = 0;
            self.0[axis - 1] += 1;
        }
    }
}

mod sealed {
    pub trait SealedAxis {}
    impl<T> SealedAxis for super::Range<T> {}
    impl<T> SealedAxis for super::RangeInclusive<T> {}
    impl<A> SealedAxis for super::Rev<A> {}
    impl<A> SealedAxis for super::StepBy<A> {}
}

/// The integers of one axis of a grid: a range, which may be reversed or stepped.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an axis of `collapse` or `batch::grid`",
    note = "use a range of integers, with `.rev()` or `.step_by()` if needed"
)]
pub trait Axis: Iterator<Item: Int> + Sized + sealed::SealedAxis {
    /// Whether the step is known to be one.
    const UNIT: bool = false;
    /// For [`Once`].
    type Known;
}

#[diagnostic::do_not_recommend]
impl<T: Int> Axis for Range<T>
where
    Self: Iterator<Item = T>,
{
    const UNIT: bool = true;
    type Known = ();
}

#[diagnostic::do_not_recommend]
impl<T: Int> Axis for RangeInclusive<T>
where
    Self: Iterator<Item = T>,
{
    const UNIT: bool = true;
    type Known = ();
}

#[diagnostic::do_not_recommend]
impl<A: Axis + DoubleEndedIterator> Axis for Rev<A> {
    type Known = ();
}

#[diagnostic::do_not_recommend]
impl<A: Axis> Axis for StepBy<A> {
    type Known = ();
}

/// Reads an axis of `collapse`. It is `None` for a loop inside an empty one, whose header never runs.
#[inline(always)]
#[track_caller]
pub fn ticks<A: Axis<Known = K>, K: Once<Ticks<A>, Out = T>, T>(axis: Option<A>) -> T {
    K::pass(Ticks::new(axis))
}

/// The values of an [`Axis`].
pub struct Ticks<A: Axis> {
    first: A::Item,
    step: i64,
    pub(crate) count: u64,
}

impl<A: Axis> Ticks<A> {
    #[inline]
    #[track_caller]
    pub(crate) fn new(axis: Option<A>) -> Self {
        let empty = Self { first: Int::from_i64(0), step: 1, count: 0 };
        let Some(mut axis) = axis else { return empty };
        let count = axis.size_hint().1.expect("batch: an axis of a grid has at most `usize::MAX` values");
        let Some(first) = axis.next() else { return empty };
        let second = if A::UNIT { None } else { axis.next() };
        let step = second.map_or(1, |second| second.to_i64().wrapping_sub(first.to_i64()));
        let gap = second.map_or(1, |second| first.min(second).distance(first.max(second)));
        let fits = gap < 1 << 63 && gap * (count as u128 - 1) < 1 << 64;
        assert!(fits, "batch: an axis of a grid spans less than 2^64, in steps below 2^63");
        Self { first, step, count: count as u64 }
    }

    /// Whether the axis has no values.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    #[inline(always)]
    pub(crate) fn progression(&self) -> Progression {
        Progression {
            first: self.first.to_i64(),
            step: if A::UNIT { 1 } else { self.step },
            count: self.count,
        }
    }

    #[inline(always)]
    pub(crate) fn value(&self, digit: u64) -> A::Item {
        self.first.plus(i128::from(digit) * i128::from(self.progression().step))
    }
}

#[inline]
pub(crate) fn volume(counts: &[u64]) -> u128 {
    counts.iter().fold(1, |volume, &count| volume.saturating_mul(count.into()))
}
