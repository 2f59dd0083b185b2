//! The variables that indices are made of, and their ranges. Safety rests on these ranges.

use std::marker::PhantomData;

use super::point::{Limits, Point, last_step};
use crate::index::expression::{Expression, Lit, Ranges, Reach, Slots, exact};
use crate::index::extent::Counted;
use crate::index::interval::Interval;
use crate::index::listed::{Accesses, Checks, Prover};

/// One variable. It is not exported, so nothing else can implement it.
pub trait Variable {
    /// The group and axis of the parallel loop's counter that it is.
    const COUNTER: Option<(usize, usize)> = None;
    /// Whether it is the counter of an inner loop, which has a value only inside that loop.
    const IS_INNER: bool = false;

    /// Whether the types show that it is an integer that we can follow, given the earlier ones that are not.
    fn is_known<S: Counted>(unknown: Slots) -> bool;
    /// Its range, given those of the earlier ones. An inner loop that never runs has its end below its start.
    fn range<S: Counted>(&self, space: &S, earlier: Ranges<'_>) -> Option<Reach>;
}

/// A counter of the parallel loop.
pub struct Counter<const GROUP: usize, const AXIS: usize>;

impl<const GROUP: usize, const AXIS: usize> Variable for Counter<GROUP, AXIS> {
    const COUNTER: Option<(usize, usize)> = Some((GROUP, AXIS));

    #[inline(always)]
    fn is_known<S: Counted>(_: Slots) -> bool {
        S::type_of_counter(GROUP, AXIS).is_some()
    }

    #[inline(always)]
    fn range<S: Counted>(&self, space: &S, _: Ranges<'_>) -> Option<Reach> {
        let (of_type, extent) = (S::type_of_counter(GROUP, AXIS)?, space.extent_of(GROUP));
        let counter = extent.axes[..extent.rank].get(AXIS)?;
        let length = i64::try_from(counter.count.checked_sub(1)?).ok()?.checked_mul(counter.step)?;
        let (first, last) = (counter.first, counter.first.checked_add(length)?);
        let (low, high) = if counter.step < 0 { (last, first) } else { (first, last) };
        Reach { values: Interval { low, high }, of_type }.unwrapped()
    }
}

/// The counter of an inner loop over `Start..End`, or over `Start..=End`, in steps of `Step`.
pub struct Inner<Start, End, const INCLUSIVE: bool, Step = Lit<1>>(pub PhantomData<(Start, End, Step)>);

impl<Start: Expression, End: Expression, Step: Expression, const INCLUSIVE: bool> Variable
    for Inner<Start, End, INCLUSIVE, Step>
{
    const IS_INNER: bool = true;

    #[inline(always)]
    fn is_known<S: Counted>(unknown: Slots) -> bool {
        (Start::USES | End::USES) & unknown == 0
    }

    #[inline(always)]
    fn range<S: Counted>(&self, _: &S, earlier: Ranges<'_>) -> Option<Reach> {
        let (start, end) = (exact::<Start>(earlier)?, exact::<End>(earlier)?);
        let mut high = end.values.high.checked_sub((!INCLUSIVE).into())?;
        // The last tile starts a whole step before the end, which leaves room for a loop inside it.
        if let Some(Reach { values: step, .. }) = exact::<Step>(earlier)
            && step.low > 1
            && (step.low, start.values.low) == (step.high, start.values.high)
        {
            high = last_step(start.values.low, high, step.low as u64);
        }
        Some(Reach {
            values: Interval { low: start.values.low, high },
            of_type: start.of_type.hull(end.of_type),
        })
    }
}

/// A list of variables: `(A, (B, ()))`. Each has its position for its slot.
pub trait Variables {
    /// The inner loops' counters.
    const INNER: Slots;
    /// Those of the parallel loop.
    const COUNTERS: Slots;

    /// Adds those that are not known, from this slot on.
    fn unknown<S: Counted>(slot: usize, earlier: Slots) -> Slots;
    /// Writes their ranges, from this slot on. Returns the inner loops that never run.
    fn measure<S: Counted, const N: usize>(
        &self,
        slot: usize,
        space: &S,
        ranges: &mut [Option<Reach>],
        limits: &mut Limits<N>,
    ) -> Slots;
    /// The slot of a counter of the parallel loop.
    fn slot_of(counter: (usize, usize)) -> Option<usize>;
    /// Writes the values that they have at the start of an iteration.
    fn values<S: Counted>(limits: &[Interval], space: &S, at: (&S::Place, u64), out: &mut [i64]);
}

impl Variables for () {
    const INNER: Slots = 0;
    const COUNTERS: Slots = 0;

    #[inline(always)]
    fn unknown<S: Counted>(_: usize, earlier: Slots) -> Slots {
        earlier
    }

    #[inline(always)]
    fn measure<S: Counted, const N: usize>(
        &self,
        _: usize,
        _: &S,
        _: &mut [Option<Reach>],
        _: &mut Limits<N>,
    ) -> Slots {
        0
    }

