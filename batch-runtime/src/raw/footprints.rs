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
use crate::index::access::{Access, Outline, RowSpan};
use crate::index::apart::{are_usual, find_resting, prove, prove_quickly};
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

/// What a chunk is told of the array.
pub struct FootprintSide<
    C,
    L,
    const GROUP: usize,
    const N: usize,
    const R: usize,
    const D: usize,
    const H: usize,
> {
    cells: C,
    outlines: [Outline<R, D, H>; N],
    /// The rest. Without it, all was proved at a glance, and the kernel has proofs.
    array: Option<NonNull<Footprints<C, L, GROUP, N, R, D, H>>>,
}

/// The array, as one iteration sees it. It has copies of what each access needs, which stay in registers.
pub struct FootprintView<
    C,
    L,
    const GROUP: usize,
    const N: usize,
    const R: usize,
    const D: usize,
    const H: usize,
> {
    array: Option<NonNull<Footprints<C, L, GROUP, N, R, D, H>>>,
    pub(super) cells: C,
    outlines: [Outline<R, D, H>; N],
    /// For each access: whether it is clear of other iterations, and the row at which it is cut off.
    verdicts: [(bool, Option<RowSpan<D, H>>); N],
    digits: Digits<D>,
    counters: [i64; D],
    resting: Option<i64>,
    pub(super) is_proven: bool,
}

impl<
    C: Cells,
    L: Literals,
    const GROUP: usize,
    const N: usize,
    const R: usize,
    const D: usize,
    const H: usize,
