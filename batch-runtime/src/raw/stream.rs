//! Spaces for items that the calling thread takes in order: an iterator's, and those of one wave.
//!
//! Contract: that of [`Space`]. Such items come beside a space that has their counters, and whose own items are
//! never asked for. An iterator stays on the thread that made it.

use std::marker::PhantomData;

use super::items::{Moved, SliceItems};
use super::space::{Flat, Space, Spaced, Zip, cursor_is_position, discard, iterations, progression, release};
use crate::index::extent::{Counters, Extent, one_counter};
use crate::index::interval::Interval;
use crate::schedule::cutoff::Site;
use crate::schedule::options::Options;
use crate::schedule::pacing::Pacing;

/// An item that may go to another thread.
#[diagnostic::on_unimplemented(
    message = "`batch!` cannot give items of type `{Self}` to other threads",
    label = "the items of this header",
    note = "what is borrowed must be `Sync`, and anything else `Send`: a type parameter needs a bound, as in `T: Sync`; replace an `Rc` \
            by `Arc` and a `Cell` by an atomic; or bind an iterator that maps them to such values to a variable, and \
            loop over that"
)]
pub trait SentItem: Send {}

#[diagnostic::do_not_recommend]
impl<T: Send> SentItem for T {}

/// A value that passes between an ordered statement and the parallel rest of a body.
#[diagnostic::on_unimplemented(
    message = "this `{Self}` passes between the parallel part of the loop and the calling thread, and is not `Send`",
    note = "use a type that is, such as `Arc` in place of `Rc`; or make the value in the ordered statement that uses it"
)]
pub trait Recorded: Send {}

#[diagnostic::do_not_recommend]
impl<T: Send> Recorded for T {}

/// A value that is known to be `Send`, so that one which is not is reported once, where it is packed.
pub struct Parcel<T>(T, PhantomData<fn(T) -> T>);

// SAFETY: only a value that is `Send` is ever packed, and the type is invariant.
unsafe impl<T> Send for Parcel<T> {}

impl<T> Parcel<T> {
    /// The value.
    #[inline(always)]
    pub fn open(self) -> T {
        self.0
    }

    #[inline(always)]
    pub(crate) fn new(value: T) -> Self
    where
        T: Send,
    {
        Self(value, PhantomData)
    }
}

/// The items of a space, one after another.
pub struct Drawn<S: Space> {
    space: S,
    /// At `next`, unless no item is left.
    cursor: Option<S::Cursor>,
    next: u64,
    end: u64,
}

impl<S: Space> Drawn<S> {
    #[inline(always)]
    pub(crate) fn new(mut space: S) -> Self {
        let end = iterations(&space);
        let cursor = (end != 0).then(|| space.seek(0));
        release(&mut space);
        Self { space, cursor, next: 0, end }
    }

    /// The space, for its counters.
    #[inline(always)]
    pub(crate) fn space(&self) -> &S {
        &self.space
    }
}

impl<S: Space> Iterator for Drawn<S> {
    type Item = S::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<S::Item> {
        let cursor = self.cursor.as_mut().filter(|_| self.next < self.end)?;
        let here = *cursor;
        self.space.advance(cursor, 1);
        self.next += 1;
        // SAFETY: the position is within the space, and is no longer among those that are left.
        Some(unsafe { self.space.item(&here, 0) })
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = usize::try_from(self.end - self.next).ok();
        (left.unwrap_or(usize::MAX), left)
    }
}

impl<S: Space> DoubleEndedIterator for Drawn<S> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<S::Item> {
        self.end = self.end.checked_sub(1).filter(|&last| last >= self.next)?;
        // SAFETY: as in `next`.
        Some(unsafe { self.space.item(&self.space.seek(self.end), 0) })
    }
}

impl<S: Space> ExactSizeIterator for Drawn<S> {}

impl<S: Space> Drop for Drawn<S> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the space was released, and these positions have not been asked for.
        unsafe { discard(&self.space, self.next..self.end) };
    }
}

/// The counters of an iterator that has none: only its positions, without end.
pub struct Unnumbered;

// SAFETY: it holds nothing.
unsafe impl Flat for Unnumbered {
    type Item = ();

    #[inline(always)]
    fn count(&self) -> u128 {
        1 << 64
    }

    #[inline(always)]
    unsafe fn at(&self, _: u64) {}
}

/// The counters of a space that is zipped with an iterator. Those of a grid are lost, so none is used in a proof.
pub struct ZippedCounters<S> {
    /// The first value and the step of each group.
    groups: Vec<(i64, i64)>,
    count: u128,
    of: PhantomData<fn() -> S>,
}

impl<S: Space> ZippedCounters<S> {
    pub(crate) fn of(space: &S) -> Self {
        let group = |group| match space.len() != 0 && space.extent(group).is_none() {
            true => (progression(space, group).first, progression(space, group).step),
            false => (0, 1),
        };
        Self { groups: (0..S::GROUPS).map(group).collect(), count: space.len().min(1 << 64), of: PhantomData }
    }
}

// SAFETY: it holds only integers, and each group is a progression.
unsafe impl<S: Space> Space for ZippedCounters<S> {
    type Item = ();
    const OWNS_ITEMS: bool = false;
    const GROUPS: usize = S::GROUPS;
    cursor_is_position!();

    #[inline(always)]
    fn len(&self) -> u128 {
        self.count
    }

    #[inline(always)]
    unsafe fn item(&self, _: &u64, _: u64) {}

