//! Iteration spaces, and the adaptors that a header may put over them.
//!
//! Contract: that of [`Space`]. The item at a position is made at most once, and may be made on any thread.

use std::hint::assert_unchecked;

use super::stream::Consumer;
use crate::index::extent::{Counted, Counters, Extent, MAX_AXES, Progression, one_counter};
use crate::index::int::literal_or;
use crate::index::interval::Interval;
use crate::schedule::cutoff::Site;
use crate::schedule::options::Options;

/// Evenly spaced positions. The step wraps, so that it may go backwards.
#[derive(Clone, Copy)]
pub struct Spaced {
    first: u64,
    step: u64,
    count: u64,
}

impl Spaced {
    #[inline(always)]
    pub(super) fn below(count: u64) -> Self {
        Self { first: 0, step: 1, count }
    }

    #[inline(always)]
    pub(super) fn iter(self) -> impl Iterator<Item = u64> {
        (0..self.count).map(move |at| self.first.wrapping_add(at.wrapping_mul(self.step)))
    }
}

/// The items of a loop, by position.
///
/// Beside its items, a space has groups of *counters*: the integers that a header binds, from which ownership
/// is worked out. A range has one group of one counter, `enumerate` adds a group, and a grid has one group of
/// several. Groups are numbered in the order of the loop's pattern.
///
/// A cursor moves in *runs*, within which finding an item takes no carry.
///
/// A space that owns its items *holds* them at first: it drops them with itself, as it must if the header leaves
/// early. Whoever asks for an item has released it before, through `hold_only`.
///
/// # Safety
///
/// - A shared reference may be used on any thread, and items may be made and dropped there.
/// - `len` never changes.
/// - With `HAS_ROWS`, the `run` of a cursor within the space is not empty, and lies within the space.
/// - A group without an `extent` is an arithmetic progression in the position, modulo 2⁶⁴.
/// - In a group with an `extent`, every position has a different point of that extent.
pub unsafe trait Space {
    /// What the loop's pattern binds.
    type Item;
    /// A position, with whatever is needed to move on from it cheaply.
    type Cursor: Copy;
    /// Whether an item that the loop does not reach must still be made, in order to drop it.
    const OWNS_ITEMS: bool;
    /// Whether an item may be made again, once the first is forgotten: it owns nothing, and making it has no effect.
    /// One that is `Copy` need not be forgotten.
    const REPEATS: bool = false;
    /// The number of groups of counters.
    const GROUPS: usize;
    /// Whether its runs are long, and step through adjacent numbers. See `Arg::IS_WIDE`.
    const IS_WIDE: bool = false;
    /// Whether it is a box, whose runs are its rows.
    const HAS_ROWS: bool = false;
    /// Whether its items come from an iterator, so that a loop over it runs through `stream`.
    const STREAMS: bool = false;

    /// The number of items.
    fn len(&self) -> u128;
    /// The cursor at a position below `len`.
    fn seek(&self, position: u64) -> Self::Cursor;
    /// How many items, at least one, are left in the cursor's run. It may overshoot the end of the space.
    fn run(&self, cursor: &Self::Cursor) -> u64;
    /// Moves on by at most `run` items.
    fn advance(&self, cursor: &mut Self::Cursor, by: u64);
    /// The item `offset` after the cursor.
    ///
    /// # Safety
    ///
    /// The item is within the run and the space, is not held, and has not been asked for before, unless it
    /// [repeats](Self::REPEATS).
    unsafe fn item(&self, cursor: &Self::Cursor, offset: u64) -> Self::Item;
    /// Leaves all items but these to the caller.
    ///
    /// # Safety
    ///
    /// The positions are distinct, and it holds their items.
    #[inline(always)]
    unsafe fn hold_only(&mut self, _positions: Spaced) {}
    /// The counters of that item.
    fn counters(&self, group: usize, cursor: &Self::Cursor, offset: u64) -> Counters;
    /// The values that the counters of a grid's group take.
    fn extent(&self, group: usize) -> Option<Extent>;
    /// The values of a counter's type, if the pattern binds that very counter, and not an item that it numbers.
    #[inline(always)]
    fn counter_type(_group: usize, _axis: usize) -> Option<Interval> {
        None
    }
    /// Hands a loop the iterator. As a method of the space, that way of running is compiled only where it is used.
    ///
    /// # Safety
    ///
    /// Threads may share the loop, its partials and exits are `Send`, and it runs once.
    unsafe fn stream<L: Consumer<Self>>(_consumer: &mut L, _site: &Site, _options: Options) -> L::Output
    where
        Self: Sized,
    {
        unreachable!("the space has no iterator")
    }
}

/// A space that is one run, with one counter.
///
/// # Safety
///
/// As for [`Space`].
pub unsafe trait Flat {
    /// See [`Space::Item`].
    type Item;
    /// See [`Space::OWNS_ITEMS`].
    const OWNS_ITEMS: bool = false;
    /// See [`Space::REPEATS`].
    const REPEATS: bool = false;
    /// See [`Space::IS_WIDE`].
    const IS_WIDE: bool = false;
    /// See [`Space::counter_type`].
    const COUNTER_TYPE: Option<Interval> = None;

