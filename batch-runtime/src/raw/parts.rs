//! What methods such as `swap` and `row_mut` take from a written array: two elements, or a box of them.
//!
//! Contract: that of [`Arg`](super::arg::Arg). Each element goes through the check of an ordinary access, and the view
//! stays borrowed while it is used.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;

use super::cells::{Cells, Line, Selects, Strided};
use super::footprints::{FootprintView, Literals};
use super::rows::Numbered;
use super::scatter::ScatterView;
use crate::array::request::{Pick, Request};
use crate::index::extent::MAX_AXES;
use crate::index::listed::{Member, Unlisted};
use crate::nest::Point;
use crate::nest::point::Brand;
use crate::view::lent::Lent;

/// An element that the current iteration may write, and the view that said so.
pub struct Swappable<'v, T> {
    element: *mut T,
    view: *const (),
    brand: Brand<'v>,
}

impl<'v, V> Lent<'v, V> {
    #[inline(always)]
    fn swappable<T>(&self, element: *mut T) -> Swappable<'v, T> {
        Swappable { element, view: ptr::from_ref::<V>(self.0).cast(), brand: PhantomData }
    }

    /// Swaps two of its elements, which may be the same.
    #[inline(always)]
    pub fn swap_elements<T>(&mut self, a: Swappable<'v, T>, b: Swappable<'v, T>) {
        let view = ptr::from_ref::<V>(self.0).cast();
        assert!(size_of::<V>() != 0 && a.view == view && b.view == view, "the elements are another array's");
        // SAFETY: this view found both writable in this iteration, and being borrowed, it has lent nothing else.
        unsafe { ptr::swap(a.element, b.element) };
    }
}

/// The part of an array that a chunk owns.
pub trait Swaps {
    /// Swaps two of its elements, which may be the same.
    fn swap_at(&mut self, a: usize, b: usize);
}

impl<T> Swaps for [T] {
    #[inline(always)]
    fn swap_at(&mut self, a: usize, b: usize) {
        self.swap(a, b);
    }
}

impl<T> Swaps for Line<'_, T> {
    #[inline(always)]
    fn swap_at(&mut self, a: usize, b: usize) {
        let (a, b) = (self.element(a), self.element(b));
        // SAFETY: both belong to this line, which is borrowed exclusively.
        unsafe { ptr::swap(a, b) };
    }
}

/// A box of different elements, which are borrowed for `'a`: exclusively if `WRITES`.
#[allow(dead_code, reason = "the adapters of ndarray and nalgebra read it")]
pub struct Part<'a, T, const WRITES: bool> {
    /// The first element, if there is one.
    pub(super) origin: Option<*mut T>,
    pub(super) request: Request,
    /// The elements between neighbours of the box, on each axis of the array.
    pub(super) steps: [isize; MAX_AXES],
    borrow: PhantomData<&'a mut T>,
}

/// A view of some crate that a part can become.
pub trait FromPart<P> {
    /// Makes it. It panics if its type has another shape.
    fn from_part(part: P) -> Self;
}

impl<T, const WRITES: bool> Part<'_, T, WRITES> {
    /// Has `check` find the first and the last element if `corners_suffice`, and otherwise each.
    ///
    /// # Safety
    ///
    /// `steps` are those of an array of `R` axes. `check` panics unless an index is within it, and its element may be
    /// borrowed in this way. If `corners_suffice`, so may all between two that pass.
    #[inline(always)]
    #[track_caller]
    unsafe fn checked<const R: usize>(
        request: Request,
        steps: [isize; MAX_AXES],
        corners_suffice: bool,
        check: impl Fn([usize; R]) -> *mut T,
    ) -> Self {
        let picks = request.picks;
        assert!(picks[R..].iter().all(|pick| pick.count == 1), "batch: a part has more axes than its array");
        assert!(picks.iter().all(|pick| pick.step != 0));
        let at = |numbers: [usize; R]| check(std::array::from_fn(|axis| picks[axis].index(numbers[axis])));
        let origin = picks.iter().all(|pick| pick.count != 0).then(|| {
            let (origin, last) = (at([0; R]), std::array::from_fn(|axis| picks[axis].count - 1));
            let mut numbers = [0; R];
            if corners_suffice {
                at(last);
            } else {
                while let Some(axis) = (0..R).rfind(|&axis| numbers[axis] < last[axis]) {
                    numbers[axis] += 1;
                    numbers[axis + 1..].fill(0);
                    at(numbers);
                }
            }
            origin
        });
        let steps = std::array::from_fn(|axis| steps[axis].wrapping_mul(picks[axis].step));
        Self { origin, request, steps, borrow: PhantomData }
    }
}

