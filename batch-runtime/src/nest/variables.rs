//! The variables that indices are made of, and their ranges. Safety rests on these ranges.

use std::marker::PhantomData;

use super::Point;
use crate::index::expression::{Expression, Range, Ranges, Slots, exact};
use crate::index::interval::Interval;
use crate::index::listed::{Accesses, Checks, Prover};
use crate::space::{Extent, Space};

/// One variable. It is not exported, so nothing else can implement it.
pub trait Variable {
    /// The group and axis of the parallel loop's counter that it is.
    const COUNTER: Option<(usize, usize)> = None;
    /// Whether it is the counter of an inner loop, which has a value only inside that loop.
    const IS_INNER: bool = false;

    /// Whether the types show that it is an integer that we can follow, given the earlier ones that are not.
    fn is_known<S: Space>(unknown: Slots) -> bool;
    /// Its range, given those of the earlier ones. An inner loop that never runs has its end below its start.
    fn range<S: Space>(&self, space: &S, earlier: Ranges<'_>) -> Option<Range>;
}

/// A counter of the parallel loop.
pub struct Counter<const GROUP: usize, const AXIS: usize>;

impl<const GROUP: usize, const AXIS: usize> Variable for Counter<GROUP, AXIS> {
    const COUNTER: Option<(usize, usize)> = Some((GROUP, AXIS));

    #[inline(always)]
    fn is_known<S: Space>(_: Slots) -> bool {
        S::counter_type(GROUP, AXIS).is_some()
    }

    #[inline(always)]
    fn range<S: Space>(&self, space: &S, _: Ranges<'_>) -> Option<Range> {
        let (of_type, extent) = (S::counter_type(GROUP, AXIS)?, Extent::of(space, GROUP));
        let counter = extent.axes[..extent.rank].get(AXIS)?;
        let length = i64::try_from(counter.count.checked_sub(1)?).ok()?.checked_mul(counter.step)?;
        Range { values: Interval::between(counter.first, counter.first.checked_add(length)?), of_type }
            .unwrapped()
    }
}

/// The counter of an inner loop over `Start..End`, or over `Start..=End`.
pub struct Inner<Start, End, const INCLUSIVE: bool>(pub PhantomData<fn() -> (Start, End)>);

impl<Start: Expression, End: Expression, const INCLUSIVE: bool> Variable for Inner<Start, End, INCLUSIVE> {
    const IS_INNER: bool = true;

    #[inline(always)]
    fn is_known<S: Space>(unknown: Slots) -> bool {
        (Start::USES | End::USES) & unknown == 0
    }

    #[inline(always)]
    fn range<S: Space>(&self, _: &S, earlier: Ranges<'_>) -> Option<Range> {
        let (start, end) = (exact::<Start>(earlier)?, exact::<End>(earlier)?);
        let high = end.values.high.checked_sub((!INCLUSIVE).into())?;
        Some(Range {
            values: Interval { low: start.values.low, high },
            of_type: start.of_type.hull(end.of_type),
        })
    }
}

/// A list of variables: `(A, (B, ()))`. Each has its position for its slot.
pub trait Variables {
    /// The inner loops' counters.
    const INNER: Slots;

    /// Adds those that are not known, from this slot on.
    fn unknown<S: Space>(slot: usize, earlier: Slots) -> Slots;
    /// Writes their ranges, from this slot on. Returns the inner loops that never run.
    fn measure<S: Space>(&self, slot: usize, space: &S, ranges: &mut [Option<Range>]) -> Slots;
    /// The slot of a counter of the parallel loop.
    fn slot_of(counter: (usize, usize)) -> Option<usize>;
    /// Writes the values that they have at the start of an iteration.
    fn values(ranges: &[Option<Range>], counter: impl Fn((usize, usize)) -> i64, out: &mut [i64]);
}

impl Variables for () {
    const INNER: Slots = 0;

    #[inline(always)]
    fn unknown<S: Space>(_: usize, earlier: Slots) -> Slots {
        earlier
    }

