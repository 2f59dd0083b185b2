//! Rectangular spaces of several counters: `batch::grid` and `collapse`.

use super::IntoSpace;
use super::counter::Counts;
use crate::index::ticks::{Axis, Odometer, Ticks, volume};
use crate::raw::computed::Points;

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
    };
}

grids!(2: A 0, B 1);
grids!(3: A 0, B 1, C 2);
grids!(4: A 0, B 1, C 2, D 3);
grids!(5: A 0, B 1, C 2, D 3, E 4);
grids!(6: A 0, B 1, C 2, D 3, E 4, F 5);
