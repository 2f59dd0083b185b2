//! The iterator adaptors that a header may use, as spaces over spaces.

use super::{Counters, Extent, Space, cursor_is_position, discard, iterations, one_counter};
use crate::index::interval::Interval;
use crate::int::Int;
use crate::int::literal_or;

/// Every `STEP`-th item from `first`: what `rev`, `step_by`, `skip` and `take` become.
pub struct Picked<S, const STEP: i64> {
    inner: S,
    first: u64,
    step: u64,
    count: u128,
}

impl<S: Space, const STEP: i64> Picked<S, STEP> {
    #[inline(always)]
    fn inner_cursor(&self, cursor: u64, offset: u64) -> S::Cursor {
        let step = literal_or(STEP, self.step as i64) as u64;
        self.inner.seek(self.first.wrapping_add(cursor.wrapping_add(offset).wrapping_mul(step)))
    }
}

// SAFETY: the constructors below map positions to distinct positions of `inner`, evenly spaced, and drop the
// items that they pass over.
unsafe impl<S: Space, const STEP: i64> Space for Picked<S, STEP> {
    type Item = S::Item;
    const OWNS_ITEMS: bool = S::OWNS_ITEMS;
    const GROUPS: usize = S::GROUPS;
    const IS_WIDE: bool = S::IS_WIDE && STEP == 1;
    cursor_is_position!();

    #[inline(always)]
    fn len(&self) -> u128 {
        self.count
    }

    #[inline(always)]
    unsafe fn item(&self, cursor: &u64, offset: u64) -> S::Item {
        // SAFETY: this position stands for one of `inner`, which no other stands for.
        unsafe { self.inner.item(&self.inner_cursor(*cursor, offset), 0) }
    }

    #[inline(always)]
    fn counters(&self, group: usize, cursor: &u64, offset: u64) -> Counters {
        self.inner.counters(group, &self.inner_cursor(*cursor, offset), 0)
    }

    #[inline(always)]
    fn extent(&self, group: usize) -> Option<Extent> {
        self.inner.extent(group)
    }

    #[inline(always)]
    fn counter_type(group: usize, axis: usize) -> Option<Interval> {
        S::counter_type(group, axis)
    }
}

/// The length of a space all of whose positions fit a `u64`.
#[inline(always)]
#[track_caller]
fn addressable_len<S: Space>(space: &S) -> u128 {
    let len = space.len();
    assert!(len <= 1 << 64, "batch: `rev`, `step_by` and `skip` take at most 2^64 items; shorten the range");
    len
}

/// What `rev` becomes.
#[inline(always)]
#[track_caller]
pub fn rev<S: Space>(inner: S) -> Picked<S, -1> {
    let count = addressable_len(&inner);
    Picked { inner, first: (count as u64).wrapping_sub(1), step: u64::MAX, count }
}

/// What `step_by` becomes. `STEP` is the step where it is a literal.
#[inline(always)]
#[track_caller]
pub fn step_by<S: Space, const STEP: i64>(inner: S, step: usize) -> Picked<S, STEP> {
    let step = literal_or(STEP, step as i64) as u64;
    assert!(step != 0, "the step of `step_by` must be non-zero");
    let count = match addressable_len(&inner) {
        0 => 0,
        len => u128::from((len - 1) as u64 / step) + 1,
    };
    // SAFETY: these are the positions that the result leaves out.
    unsafe { discard(&inner, (0..iterations(&inner)).filter(|position| position % step != 0)) };
    Picked { inner, first: 0, step, count }
}

/// What `skip` becomes.
#[inline(always)]
#[track_caller]
pub fn skip<S: Space>(inner: S, skipped: usize) -> Picked<S, 1> {
    let count = addressable_len(&inner).saturating_sub(skipped as u128);
    // SAFETY: these are the positions that the result leaves out.
    unsafe { discard(&inner, 0..iterations(&inner).min(skipped as u64)) };
    Picked { inner, first: skipped as u64, step: 1, count }
}

/// What `take` becomes.
#[inline(always)]
pub fn take<S: Space>(inner: S, taken: usize) -> Picked<S, 1> {
    // SAFETY: these are the positions that the result leaves out.
    unsafe { discard(&inner, taken as u64..iterations(&inner)) };
    Picked { count: inner.len().min(taken as u128), inner, first: 0, step: 1 }
}

/// Two spaces in step.
pub struct Zip<A, B>(pub(crate) A, pub(crate) B);

