//! Uneven segments: an iteration owns from its first index up to where the next one starts.
//!
//! This covers CSR rows and index helpers. The boundaries come from the user's code, so nothing is assumed of
//! them: the chunks' parts are made disjoint before any runs. An iteration whose boundary is out of order panics,
//! whether or not it writes, since the cuts would otherwise decide whether the disorder shows.
//!
//! Contract: that of [`Arg`], whatever boundaries the user's code gives.

use std::cell::Cell;
use std::ops::Range;
use std::panic::Location;

use super::arg::Arg;
use super::blocks::Window;
use super::cells::{Plain, Reborrow, Selects, select};
use super::space::{Space, iterations};
use crate::array::key::Key;
use crate::array::out_of_bounds;
use crate::index::bounds::attempt;
use crate::index::extent::{Counters, Extent};
use crate::index::listed::Checks;
use crate::kernel::Shared;
use crate::nest::{Measured, Variables};
use crate::schedule::cuts::{Chunk, Cuts, MAX_PARTS};
use crate::schedule::plan::Needs;
use crate::view::conflict::{self, expect_rank};
use crate::view::lent::Lent;

/// Shorter segments lose more to the scalar end of a wide vector loop than they gain from it.
const SHORTEST_FOR_VECTORS: u64 = 32;

/// A loop with more iterations than this, and far more than its array has elements, is taken to count on an exit, as `for r in 0..` does.
const OPEN_ENDED: u64 = 1 << 30;
/// In such a loop, the search for the last segment gives up after this many iterations in a row without a boundary,
/// or with the same one.
const LONGEST_GAP: u64 = 1 << 16;
const LONGEST_REST: u64 = 1 << 24;

thread_local!(static SPARE_EDGES: Cell<Vec<i64>> = const { Cell::new(Vec::new()) });

/// An array that is written in segments. `first_index` gives an iteration's lowest index, if it has any.
///
/// `TIGHT` says that the body stays below the next boundary by construction, as in `ptr[r]..ptr[r + 1]`. Then the
/// boundaries need only be in order, and an iteration may use the whole of its chunk's part.
pub struct Segments<C, F, const GROUP: usize, const TIGHT: bool> {
    name: &'static str,
    location: &'static Location<'static>,
    cells: C,
    first_index: F,
    last_index: Option<i64>,
    /// No iteration from this position on has a boundary.
    horizon: u64,
    /// Whether the search for that position gave up. The loop is then one chunk, whose iterations share its part.
    is_open: bool,
    /// Whether the body reads elements that no iteration owns.
    reads_unowned: bool,
    /// Whether later iterations own lower indices.
    descends: bool,
    /// Where all start at one index, whether the first is the one that is not empty.
    only_first_writes: bool,
    /// The indices that some iteration may own. The rest may be read by all.
    owned: Range<i64>,
    rank: usize,
    /// Whether the loop may end before it reaches a boundary that is out of order.
    may_exit: bool,
    /// Chunk `c` has the indices between edges `c` and `c + 1`.
    edges: Vec<i64>,
}

/// Hoists an array that is written in segments. `last_index` gives an iteration's highest index, if known.
/// A loop with an exit has `returns`, which is true of an iteration that certainly ends it.
#[inline(always)]
#[track_caller]
pub fn segments<
    const GROUP: usize,
    const TIGHT: bool,
    S: Space,
    C: Plain,
    F: Fn(Counters) -> Option<i64> + Shared,
>(
    name: &'static str,
    space: &S,
    cells: C,
    first_index: F,
    last_index: Option<&dyn Fn(Counters) -> Option<i64>>,
    returns: Option<&dyn Fn(Counters) -> bool>,
) -> Segments<C, F, GROUP, TIGHT> {
    let mut segments = Segments {
        name,
        location: Location::caller(),
        cells,
        first_index,
        last_index: None,
        horizon: iterations(space),
        is_open: false,
        reads_unowned: last_index.is_some(),
        descends: false,
        only_first_writes: false,
        owned: 0..0,
        rank: 1,
        may_exit: false,
        edges: Vec::new(),
    };
    if let Some(returns) = returns.filter(|_| segments.horizon > OPEN_ENDED) {
        (segments.horizon, segments.is_open) = segments.find_horizon(space, returns);
    }
    if let Some(last_index) = last_index {
        let len = segments.horizon;
        let ends = [segments.search(space, 0..len), segments.search(space, (0..len).rev())];
        let top = ends.into_iter().flatten().max_by_key(|&(_, boundary)| boundary);
        segments.last_index =
            top.and_then(|(position, _)| last_index(space.counters(GROUP, &space.seek(position), 0)));
    }
    segments
}

/// The type of an array's indices.
#[inline(always)]
pub fn index_type<C: Plain>(_: &C) -> std::marker::PhantomData<C::Index> {
    std::marker::PhantomData
}