    #[inline(always)]
    fn slot_of(_: (usize, usize)) -> Option<usize> {
        None
    }

    #[inline(always)]
    fn values<S: Counted>(_: &[Interval], _: &S, _: (&S::Place, u64), _: &mut [i64]) {}
}

impl<V: Variable, Rest: Variables> Variables for (V, Rest) {
    const INNER: Slots = Rest::INNER << 1 | V::IS_INNER as Slots;
    const COUNTERS: Slots = Rest::COUNTERS << 1 | V::COUNTER.is_some() as Slots;

    #[inline(always)]
    fn unknown<S: Counted>(slot: usize, earlier: Slots) -> Slots {
        Rest::unknown::<S>(slot + 1, earlier | Slots::from(!V::is_known::<S>(earlier)) << slot)
    }

    #[inline(always)]
    fn measure<S: Counted, const N: usize>(
        &self,
        slot: usize,
        space: &S,
        ranges: &mut [Option<Reach>],
        limits: &mut Limits<N>,
    ) -> Slots {
        let range = self.0.range(space, Ranges { slots: ranges, pinned: 0 });
        let is_empty = V::IS_INNER && range.is_some_and(|range| range.values.high < range.values.low);
        ranges[slot] = if is_empty { None } else { range };
        if V::COUNTER.is_none() {
            limits.values[slot] = range.map_or(Interval::point(0), |range| range.values);
            limits.unbounded |= Slots::from(V::IS_INNER && range.is_none()) << slot;
        }
        Slots::from(is_empty) << slot | self.1.measure(slot + 1, space, ranges, limits)
    }

    #[inline(always)]
    fn slot_of(counter: (usize, usize)) -> Option<usize> {
        if matches!(V::COUNTER, Some((group, axis)) if group == counter.0 && axis == counter.1) {
            Some(0)
        } else {
            Some(Rest::slot_of(counter)? + 1)
        }
    }

    #[inline(always)]
    fn values<S: Counted>(limits: &[Interval], space: &S, at: (&S::Place, u64), out: &mut [i64]) {
        out[0] = match V::COUNTER {
            Some((group, axis)) => space.counters_at(group, at.0, at.1)[axis],
            None => limits[0].low,
        };
        Rest::values(&limits[1..], space, at, &mut out[1..]);
    }
}

/// The `V` variables `N` of one call of a loop, and what its kernel needs of their ranges.
pub struct Nest<N, const V: usize> {
    limits: Limits<V>,
    variables: N,
}

/// The ranges of a nest's variables, while its accesses are proved.
pub struct Measured<N, const V: usize> {
    ranges: [Option<Reach>; V],
    /// The variables that no point has: those that are not known, and the inner loops that never run.
    absent: Slots,
    variables: PhantomData<N>,
}

/// A nest whose ranges are yet to be measured.
#[inline(always)]
pub fn nest<const V: usize, N: Variables>(variables: N) -> Nest<N, V> {
    const { assert!(V < Slots::BITS as usize) };
    Nest { limits: Limits { values: [Interval::point(0); V], unbounded: 0 }, variables }
}

impl<N: Variables, const V: usize> Nest<N, V> {
    /// Measures the ranges, over a space that is not empty.
    #[inline(always)]
    pub(crate) fn measure<S: Counted>(&mut self, space: &S) -> Measured<N, V> {
        let mut ranges = [None; V];
        let empty = self.variables.measure(0, space, &mut ranges, &mut self.limits);
        Measured { ranges, absent: N::unknown::<S>(0, 0) | empty, variables: PhantomData }
    }

    /// About the most turns that the inner loops of so many iterations take, if their ranges are known.
    #[inline(always)]
    pub(crate) fn most_turns(&self, iterations: u64) -> u64 {
        let is_known = N::INNER != 0 && self.limits.unbounded == 0;
        let mut turns = if is_known { iterations } else { u64::MAX };
        for (slot, range) in self.limits.values.iter().enumerate() {
            if N::INNER >> slot & 1 == 1 {
                turns = turns.saturating_mul(range.high.abs_diff(range.low).saturating_add(1));
            }
        }
        turns
    }

    /// Where an iteration of the measured space starts.
    #[inline(always)]
    pub(crate) fn start<S: Counted>(
        &self,
        space: &S,
        cursor: &S::Place,
        offset: u64,
        checks: Checks,
    ) -> Point<'_, V> {
        let (mut values, unknown, limits) = ([0; V], N::unknown::<S>(0, 0), &self.limits);
        N::values(&limits.values, space, (cursor, offset), &mut values);
        Point {
            values,
            limits,
            present: !(unknown | N::INNER),
            inner: N::INNER & !unknown,
            checks,
            brand: PhantomData,
        }
    }
}

impl<N, const V: usize> Measured<N, V> {
    /// The checks that some accesses still need.
    #[inline(always)]
    pub(crate) fn checks<L: Accesses>(&self, prover: &mut impl Prover) -> Checks {
        L::checks(prover, Ranges { slots: &self.ranges, pinned: 0 }, self.absent)
    }
}