    #[inline(always)]
    fn counters(&self, group: usize, cursor: &u64, offset: u64) -> Counters {
        let (first, step) = self.groups[group];
        one_counter(first.wrapping_add(step.wrapping_mul(cursor.wrapping_add(offset) as i64)))
    }

    #[inline(always)]
    fn extent(&self, _: usize) -> Option<Extent> {
        None
    }
}

/// The methods of a space whose counters are those of `self.counted`, from some position on.
macro_rules! counted_by {
    ($counted:ident, |$this:ident| $start:expr) => {
        const GROUPS: usize = $counted::GROUPS;
        cursor_is_position!();

        #[inline(always)]
        fn counters(&self, group: usize, cursor: &u64, offset: u64) -> Counters {
            let $this = self;
            self.counted.counters(group, &self.counted.seek($start + cursor.wrapping_add(offset)), 0)
        }

        #[inline(always)]
        fn extent(&self, group: usize) -> Option<Extent> {
            self.counted.extent(group)
        }

        #[inline(always)]
        fn counter_type(group: usize, axis: usize) -> Option<Interval> {
            $counted::counter_type(group, axis)
        }
    };
}

/// A loop that is ready to run over the space `S`.
pub trait Consumer<S: Space> {
    /// What it leaves.
    type Output;

    /// The space.
    fn space(&mut self) -> &mut S;
    /// Runs it over these items, in place of the space's.
    ///
    /// # Safety
    ///
    /// As for [`Space::stream`]. The items are `Send`, and the space is not empty.
    #[track_caller]
    unsafe fn consume(
        &mut self,
        items: (S::Item, impl Iterator<Item = S::Item>),
        manner: (&'static Pacing, bool),
        site: &Site,
        options: Options,
    ) -> Self::Output;
}

/// An iterator as a space. Its length is only a bound, unless that is zero.
pub struct Streamed<I: Iterator, C> {
    items: Option<(I::Item, I)>,
    counted: C,
    count: u128,
    pacing: &'static Pacing,
    may_run_ahead: bool,
}

impl<I: Iterator, C: Space> Streamed<I, C> {
    /// `first` has been taken from `rest`.
    #[inline(always)]
    pub(crate) fn new(
        (first, rest): (Option<I::Item>, I),
        counted: C,
        pacing: &'static Pacing,
        may_run_ahead: bool,
    ) -> Self
    where
        I::Item: Send,
    {
        let bound = match first.is_some().then(|| rest.size_hint()) {
            Some((least, Some(most))) if least == most => most as u128 + 1,
            Some(_) => u128::MAX,
            None => 0,
        };
        let (items, count) = (first.map(|first| (first, rest)), counted.len().min(bound));
        Self { items, counted, count, pacing, may_run_ahead }
    }
}

// SAFETY: a shared reference reaches only the counters, which are those of a space that is as long.
unsafe impl<I: Iterator, C: Space> Space for Streamed<I, C> {
    type Item = I::Item;
    const OWNS_ITEMS: bool = false;
    const STREAMS: bool = true;
    counted_by!(C, |_this| 0);

    #[inline(always)]
    fn len(&self) -> u128 {
        self.count
    }

    unsafe fn item(&self, _: &u64, _: u64) -> I::Item {
        unreachable!("an iterator's items are not found by position")
    }

    #[inline(always)]
    #[track_caller]
    unsafe fn stream<L: Consumer<Self>>(consumer: &mut L, site: &Site, options: Options) -> L::Output {
        let this = consumer.space();
        let items = this.items.take().filter(|_| this.count != 0).expect("batch: an empty loop is not run");
        let manner = (this.pacing, this.may_run_ahead);
        // SAFETY: the caller's promise, and `new` requires `Send`.
        unsafe { consumer.consume(items, manner, site, options) }
    }
}

/// Consecutive items of a loop, each with a place `R` for what it records.
pub struct Wave<'a, C, T, R: Send> {
    items: Zip<Moved<Parcel<T>>, SliceItems<&'a mut [R]>>,
    counted: &'a C,
    start: u64,
}

impl<'a, C: Space, T, R: Send> Wave<'a, C, T, R> {
    pub(crate) fn new(items: Vec<Parcel<T>>, records: &'a mut [R], counted: &'a C, start: u64) -> Self {
        assert!(items.len() == records.len(), "batch: each item has its records");
        let is_within = start.checked_add(items.len() as u64).is_some_and(|end| end <= iterations(counted));
        assert!(is_within, "batch: the iterator has more items than it said");
        Self { items: Zip(Moved::new(items), SliceItems::new(records)), counted, start }
    }
}

// SAFETY: the items are those of a space, and the counters are those of consecutive positions of another.
unsafe impl<'a, C: Space, T, R: Send> Space for Wave<'a, C, T, R> {
    type Item = (T, &'a mut R);
    const OWNS_ITEMS: bool = <Moved<Parcel<T>> as Flat>::OWNS_ITEMS;
    counted_by!(C, |this| this.start);

    #[inline(always)]
    fn len(&self) -> u128 {
        self.items.len()
    }

    #[inline(always)]
    unsafe fn item(&self, cursor: &u64, offset: u64) -> Self::Item {
        // SAFETY: the caller's promise.
        let (item, records) = unsafe { self.items.item(&(*cursor, *cursor), offset) };
        (item.open(), records)
    }

    #[inline(always)]
    unsafe fn hold_only(&mut self, positions: Spaced) {
        // SAFETY: the caller's promise.
        unsafe { self.items.hold_only(positions) };
    }
}
