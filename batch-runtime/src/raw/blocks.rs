//! Evenly spaced blocks: iteration `i` owns `width` elements from `stride * i + offset`.
//!
//! This covers `y[i]`, flat rows and tiles. A chunk gets a real slice, so its writes alias nothing.
//!
//! Contract: that of [`Arg`]. The parts of different chunks are disjoint, and a [`Window`] indexes only its own.

use std::hint::assert_unchecked;
use std::marker::PhantomData;
use std::ops::Range;

use super::arg::Arg;
use super::cells::{Contiguous, Plain, Reborrow};
use super::rows::load_header;
use super::space::{Space, progression};
use crate::array::key::Key;
use crate::array::lengths::Slice;
use crate::array::{is_number, out_of_bounds};
use crate::index::bounds::Bounds;
use crate::index::expression::{Ranges, Reach};
use crate::index::extent::Progression;
use crate::index::fits;
use crate::index::int::{DYNAMIC, Int, literal_or};
use crate::index::listed::{self, Accesses, AxisBounds, Checks, Indices, Listed, Member, Offsets, Prover};
use crate::nest::point::Brand;
use crate::nest::{Measured, Point, Variables};
use crate::schedule::cuts::Chunk;
use crate::schedule::plan::Needs;
use crate::view::NoRows;
use crate::view::conflict::{self, expect_rank};
use crate::view::lent::Lent;

/// An array that is written in blocks, with the accesses `X`. The const parameters repeat what the macro saw as
/// literals, or are [`DYNAMIC`]. `FIRST..=LAST` are the offsets.
pub struct Blocks<C, X, const GROUP: usize, const STRIDE: i64, const FIRST: i64, const LAST: i64> {
    name: &'static str,
    cells: C,
    stride: i64,
    offsets: Bounds,
    /// The counter's values, less `origin`.
    counters: Progression,
    /// Zero, unless the counter is so large that its products wrap, as a timestamp's do.
    origin: i64,
    offset: i64,
    width: i64,
    /// If the elements are slices, what tells the length of one.
    len_of_row: Option<fn(&C, i64) -> u64>,
    /// A length that every row has which the proved accesses reach.
    row_len: u64,
    accesses: PhantomData<fn() -> X>,
}

/// A chunk's part of the array.
pub struct BlockView<P, I, X> {
    part: P,
    window: Window<I>,
    stride: i64,
    offset: i64,
    row_len: u64,
    accesses: PhantomData<fn() -> X>,
}

/// The block of one iteration.
pub struct Block<'v, I, X> {
    window: Window<I>,
    /// The length of the iteration's row, and whether that is known to be beyond every sure access.
    row: Option<(u64, bool)>,
    known: PhantomData<(Brand<'v>, fn() -> X)>,
}

impl<I, X> Copy for Block<'_, I, X> {}

impl<I, X> Clone for Block<'_, I, X> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'v, P: Reborrow, I, X> Lent<'v, BlockView<P, I, X>> {
    /// The part, and the block through which the current iteration indexes it.
    #[inline(always)]
    pub fn open(&mut self) -> (&mut P::Target, Block<'v, I, X>) {
        (self.0.part.reborrow(), Block { window: self.0.window, row: None, known: PhantomData })
    }
}

impl<'v, R: Slice, X> Lent<'v, BlockView<&mut [R], usize, X>> {
    /// The same, after a look at the row that the access at `Path` starts with. As an inherent method, it is found
    /// before [`OpenElements`].
    #[inline(always)]
    #[track_caller]
    pub fn __batch_open_rows<Path, const V: usize>(
        &mut self,
        point: Point<'v, V>,
    ) -> (&mut [R], Block<'v, usize, X>)
    where
        X: Member<Path>,
    {
        let (row_len, (part, mut block)) = (self.row_len, self.open());
        if let Some(row) = block.proved::<Path, V>(point).and_then(|row| part.get(row)) {
            load_header(row.slice());
            let len = row.slice().len() as u64;
            assert!(len >= row_len, "batch: a row has shrunk since the loop began");
            block.row = Some((len, row_len > 0));
        }
        (part, block)
    }
}

/// Opens an array whose elements are no slices.
pub trait OpenElements<'v, P: Reborrow, I, X> {
    /// [`Lent::open`].
    fn __batch_open_rows<Path, const V: usize>(
        &mut self,
        point: Point<'v, V>,
    ) -> (&mut P::Target, Block<'v, I, X>);
}

impl<'v, P: Reborrow, I, X> OpenElements<'v, P, I, X> for Lent<'v, BlockView<P, I, X>> {
    #[inline(always)]
    fn __batch_open_rows<Path, const V: usize>(
        &mut self,
        _: Point<'v, V>,
    ) -> (&mut P::Target, Block<'v, I, X>) {
        self.open()
    }
}

