//! Any affine access: columns, planes, grids, several axes, and reads of what no iteration writes.
//!
//! Each access in the body has a footprint. Before the loop, each is proved clear of what other iterations write;
//! then an access only checks that it is within its own footprint. Where the proof fails, the loop runs a
//! kernel that looks at each element: it may be read unless another iteration's write covers it.
//!
//! Contract: that of [`Arg`]. No iteration uses an element in another's footprint for a write.

use std::hint::assert_unchecked;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::arg::Arg;
use super::cells::{Cells, Selects, select};
use super::space::Space;
use crate::array::key::Key;
use crate::index::access::Access;
use crate::index::apart::{find_resting, prove};
use crate::index::digits::{Digits, digits};
use crate::index::expression::{Ranges, Reach};
use crate::index::extent::{Extent, Progression, for_each_axis};
use crate::index::fits;
use crate::index::int::{Int, literal_or};
use crate::index::listed::{self, Accesses, AxisBounds, Checks, Indices, Listed, Member, Offsets, Prover};
use crate::nest::{Measured, Point, Variables};
use crate::schedule::cuts::Chunk;
use crate::schedule::plan::Needs;
use crate::view::conflict::{self, expect_rank};
use crate::view::lent::Lent;

/// What the macro saw as literals, so that the compiler can fold the checks.
pub trait Literals {
    /// The array's name.
    const NAME: &'static str;
    /// How many of the accesses write. They come first.
    const WRITES: usize;
    /// How many are only of fields that nobody writes. They come last.
    const SHARED: usize = 0;
    /// Whether every write is under a condition, so that an iteration may well write nothing.
    const MAY_REST: bool;
    /// Whether every access is an update such as `+=`, so that `accumulate` is the cure for a conflict.
    const ONLY_UPDATES: bool = false;
    /// Whether the `D` counters are the digits of the loop's one.
    const HAS_DIGITS: bool = false;
    /// For each access and axis: the `D` strides, the lowest offset and the width, or `DYNAMIC`.
    const FORMS: &'static [i64];
    /// For each access and step: the axis that it moves along.
    const STEP_AXES: &'static [usize];
    /// For each axis: whether no access says anything about it, so that it needs no check but its bounds.
    const FREE_AXES: &'static [bool];
    /// The accesses that are written out, to be proved within their footprints.
    type Accesses: Accesses;
}

/// An array with `R` axes and `N` accesses of `H` steps, in a loop whose group `GROUP` has `D` counters.
pub struct Footprints<
    C,
    L,
    const GROUP: usize,
    const N: usize,
    const R: usize,
    const D: usize,
    const H: usize,
> {
    pub(super) cells: C,
    accesses: [Access<R, D, H>; N],
    digits: Digits<D>,
    /// The counters' values, less `origins`.
    counters: [Progression; D],
    /// Zeros, unless a counter is too large for the proof, as a timestamp is. Then `is_proven` is false.
    origins: [i64; D],
    /// The counter of an iteration that must not write, because all read its part.
    resting: Option<i64>,
    /// Whether every footprint is proved, and is as the literals say.
    is_proven: bool,
    literals: PhantomData<L>,
}

/// Hoists an array with affine accesses.
#[inline(always)]
pub fn footprints<
    const GROUP: usize,
    L,
    C,
    const N: usize,
    const R: usize,
    const D: usize,
    const H: usize,
>(
    cells: C,
    accesses: [Access<R, D, H>; N],
) -> Footprints<C, L, GROUP, N, R, D, H> {
    Footprints {
        cells,
        accesses,
        digits: digits(0, [1; D]),
        counters: [Progression::default(); D],
        origins: [0; D],
        resting: None,
        is_proven: false,
        literals: PhantomData,
    }
}

/// The array, as one iteration sees it. It has copies of what each access needs, which stay in registers.
pub struct FootprintView<
    'a,
    C,
    L,
    const GROUP: usize,
    const N: usize,
    const R: usize,
    const D: usize,
    const H: usize,
> {
    array: &'a Footprints<C, L, GROUP, N, R, D, H>,
    cells: C,
    accesses: [Access<R, D, H>; N],
    digits: Digits<D>,
    counters: [i64; D],
    resting: Option<i64>,
    is_proven: bool,
}

