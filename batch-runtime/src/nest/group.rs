//! The points of iterations that run in lockstep. Safety rests on each staying in range.

use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

use super::point::{Brand, ItemKind, Moving, Point};
use crate::index::expression::Slots;
use crate::index::listed::Checks;
use crate::lockstep::to_finish;

/// The next `L` iterations of an inner loop, whose items are `T`s.
pub struct Columns<'v, T, K, const SLOT: usize, const L: usize> {
    first: i64,
    count: usize,
    types: PhantomData<fn() -> (T, K)>,
    brand: Brand<'v>,
}

impl<T, K, const SLOT: usize, const L: usize> Clone for Columns<'_, T, K, SLOT, L> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, K, const SLOT: usize, const L: usize> Copy for Columns<'_, T, K, SLOT, L> {}

impl<'v, I, K, const SLOT: usize, const V: usize> Moving<'v, I, K, SLOT, V>
where
    I: Iterator + RangeBounds<I::Item>,
    K: ItemKind<I::Item>,
{
    /// The next group, if the loop has that many integers left and all is proved.
    #[inline(always)]
    pub fn group<const L: usize>(&self) -> Option<Columns<'v, I::Item, K, SLOT, L>> {
        let (Bound::Included(first), true) = (self.items.start_bound(), self.point.checks <= Checks::Strides)
        else {
            return None;
        };
        let count = to_finish(self.items.size_hint().0 as u64, L)?;
        Some(Columns { first: K::value(first)?, count, types: PhantomData, brand: PhantomData })
    }

    /// The next `L` iterations, all to be finished, if the loop has at least `least` integers left.
    #[inline(always)]
    pub fn whole_group<const L: usize>(&self, least: usize) -> Option<Columns<'v, I::Item, K, SLOT, L>> {
        let (Bound::Included(first), true) =
            (self.items.start_bound(), self.items.size_hint().0 >= least.max(L))
        else {
            return None;
        };
        Some(Columns { first: K::value(first)?, count: L, types: PhantomData, brand: PhantomData })
    }

    /// Leaves out the iterations that a group has finished.
    #[inline(always)]
    pub fn pass<const L: usize>(&mut self, group: &Columns<'v, I::Item, K, SLOT, L>) {
        self.items.nth(group.count - 1);
    }
}

impl<'v, T, K: ItemKind<T>, const SLOT: usize, const L: usize> Columns<'v, T, K, SLOT, L> {
    /// The lanes whose iterations it is to finish. The others come again in the next group.
    #[inline(always)]
    pub fn finished(&self) -> std::ops::Range<usize> {
        0..self.count.min(L)
    }

    #[inline(always)]
    fn value(&self, lane: usize) -> i64 {
        assert!(lane < L);
        self.first.wrapping_add(lane as i64)
    }

    /// A lane's item.
    #[inline(always)]
    pub fn item(&self, lane: usize) -> T {
        K::item(self.value(lane))
    }

    /// Moves a point to a lane.
    #[inline(always)]
    pub fn at<const V: usize>(&self, mut point: Point<'v, V>, lane: usize) -> Point<'v, V> {
        point.go::<SLOT>(self.value(lane));
        point
    }

    /// The same group, for the points of another iteration.
    #[inline(always)]
    pub fn for_points_like<'w, const V: usize>(&self, point: Point<'w, V>) -> Columns<'w, T, K, SLOT, L> {
        point.admit::<SLOT>(self.first, self.value(L - 1));
        Columns { first: self.first, count: self.count, types: PhantomData, brand: PhantomData }
    }
}

/// The counters of `L` iterations of the parallel loop.
pub struct RowCounters<'v, const V: usize, const L: usize> {
    values: [[i64; V]; L],
    counters: Slots,
    brand: Brand<'v>,
}

impl<'v, const V: usize, const L: usize> RowCounters<'v, V, L> {
    /// Takes them from the points at which those iterations start.
    #[inline(always)]
    pub(crate) fn new(values: [[i64; V]; L], counters: Slots) -> Self {
        Self { values, counters, brand: PhantomData }
    }

    /// Moves a point to a lane.
    #[inline(always)]
    pub fn at(&self, mut point: Point<'v, V>, lane: usize) -> Point<'v, V> {
        // Written out for each slot, since a loop would keep the point in memory until it is unrolled.
        macro_rules! copy {
            ($($slot:literal)*) => {$(
                if const { $slot < V } && self.counters >> $slot & 1 == 1 {
                    point.values[$slot % V] = self.values[lane][$slot % V];
                }
            )*};
        }
        copy!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
        const { assert!(V <= 32) };
        point
    }
}

impl<'v, const V: usize> Point<'v, V> {
    /// The same point under a new brand, which must be that of views lent to its iteration.
    #[inline(always)]
    pub(crate) fn for_one_visit<'w>(self) -> Point<'w, V>
    where
        'v: 'w,
    {
        let Self { values, limits, present, inner, checks, .. } = self;
        Point { values, limits, present, inner, checks, brand: PhantomData }
    }

    /// The same point, if all is proved and its variables are as expected. In a function of its own, that shows the compiler
    /// what it knew in the kernel.
    #[inline(always)]
    pub fn settled<const ABSENT: Slots, const INNER: Slots>(self, has_usual_layouts: bool) -> Option<Self> {
        let checks = if has_usual_layouts { Checks::Unlisted } else { Checks::Strides };
        let is_expected = self.checks <= checks && (self.present, self.inner) == (!ABSENT, INNER);
        is_expected.then_some(Self { checks, present: !ABSENT, inner: INNER, ..self })
    }
}
