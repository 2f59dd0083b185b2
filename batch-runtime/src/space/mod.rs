//! Iteration spaces: what a loop's header becomes.
//!
//! A space gives the item at any position, so that each thread finds its own share without help.

pub mod adapt;
pub mod grid;
#[cfg(feature = "ndarray")]
pub mod ndarray;
pub mod owned;
pub mod range;
pub mod receiver;
pub mod slice;
pub mod source;

use crate::index::interval::Interval;

/// The most axes of a grid, or of an array that a loop writes.
pub const MAX_AXES: usize = 6;

/// The values of one group of counters. Entries past the group's rank are zero.
pub type Counters = [i64; MAX_AXES];

/// The items of a loop, by position.
///
/// Beside its items, a space has groups of *counters*: the integers that a header binds, from which ownership
/// is worked out. A range has one group of one counter, `enumerate` adds a group, and a grid has one group of
/// several. Groups are numbered in the order of the loop's pattern.
///
/// A cursor moves in *runs*, within which finding an item takes no carry.
///
/// # Safety
///
/// - A shared reference may be used on any thread, and items may be made and dropped there.
/// - `len` never changes.
/// - A group without an `extent` is an arithmetic progression in the position, modulo 2⁶⁴.
/// - In a group with an `extent`, every position has a different point of that extent.
pub unsafe trait Space {
    /// What the loop's pattern binds.
    type Item;
    /// A position, with whatever is needed to move on from it cheaply.
    type Cursor: Copy;
    /// Whether an item that the loop does not reach must still be made, in order to drop it.
    const OWNS_ITEMS: bool;
    /// The number of groups of counters.
    const GROUPS: usize;
    /// Whether its runs are long, and step through adjacent numbers. See `Arg::IS_WIDE`.
    const IS_WIDE: bool = false;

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
    /// The item is within the run and the space, and has not been asked for before.
    unsafe fn item(&self, cursor: &Self::Cursor, offset: u64) -> Self::Item;
    /// The counters of that item.
    fn counters(&self, group: usize, cursor: &Self::Cursor, offset: u64) -> Counters;
    /// The values that the counters of a grid's group take.
    fn extent(&self, group: usize) -> Option<Extent>;
    /// The values of a counter's type, if the pattern binds that very counter, and not an item that it numbers.
    #[inline(always)]
    fn counter_type(_group: usize, _axis: usize) -> Option<Interval> {
        None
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
    /// The position is below `count`, and has not been asked for before.
    unsafe fn at(&self, position: u64) -> Self::Item;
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

#[inline(always)]
pub(crate) fn one_counter(value: i64) -> Counters {
    [value, 0, 0, 0, 0, 0]
}

/// A value that can stand after `in`.
#[diagnostic::on_unimplemented(
    message = "`batch!` cannot split a `{Self}` between threads",
    label = "this header cannot be split",
    note = "use a range, a slice, an array or a `Vec` whose items can go to other threads, \
            or wrap the iterator in `batch::items(..)`, which buffers it"
)]
pub trait IntoSpace {
    /// The space it becomes.
    type Space: Space;
    /// Converts.
    fn into_space(self) -> Self::Space;
}

/// Converts the value that a header starts from.
#[inline(always)]
pub fn space<H: IntoSpace<Space = S>, S>(header: H) -> S {
    header.into_space()
}

/// An item that gives no way to write, as one that can be cloned does not.
#[diagnostic::on_unimplemented(
    message = "`break` is refused in a loop over `{Self}` items, since later iterations may already have changed theirs",
    note = "find the index to stop at first, and loop up to it; or iterate by shared reference"
)]
pub trait ReadOnly {}

#[diagnostic::do_not_recommend]
impl<T: Clone> ReadOnly for T {}

/// Requires that a loop with a `break` cannot write through its items.
#[inline(always)]
pub fn read_only<S: Space<Item: ReadOnly>>(space: S) -> S {
    space
}

/// The number of iterations. No program outlives 2⁶⁴ − 1 of them, so any beyond are left out.
#[inline(always)]
pub fn iterations<S: Space>(space: &S) -> u64 {
    u64::try_from(space.len()).unwrap_or(u64::MAX)
}

/// Drops the items at these positions. As in a `Vec`, a panic from one does not spare the others.
///
/// # Safety
///
/// The positions are within the space, and their items are never asked for elsewhere.
#[inline]
pub(crate) unsafe fn discard<S: Space>(space: &S, positions: impl Iterator<Item = u64>) {
    struct Rest<'a, I: Iterator>(&'a mut I);

    impl<I: Iterator> Drop for Rest<'_, I> {
        fn drop(&mut self) {
            self.0.for_each(drop);
        }
    }

    if S::OWNS_ITEMS {
        // SAFETY: the caller's promise.
        let mut items = positions.map(|position| unsafe { space.item(&space.seek(position), 0) });
        let rest = Rest(&mut items);
        rest.0.for_each(drop);
    }
}

/// The values of one counter: `first`, `first + step`, and so on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progression {
    pub(crate) first: i64,
    pub(crate) step: i64,
    pub(crate) count: u64,
}

impl Progression {
    /// The value at a position, without wrapping.
    #[inline(always)]
    pub(crate) fn at(&self, position: u64) -> i128 {
        i128::from(self.first) + i128::from(self.step) * i128::from(position)
    }

    /// The lowest and highest value, without wrapping.
    #[inline(always)]
    pub(crate) fn ends(&self) -> (i128, i128) {
        let (first, last) = (self.at(0), self.at(self.count.saturating_sub(1)));
        if self.step < 0 { (last, first) } else { (first, last) }
    }
}

/// The values of a group of counters, axis by axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub(crate) rank: usize,
    pub(crate) axes: [Progression; MAX_AXES],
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