impl<
    C: Cells,
    L: Literals,
    const GROUP: usize,
    const N: usize,
    const R: usize,
    const D: usize,
    const H: usize,
> FootprintView<'_, C, L, GROUP, N, R, D, H>
{
    /// Whether `len` elements from `index` are in the footprint of access `AT`, given the values of its steps.
    #[inline(always)]
    fn covers<const AT: usize>(&self, index: &[i64; R], len: Option<u64>, steps: &[i64; H]) -> bool {
        let access = &self.accesses[AT];
        for_each_axis!(at < H => {
            if steps[at].wrapping_sub(access.steps[at].first) as u64 >= access.steps[at].count as u64 {
                return false;
            }
        });
        for_each_axis!(axis < R => if !(self.is_proven && L::FREE_AXES[axis]) {
            let form = &access.forms[axis];
            let known = |at: usize, stored| if self.is_proven { literal_or(L::FORMS[(AT * R + axis) * (D + 2) + at], stored) } else { stored };
            let mut low = known(D, form.low);
            for_each_axis!(at < D => low = low.wrapping_add(known(at, form.strides[at]).wrapping_mul(self.counters[at])));
            for_each_axis!(at < H => if L::STEP_AXES[AT * H + at] == axis {
                low = low.wrapping_add(access.steps[at].stride.wrapping_mul(steps[at]));
            });
            let (along, width) = (index[axis].wrapping_sub(low) as u64, known(D + 1, form.width) as u64);
            match len {
                Some(len) if axis == R - 1 => if !fits(along, len, width) { return false },
                _ => if along >= width { return false },
            }
        });
        if self.is_proven {
            return true;
        }
        // These are copies, since a reference into the view would keep all of it out of registers.
        let (row, last, counters, steps) = (access.row, index[R - 1], self.counters, *steps);
        row.is_none_or(|row| row.holds(last, len.unwrap_or(1), &counters, &steps))
    }

    /// The elements of access `AT`. The point must be that of the iteration to which the view is lent.
    #[inline(always)]
    #[track_caller]
    pub(super) fn locate<const AT: usize, const WRITES: bool, X: Listed, K: Key<C::Index>, const V: usize>(
        &self,
        outer: &[C::Index],
        last: K,
        steps: [i64; H],
        point: Point<'_, V>,
    ) -> *mut K::Output<C::Element>
    where
        C: Selects<K>,
    {
        let (start, len) = last.span();
        let mut index = [start; R];
        for_each_axis!(axis < R - 1 => index[axis] = outer[axis].to_i64());
        let (name, FootprintView { cells, accesses, .. }) = (L::NAME, self);
        let is_listed = X::Indices::LEN == R && X::FOOTPRINT == AT && !K::IS_RANGE;
        let proved = if is_listed { point.proved::<X>() } else { None };
        for_each_axis!(axis < R => if let Some(proved) = proved {
            index[axis] = proved[axis];
            // SAFETY: `prepare` checked the rank, and only whole elements are ever borrowed.
            let (first, len) = unsafe { cells.axis_under(name, &proved[..axis]) };
            // SAFETY: `checks` found this access in bounds over the ranges of the nest that the point is in.
            unsafe { assert_unchecked((proved[axis].wrapping_sub(first) as u64) < len) };
        });
        let is_covered =
            proved.is_some() || len == 0 || self.covers::<AT>(&index, K::IS_RANGE.then_some(len), &steps);
        if self.is_proven && !is_covered {
            self.array.refuse_uncovered(index, self.counters);
        }
        // SAFETY: `prepare` checked the rank, and only whole elements are ever borrowed.
        let selection = unsafe { select::<C, K>(cells, name, &mut index, len) };
        if WRITES && L::MAY_REST && self.resting == Some(self.counters[0]) {
            self.array.refuse(index, self.counters);
        }
        if !(self.is_proven || (is_covered && accesses[AT].is_proven)) {
            self.array.check_each(index, len, self.counters, accesses[AT].writes && !is_covered);
        }
        selection
    }

    /// An element, whoever owns it. It panics if that is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub(super) fn any_element(&self, outer: &[C::Index], last: C::Index) -> *mut C::Element {
        let mut index = [last.to_i64(); R];
        for_each_axis!(axis < R - 1 => index[axis] = outer[axis].to_i64());
        // SAFETY: `prepare` checked the rank, and nothing larger than an element is ever borrowed.
        unsafe { self.cells.element(L::NAME, &index) }
    }
}