    /// The number of items.
    fn count(&self) -> u128;
    /// The item at a position.
    ///
    /// # Safety
    ///
    /// The position is below `count`, is not held, and has not been asked for before.
    unsafe fn at(&self, position: u64) -> Self::Item;
    /// The positions of the items that it drops with itself, if it keeps track of them.
    #[inline(always)]
    fn held(&mut self) -> Option<&mut Spaced> {
        None
    }
    /// The counter at position zero.
    #[inline(always)]
    fn first_counter(&self) -> i64 {
        0
    }
}

/// The cursor methods of a space whose cursor is its position.
macro_rules! cursor_is_position {
    () => {
        type Cursor = u64;

        #[inline(always)]
        fn seek(&self, position: u64) -> u64 {
            position
        }

        #[inline(always)]
        fn run(&self, _: &u64) -> u64 {
            u64::MAX
        }

        #[inline(always)]
        fn advance(&self, cursor: &mut u64, by: u64) {
            *cursor += by;
        }
    };
}
pub(crate) use cursor_is_position;

// SAFETY: `Flat` has the same contract, and the counter rises by one for each position.
unsafe impl<F: Flat> Space for F {
    type Item = F::Item;
    const OWNS_ITEMS: bool = <F as Flat>::OWNS_ITEMS;
    const REPEATS: bool = <F as Flat>::REPEATS;
    const GROUPS: usize = 1;
    const IS_WIDE: bool = <F as Flat>::IS_WIDE;
    cursor_is_position!();

    #[inline(always)]
    fn len(&self) -> u128 {
        self.count()
    }

    #[inline(always)]
    unsafe fn item(&self, cursor: &u64, offset: u64) -> F::Item {
        // SAFETY: the caller's promise is the one that `at` needs.
        unsafe { self.at(cursor.wrapping_add(offset)) }
    }

    #[inline(always)]
    unsafe fn hold_only(&mut self, positions: Spaced) {
        if let Some(held) = self.held() {
            *held = positions;
        }
    }

    #[inline(always)]
    fn counters(&self, _: usize, cursor: &u64, offset: u64) -> Counters {
        one_counter(self.first_counter().wrapping_add(cursor.wrapping_add(offset) as i64))
    }

    #[inline(always)]
    fn extent(&self, _: usize) -> Option<Extent> {
        None
    }

    #[inline(always)]
    fn counter_type(_: usize, axis: usize) -> Option<Interval> {
        if axis == 0 { F::COUNTER_TYPE } else { None }
    }
}

/// The number of iterations. No program outlives 2⁶⁴ − 1 of them, so any beyond are left out.
#[inline(always)]
pub fn iterations<S: Space>(space: &S) -> u64 {
    u64::try_from(space.len()).unwrap_or(u64::MAX)
}

/// How much of the cursor's run lies before `end`.
///
/// # Safety
///
/// The cursor is at `position`, which is below `end` and within the space.
#[inline(always)]
pub(super) unsafe fn run_before<S: Space>(space: &S, cursor: &S::Cursor, position: u64, end: u64) -> u64 {
    let (run, len) = (space.run(cursor), iterations(space));
    if S::HAS_ROWS {
        // SAFETY: the promise of the space.
        unsafe { assert_unchecked(run != 0) };
        // SAFETY: likewise. Where `end` is seen to be the length, rows then become plain nested loops.
        unsafe { assert_unchecked(run <= len - position || len == u64::MAX) };
    }
    run.min(end - position)
}

/// Makes the caller answer for every item: it runs or discards each.
#[inline(always)]
pub(super) fn release<S: Space>(space: &mut S) {
    // SAFETY: there are no positions.
    unsafe { space.hold_only(Spaced::below(0)) };
}

/// Drops the items at these positions.
///
/// # Safety
///
/// The positions are within the space, and their items are not held, and never asked for elsewhere.
#[inline]
pub(crate) unsafe fn discard<S: Space>(space: &S, positions: impl Iterator<Item = u64>) {
    if S::OWNS_ITEMS {
        // SAFETY: the caller's promise.
        drop_each(positions.map(|position| unsafe { space.item(&space.seek(position), 0) }));
    }
}

/// As in a `Vec`, a panic from one item does not spare the others.
#[inline]
pub(super) fn drop_each(mut items: impl Iterator) {
    struct Rest<'a, I: Iterator>(&'a mut I);

    impl<I: Iterator> Drop for Rest<'_, I> {
        fn drop(&mut self) {
            self.0.for_each(drop);
        }
    }

    let rest = Rest(&mut items);
    rest.0.for_each(drop);
}

/// Drops the items at `left_out`, and goes on holding those at `kept`.
///
/// # Safety
///
/// It holds the items at both, and no position comes twice.
#[inline(always)]
unsafe fn narrow<S: Space>(space: &mut S, kept: Spaced, left_out: impl Iterator<Item = u64>) {
    // SAFETY: the caller's promise.
    unsafe { space.hold_only(kept) };
    // SAFETY: likewise, and these are no longer held.
    unsafe { discard(space, left_out) };
}