impl<C: Plain, F: Fn(Counters) -> Option<i64>, const GROUP: usize, const TIGHT: bool>
    Segments<C, F, GROUP, TIGHT>
{
    /// Finds out which way the segments of a reversed loop go, if their starts do not tell.
    #[inline]
    #[must_use]
    pub fn reversed<S: Space>(mut self, space: &S, last_index: &dyn Fn(Counters) -> Option<i64>) -> Self {
        if let Some((position, first)) = self.search(space, 0..self.horizon)
            && self.search(space, (0..self.horizon).rev()).is_some_and(|(_, last)| last == first)
        {
            let counters = space.counters(GROUP, &space.seek(position), 0);
            self.only_first_writes = last_index(counters).is_some_and(|last| last >= first);
        }
        self
    }

    /// Follows the loop from its start, up to an iteration that ends it or after which none can write.
    /// Returns how far that is, and whether it gave up before.
    #[inline(never)]
    fn find_horizon<S: Space>(&self, space: &S, returns: &dyn Fn(Counters) -> bool) -> (u64, bool) {
        let (len, array) = (iterations(space), self.cells.indices());
        let elements = array.end.abs_diff(array.start);
        if len / 2 <= elements {
            return (len, false);
        }
        let (mut cursor, mut end) = (space.seek(0), 0);
        let (mut last, mut changed_at, mut changes) = (None, 0, 0);
        for position in 0..len {
            let counters = space.counters(GROUP, &cursor, 0);
            if returns(counters) {
                return (position + 1, false);
            }
            if let Some(boundary) = (self.first_index)(counters) {
                end = position + 1;
                if last.replace(boundary) != Some(boundary) {
                    (changed_at, changes) = (position, changes + 1);
                }
                // Boundaries that are in order cannot change more often.
                if boundary > array.end || changes > elements + 2 {
                    return (end, false);
                }
            }
            if position >= end + LONGEST_GAP || position - changed_at >= LONGEST_REST {
                return (end, true);
            }
            space.advance(&mut cursor, 1);
        }
        (len, false)
    }
}

impl<C, F: Fn(Counters) -> Option<i64>, const GROUP: usize, const TIGHT: bool> Segments<C, F, GROUP, TIGHT> {
    /// The positions of a range that may have a boundary.
    #[inline(always)]
    fn near(&self, positions: Range<u64>) -> Range<u64> {
        positions.start..positions.end.min(self.horizon)
    }

    /// The first of these positions that has a boundary, and that boundary.
    #[inline]
    fn search<S: Space>(&self, space: &S, mut positions: impl Iterator<Item = u64>) -> Option<(u64, i64)> {
        positions.find_map(|at| Some((at, (self.first_index)(space.counters(GROUP, &space.seek(at), 0))?)))
    }

    /// Where the indices of the iterations before `position` meet those of the rest. `last` has the position that was
    /// asked for before, which is no greater, and what was found for it.
    fn edge<S: Space>(&self, space: &S, position: u64, last: &mut Option<(u64, Option<(u64, i64)>)>) -> i64 {
        let found = match (self.descends, *last) {
            (false, Some((_, found))) if found.is_none_or(|(at, _)| at >= position) => found,
            (false, _) => self.search(space, position..self.horizon),
            (true, last) => {
                let (start, before) = last.unwrap_or_default();
                self.search(space, self.near(start..position).rev()).or(before)
            }
        };
        *last = Some((position, found));
        found.map_or(self.owned.end, |(_, boundary)| boundary)
    }

    /// The last boundary before a position, or else one that every boundary may follow.
    fn boundary_before<S: Space>(&self, space: &S, position: u64) -> i64 {
        let found = self.search(space, self.near(0..position).rev());
        found.map_or(if self.descends { i64::MAX } else { i64::MIN }, |(_, boundary)| boundary)
    }

    /// The position after the last boundary up to which those of these positions are in order.
    fn end_of_order<S: Space>(&self, space: &S, positions: Range<u64>) -> u64 {
        let (mut end, mut last) = (positions.start, self.boundary_before(space, positions.start));
        let mut cursor = space.seek(positions.start);
        // A boundary that panics ends the order too. The panic is repeated if the loop gets that far.
        attempt(|| {
            for position in self.near(positions) {
                match (self.first_index)(space.counters(GROUP, &cursor, 0)) {
                    Some(boundary) if boundary != last && (boundary < last) != self.descends => break,
                    Some(boundary) => (end, last) = (position + 1, boundary),
                    None => {}
                }
                space.advance(&mut cursor, 1);
            }
        });
        end
    }
}