impl<
    'v,
    C: Cells,
    L: Literals,
    const GROUP: usize,
    const N: usize,
    const R: usize,
    const D: usize,
    const H: usize,
> Lent<'v, FootprintView<'_, C, L, GROUP, N, R, D, H>>
{
    /// Tells the compiler that a stride of access `AT` is the one that the body multiplies by, so that it can cancel
    /// the two. The strides of the counters are numbered axis by axis, and those of the steps follow.
    #[inline(always)]
    #[track_caller]
    pub fn confirm_stride<const AT: usize>(&mut self, number: usize, in_body: i64) {
        let Access { forms, steps, .. } = &mut self.0.accesses[AT];
        let stride = if number < R * D {
            &mut forms[number / D].strides[number % D]
        } else {
            &mut steps[number - R * D].stride
        };
        assert!(*stride == in_body, "batch: a stride has changed since the loop began");
        *stride = in_body;
    }

    /// Reads at the indices `outer`, then `last`, as access `AT`.
    #[inline(always)]
    #[track_caller]
    pub fn get<const AT: usize, Path, const M: usize, K: Key<C::Index>, const V: usize>(
        &self,
        outer: [C::Index; M],
        last: K,
        steps: [i64; H],
        point: Point<'v, V>,
    ) -> &K::Output<C::Element>
    where
        L::Accesses: Member<Path>,
        C: Selects<K>,
        C::Element: Sync,
    {
        // SAFETY: no other iteration may write the elements.
        unsafe {
            &*self.locate::<AT, false, <L::Accesses as Member<Path>>::Found, K, V>(&outer, last, steps, point)
        }
    }

    /// Writes at the indices `outer`, then `last`, as access `AT`.
    #[inline(always)]
    #[track_caller]
    pub fn get_mut<const AT: usize, Path, const M: usize, K: Key<C::Index>, const V: usize>(
        &mut self,
        outer: [C::Index; M],
        last: K,
        steps: [i64; H],
        point: Point<'v, V>,
    ) -> &mut K::Output<C::Element>
    where
        L::Accesses: Member<Path>,
        C: Selects<K>,
    {
        const { assert!(AT < L::WRITES, "only an access that was declared to write may do so") };
        // SAFETY: the elements are in this iteration's footprint for a write, so no other may read them; and in
        // no other's, so none may write them.
        unsafe {
            &mut *self
                .locate::<AT, true, <L::Accesses as Member<Path>>::Found, K, V>(&outer, last, steps, point)
        }
    }
}

impl<
    C: Cells,
    L: Literals,
    const GROUP: usize,
    const N: usize,
    const R: usize,
    const D: usize,
    const H: usize,