impl Extent {
    /// The extent of any group of a space that is not empty.
    #[inline(always)]
    pub(crate) fn of<S: Space>(space: &S, group: usize) -> Self {
        space.extent(group).unwrap_or_else(|| {
            let mut axes = [Progression::default(); MAX_AXES];
            axes[0] = progression(space, group);
            Self { rank: 1, axes }
        })
    }
}

/// The values of a group of one counter, in a space that is not empty.
#[inline(always)]
pub(crate) fn progression<S: Space>(space: &S, group: usize) -> Progression {
    assert!(space.extent(group).is_none(), "batch: the counters of a grid are not one progression");
    let count = iterations(space);
    let counter = |position| space.counters(group, &space.seek(position), 0)[0];
    let first = counter(0);
    Progression { first, step: if count > 1 { counter(1).wrapping_sub(first) } else { 1 }, count }
}

impl<S: Space> Counted for S {
    type Place = S::Cursor;

    #[inline(always)]
    fn type_of_counter(group: usize, axis: usize) -> Option<Interval> {
        S::counter_type(group, axis)
    }

    #[inline(always)]
    fn extent_of(&self, group: usize) -> Extent {
        Extent::of(self, group)
    }

    #[inline(always)]
    fn counters_at(&self, group: usize, place: &S::Cursor, offset: u64) -> Counters {
        self.counters(group, place, offset)
    }
}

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
    const REPEATS: bool = S::REPEATS;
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
    unsafe fn hold_only(&mut self, Spaced { first, step, count }: Spaced) {
        let first = self.first.wrapping_add(first.wrapping_mul(self.step));
        // SAFETY: these are the positions of `inner` that the caller's stand for.
        unsafe { self.inner.hold_only(Spaced { first, step: step.wrapping_mul(self.step), count }) };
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
pub fn step_by<S: Space, const STEP: i64>(mut inner: S, step: usize) -> Picked<S, STEP> {
    let step = literal_or(STEP, step as i64) as u64;
    assert!(step != 0, "the step of `step_by` must be non-zero");
    let count = match addressable_len(&inner) {
        0 => 0,
        len => u128::from((len - 1) as u64 / step) + 1,
    };
    let left_out = (0..iterations(&inner)).filter(|position| position % step != 0);
    // SAFETY: these are the positions that the result has, and the others.
    unsafe { narrow(&mut inner, Spaced { first: 0, step, count: count as u64 }, left_out) };
    Picked { inner, first: 0, step, count }
}

/// What `skip` becomes.
#[inline(always)]
#[track_caller]
pub fn skip<S: Space>(mut inner: S, skipped: usize) -> Picked<S, 1> {
    let count = addressable_len(&inner).saturating_sub(skipped as u128);
    let left_out = 0..iterations(&inner).min(skipped as u64);
    // SAFETY: these are the positions that the result has, and the others.
    unsafe { narrow(&mut inner, Spaced { first: skipped as u64, step: 1, count: count as u64 }, left_out) };
    Picked { inner, first: skipped as u64, step: 1, count }
}

/// Drops the items from position `end` on.
///
/// # Safety
///
/// It holds all its items, and those from `end` on are never asked for.
#[inline(always)]
unsafe fn truncate<S: Space>(space: &mut S, end: u64) {
    let len = iterations(space);
    // SAFETY: the caller's promise.
    unsafe { narrow(space, Spaced::below(len.min(end)), end..len) };
}

/// What `take` becomes.
#[inline(always)]
pub fn take<S: Space>(mut inner: S, taken: usize) -> Picked<S, 1> {
    // SAFETY: the result ends there.
    unsafe { truncate(&mut inner, taken as u64) };
    Picked { count: inner.len().min(taken as u128), inner, first: 0, step: 1 }
}

/// Two spaces in step.
pub struct Zip<A, B>(pub(crate) A, pub(crate) B);

/// What `zip` becomes.
#[inline(always)]
pub fn zip<A: Space, B: Space>(mut left: A, mut right: B) -> Zip<A, B> {
    let (left_len, right_len) = (iterations(&left), iterations(&right));
    // SAFETY: the result ends with the shorter space.
    unsafe { truncate(&mut left, right_len) };
    // SAFETY: likewise.
    unsafe { truncate(&mut right, left_len) };
    Zip(left, right)
}

// SAFETY: each position is the same position of both spaces, whose groups are kept.
unsafe impl<A: Space, B: Space> Space for Zip<A, B> {
    type Item = (A::Item, B::Item);
    type Cursor = (A::Cursor, B::Cursor);
    const OWNS_ITEMS: bool = A::OWNS_ITEMS || B::OWNS_ITEMS;
    const REPEATS: bool = A::REPEATS && B::REPEATS;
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
    unsafe fn hold_only(&mut self, positions: Spaced) {
        // SAFETY: the caller's promise holds for both spaces.
        unsafe { self.0.hold_only(positions) };
        // SAFETY: likewise.
        unsafe { self.1.hold_only(positions) };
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