impl<'v, I, X> Block<'v, I, X> {
    /// The index into the part of the access at `Path`, if it is proved.
    #[inline(always)]
    fn proved<Path, const V: usize>(&self, point: Point<'v, V>) -> Option<usize>
    where
        X: Member<Path>,
    {
        let index = point.proved::<X::Found>().filter(|_| <X::Found as Listed>::Indices::LEN > 0)?;
        let in_part = index[0].wrapping_sub(self.window.part_start) as usize;
        // SAFETY: `checks` found this access within the array and the iteration's block, and so within the part.
        unsafe { assert_unchecked(in_part < self.window.part_len) };
        Some(in_part)
    }

    /// The index into the part, for an access that is in no list.
    #[inline(always)]
    #[track_caller]
    pub fn index<K: Key<I>>(&self, key: K) -> K::Shifted {
        self.window.index(key)
    }

    /// The index into the part, for the access at `Path`.
    #[inline(always)]
    #[track_caller]
    pub fn listed<Path, K: Key<I>, const V: usize>(&self, key: K, point: Point<'v, V>) -> K::Shifted
    where
        X: Member<Path>,
    {
        match self.proved::<Path, V>(point) {
            Some(in_part) if !K::IS_RANGE => K::shifted(in_part, 1),
            _ => self.window.index(key),
        }
    }

    /// The index into the row, for the access at `Path`, if it is proved.
    #[inline(always)]
    pub fn in_row<Path, const V: usize>(&self, point: Point<'v, V>) -> Option<i64>
    where
        X: Member<Path>,
    {
        let (index, (len, is_measured)) = (point.proved::<X::Found>()?[1], self.row?);
        if <X::Found as Listed>::Indices::LEN < 2 || !<X::Found as Listed>::IS_SURE {
            return None;
        }
        // As a second way on, this would keep the checks in the loop.
        assert!(is_measured, "batch: the rows were not measured before the loop");
        // SAFETY: the length is beyond the reach of every sure access that `checks` has proved.
        unsafe { assert_unchecked((index as u64) < len) };
        Some(index)
    }
}

/// Hoists an array that is written in blocks.
#[inline(always)]
pub fn blocks<const GROUP: usize, const STRIDE: i64, const FIRST: i64, const LAST: i64, X, C>(
    name: &'static str,
    cells: C,
    stride: i64,
    offsets: Bounds,
) -> Blocks<C, X, GROUP, STRIDE, FIRST, LAST> {
    let offsets = if FIRST == DYNAMIC { offsets } else { Bounds::point(FIRST).through(Bounds::point(LAST)) };
    let (stride, counters, accesses) = (literal_or(STRIDE, stride), Progression::default(), PhantomData);
    Blocks {
        name,
        cells,
        stride,
        offsets,
        counters,
        origin: 0,
        offset: 0,
        width: 0,
        len_of_row: None,
        row_len: 0,
        accesses,
    }
}

impl<R: Slice, X, const GROUP: usize, const STRIDE: i64, const FIRST: i64, const LAST: i64>
    Blocks<Contiguous<'_, R>, X, GROUP, STRIDE, FIRST, LAST>
{
    /// Takes in the axis of the elements. As an inherent method, it is found before [`NoRows`].
    #[inline(always)]
    #[must_use]
    pub fn __batch_rows(self) -> Self {
        fn len_of_row<R: Slice>(cells: &Contiguous<'_, R>, row: i64) -> u64 {
            // SAFETY: rows are measured only before any part is lent.
            let rows = unsafe { cells.part(cells.indices()) };
            rows[row as usize].slice().len() as u64
        }
        Self { len_of_row: Some(len_of_row), ..self }
    }
}

impl<C, X, const GROUP: usize, const STRIDE: i64, const FIRST: i64, const LAST: i64> NoRows
    for Blocks<C, X, GROUP, STRIDE, FIRST, LAST>
{
}

/// Proves that an access lies in bounds, and in the iteration's block.
struct BlockProver<'a, C> {
    cells: &'a C,
    /// The slot of the counter, its stride, and the block's offset and width.
    block: (Option<usize>, i64, i64, i64),
    len_of_row: Option<fn(&C, i64) -> u64>,
    row_len: &'a mut u64,
}

impl<C: Plain> Prover for BlockProver<'_, C> {
    #[inline(always)]
    fn proves<X: Listed>(&mut self, ranges: Ranges<'_>) -> Option<bool> {
        let ((counter, stride, offset, width), mut offsets) = (self.block, Offsets::new(ranges, 0));
        offsets.take_off::<X::Indices>(counter, stride)?;
        let reach = listed::reach::<X::Indices>(ranges)?;
        Reach { of_type: reach[0].of_type.hull(C::Index::VALUES?), ..reach[0] }.unwrapped()?;
        let enters_row = X::Indices::LEN > 1 && X::IS_SURE && self.len_of_row.is_some();
        if enters_row {
            *self.row_len = (*self.row_len).max((reach[1].values.high as u64).saturating_add(1));
        }
        Some(
            listed::is_in_bounds(self, reach, 1 + usize::from(enters_row))
                && offsets.are_within::<X::Indices>(offset, width)?,
        )
    }
}

impl<C: Plain> AxisBounds for BlockProver<'_, C> {
    #[inline(always)]
    fn even(&self) -> usize {
        1
    }

