//! A header whose type decides how it runs: split by position if it can be, and otherwise as an iterator.
//!
//! Both kinds have the same methods, so one expansion serves either. One iterator makes all of a header one.

use std::marker::PhantomData;
use std::{iter, option};

use super::tallied::Tallied;
use super::waves::{Supply, manner_with_break};
use crate::index::int::DYNAMIC;
use crate::raw::computed::{Integers, Positions, enumerate};
use crate::raw::space::{self, Cloned, Picked, Space, Zip};
use crate::raw::stream::{Drawn, SentItem, Streamed, Unnumbered, ZippedCounters};
use crate::schedule::pacing::{Manner, Pacing};
use crate::space::counter::Counts;
use crate::space::{IntoSpace, ReadOnly};
use crate::types::TypeOf;

/// The value that a header starts from.
pub struct Opening<H>(pub H);

impl<H: IntoSpace> Opening<H> {
    /// As an inherent method, it is found before [`OpensIterator`].
    #[inline(always)]
    pub fn __batch_open(self) -> Split<H::Space> {
        Split(self.0.into_space())
    }

    /// Leaves out a call of `into_iter`, whose result might not be split, and which a stand-in does not have.
    #[inline(always)]
    pub fn __batch_unless_split<I>(self, _into_iter: impl FnOnce(std::iter::Empty<()>) -> I) -> H {
        self.0
    }
}

/// Opens what cannot be split.
pub trait OpensIterator<H> {
    /// Makes its iterator.
    fn __batch_open(self) -> Stream<H::IntoIter, Unnumbered>
    where
        H: IntoIterator;

    /// Makes the user's call of `into_iter`.
    fn __batch_unless_split<I>(self, into_iter: impl FnOnce(H) -> I) -> I;
}

impl<H> OpensIterator<H> for Opening<H> {
    #[inline(always)]
    fn __batch_open(self) -> Stream<H::IntoIter, Unnumbered>
    where
        H: IntoIterator,
    {
        Stream::new(self.0.into_iter(), Unnumbered)
    }

    #[inline(always)]
    fn __batch_unless_split<I>(self, into_iter: impl FnOnce(H) -> I) -> I {
        into_iter(self.0)
    }
}

/// A header that can be split.
pub struct Split<S>(pub S);

#[diagnostic::do_not_recommend]
impl<S: Counts<V>, V> Counts<V> for Split<S> {}

#[allow(missing_docs, reason = "they are the methods of `Stream`")]
impl<S: Space> Split<S> {
    #[inline(always)]
    #[track_caller]
    pub fn rev(self) -> Split<Picked<S, -1>> {
        Split(space::rev(self.0))
    }

    #[inline(always)]
    #[track_caller]
    pub fn step_by<const STEP: i64>(self, step: usize) -> Split<Picked<S, STEP>> {
        Split(space::step_by(self.0, step))
    }

    #[inline(always)]
    #[track_caller]
    pub fn skip(self, skipped: usize) -> Split<Picked<S, 1>> {
        Split(space::skip(self.0, skipped))
    }

    #[inline(always)]
    pub fn take(self, taken: usize) -> Split<Picked<S, 1>> {
        Split(space::take(self.0, taken))
    }

    #[inline(always)]
    pub fn enumerate(self) -> Split<Zip<Positions, S>> {
        Split(enumerate(self.0))
    }

    #[inline(always)]
    pub fn cloned<'a, T: Clone + 'a>(self) -> Split<Cloned<S>>
    where
        S: Space<Item = &'a T>,
    {
        Split(space::cloned(self.0))
    }

    #[inline(always)]
    pub fn type_of_items(&self) -> TypeOf<S::Item> {
        TypeOf(PhantomData)
    }

    #[inline(always)]
    pub fn with_break(self, _may_write: bool) -> Self
    where
        S::Item: ReadOnly,
    {
        self
    }

    #[inline(always)]
    pub fn with_length(self, _may_exit: bool) -> Self {
        self
    }

