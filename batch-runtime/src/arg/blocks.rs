//! Evenly spaced blocks: iteration `i` owns `width` elements from `stride * i + offset`.
//!
//! This covers `y[i]`, flat rows and tiles. A chunk gets a real slice, so its writes alias nothing.

use std::ops::Range;

use super::read::assume_in_bounds;
use super::window::Window;
use super::{Arg, Lent, expect_rank};
use crate::array::Plain;
use crate::index::bounds::Bounds;
use crate::int::{DYNAMIC, literal_or};
use crate::schedule::cuts::Chunk;
use crate::schedule::plan::Needs;
use crate::space::{Progression, Space, progression};

/// An array that is written in blocks. The const parameters repeat what the macro saw as literals, or are
/// [`DYNAMIC`]. `FIRST..=LAST` are the offsets.
pub struct Blocks<C, const GROUP: usize, const STRIDE: i64, const FIRST: i64, const LAST: i64> {
    name: &'static str,
    cells: C,
    stride: i64,
    offsets: Bounds,
    counters: Progression,
    offset: i64,
    width: i64,
}

/// A chunk's part of the array.
pub struct View<P, I> {
    pub(super) part: P,
    pub(super) window: Window<I>,
    stride: i64,
    offset: i64,
}

impl<P, I> Lent<'_, View<P, I>> {
    /// The part, and the window through which the current iteration indexes it.
    #[inline(always)]
    pub fn open(&mut self) -> (&mut P::Target, Window<I>)
    where
        P: super::window::Reborrow,
    {
        (self.0.part.reborrow(), self.0.window)
    }
}

impl<T> View<&mut [Vec<T>], usize> {
    /// Loads the header of the iteration's row. See [`super::rows`].
    #[inline(always)]
    pub fn __batch_load_rows(&self) {
        if let Some(row) = self.part.get(self.window.low.wrapping_sub(self.window.part_start) as usize) {
            super::rows::load_header(row);
        }
    }
}

/// Hoists an array that is written in blocks.
#[inline(always)]
pub fn blocks<const GROUP: usize, const STRIDE: i64, const FIRST: i64, const LAST: i64, C>(
    name: &'static str,
    cells: C,
    stride: i64,
    offsets: Bounds,
) -> Blocks<C, GROUP, STRIDE, FIRST, LAST> {
    let offsets = if FIRST == DYNAMIC { offsets } else { Bounds::point(FIRST).through(Bounds::point(LAST)) };
    let stride = literal_or(STRIDE, stride);
    Blocks { name, cells, stride, offsets, counters: Progression::default(), offset: 0, width: 0 }
}

impl<C: Plain, const GROUP: usize, const STRIDE: i64, const FIRST: i64, const LAST: i64>
    Blocks<C, GROUP, STRIDE, FIRST, LAST>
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
unsafe impl<C: Plain, const GROUP: usize, const STRIDE: i64, const FIRST: i64, const LAST: i64> Arg
    for Blocks<C, GROUP, STRIDE, FIRST, LAST>
{
    type Direct = C::Part;
    type Side = (Window<C::Index>, i64, i64);
    type View = View<C::Part, C::Index>;
    const IS_WIDE: bool = STRIDE == 1 && C::IS_ROOT && super::is_number::<C::Element>();

    #[inline(always)]
    #[track_caller]
    fn prepare<S: Space>(&mut self, space: &S, needs: &mut Needs) {
        expect_rank(self.name, self.cells.rank(), 1);
        self.counters = progression(space, GROUP);
        let pitch = self.stride.saturating_mul(self.counters.step).saturating_abs();
        (self.offset, self.width) =
            self.offsets.window(if self.counters.count == 1 { i64::MAX } else { pitch });
        if FIRST != DYNAMIC {
            let (reach, array) = (self.reach(0, self.counters.count - 1), self.cells.indices());
            let is_inside = reach.start >= array.start.into() && reach.end <= array.end.into();
            let is_as_written =
                self.offset == FIRST && i128::from(self.width) == i128::from(LAST) - i128::from(FIRST) + 1;
            needs.full_checks |= !(is_inside && is_as_written);
        }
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
        // SAFETY: the part is within the array, and is disjoint from those of other chunks.
        (unsafe { self.cells.part(part) }, (window, self.stride, self.offset))
    }

    #[inline(always)]
    fn view(part: C::Part, (window, stride, offset): Self::Side) -> Self::View {
        View {
            window: Window { part_len: C::part_len(&part), is_clamped: false, ..window },
            part,
            stride,
            offset,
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
            (window.low, window.width) = (base.wrapping_add(FIRST), LAST.wrapping_sub(FIRST) as u64 + 1);
            // SAFETY: `prepare` found every block within the array, so this one is within the part.
            unsafe { assume_in_bounds::<FIRST, LAST>(base.wrapping_sub(window.part_start), window.part_len) };
        } else {
            window.low = base.wrapping_add(view.offset);
        }
    }
}