> Footprints<C, L, GROUP, N, R, D, H>
{
    /// Says how the loop's counter is cut, where [`Literals::HAS_DIGITS`].
    #[inline(always)]
    #[must_use]
    pub fn cut_into(self, digits: Digits<D>) -> Self {
        Self { digits, ..self }
    }

    /// Proves the first `count` accesses, of which the writes are some. The others must not be used.
    #[inline(always)]
    #[track_caller]
    pub(super) fn prove_first<S: Space>(&mut self, count: usize, space: &S) {
        expect_rank(L::NAME, self.cells.rank(), R);
        let (name, mut extent) = (L::NAME, Extent::of(space, GROUP));
        if L::HAS_DIGITS {
            let Some(grid) = self.digits.extent(extent.axes[0]).filter(|_| extent.rank == 1) else {
                panic!(
                    "batch: the counter that indexes `{name}` passes 2^63; count from the start of its range"
                )
            };
            extent = grid;
        }
        let mut is_large = false;
        for_each_axis!(at < D => is_large |= extent.axes[at].is_far(1, 27));
        self.origins = [0; D];
        if is_large {
            extent = self.bring_near(extent);
        }
        for_each_axis!(at < D => self.counters[at] = extent.axes[at]);
        assert!(self.accesses.iter().enumerate().all(|(at, access)| access.writes == (at < L::WRITES)));
        assert!(L::WRITES <= count);
        let accesses = &mut self.accesses[..count];
        let is_plain = prove(L::NAME, accesses, &extent, (L::FORMS, L::STEP_AXES));
        if L::MAY_REST {
            self.resting = find_resting(accesses, &extent);
        }
        let is_as_said =
            |access: &Access<R, D, H>| (0..R).all(|axis| !L::FREE_AXES[axis] || access.is_free(axis));
        self.is_proven = is_plain
            && self.origins == [0; D]
            && accesses.iter().all(|access| access.is_proven && is_as_said(access));
    }

    /// Counts from its first value each counter that is too large for the proof.
    #[cold]
    #[inline(never)]
    fn bring_near(&mut self, mut extent: Extent) -> Extent {
        for (at, values) in extent.axes[..D].iter_mut().enumerate() {
            let mut forms = self.accesses.iter().flat_map(|access| &access.forms);
            if forms.any(|form| values.is_far(form.strides[at], 55)) {
                self.origins[at] = std::mem::take(&mut values.first);
                self.accesses.iter_mut().for_each(|access| access.count_from(at, self.origins[at]));
            }
        }
        extent
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn refuse(&self, index: [i64; R], counters: [i64; D]) -> ! {
        let counters: [i64; D] = std::array::from_fn(|at| counters[at].wrapping_add(self.origins[at]));
        let iteration = if L::HAS_DIGITS { &[self.digits.counter(&counters)][..] } else { &counters };
        match L::ONLY_UPDATES {
            true => conflict::updated(L::NAME, &index, iteration),
            false => conflict::not_owned(L::NAME, &index, iteration),
        }
    }

    /// Panics as the plain loop would if the index is out of bounds, and with a conflict if it is not.
    #[cold]
    #[inline(never)]
    #[track_caller]
    fn refuse_uncovered(&self, index: [i64; R], counters: [i64; D]) -> ! {
        // SAFETY: `prepare` checked the rank, and only whole elements are ever borrowed.
        unsafe { self.cells.element(L::NAME, &index) };
        self.refuse(index, counters)
    }

    #[inline(never)]
    #[track_caller]
    fn check_each(&self, mut index: [i64; R], len: u64, counters: [i64; D], is_stray_write: bool) {
        let mut extent = Extent { rank: D, ..Extent::default() };
        extent.axes[..D].copy_from_slice(&self.counters);
        for _ in 0..len {
            let mut writes = self.accesses.iter().filter(|access| access.writes);
            if is_stray_write || writes.any(|write| write.reaches_from_elsewhere(&index, &counters, &extent))
            {
                self.refuse(index, counters);
            }
            index[R - 1] += 1;
        }
    }
}

/// Proves that an access lies in bounds, and in its footprint.
struct FootprintProver<'a, C, const R: usize, const D: usize, const H: usize> {
    name: &'static str,
    cells: &'a C,
    footprints: &'a [Access<R, D, H>],
    /// The slot of each counter of the group.
    counters: [Option<usize>; D],
}

impl<C: Cells, const R: usize, const D: usize, const H: usize> Prover for FootprintProver<'_, C, R, D, H> {
    #[inline(always)]
    fn proves<X: Listed>(&mut self, ranges: Ranges<'_>) -> Option<bool> {
        let (footprint, reach) = (&self.footprints[X::FOOTPRINT], listed::reach::<X::Indices>(ranges)?);
        for_each_axis!(axis < R => {
            Reach { of_type: reach[axis].of_type.hull(C::Index::VALUES?), ..reach[axis] }.unwrapped()?;
            let (form, mut offsets) = (&footprint.forms[axis], Offsets::new(ranges, axis));
            for_each_axis!(at < D => offsets.take_off::<X::Indices>(self.counters[at], form.strides[at])?);
            for_each_axis!(at < H => if footprint.steps[at].axis == axis {
                let (step, slot) = (&footprint.steps[at], (at < X::Steps::LEN).then(|| X::Steps::slot(at)));
                let has_value = |slot: usize| Some((*ranges.slots.get(slot)?)?.values.is_within(step.first, step.count as u64));
                (step.count > 0 && slot.map_or(Some(true), has_value)?).then_some(())?;
                offsets.take_off::<X::Indices>(slot, step.stride)?;
            });
            offsets.are_within::<X::Indices>(form.low, form.width)?.then_some(())?;
        });
        Some(listed::is_in_bounds(self, reach, R))
    }
}