    #[inline(always)]
    pub fn space(self, _: &'static Pacing) -> S {
        self.0
    }

    #[inline(always)]
    pub fn supply(self) -> Drawn<S> {
        Drawn::new(self.0)
    }

    #[inline(always)]
    fn stream(self) -> Stream<Drawn<S>, ZippedCounters<S>> {
        let counted = ZippedCounters::of(&self.0);
        Stream::new(Drawn::new(self.0), counted)
    }
}

/// An iterator, beside a space with the counters that its adaptors give it. Its items are those of the plain loop,
/// since the standard adaptors make them.
pub struct Stream<I, C> {
    items: I,
    counted: C,
    may_run_ahead: bool,
}

impl<I, C> Stream<I, C> {
    #[inline(always)]
    fn new(items: I, counted: C) -> Self {
        Self { items, counted, may_run_ahead: true }
    }
}

impl<I: Iterator, C: Space> Stream<I, C> {
    /// The adaptor. An iterator that has a counter and can be reversed knows its length.
    #[inline(always)]
    #[track_caller]
    pub fn rev(self) -> Stream<iter::Rev<I>, Picked<Picked<C, 1>, -1>>
    where
        I: DoubleEndedIterator,
    {
        let (least, most) = self.items.size_hint();
        assert!(
            C::GROUPS == 1 || most == Some(least),
            "batch: this `ExactSizeIterator` has a `size_hint` that is not exact; return `(len, Some(len))` from it"
        );
        let len = most.unwrap_or(usize::MAX);
        Stream::new(self.items.rev(), space::rev(space::take(self.counted, len)))
    }

    /// The adaptor.
    #[inline(always)]
    #[track_caller]
    pub fn step_by<const STEP: i64>(self, step: usize) -> Stream<iter::StepBy<I>, Picked<C, DYNAMIC>> {
        let counted = space::step_by(self.counted, step);
        Stream::new(self.items.step_by(step), counted)
    }

    /// The adaptor.
    #[inline(always)]
    pub fn skip(self, skipped: usize) -> Stream<iter::Skip<I>, Picked<C, 1>> {
        Stream::new(self.items.skip(skipped), space::skip(self.counted, skipped))
    }

    /// The adaptor.
    #[inline(always)]
    pub fn take(self, taken: usize) -> Stream<iter::Take<I>, Picked<C, 1>> {
        Stream::new(self.items.take(taken), space::take(self.counted, taken))
    }

    /// The adaptor.
    #[inline(always)]
    pub fn enumerate(self) -> Stream<iter::Enumerate<I>, Zip<Positions, C>> {
        Stream::new(self.items.enumerate(), enumerate(self.counted))
    }

    /// The adaptor, and `copied`.
    #[inline(always)]
    pub fn cloned<'a, T: Clone + 'a>(self) -> Stream<iter::Cloned<I>, C>
    where
        I: Iterator<Item = &'a T>,
    {
        Stream::new(self.items.cloned(), self.counted)
    }

    /// To ask about.
    #[inline(always)]
    pub fn type_of_items(&self) -> TypeOf<I::Item> {
        TypeOf(PhantomData)
    }

    /// Finds the length, on which what an iteration owns of some array depends.
    pub fn with_length(self, may_exit: bool) -> Stream<Tallied<I>, C> {
        Stream::new(Tallied::new(self.items, may_exit), self.counted)
    }

    /// Keeps the iterations after a `break` from running, if that could show.
    #[inline(always)]
    pub fn with_break(self, may_write: bool) -> Self {
        Self { may_run_ahead: manner_with_break(&self, may_write) == Manner::Free, ..self }
    }