/// What `zip` becomes.
#[inline(always)]
pub fn zip<A: Space, B: Space>(left: A, right: B) -> Zip<A, B> {
    let (left_len, right_len) = (iterations(&left), iterations(&right));
    // SAFETY: the result ends with the shorter space.
    unsafe { discard(&left, right_len..left_len) };
    // SAFETY: likewise.
    unsafe { discard(&right, left_len..right_len) };
    Zip(left, right)
}

// SAFETY: each position is the same position of both spaces, whose groups are kept.
unsafe impl<A: Space, B: Space> Space for Zip<A, B> {
    type Item = (A::Item, B::Item);
    type Cursor = (A::Cursor, B::Cursor);
    const OWNS_ITEMS: bool = A::OWNS_ITEMS || B::OWNS_ITEMS;
    const GROUPS: usize = A::GROUPS + B::GROUPS;
    const IS_WIDE: bool = A::IS_WIDE && B::IS_WIDE;

    #[inline(always)]
    fn len(&self) -> u128 {
        self.0.len().min(self.1.len())
    }

    #[inline(always)]
    fn seek(&self, position: u64) -> Self::Cursor {
        (self.0.seek(position), self.1.seek(position))
    }

    #[inline(always)]
    fn run(&self, cursor: &Self::Cursor) -> u64 {
        self.0.run(&cursor.0).min(self.1.run(&cursor.1))
    }

    #[inline(always)]
    fn advance(&self, cursor: &mut Self::Cursor, by: u64) {
        self.0.advance(&mut cursor.0, by);
        self.1.advance(&mut cursor.1, by);
    }

    #[inline(always)]
    unsafe fn item(&self, cursor: &Self::Cursor, offset: u64) -> Self::Item {
        // SAFETY: the caller's promise holds for both spaces.
        let left = unsafe { self.0.item(&cursor.0, offset) };
        // SAFETY: likewise.
        (left, unsafe { self.1.item(&cursor.1, offset) })
    }

    #[inline(always)]
    fn counters(&self, group: usize, cursor: &Self::Cursor, offset: u64) -> Counters {
        if group < A::GROUPS {
            self.0.counters(group, &cursor.0, offset)
        } else {
            self.1.counters(group - A::GROUPS, &cursor.1, offset)
        }
    }

    #[inline(always)]
    fn extent(&self, group: usize) -> Option<Extent> {
        if group < A::GROUPS { self.0.extent(group) } else { self.1.extent(group - A::GROUPS) }
    }

    #[inline(always)]
    fn counter_type(group: usize, axis: usize) -> Option<Interval> {
        if group < A::GROUPS {
            A::counter_type(group, axis)
        } else {
            B::counter_type(group - A::GROUPS, axis)
        }
    }
}

/// The positions themselves, without end.
pub struct Positions;

// SAFETY: it holds nothing, and its counter is the position.
unsafe impl Space for Positions {
    type Item = usize;
    const OWNS_ITEMS: bool = false;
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

/// Clones of the items of a space of references.
pub struct Cloned<S>(S);

/// What `copied` and `cloned` become.
#[inline(always)]
pub fn cloned<'a, T: Clone + 'a, S: Space<Item = &'a T>>(inner: S) -> Cloned<S> {
    Cloned(inner)
}

// SAFETY: only the items change, and a clone stays on the thread that makes it.
unsafe impl<'a, T: Clone + 'a, S: Space<Item = &'a T>> Space for Cloned<S> {
    type Item = T;
    type Cursor = S::Cursor;
    const OWNS_ITEMS: bool = false;
    const GROUPS: usize = S::GROUPS;
    const IS_WIDE: bool = S::IS_WIDE;

    #[inline(always)]
    fn len(&self) -> u128 {
        self.0.len()
    }

    #[inline(always)]
    fn seek(&self, position: u64) -> S::Cursor {
        self.0.seek(position)
    }

    #[inline(always)]
    fn run(&self, cursor: &S::Cursor) -> u64 {
        self.0.run(cursor)
    }

    #[inline(always)]
    fn advance(&self, cursor: &mut S::Cursor, by: u64) {
        self.0.advance(cursor, by);
    }

    #[inline(always)]
    unsafe fn item(&self, cursor: &S::Cursor, offset: u64) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.0.item(cursor, offset) }.clone()
    }

    #[inline(always)]
    fn counters(&self, group: usize, cursor: &S::Cursor, offset: u64) -> Counters {
        self.0.counters(group, cursor, offset)
    }

    #[inline(always)]
    fn extent(&self, group: usize) -> Option<Extent> {
        self.0.extent(group)
    }
}