    #[inline(always)]
    fn under(&self, outer: &[i64]) -> (i64, u64) {
        match (outer, self.len_of_row, self.cells.indices()) {
            (&[row], Some(len_of_row), _) => (0, len_of_row(self.cells, row)),
            (_, _, array) => (array.start, array.end.abs_diff(array.start)),
        }
    }
}

impl<C: Plain, X, const GROUP: usize, const STRIDE: i64, const FIRST: i64, const LAST: i64>
    Blocks<C, X, GROUP, STRIDE, FIRST, LAST>
{
    /// The indices that the iterations at these positions own, whether or not the array has them.
    #[inline(always)]
    fn reach(&self, first: u64, last: u64) -> Range<i128> {
        // No offset brings the block of a counter beyond this back into the array, and the product cannot overflow.
        const FAR: i128 = 3 << 62;
        let start = |position| self.counters.at(position).clamp(-FAR, FAR) * i128::from(self.stride);
        let (a, b) = (start(first), start(last));
        a.min(b) + i128::from(self.offset)..a.max(b) + i128::from(self.offset + self.width)
    }
}

// SAFETY: blocks are no wider than the distance between them, so the parts of different chunks are disjoint.
unsafe impl<C: Plain, X: Accesses, const GROUP: usize, const STRIDE: i64, const FIRST: i64, const LAST: i64>
    Arg for Blocks<C, X, GROUP, STRIDE, FIRST, LAST>
{
    type Direct = C::Part;
    type Side = (Window<C::Index>, i64, i64, u64);
    type View = BlockView<C::Part, C::Index, X>;
    const IS_WIDE: bool = STRIDE == 1 && C::IS_ROOT && is_number::<C::Element>();
    const HAS_DOUBT: bool = X::HAS_DOUBT;
    const ENTERS_FREELY: bool = true;

    #[inline(always)]
    #[track_caller]
    fn prepare<S: Space>(&mut self, space: &S, _: &mut Needs) {
        expect_rank(self.name, self.cells.rank(), 1);
        self.counters = progression(space, GROUP);
        let pitch = self.stride.saturating_mul(self.counters.step).saturating_abs();
        let is_far = FIRST == DYNAMIC && self.counters.is_far(self.stride, 59);
        self.origin = if is_far { std::mem::take(&mut self.counters.first) } else { 0 };
        let offsets = self.offsets.plus(Bounds::point(self.stride.wrapping_mul(self.origin)));
        (self.offset, self.width) = offsets.window(if self.counters.count == 1 { i64::MAX } else { pitch });
    }

    #[inline(always)]
    fn checks<N: Variables, const V: usize>(&mut self, nest: &Measured<N, V>) -> Checks {
        let is_as_written = self.offset == FIRST && LAST.checked_sub(FIRST) == Some(self.width - 1);
        if (FIRST != DYNAMIC && !is_as_written) || self.origin != 0 {
            return Checks::All;
        }
        let block = (N::slot_of((GROUP, 0)), self.stride, self.offset, self.width);
        let Self { cells, len_of_row, row_len, .. } = self;
        nest.checks::<X>(&mut BlockProver { cells, block, len_of_row: *len_of_row, row_len })
    }

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, chunk: &Chunk) -> (C::Part, Self::Side) {
        let array = self.cells.indices();
        let part = if chunk.is_whole {
            array.clone()
        } else {
            let reach = self.reach(chunk.start, chunk.end - 1);
            let inside = |index: i128| index.clamp(array.start.into(), array.end.into()) as i64;
            inside(reach.start)..inside(reach.end)
        };
        let window = Window { width: self.width as u64, ..Window::new(self.name, array, part.clone()) };
        let offset = self.offset.wrapping_sub(self.stride.wrapping_mul(self.origin));
        // SAFETY: the part is within the array, and is disjoint from those of other chunks.
        (unsafe { self.cells.part(part) }, (window, self.stride, offset, self.row_len))
    }

    #[inline(always)]
    fn view(part: C::Part, (window, stride, offset, row_len): Self::Side) -> Self::View {
        BlockView {
            window: Window { part_len: C::part_len(&part), is_clamped: false, ..window },
            part,
            stride,
            offset,
            row_len,
            accesses: PhantomData,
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
        let window = &mut view.window;
        window.counter = space.counters(GROUP, cursor, offset)[0];
        let base = window.counter.wrapping_mul(literal_or(STRIDE, view.stride));
        if PROVEN && FIRST != DYNAMIC {
            (window.low, window.width) =
                (base.wrapping_add(FIRST), LAST.saturating_sub(FIRST).saturating_add(1).max(0) as u64);
        } else {
            window.low = base.wrapping_add(view.offset);
        }
    }
}