    /// What a loop runs over. It takes the first item, to tell whether there is one.
    #[inline(always)]
    pub fn space<T: SentItem>(mut self, pacing: &'static Pacing) -> Streamed<I, C>
    where
        I: Iterator<Item = T>,
    {
        Streamed::new((self.items.next(), self.items), self.counted, pacing, self.may_run_ahead)
    }

    /// What a loop with `ordered` takes its items from.
    #[inline(always)]
    pub fn supply(self) -> Self {
        self
    }
}

impl<I: Iterator, C: Space> Supply for Stream<I, C> {
    type Item = I::Item;
    type Counted = C;
    const IS_ITERATOR: bool = true;

    #[inline(always)]
    fn next(&mut self) -> Option<I::Item> {
        self.items.next()
    }

    #[inline(always)]
    fn counted(&self) -> &C {
        &self.counted
    }

    /// No trait tells `by_ref()` under any adaptor, the lines of a borrowed reader, or a channel that has no item after
    /// the last one that the loop takes. A wrong yes costs only speed.
    fn is_lent() -> bool {
        let signs = ["&mut ", "::mpsc::", "::mpmc::", "channel::", "::Stdin", "::net::"];
        signs.iter().any(|sign| std::any::type_name::<I>().contains(sign))
    }
}

/// `zip`, of two headers of either kind.
pub trait Zips<Right> {
    /// A [`Split`] if both are.
    type Zipped;
    /// Zips them.
    fn zip(self, right: Right) -> Self::Zipped;
}

impl<A: Space, B: Space> Zips<Split<B>> for Split<A> {
    type Zipped = Split<Zip<A, B>>;

    #[inline(always)]
    fn zip(self, right: Split<B>) -> Self::Zipped {
        Split(space::zip(self.0, right.0))
    }
}

impl<I: Iterator, C: Space, J: Iterator, D: Space> Zips<Stream<J, D>> for Stream<I, C> {
    type Zipped = Stream<iter::Zip<I, J>, Zip<C, D>>;

    #[inline(always)]
    fn zip(self, right: Stream<J, D>) -> Self::Zipped {
        Stream::new(self.items.zip(right.items), space::zip(self.counted, right.counted))
    }
}

impl<S: Space, I: Iterator, C: Space> Zips<Stream<I, C>> for Split<S> {
    type Zipped = Stream<iter::Zip<Drawn<S>, I>, Zip<ZippedCounters<S>, C>>;

    #[inline(always)]
    fn zip(self, right: Stream<I, C>) -> Self::Zipped {
        Zips::zip(self.stream(), right)
    }
}

impl<S: Space, I: Iterator, C: Space> Zips<Split<S>> for Stream<I, C> {
    type Zipped = Stream<iter::Zip<I, Drawn<S>>, Zip<C, ZippedCounters<S>>>;

    #[inline(always)]
    fn zip(self, right: Split<S>) -> Self::Zipped {
        Zips::zip(self, right.stream())
    }
}

/// An iterator of pairs whose first halves count up by one.
#[diagnostic::on_unimplemented(
    message = "this index comes from data and not from a range, so two iterations could write one element",
    label = "these are not the pairs of `enumerate()`",
    note = "name the array in `ordered(..)`; or in `scatter(..)`, which checks each access, or in `accumulate(..)` for `+=`"
)]
pub trait Enumerated {}

#[diagnostic::do_not_recommend]
impl<I> Enumerated for iter::Enumerate<I> {}

/// An `enumerate()` that is not written in the header. Its first item says where it counts from.
#[inline(always)]
#[expect(clippy::type_complexity, reason = "only expansions call it")]
pub fn numbered<H, I, T>(
    header: H,
) -> Stream<iter::Chain<option::IntoIter<(usize, T)>, iter::Fuse<I>>, Zip<Integers<usize, true>, Unnumbered>>
where
    H: Enumerated + IntoIterator<IntoIter = I>,
    I: Iterator<Item = (usize, T)>,
{
    let mut items = header.into_iter().fuse();
    let first = items.next();
    let counted = Zip(Integers::starting_at(first.as_ref().map_or(0, |first| first.0)), Unnumbered);
    Stream::new(first.into_iter().chain(items), counted)
}
