//! Spaces whose items are worked out from the position: ranges, grids, walks and a user's `Source`.
//!
//! Contract: that of [`Space`]. They lend no memory, so what matters is that positions have different counters.

use std::hint::assert_unchecked;

use super::space::{Flat, Space, Zip, cursor_is_position};
use crate::array::walk::{Walk, WalkCursor, WalkSpot};
use crate::index::extent::{Counters, Extent, MAX_AXES, Progression, one_counter};
use crate::index::int::Int;
use crate::index::interval::Interval;
use crate::index::ticks::{Axis, Odometer, Ticks, volume};
use crate::source::Source;

/// Consecutive integers. With `WRAPS` they go on past the end of their type, as `0..` does.
pub struct Integers<T, const WRAPS: bool> {
    start: T,
    count: u128,
}

impl<T: Int> Integers<T, false> {
    /// Those from `start` up to `end`.
    #[inline(always)]
    pub(crate) fn between(start: T, end: T, is_inclusive: bool) -> Self {
        Self { start, count: start.distance(end).saturating_add(u128::from(is_inclusive && start <= end)) }
    }
}

impl<T: Int> Integers<T, true> {
    #[inline(always)]
    pub(crate) fn starting_at(start: T) -> Self {
        Self { start, count: 1 << 64 }
    }
}

// SAFETY: integers go to any thread, and the count is fixed.
unsafe impl<T: Int, const WRAPS: bool> Flat for Integers<T, WRAPS> {
    type Item = T;
    const IS_WIDE: bool = true;
    const REPEATS: bool = true;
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

/// The positions themselves, without end.
pub struct Positions;

// SAFETY: it holds nothing, and its counter is the position.
unsafe impl Space for Positions {
    type Item = usize;
    const OWNS_ITEMS: bool = false;
    const REPEATS: bool = true;
    const GROUPS: usize = 1;
    const IS_WIDE: bool = true;
    cursor_is_position!();

    #[inline(always)]
    fn len(&self) -> u128 {
        u128::MAX
    }

    #[inline(always)]
    unsafe fn item(&self, cursor: &u64, offset: u64) -> usize {
        cursor.wrapping_add(offset) as usize
    }

    #[inline(always)]
    fn counters(&self, _: usize, cursor: &u64, offset: u64) -> Counters {
        one_counter(cursor.wrapping_add(offset) as i64)
    }

    #[inline(always)]
    fn extent(&self, _: usize) -> Option<Extent> {
        None
    }

    #[inline(always)]
    fn counter_type(_: usize, axis: usize) -> Option<Interval> {
        if axis == 0 { usize::VALUES } else { None }
    }
}

/// What `enumerate` becomes.
#[inline(always)]
pub fn enumerate<S: Space>(inner: S) -> Zip<Positions, S> {
    Zip(Positions, inner)
}

/// A grid as a space.
pub struct Points<T>(pub(crate) T);

macro_rules! points {
    ($rank:literal: $($axis:ident $at:tt),*) => {
        // SAFETY: it holds only integers. `Ticks::new` checks that an axis has distinct counters.
        unsafe impl<$($axis: Axis),*> Space for Points<($(Ticks<$axis>,)*)> {
            type Item = ($($axis::Item,)*);
            type Cursor = Odometer<$rank>;
            const REPEATS: bool = true;
            const OWNS_ITEMS: bool = false;
            const GROUPS: usize = 1;
            const HAS_ROWS: bool = true;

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

points!(2: A 0, B 1);
points!(3: A 0, B 1, C 2);
points!(4: A 0, B 1, C 2, D 3);
points!(5: A 0, B 1, C 2, D 3, E 4);
points!(6: A 0, B 1, C 2, D 3, E 4, F 5);

/// A [`Source`] with its length fixed.
pub struct Sourced<S> {
    source: S,
    count: usize,
}

impl<S: Source> Sourced<S> {
    #[inline]
    pub(crate) fn new(source: S) -> Self {
        Self { count: source.len(), source }
    }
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

// SAFETY: it holds only integers, and its counter is the position.
unsafe impl<const N: usize> Space for Walk<N> {
    type Item = WalkSpot<N>;
    type Cursor = WalkCursor<N>;
    const OWNS_ITEMS: bool = false;
    const GROUPS: usize = 1;
    const IS_WIDE: bool = true;

    #[inline(always)]
    fn len(&self) -> u128 {
        Walk::len(self)
    }

    #[inline(always)]
    fn seek(&self, position: u64) -> WalkCursor<N> {
        Walk::seek(self, position)
    }

    #[inline(always)]
    fn run(&self, cursor: &WalkCursor<N>) -> u64 {
        Walk::run(self, cursor)
    }

    #[inline(always)]
    fn advance(&self, cursor: &mut WalkCursor<N>, by: u64) {
        Walk::advance(self, cursor, by);
    }

    #[inline(always)]
    unsafe fn item(&self, cursor: &WalkCursor<N>, offset: u64) -> WalkSpot<N> {
        self.spot(cursor, offset)
    }

    #[inline(always)]
    fn counters(&self, _: usize, cursor: &WalkCursor<N>, offset: u64) -> Counters {
        one_counter((cursor.position + offset) as i64)
    }

    #[inline(always)]
    fn extent(&self, _: usize) -> Option<Extent> {
        None
    }
}