    #[inline(always)]
    fn measure<S: Space>(&self, _: usize, _: &S, _: &mut [Option<Range>]) -> Slots {
        0
    }

    #[inline(always)]
    fn slot_of(_: (usize, usize)) -> Option<usize> {
        None
    }

    #[inline(always)]
    fn values(_: &[Option<Range>], _: impl Fn((usize, usize)) -> i64, _: &mut [i64]) {}
}

impl<V: Variable, Rest: Variables> Variables for (V, Rest) {
    const INNER: Slots = Rest::INNER << 1 | V::IS_INNER as Slots;

    #[inline(always)]
    fn unknown<S: Space>(slot: usize, earlier: Slots) -> Slots {
        Rest::unknown::<S>(slot + 1, earlier | Slots::from(!V::is_known::<S>(earlier)) << slot)
    }

    #[inline(always)]
    fn measure<S: Space>(&self, slot: usize, space: &S, ranges: &mut [Option<Range>]) -> Slots {
        let range = self.0.range(space, Ranges { slots: ranges, pinned: 0 });
        let is_empty = V::IS_INNER && range.is_some_and(|range| range.values.high < range.values.low);
        ranges[slot] = if is_empty { None } else { range };
        Slots::from(is_empty) << slot | self.1.measure(slot + 1, space, ranges)
    }

    #[inline(always)]
    fn slot_of(counter: (usize, usize)) -> Option<usize> {
        if V::COUNTER == Some(counter) { Some(0) } else { Some(Rest::slot_of(counter)? + 1) }
    }

    #[inline(always)]
    fn values(ranges: &[Option<Range>], counter: impl Fn((usize, usize)) -> i64, out: &mut [i64]) {
        out[0] = match (V::COUNTER, &ranges[0]) {
            (Some(which), _) => counter(which),
            (None, Some(range)) => range.values.low,
            (None, None) => 0,
        };
        Rest::values(&ranges[1..], counter, &mut out[1..]);
    }
}

/// The ranges of the `V` variables `N` in one call of a loop.
pub struct Nest<N, const V: usize> {
    pub(super) ranges: [Option<Range>; V],
    /// The inner loops that never run.
    pub(super) empty: Slots,
    variables: N,
}

/// A nest whose ranges are yet to be measured.
#[inline(always)]
pub fn nest<const V: usize, N: Variables>(variables: N) -> Nest<N, V> {
    const { assert!(V < Slots::BITS as usize) };
    Nest { ranges: [None; V], empty: 0, variables }
}

impl<N: Variables, const V: usize> Nest<N, V> {
    /// Measures the ranges, over a space that is not empty.
    #[inline(always)]
    pub(crate) fn measure<S: Space>(&mut self, space: &S) {
        self.empty = self.variables.measure(0, space, &mut self.ranges);
    }

    /// The checks that some accesses still need, once the ranges are measured.
    #[inline(always)]
    pub(crate) fn checks<S: Space, L: Accesses>(&self, prover: &mut impl Prover) -> Checks {
        L::checks(prover, Ranges { slots: &self.ranges, pinned: 0 }, N::unknown::<S>(0, 0) | self.empty)
    }

    /// Where an iteration of the measured space starts.
    #[inline(always)]
    pub(crate) fn start<S: Space>(
        &self,
        space: &S,
        cursor: &S::Cursor,
        offset: u64,
        checks: Checks,
    ) -> Point<'_, V> {
        let (mut values, unknown) = ([0; V], N::unknown::<S>(0, 0));
        let counter = |(group, axis): (usize, usize)| space.counters(group, cursor, offset)[axis];
        N::values(&self.ranges, counter, &mut values);
        let (ranges, empty, inner) = (&self.ranges, &self.empty, N::INNER & !unknown);
        Point { values, ranges, empty, present: !(unknown | N::INNER), inner, checks, brand: PhantomData }
    }
}