impl<T> Line<'_, T> {
    /// # Safety
    ///
    /// The line stays borrowed in this way for `'s`.
    #[inline(always)]
    #[track_caller]
    unsafe fn any_part<'s, const WRITES: bool>(
        &self,
        mut request: Request,
        in_line: impl FnOnce(Range<usize>) -> Range<usize>,
    ) -> Part<'s, T, WRITES> {
        let pick @ Pick { first, count, .. } = request.picks[0];
        if count != 0 {
            let (low, high) = (first.min(pick.index(count - 1)), first.max(pick.index(count - 1)));
            request.picks[0].first = in_line(low..high + 1).start + (first - low);
        }
        // SAFETY: `element` checks that an index is in the line, all of which is borrowed.
        unsafe { Part::checked(request, [self.step; MAX_AXES], true, |[index]| self.element(index)) }
    }

    /// Lends a part to read. `in_line` turns indices of the array into those of the line.
    #[inline(always)]
    #[track_caller]
    pub fn part(
        &self,
        request: Request,
        in_line: impl FnOnce(Range<usize>) -> Range<usize>,
    ) -> Part<'_, T, false> {
        // SAFETY: the result borrows the line.
        unsafe { self.any_part(request, in_line) }
    }

    /// Lends a part to write.
    #[inline(always)]
    #[track_caller]
    pub fn part_mut(
        &mut self,
        request: Request,
        in_line: impl FnOnce(Range<usize>) -> Range<usize>,
    ) -> Part<'_, T, true> {
        // SAFETY: the result borrows the line exclusively.
        unsafe { self.any_part(request, in_line) }
    }
}

impl<'v, C, L, const GROUP: usize, const N: usize, const R: usize, const D: usize, const H: usize>
    Lent<'v, FootprintView<C, L, GROUP, N, R, D, H>>
where
    C: Cells + Selects<C::Index>,
    L: Literals,
{
    /// Finds an element to swap, as access `AT`.
    #[inline(always)]
    #[track_caller]
    pub fn to_swap<const AT: usize, const V: usize>(
        &self,
        index: [C::Index; R],
        steps: [i64; H],
        point: Point<'v, V>,
    ) -> Swappable<'v, C::Element> {
        const { assert!(AT < L::WRITES, "only an access that was declared to write may do so") };
        self.swappable(self.locate::<AT, true, <() as Member<Unlisted>>::Found, C::Index, V>(
            &index,
            index[R - 1],
            steps,
            point,
        ))
    }
}

impl<'v, T, L: Literals, const GROUP: usize, const N: usize, const R: usize, const D: usize, const H: usize>
    Lent<'v, FootprintView<Strided<'_, T, usize>, L, GROUP, N, R, D, H>>
{
    /// Lends a part to read, as access `AT`.
    #[inline(always)]
    #[track_caller]
    pub fn part<const AT: usize, const V: usize>(
        &self,
        request: Request,
        steps: [i64; H],
        point: Point<'v, V>,
    ) -> Part<'_, T, false>
    where
        T: Sync,
    {
        let check = |at: [usize; R]| {
            self.locate::<AT, false, <() as Member<Unlisted>>::Found, usize, V>(&at, at[R - 1], steps, point)
        };
        // SAFETY: no other iteration may write what `locate` finds. A proved footprint is a box, for given steps.
        unsafe { Part::checked(request, self.cells.steps(), self.is_proven, check) }
    }

    /// Lends a part to write, as access `AT`.
    #[inline(always)]
    #[track_caller]
    pub fn part_mut<const AT: usize, const V: usize>(
        &mut self,
        request: Request,
        steps: [i64; H],
        point: Point<'v, V>,
    ) -> Part<'_, T, true> {
        const { assert!(AT < L::WRITES, "only an access that was declared to write may do so") };
        let check = |at: [usize; R]| {
            self.locate::<AT, true, <() as Member<Unlisted>>::Found, usize, V>(&at, at[R - 1], steps, point)
        };
        // SAFETY: no other iteration may use what `locate` finds. A proved footprint is a box, for given steps.
        unsafe { Part::checked(request, self.cells.steps(), self.is_proven, check) }
    }
}

impl<'v, C: Numbered + Selects<C::Index>, const RANK: usize> Lent<'v, ScatterView<'_, C, RANK>> {
    /// Claims an element to swap.
    #[inline(always)]
    #[track_caller]
    pub fn to_swap(&self, index: [C::Index; RANK]) -> Swappable<'v, C::Element> {
        self.swappable(self.select::<C::Index>(&index, index[RANK - 1], true))
    }
}

impl<T, const RANK: usize> Lent<'_, ScatterView<'_, Strided<'_, T, usize>, RANK>> {
    /// Claims a part to read.
    #[inline(always)]
    #[track_caller]
    pub fn part(&self, request: Request) -> Part<'_, T, false>
    where
        T: Sync,
    {
        let check = |at: [usize; RANK]| self.select(&at, at[RANK - 1], false);
        // SAFETY: no other iteration has written what `select` claims, or can from now on.
        unsafe { Part::checked(request, self.cells.steps(), false, check) }
    }

    /// Claims a part to write.
    #[inline(always)]
    #[track_caller]
    pub fn part_mut(&mut self, request: Request) -> Part<'_, T, true> {
        let check = |at: [usize; RANK]| self.select(&at, at[RANK - 1], true);
        // SAFETY: no other iteration has used what `select` claims, or can from now on.
        unsafe { Part::checked(request, self.cells.steps(), false, check) }
    }
}