> FootprintView<C, L, GROUP, N, R, D, H>
{
    #[inline(always)]
    fn array(&self) -> Option<&Footprints<C, L, GROUP, N, R, D, H>> {
        // SAFETY: a view is dropped before its argument is moved or changed.
        self.array.map(|array| unsafe { array.as_ref() })
    }

    /// Whether `len` elements from `index` are in the footprint of access `AT`, given the values of its steps.
    #[inline(always)]
    fn covers<const AT: usize>(&self, index: &[i64; R], len: Option<u64>, steps: &[i64; H]) -> bool {
        let outline = &self.outlines[AT];
        for_each_axis!(at < H => {
            if steps[at].wrapping_sub(outline.firsts[at]) as u64 >= outline.counts[at] as u64 {
                return false;
            }
        });
        for_each_axis!(axis < R => if !(self.is_proven && L::FREE_AXES[axis]) {
            let known = |at: usize, stored| if self.is_proven { literal_or(L::FORMS[(AT * R + axis) * (D + 2) + at], stored) } else { stored };
            let mut low = known(D, outline.lows[axis]);
            for_each_axis!(at < D => low = low.wrapping_add(known(at, outline.strides[axis][at]).wrapping_mul(self.counters[at])));
            for_each_axis!(at < H => if L::STEP_AXES[AT * H + at] == axis {
                low = low.wrapping_add(outline.step_strides[at].wrapping_mul(steps[at]));
            });
            let (along, width) = (index[axis].wrapping_sub(low) as u64, known(D + 1, outline.widths[axis]) as u64);
            match len {
                Some(len) if axis == R - 1 => if !fits(along, len, width) { return false },
                _ => if along >= width { return false },
            }
        });
        if self.is_proven {
            return true;
        }
        // These are copies, since a reference into the view would keep all of it out of registers.
        let (row, last, counters, steps) = (self.verdicts[AT].1, index[R - 1], self.counters, *steps);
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
        let (name, cells) = (L::NAME, &self.cells);
        if C::HAS_STRIDES && point.has_usual_layouts() {
            // SAFETY: otherwise `checks` has asked for more.
            unsafe { assert_unchecked(cells.is_adjacent_along(R - 1)) };
        }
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
            // SAFETY: as below. An index that is out of bounds panics as in the plain loop.
            unsafe { cells.element(name, &index) };
            Footprints::refuse(self.array(), index, self.counters);
        }
        // SAFETY: `prepare` checked the rank, and only whole elements are ever borrowed.
        let selection = unsafe { select::<C, K>(cells, name, &mut index, len) };
        if WRITES && L::MAY_REST && self.resting == Some(self.counters[0]) {
            Footprints::refuse(self.array(), index, self.counters);
        }
        if !(self.is_proven || (is_covered && self.verdicts[AT].0)) {
            let array = self.array().expect("a kernel without proofs has the whole array");
            array.check_each(index, len, self.counters, AT < L::WRITES && !is_covered);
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
> Lent<'v, FootprintView<C, L, GROUP, N, R, D, H>>
{
    /// Tells the compiler that a stride of access `AT` is the one that the body multiplies by, so that it can cancel
    /// the two. The strides of the counters are numbered axis by axis, and those of the steps follow.
    #[inline(always)]
    #[track_caller]
    pub fn confirm_stride<const AT: usize>(&mut self, number: usize, in_body: i64) {
        let Outline { strides, step_strides, .. } = &mut self.0.outlines[AT];
        let stride = if number < R * D {
            &mut strides[number / D][number % D]
        } else {
            &mut step_strides[number - R * D]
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

    /// Proves the first `count` accesses, of which the writes are some, or asks for a search. The others must not
    /// be used.
    #[inline(always)]
    #[track_caller]
    pub(super) fn prepare_first<S: Space>(&mut self, count: usize, space: &S, needs: &mut Needs) {
        expect_rank(L::NAME, self.cells.rank(), R);
        assert!(self.accesses.iter().enumerate().all(|(at, access)| access.writes == (at < L::WRITES)));
        assert!(L::WRITES <= count);
        let extent = Extent::of(space, GROUP);
        for_each_axis!(at < D => self.counters[at] = extent.axes[at]);
        let accesses = &mut self.accesses[..count];
        self.is_proven = !L::HAS_DIGITS
            && self.origins == [0; D]
            && are_usual(accesses, &extent, L::FORMS)
            && prove_quickly(accesses, &extent, (L::FORMS, L::STEP_AXES))
            && accesses.iter().all(Self::is_as_free_as_said);
        self.resting = None;
        needs.wants_search |= !self.is_proven;
    }

    #[inline(always)]
    fn is_as_free_as_said(access: &Access<R, D, H>) -> bool {
        for_each_axis!(axis < R => if L::FREE_AXES[axis] && !access.is_free(axis) {
            return false;
        });
        true
    }

    /// Goes on where `prepare_first` has failed.
    #[inline]
    #[track_caller]
    pub(super) fn search_first<S: Space>(&mut self, count: usize, space: &S) {
        if self.is_proven {
            return;
        }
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
        let accesses = &mut self.accesses[..count];
        let is_plain = prove(L::NAME, accesses, &extent, (L::FORMS, L::STEP_AXES));
        if L::MAY_REST {
            self.resting = find_resting(accesses, &extent);
        }
        self.is_proven = is_plain
            && self.origins == [0; D]
            && accesses.iter().all(|access| access.is_proven && Self::is_as_free_as_said(access));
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
    fn refuse(array: Option<&Self>, index: [i64; R], counters: [i64; D]) -> ! {
        let origins = array.map_or([0; D], |array| array.origins);
        let counters: [i64; D] = std::array::from_fn(|at| counters[at].wrapping_add(origins[at]));
        let whole = array.filter(|_| L::HAS_DIGITS).map(|array| [array.digits.counter(&counters)]);
        let iteration = whole.as_ref().map_or(&counters[..], |counter| counter);
        match L::ONLY_UPDATES {
            true => conflict::updated(L::NAME, &index, iteration),
            false => conflict::not_owned(L::NAME, &index, iteration),
        }
    }

    /// What a chunk gets.
    #[inline(always)]
    fn parts(&self, array: Option<NonNull<Self>>) -> (Headers, FootprintSide<C, L, GROUP, N, R, D, H>) {
        // SAFETY: nobody changes a frozen root. A view is dropped before its argument, and gives out nothing that
        // outlives it.
        let headers = if C::ROOT_IS_FROZEN { unsafe { &*self.cells.root() } } else { &[] };
        // SAFETY: the view uses the copy under the rules of this file.
        let cells = unsafe { self.cells.alias(None) };
        let mut outlines = [self.accesses[0].outline(); N];
        for at in 1..N {
            outlines[at] = self.accesses[at].outline();
        }
        (headers, FootprintSide { cells, outlines, array })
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
                Self::refuse(Some(self), index, counters);
            }
            index[R - 1] += 1;
        }
    }
}

/// The headers of the rows, if any. As a parameter they are known not to change, so their loads leave the loop.
/// Only views hold them, which end before the array's borrow does.
pub(super) type Headers = &'static [MaybeUninit<u8>];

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
unsafe impl<C, L, const GROUP: usize, const N: usize, const R: usize, const D: usize, const H: usize> Arg
    for Footprints<C, L, GROUP, N, R, D, H>
where
    C: Cells,
    L: Literals,
{
    type Direct = Headers;
    type Side = FootprintSide<C, L, GROUP, N, R, D, H>;
    type View = FootprintView<C, L, GROUP, N, R, D, H>;
    const IS_WIDE: bool = false;
    const ENTERS_FREELY: bool = true;
    const HAS_DOUBT: bool = L::Accesses::HAS_DOUBT;
    const HAS_STRIDES: bool = C::HAS_STRIDES;
    const MAY_SEARCH: bool = true;

    #[inline(always)]
    #[track_caller]
    fn prepare<S: Space>(&mut self, space: &S, needs: &mut Needs) {
        self.prepare_first(N, space, needs);
    }

    #[inline(always)]
    #[track_caller]
    fn search_further<S: Space>(&mut self, space: &S) {
        self.search_first(N, space);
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
        let layout = if self.cells.is_adjacent_along(R - 1) { Checks::Unlisted } else { Checks::Strides };
        nest.checks::<L::Accesses>(&mut prover).max(layout)
    }

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, _: &Chunk) -> (Self::Direct, Self::Side) {
        self.parts(Some(NonNull::from(self)))
    }

    #[inline(always)]
    unsafe fn lend_proved<S: Space>(&self, _: &S, _: &Chunk) -> (Self::Direct, Self::Side) {
        self.parts(None)
    }

    #[inline(always)]
    fn view(headers: Headers, FootprintSide { cells, outlines, array }: Self::Side) -> Self::View {
        // SAFETY: both parts come from `lend`, so a frozen root is `headers`, and is only read.
        let cells = unsafe { cells.alias(C::ROOT_IS_FROZEN.then(|| NonNull::from(headers).cast())) };
        let mut view = FootprintView {
            array,
            cells,
            outlines,
            verdicts: [(false, None); N],
            digits: digits(0, [1; D]),
            counters: [0; D],
            resting: None,
            is_proven: false,
        };
        if let Some(array) = array {
            // SAFETY: a view is dropped before its argument is moved or changed.
            let array = unsafe { array.as_ref() };
            (view.digits, view.resting) = (array.digits, array.resting);
            for at in 0..N {
                view.verdicts[at] = (array.accesses[at].is_proven, array.accesses[at].row);
            }
        }
        view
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
            let origins = view.array().map_or([0; D], |array| array.origins);
            for_each_axis!(at < D => view.counters[at] = view.counters[at].wrapping_sub(origins[at]));
        }
        view.is_proven = PROVEN;
    }
}