/// Turns the user's indices into indices of the chunk's part, and checks that the iteration owns them.
///
/// Safety rests on the part alone. The window makes a conflict panic however the loop is split.
pub struct Window<I> {
    pub(super) name: &'static str,
    pub(super) counter: i64,
    pub(super) low: i64,
    pub(super) width: u64,
    /// The array's index of the part's first element.
    pub(super) part_start: i64,
    pub(super) part_len: usize,
    /// The ends of the whole array.
    pub(super) array_start: i64,
    pub(super) array_end: i64,
    /// Whether `clamp` has set the window, so that one check does for both.
    pub(super) is_clamped: bool,
    pub(super) index: PhantomData<I>,
}

impl<I> Copy for Window<I> {}

impl<I> Clone for Window<I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I> Window<I> {
    pub(super) fn new(name: &'static str, array: std::ops::Range<i64>, part: std::ops::Range<i64>) -> Self {
        Self {
            name,
            counter: 0,
            low: 0,
            width: 0,
            part_start: part.start,
            part_len: (part.end - part.start) as usize,
            array_start: array.start,
            array_end: array.end,
            is_clamped: false,
            index: PhantomData,
        }
    }

    /// Sets the window to those indices of `low..end` that the part has.
    #[inline(always)]
    pub(super) fn clamp(&mut self, low: i64, end: i64) {
        let part_end = self.part_start.wrapping_add(self.part_len as i64);
        self.low = low.max(self.part_start);
        let end = end.min(part_end).max(self.low);
        (self.width, self.is_clamped) = (end.wrapping_sub(self.low) as u64, true);
    }

    /// The index into the part.
    #[inline(always)]
    #[track_caller]
    pub fn index<K: Key<I>>(&self, key: K) -> K::Shifted {
        let (start, len) = key.span();
        let (in_window, in_part) =
            (start.wrapping_sub(self.low) as u64, start.wrapping_sub(self.part_start) as u64);
        if !K::IS_RANGE {
            if in_window >= self.width {
                refuse(self.name, start, self.counter, self.array_start, self.array_end);
            }
            if self.is_clamped {
                // SAFETY: the index is in the window, which lies in the part.
                unsafe { assert_unchecked(in_part < self.part_len as u64) };
            } else if in_part >= self.part_len as u64 {
                refuse(self.name, start, self.counter, self.array_start, self.array_end);
            }
        } else if len == 0 && (self.array_start..=self.array_end).contains(&start) {
            return K::shifted(0, 0);
        } else if !(fits(in_window, len, self.width) && fits(in_part, len, self.part_len as u64)) {
            let starts_well = in_window < self.width && in_part < self.part_len as u64;
            let index = if starts_well { start.wrapping_add(len as i64 - 1) } else { start };
            refuse(self.name, index, self.counter, self.array_start, self.array_end);
        }
        K::shifted(in_part as usize, len as usize)
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn refuse(name: &str, index: i64, counter: i64, array_start: i64, array_end: i64) -> ! {
    if !(array_start..array_end).contains(&index) {
        out_of_bounds(name, array_start..array_end, index);
    }
    conflict::not_owned(name, &[index], &[counter])
}
