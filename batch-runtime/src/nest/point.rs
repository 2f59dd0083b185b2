//! Where the body stands in its nest, and the inner loops that move it. Safety rests on a point staying in range.

use std::iter::{Rev, StepBy};
use std::marker::PhantomData;
use std::ops::{self, RangeInclusive};

use super::closed::Closed;
use super::number::Fixed;
use crate::index::expression::Slots;
use crate::index::extent::MAX_AXES;
use crate::index::int::Int;
use crate::index::interval::Interval;
use crate::index::listed::{self, Checks, Indices, Listed};

/// Whether all of this build has a fused multiply-add.
pub(crate) const IS_BUILT_FUSED: bool = cfg!(any(target_feature = "fma", target_arch = "aarch64"));

/// Ties a value to one iteration of one loop. It is invariant, so that no other iteration's can stand in.
pub(crate) type Brand<'v> = PhantomData<fn(&'v ()) -> &'v ()>;

/// The values of the fixed numbers and the inner counters. Those of a loop that never runs end below their start.
pub struct Limits<const V: usize> {
    pub(super) values: [Interval; V],
    /// The inner counters without a range, which no proved access uses.
    pub(super) unbounded: Slots,
}

/// The values of a nest's variables. Each that is `present` is within its range, if it has one.
#[derive(Clone, Copy)]
pub struct Point<'v, const V: usize> {
    pub(super) values: [i64; V],
    pub(super) limits: &'v Limits<V>,
    pub(super) present: Slots,
    /// The variables that an inner loop may move.
    pub(super) inner: Slots,
    pub(super) checks: Checks,
    pub(super) brand: Brand<'v>,
}

impl<const V: usize> Point<'_, V> {
    /// The indices of an access, if the proof before the loop covers them.
    #[inline(always)]
    pub(crate) fn proved<L: Listed>(&self) -> Option<[i64; MAX_AXES]> {
        let is_trusted = self.checks <= Checks::Strides || (self.checks == Checks::Doubtful && L::IS_SURE);
        let is_present = (L::Indices::USES | L::Steps::USES) & !self.present == 0;
        if is_trusted && is_present { Some(listed::values::<L::Indices>(&self.values)) } else { None }
    }

    /// Whether no argument has asked for [`Checks::Strides`], or for more.
    #[inline(always)]
    pub(crate) fn has_usual_layouts(&self) -> bool {
        self.checks == Checks::Unlisted
    }

    /// Whether this version of the kernel has a fused multiply-add. The version follows from the arguments and the CPU.
    #[inline(always)]
    pub fn fuses(&self) -> bool {
        IS_BUILT_FUSED || cfg!(target_arch = "x86_64") && self.checks != Checks::All
    }

    /// Shows the compiler the value of a constant.
    #[inline(always)]
    #[track_caller]
    #[must_use]
    pub fn with<const SLOT: usize>(mut self, constant: impl Fixed) -> Self {
        if let Some(value) = constant.value().filter(|_| self.checks != Checks::All) {
            assert!(self.values[SLOT] == value, "batch: a constant has changed since the loop began");
            self.values[SLOT] = value;
        }
        self
    }

    #[inline(always)]
    pub(crate) fn values(&self) -> [i64; V] {
        self.values
    }

    /// Moves to an admitted value of an inner loop's counter.
    #[inline(always)]
    pub(super) fn go<const SLOT: usize>(&mut self, value: i64) {
        if self.inner >> SLOT & 1 == 1 {
            self.values[SLOT] = value;
            self.present |= 1 << SLOT;
        }
    }

    /// Readies the point for an inner loop over `first..=last`, which is not empty.
    #[inline(always)]
    #[track_caller]
    pub(super) fn admit<const SLOT: usize>(&self, first: i64, last: i64) {
        if self.checks != Checks::All && self.inner >> SLOT & 1 == 1 {
            let (Interval { low, high }, is_unbounded) =
                (self.limits.values[SLOT], self.limits.unbounded >> SLOT & 1 == 1);
            let is_inside = (low <= first) & (first <= last) & (last <= high) | is_unbounded;
            assert!(is_inside, "batch: the range of an inner loop has changed since the loop began");
        }
    }
}

/// The last value that steps from `first` reach, up to `last`. If that is below `first`, it is returned.
#[inline(always)]
pub(super) fn last_step(first: i64, last: i64, step: u64) -> i64 {
    if last < first { last } else { last.wrapping_sub((last.abs_diff(first) % step) as i64) }
}

/// The range of an inner loop.
pub struct Over<R>(pub R);

/// One that is yet to be told its step. It has its first and last value, unless it is empty.
pub struct Stepping<'v, I, const SLOT: usize, const V: usize>(
    Moving<'v, I, Integer, SLOT, V>,
    Option<(i64, i64)>,
);

impl<'v, I: Iterator, const SLOT: usize, const V: usize> Stepping<'v, I, SLOT, V> {
    /// `Iterator::step_by`.
    #[inline(always)]
    #[track_caller]
    pub fn step_by(self, step: usize) -> Moving<'v, StepBy<I>, Integer, SLOT, V> {
        let items = self.0.step_by(step);
        if let Some((first, last)) = self.1 {
            items.point.admit::<SLOT>(first, last_step(first, last, step as u64));
        }
        items
    }
}