impl<C, F, const GROUP: usize, const TIGHT: bool> Drop for Segments<C, F, GROUP, TIGHT> {
    fn drop(&mut self) {
        if self.edges.capacity() != 0 {
            let _ = SPARE_EDGES.try_with(|spare| spare.set(std::mem::take(&mut self.edges)));
        }
    }
}

/// A chunk's part of the array.
pub struct SegmentView<C: Plain, F, const GROUP: usize, const TIGHT: bool> {
    part: C::Part,
    window: Window<C::Index>,
    segments: *const Segments<C, F, GROUP, TIGHT>,
    /// Ascending, the next position that has a boundary, and that boundary. Otherwise, the last boundary.
    next: (u64, i64),
    /// Ascending, whether that next boundary is below the one before it.
    next_is_lower: bool,
}

/// The elements that no iteration owns.
pub struct Unowned<'v, C> {
    name: &'static str,
    cells: &'v C,
    owned: (i64, i64),
    counter: i64,
}

impl<C: Plain<Part: Reborrow>, F, const GROUP: usize, const TIGHT: bool>
    Lent<'_, SegmentView<C, F, GROUP, TIGHT>>
{
    /// The part, the window through which the current iteration indexes it, and what it may read besides.
    #[inline(always)]
    pub fn open(&mut self) -> (&mut <C::Part as Reborrow>::Target, Window<C::Index>, Unowned<'_, C>) {
        // SAFETY: a view is dropped before its argument.
        let Segments { name, cells, owned, .. } = unsafe { &*self.segments };
        let unowned = Unowned { name, cells, owned: (owned.start, owned.end), counter: self.window.counter };
        (self.0.part.reborrow(), self.0.window, unowned)
    }
}

impl<'v, C: Plain<Element: Sync>> Unowned<'v, C> {
    /// Reads elements below or above all the segments.
    #[inline(always)]
    #[track_caller]
    pub fn get<K: Key<C::Index>>(&self, key: K) -> &'v K::Output<C::Element>
    where
        C: Selects<K>,
    {
        let ((start, len), array) = (key.span(), self.cells.indices());
        let end = i128::from(start) + i128::from(len);
        if start < array.start || end > array.end.into() {
            out_of_bounds(
                self.name,
                array.clone(),
                if start < array.start { start } else { (end - 1) as i64 },
            );
        }
        if len != 0 && end > self.owned.0.into() && start < self.owned.1 {
            conflict::not_owned(self.name, &[start.max(self.owned.0)], &[self.counter]);
        }
        // SAFETY: the elements are in bounds, and outside every chunk's part.
        let selection = unsafe { select::<C, K>(self.cells, self.name, &mut [start], len) };
        // SAFETY: nobody writes them while the loop runs, and they are `Sync`.
        unsafe { &*selection }
    }
}

