//! Rectangular spaces of several counters: `batch::grid` and `collapse`.

use std::iter::{Rev, StepBy};
use std::ops::{Range, RangeInclusive};

use super::range::Counts;
use super::{Counters, Extent, IntoSpace, MAX_AXES, Progression, Space};
use crate::index::interval::Interval;
use crate::int::Int;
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
    pub trait Sealed {}
    impl<T> Sealed for super::Range<T> {}
    impl<T> Sealed for super::RangeInclusive<T> {}
    impl<A> Sealed for super::Rev<A> {}
    impl<A> Sealed for super::StepBy<A> {}
}

/// The integers of one axis of a grid: a range, which may be reversed or stepped.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an axis of `collapse` or `batch::grid`",
    note = "use a range of integers, with `.rev()` or `.step_by()` if needed"
)]
pub trait Axis: Iterator<Item: Int> + Sized + sealed::Sealed {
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
    count: u64,
}

impl<A: Axis> Ticks<A> {
    #[inline]
    #[track_caller]
    fn new(axis: Option<A>) -> Self {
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
    fn progression(&self) -> Progression {
        Progression {
            first: self.first.to_i64(),
            step: if A::UNIT { 1 } else { self.step },
            count: self.count,
        }
    }

    #[inline(always)]
    fn value(&self, digit: u64) -> A::Item {
        self.first.plus(i128::from(digit) * i128::from(self.progression().step))
    }
}

/// The points of a rectangular space, in row-major order. See [`grid`].
///
/// ```
/// assert!(batch::grid((0..2, (5..7).rev())).eq([(0, 6), (0, 5), (1, 6), (1, 5)]));
/// ```
pub struct Grid<T> {
    axes: T,
    /// How many points its use as an `Iterator` has taken.
    taken: u64,
}

/// A tuple of two to six ranges.
#[diagnostic::on_unimplemented(message = "`batch::grid` takes a tuple of two to six integer ranges")]
pub trait Axes {
    /// The same tuple, of [`Ticks`].
    type Ticks;
    /// Reads each range.
    fn ticks(self) -> Self::Ticks;
}

/// Every combination of two to six integer ranges, in row-major order, as one space to split.
///
/// Use it where the outer loop alone is too short for the threads. It is also an ordinary iterator.
///
/// ```
/// # use batch::batch;
/// let (rows, columns) = (2, 3);
/// let mut table = vec![0; rows * columns];
/// batch!(for (r, c) in batch::grid((0..rows, 0..columns)) { table[r * columns + c] = 10 * r + c; });
/// assert_eq!(table, [0, 1, 2, 10, 11, 12]);
/// ```
#[inline]
#[track_caller]
pub fn grid<A: Axes<Ticks = T>, T>(ranges: A) -> Grid<T> {
    collapse(ranges.ticks())
}

/// The grid of a tuple of [`Ticks`].
#[inline(always)]
pub fn collapse<T>(axes: T) -> Grid<T> {
    Grid { axes, taken: 0 }
}

/// A [`Grid`] as a space.
pub struct Points<T>(T);

macro_rules! grids {
    ($rank:literal: $($axis:ident $at:tt),*) => {
        impl<$($axis: Axis),*> Axes for ($($axis,)*) {
            type Ticks = ($(Ticks<$axis>,)*);

            #[inline]
            #[track_caller]
            fn ticks(self) -> Self::Ticks {
                ($(Ticks::new(Some(self.$at)),)*)
            }
        }

        impl<$($axis: Axis),*> Iterator for Grid<($(Ticks<$axis>,)*)> {
            type Item = ($($axis::Item,)*);

            fn next(&mut self) -> Option<Self::Item> {
                let counts = [$(self.axes.$at.count),*];
                (u128::from(self.taken) < volume(&counts)).then(|| {
                    let point = Odometer::at(self.taken, counts);
                    self.taken += 1;
                    ($(self.axes.$at.value(point.0[$at]),)*)
                })
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($axis: Axis),*> IntoSpace for Grid<($(Ticks<$axis>,)*)> {
            type Space = Points<($(Ticks<$axis>,)*)>;

            #[inline]
            #[track_caller]
            fn into_space(self) -> Self::Space {
                assert!(self.taken == 0, "batch: a grid that has been partly iterated cannot be split");
                Points(self.axes)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($axis: Axis),*> Counts<($($axis::Item,)*)> for Points<($(Ticks<$axis>,)*)> {}

        // SAFETY: it holds only integers. `Ticks::new` checks that an axis has distinct counters.
        unsafe impl<$($axis: Axis),*> Space for Points<($(Ticks<$axis>,)*)> {
            type Item = ($($axis::Item,)*);
            type Cursor = Odometer<$rank>;
            const OWNS_ITEMS: bool = false;
            const GROUPS: usize = 1;

            #[inline(always)]
            fn len(&self) -> u128 {
                volume(&[$(self.0.$at.count),*])
            }

            #[inline(always)]
            fn seek(&self, position: u64) -> Self::Cursor {
                Odometer::at(position, [$(self.0.$at.count),*])
            }

            #[inline(always)]
            fn run(&self, cursor: &Self::Cursor) -> u64 {
                cursor.run([$(self.0.$at.count),*])
            }

            #[inline(always)]
            fn advance(&self, cursor: &mut Self::Cursor, by: u64) {
                cursor.advance(by, [$(self.0.$at.count),*]);
            }

            #[inline(always)]
            unsafe fn item(&self, cursor: &Self::Cursor, offset: u64) -> Self::Item {
                ($(self.0.$at.value(cursor.0[$at] + if $at == $rank - 1 { offset } else { 0 }),)*)
            }

            #[inline(always)]
            fn counters(&self, _: usize, cursor: &Self::Cursor, offset: u64) -> Counters {
                let mut counters = [0; MAX_AXES];
                $(counters[$at] =
                    self.0.$at.value(cursor.0[$at] + if $at == $rank - 1 { offset } else { 0 }).to_i64();)*
                counters
            }

            #[inline(always)]
            fn extent(&self, _: usize) -> Option<Extent> {
                let mut axes = [Progression::default(); MAX_AXES];
                $(axes[$at] = self.0.$at.progression();)*
                Some(Extent { rank: $rank, axes })
            }

            #[inline(always)]
            fn counter_type(_: usize, axis: usize) -> Option<Interval> {
                *[$($axis::Item::VALUES),*].get(axis)?
            }
        }
    };
}

#[inline]
fn volume(counts: &[u64]) -> u128 {
    counts.iter().fold(1, |volume, &count| volume.saturating_mul(count.into()))
}

grids!(2: A 0, B 1);
grids!(3: A 0, B 1, C 2);
grids!(4: A 0, B 1, C 2, D 3);
grids!(5: A 0, B 1, C 2, D 3, E 4);
grids!(6: A 0, B 1, C 2, D 3, E 4, F 5);