impl<C: Cells, const R: usize, const D: usize, const H: usize> AxisBounds
    for FootprintProver<'_, C, R, D, H>
{
    #[inline(always)]
    fn even(&self) -> usize {
        self.cells.even_axes()
    }

    #[inline(always)]
    fn under(&self, outer: &[i64]) -> (i64, u64) {
        assert!(outer.len() < R);
        // SAFETY: `prepare` checked the rank, and nothing is borrowed yet.
        unsafe { self.cells.axis_under(self.name, outer) }
    }
}

// SAFETY: an element is written only by an iteration in whose write footprint it lies, and is used by an
// iteration only if it lies in no other's, the resting one aside, which cannot write. Different
// positions have different counters.
unsafe impl<'a, C, L, const GROUP: usize, const N: usize, const R: usize, const D: usize, const H: usize> Arg
    for &'a mut Footprints<C, L, GROUP, N, R, D, H>
where
    C: Cells,
    L: Literals,
{
    /// The headers of the rows, if any. As a parameter they are known not to change, so their loads leave the loop.
    type Direct = &'a [MaybeUninit<u8>];
    type Side = &'a Footprints<C, L, GROUP, N, R, D, H>;
    type View = FootprintView<'a, C, L, GROUP, N, R, D, H>;
    const IS_WIDE: bool = false;
    const ENTERS_FREELY: bool = true;
    const HAS_DOUBT: bool = L::Accesses::HAS_DOUBT;

    #[inline(always)]
    #[track_caller]
    fn prepare<S: Space>(&mut self, space: &S, _: &mut Needs) {
        self.prove_first(N, space);
    }

    #[inline(always)]
    fn checks<X: Variables, const V: usize>(&mut self, nest: &Measured<X, V>) -> Checks {
        if !self.is_proven {
            return Checks::All;
        }
        let mut counters = [None; D];
        for_each_axis!(at < D => counters[at] = X::slot_of((GROUP, at)).filter(|_| !L::HAS_DIGITS));
        let mut prover =
            FootprintProver { name: L::NAME, cells: &self.cells, footprints: &self.accesses, counters };
        nest.checks::<L::Accesses>(&mut prover)
    }

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, _: &Chunk) -> (Self::Direct, Self::Side) {
        // SAFETY: nobody changes a frozen root.
        let headers = if C::ROOT_IS_FROZEN { unsafe { &*self.cells.root() } } else { &[] };
        // SAFETY: a view is dropped before its argument, and gives out nothing that outlives it.
        (headers, unsafe { &*std::ptr::from_ref::<Footprints<C, L, GROUP, N, R, D, H>>(self) })
    }

    #[inline(always)]
    fn view(headers: Self::Direct, array: Self::Side) -> Self::View {
        // SAFETY: both parts come from `lend`, so a frozen root is `headers`, and is only read.
        let cells = unsafe { array.cells.alias(C::ROOT_IS_FROZEN.then(|| NonNull::from(headers).cast())) };
        FootprintView {
            array,
            cells,
            accesses: array.accesses,
            digits: array.digits,
            counters: [0; D],
            resting: array.resting,
            is_proven: false,
        }
    }

    #[inline(always)]
    unsafe fn enter<S: Space, const PROVEN: bool>(
        view: &mut Self::View,
        space: &S,
        cursor: &S::Cursor,
        _: u64,
        offset: u64,
    ) {
        let counters = space.counters(GROUP, cursor, offset);
        for_each_axis!(at < D => view.counters[at] = counters[at]);
        if L::HAS_DIGITS {
            view.counters = view.digits.of(counters[0]);
        }
        if !PROVEN {
            for_each_axis!(at < D => view.counters[at] = view.counters[at].wrapping_sub(view.array.origins[at]));
        }
        view.is_proven = PROVEN;
    }
}