/// The items of an inner loop, each with its point.
pub struct Moving<'v, I, K, const SLOT: usize, const V: usize> {
    pub(super) items: I,
    pub(super) point: Point<'v, V>,
    kind: PhantomData<K>,
}

/// How an item moves a point.
pub trait ItemKind<T> {
    fn value(item: &T) -> Option<i64>;
    /// The item with a value that `value` could give.
    fn item(value: i64) -> T;
}

pub struct Integer;
pub struct Other;

impl<T: Int> ItemKind<T> for Integer {
    #[inline(always)]
    fn value(item: &T) -> Option<i64> {
        T::VALUES.map(|_| item.to_i64())
    }

    #[inline(always)]
    fn item(value: i64) -> T {
        T::from_i64(value)
    }
}

impl<T> ItemKind<T> for Other {
    #[inline(always)]
    fn value(_: &T) -> Option<i64> {
        None
    }

    fn item(_: i64) -> T {
        unreachable!("no such item has a value")
    }
}

macro_rules! ranges {
    ($($type:ty => |$range:ident| $ends:expr, $items:ty = $make:expr;)*) => {$(
        impl<T: Int> Over<$type> {
            /// Gives each item its point. As an inherent method, it is found before [`OverOthers`].
            #[inline(always)]
            #[track_caller]
            pub fn __batch_moves<'v, const SLOT: usize, const V: usize>(
                self,
                point: Point<'v, V>,
            ) -> Moving<'v, $items, Integer, SLOT, V> {
                let $range = &self.0;
                if !$range.is_empty() {
                    let (first, last) = $ends;
                    point.admit::<SLOT>(first, last);
                }
                Moving { items: $make(self.0), point, kind: PhantomData }
            }

            /// The same, before a `step_by`.
            #[inline(always)]
            pub fn __batch_steps<'v, const SLOT: usize, const V: usize>(
                self,
                point: Point<'v, V>,
            ) -> Stepping<'v, $items, SLOT, V> {
                let $range = &self.0;
                let ends = if $range.is_empty() { None } else { Some($ends) };
                Stepping(Moving { items: $make(self.0), point, kind: PhantomData }, ends)
            }
        }
    )*};
}

ranges! {
    ops::Range<T> => |range| (range.start.to_i64(), range.end.to_i64().wrapping_sub(1)), ops::Range<T> = std::convert::identity;
    RangeInclusive<T> => |range| (range.start().to_i64(), range.end().to_i64()), Closed<T> = Closed::of;
}

/// A range of anything but integers moves no point.
pub trait OverOthers<R>: Sized {
    /// As `__batch_moves`, before a `step_by`.
    #[inline(always)]
    fn __batch_steps<'v, const SLOT: usize, const V: usize>(
        self,
        point: Point<'v, V>,
    ) -> Moving<'v, R, Other, SLOT, V> {
        self.__batch_moves(point)
    }

    /// Gives each item the same point.
    fn __batch_moves<'v, const SLOT: usize, const V: usize>(
        self,
        point: Point<'v, V>,
    ) -> Moving<'v, R, Other, SLOT, V>;
}

impl<R> OverOthers<R> for Over<R> {
    #[inline(always)]
    fn __batch_moves<'v, const SLOT: usize, const V: usize>(
        self,
        point: Point<'v, V>,
    ) -> Moving<'v, R, Other, SLOT, V> {
        Moving { items: self.0, point, kind: PhantomData }
    }
}

// These adapt the range itself, which the standard library does faster than it does any other iterator.
impl<'v, I: Iterator, K, const SLOT: usize, const V: usize> Moving<'v, I, K, SLOT, V> {
    /// `Iterator::rev`.
    #[inline(always)]
    pub fn rev(self) -> Moving<'v, Rev<I>, K, SLOT, V>
    where
        I: DoubleEndedIterator,
    {
        Moving { items: self.items.rev(), point: self.point, kind: PhantomData }
    }

    /// `Iterator::step_by`.
    #[inline(always)]
    pub fn step_by(self, step: usize) -> Moving<'v, StepBy<I>, K, SLOT, V> {
        Moving { items: self.items.step_by(step), point: self.point, kind: PhantomData }
    }
}

impl<'v, I: Iterator, K: ItemKind<I::Item>, const SLOT: usize, const V: usize> Iterator
    for Moving<'v, I, K, SLOT, V>
{
    type Item = (I::Item, Point<'v, V>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (item, mut point) = (self.items.next()?, self.point);
        if let Some(value) = K::value(&item) {
            point.go::<SLOT>(value);
        }
        Some((item, point))
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.size_hint()
    }
}

/// An index as the body has computed it.
pub struct Given<I>(pub I);

impl<I: Int> Given<I> {
    /// The proved index, which has the same value, if there is one. As an inherent method, it is found first.
    #[inline(always)]
    pub fn __batch_or(self, proved: Option<i64>) -> I {
        if let Some(index) = proved { I::from_i64(index) } else { self.0 }
    }
}

/// An index that is no integer stays as it is.
pub trait GivenOther<I> {
    /// Unwraps it.
    fn __batch_or(self, proved: Option<i64>) -> I;
}

impl<I> GivenOther<I> for Given<I> {
    #[inline(always)]
    fn __batch_or(self, _: Option<i64>) -> I {
        self.0
    }
}