// SAFETY: `cut` puts the edges in order, so the parts of different chunks are disjoint, and all are within
// `owned`. `segments` requires the closure to be `Sync`.
unsafe impl<C: Plain, F: Fn(Counters) -> Option<i64>, const GROUP: usize, const TIGHT: bool> Arg
    for Segments<C, F, GROUP, TIGHT>
{
    type Direct = C::Part;
    type Side = (Window<C::Index>, *const Self, (u64, i64), bool);
    type View = SegmentView<C, F, GROUP, TIGHT>;
    const IS_WIDE: bool = false;

    #[inline]
    #[track_caller]
    fn prepare<S: Space>(&mut self, space: &S, needs: &mut Needs) {
        expect_rank(self.name, self.cells.rank(), 1);
        needs.bounded_chunks = true;
        self.may_exit = needs.may_exit;
        self.rank = Extent::of(space, GROUP).rank;
        let (len, array) = (self.horizon, self.cells.indices());
        let first = self.search(space, 0..len).map_or(array.end, |(_, boundary)| boundary);
        let last = self.search(space, (0..len).rev()).map_or(array.end, |(_, boundary)| boundary);
        self.descends = !TIGHT && (last < first || (last == first && self.only_first_writes));
        let is_short = last.abs_diff(first) < SHORTEST_FOR_VECTORS.saturating_mul(len.saturating_sub(1));
        needs.has_short_rows |= is_short;
        let start = first.min(last).clamp(array.start, array.end);
        self.owned =
            start..self.last_index.map_or(array.end, |last| last.saturating_add(1).clamp(start, array.end));
        if self.is_open {
            needs.exact_chunks.get_or_insert(1);
            if !self.reads_unowned {
                self.owned = array;
            }
        }
    }

    #[inline(always)]
    fn checks<N: Variables, const V: usize>(&mut self, _: &Measured<N, V>) -> Checks {
        if self.descends { Checks::All } else { Checks::Unlisted }
    }

    fn cut<S: Space>(&mut self, space: &S, cuts: &Cuts) {
        if cuts.chunk(0).is_whole {
            return;
        }
        let mut edges = std::mem::take(&mut self.edges);
        if edges.capacity() == 0 {
            edges = SPARE_EDGES.try_with(Cell::take).unwrap_or_default();
        }
        edges.clear();
        edges.reserve(MAX_PARTS + 1);
        let mut room = self.owned.clone();
        let wave = cuts.chunk(0).start..cuts.chunk(cuts.chunks() - 1).end;
        // Disorder that an exit keeps the loop from reaching must not narrow the parts before it.
        let in_order = if self.may_exit { self.end_of_order(space, wave.clone()) } else { wave.end };
        let far_end = if self.descends { room.start } else { room.end };
        let mut last = None;
        for position in (0..cuts.chunks()).map(|index| cuts.chunk(index).start).chain([wave.end]) {
            let is_known = position < in_order || position == wave.start;
            let edge = if is_known { self.edge(space, position, &mut last) } else { far_end }
                .clamp(room.start, room.end);
            *(if self.descends { &mut room.end } else { &mut room.start }) = edge;
            edges.push(edge);
        }
        self.edges = edges;
    }

    #[inline]
    unsafe fn lend<S: Space>(&self, space: &S, chunk: &Chunk) -> (C::Part, Self::Side) {
        let part = match (chunk.is_whole, self.descends) {
            (true, _) => self.owned.clone(),
            (false, false) => self.edges[chunk.index]..self.edges[chunk.index + 1],
            (false, true) => self.edges[chunk.index + 1]..self.edges[chunk.index],
        };
        let before = || self.boundary_before(space, chunk.start);
        let (next, next_is_lower) = match TIGHT || self.descends {
            false => match self.search(space, self.near(chunk.start..chunk.end)) {
                Some(next) => (next, next.1 < before()),
                None => ((u64::MAX, 0), false),
            },
            true => ((0, before()), false),
        };
        let window = Window::new(self.name, self.cells.indices(), part.clone());
        // SAFETY: the part is within the array, and is disjoint from those of other chunks.
        (unsafe { self.cells.part(part) }, (window, self, next, next_is_lower))
    }

    #[inline(always)]
    fn view(part: C::Part, (window, segments, next, next_is_lower): Self::Side) -> Self::View {
        SegmentView {
            window: Window { part_len: C::part_len(&part), ..window },
            part,
            segments,
            next,
            next_is_lower,
        }
    }

    #[inline(always)]
    unsafe fn enter<S: Space, const PROVEN: bool>(
        view: &mut Self::View,
        space: &S,
        cursor: &S::Cursor,
        position: u64,
        offset: u64,
    ) {
        // SAFETY: a view is dropped before its argument.
        let this = unsafe { &*view.segments };
        let counters = space.counters(GROUP, cursor, offset);
        view.window.counter = if TIGHT || this.rank == 1 { counters[0] } else { position as i64 };
        if TIGHT {
            let boundary = (this.first_index)(counters).unwrap_or(view.next.1);
            if boundary < std::mem::replace(&mut view.next.1, boundary) {
                conflict::out_of_order(this.name, this.location, boundary, view.window.counter);
            }
            (view.window.low, view.window.width) = (view.window.part_start, view.window.part_len as u64);
            return;
        }
        let (low, end) = if this.is_open {
            (this.owned.start, this.owned.end)
        } else if !PROVEN && this.descends {
            let end = view.next.1;
            view.next.1 =
                if position < this.horizon { (this.first_index)(counters).unwrap_or(end) } else { end };
            if view.next.1 > end {
                conflict::out_of_order(this.name, this.location, view.next.1, view.window.counter);
            }
            (view.next.1, end)
        } else if view.next.0 == position {
            let (low, len) = (view.next.1, this.horizon);
            if view.next_is_lower {
                conflict::out_of_order(this.name, this.location, low, view.window.counter);
            }
            // Within a run the next counters take no division.
            let is_near = position + 1 < len && offset + 1 < space.run(cursor);
            let near =
                if is_near { (this.first_index)(space.counters(GROUP, cursor, offset + 1)) } else { None };
            view.next = match near {
                Some(boundary) => (position + 1, boundary),
                None => this.search_on(space, position + 1 + u64::from(is_near)),
            };
            view.next_is_lower = view.next.1 < low;
            (low, view.next.1)
        } else {
            (0, 0)
        };
        view.window.clamp(low, end);
    }
}

impl<C, F: Fn(Counters) -> Option<i64>, const GROUP: usize, const TIGHT: bool> Segments<C, F, GROUP, TIGHT> {
    /// The next boundary. The last iteration owns all that is left.
    #[inline(never)]
    fn search_on<S: Space>(&self, space: &S, position: u64) -> (u64, i64) {
        self.search(space, position..self.horizon).unwrap_or((u64::MAX, i64::MAX))
    }
}
