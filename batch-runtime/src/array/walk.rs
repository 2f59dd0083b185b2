//! The order in which a broadcast visits elements: along memory, with adjacent axes merged.
//!
//! Where an operand lies across that order, the plane of its fastest axis and the innermost one is cut into bands
//! of rows, and each band into tiles, so that the cache lines fetched for one row of a tile serve the next ones.
//!
//! Safety rests on a walk visiting each index of the shape once, and on its being dense only where it says so.

use super::shape::{Layout, MAX_RANK, Shape};

/// The columns and rows of a tile.
const TILE: (u64, u64) = (64, 64);

/// One element of a broadcast.
pub trait Spot {
    /// Whether the walk is over slices alone, and so is dense.
    const IS_FLAT: bool = false;
    /// How many elements come before it.
    fn position(&self) -> usize;
    /// Its offset in the operand with this number.
    fn offset(&self, number: usize, is_dense: bool) -> isize;
}

impl Spot for usize {
    const IS_FLAT: bool = true;

    #[inline(always)]
    fn position(&self) -> usize {
        *self
    }

    #[inline(always)]
    fn offset(&self, _: usize, _: bool) -> isize {
        *self as isize
    }
}

#[derive(Clone, Copy)]
struct WalkAxis<const N: usize> {
    count: u64,
    /// For each operand.
    steps: [isize; N],
}

/// A walk over `N` operands, some of which may be scalars.
pub(crate) struct Walk<const N: usize> {
    /// Innermost first, and padded with axes of one element.
    axes: [WalkAxis<N>; MAX_RANK],
    starts: [isize; N],
    /// The columns and rows of a tile, which may be the whole plane.
    tile: (u64, u64),
    len: u64,
    /// Whether every array has step 1 on the innermost axis, and every destination is visited without a gap.
    is_dense: bool,
}

impl<const N: usize> Walk<N> {
    /// Without `any_order`, elements come in row-major order.
    #[inline(never)]
    pub(crate) fn new(layouts: &[Option<Layout<'_>>; N], shape: &Shape, any_order: bool) -> Self {
        let unit = WalkAxis { count: 1, steps: [1; N] };
        let len = shape.lengths().iter().product::<usize>() as u64;
        let mut walk = Self { axes: [unit; MAX_RANK], starts: [0; N], tile: (0, 0), len, is_dense: false };
        let mut rank = 0;
        for (axis, &count) in
            shape.lengths().iter().rev().enumerate().filter(|&(_, &count)| count > 1 && len != 0)
        {
            let steps =
                layouts.each_ref().map(|layout| layout.map_or(0, |layout| layout.step_from_end(axis)));
            walk.axes[rank] = WalkAxis { count: count as u64, steps };
            rank += 1;
        }
        let arrays = || (0..N).filter_map(|number| Some((number, layouts[number].as_ref()?)));
        let size = |layout: &Layout<'_>| layout.shape.iter().product::<usize>();
        let leader = arrays().rev().max_by_key(|(_, layout)| (layout.is_destination, size(layout)));
        if let Some((leader, _)) = leader.filter(|_| any_order) {
            walk.follow(leader, rank);
        }
        let rank = walk.merge(rank, unit);
        let is_tiled = any_order && walk.turn_for_tiles(rank);
        walk.tile = if is_tiled { TILE } else { (walk.axes[0].count, walk.axes[1].count) };
        walk.is_dense = arrays().all(|(number, layout)| {
            let mut below = 1;
            walk.axes[..if layout.is_destination { rank } else { 1 }].iter().all(|axis| {
                let is_next = axis.steps[number] == below as isize;
                below *= axis.count;
                is_next
            })
        });
        walk
    }

    /// Orders the axes as one operand lies in memory, and points them forwards.
    fn follow(&mut self, leader: usize, rank: usize) {
        let axes = &mut self.axes[..rank];
        axes.sort_unstable_by_key(|axis| axis.steps[leader].unsigned_abs().wrapping_sub(1));
        for axis in axes.iter_mut().filter(|axis| axis.steps[leader] < 0) {
            for (start, step) in self.starts.iter_mut().zip(&mut axis.steps) {
                *start += *step * (axis.count as isize - 1);
                *step = -*step;
            }
        }
    }

    /// Joins each axis to the one inside it, if every operand just goes on there. Returns the new rank.
    fn merge(&mut self, rank: usize, unit: WalkAxis<N>) -> usize {
        let mut kept = 0;
        for at in 1..rank {
            let (inner, outer) = (self.axes[kept], std::mem::replace(&mut self.axes[at], unit));
            if inner.steps.map(|step| step.wrapping_mul(inner.count as isize)) == outer.steps {
                self.axes[kept].count *= outer.count;
            } else {
                kept += 1;
                self.axes[kept] = outer;
            }
        }
        kept + 1
    }

    /// If an operand is faster along an outer axis, makes that the second one, and returns true.
    fn turn_for_tiles(&mut self, rank: usize) -> bool {
        let faster_axis = |number: usize| {
            let step = |axis: usize| self.axes[axis].steps[number].unsigned_abs();
            (1..rank).filter(|&axis| (1..step(0)).contains(&step(axis))).min_by_key(|&axis| step(axis))
        };
        let found = (0..N).find_map(faster_axis);
        found.inspect(|&axis| self.axes[1..=axis].rotate_right(1)).is_some() && self.axes[0].count > TILE.0
    }

    #[inline]
    pub(crate) fn dense_from(&self, number: usize) -> Option<isize> {
        self.is_dense.then_some(self.starts[number])
    }

    /// The column and the row after the tile that starts at `corner`.
    #[inline(always)]
    fn tile_end(&self, corner: (u64, u64)) -> (u64, u64) {
        (self.axes[0].count.min(corner.0 + self.tile.0), self.axes[1].count.min(corner.1 + self.tile.1))
    }

    /// Moves to another place on an outer axis.
    #[inline(always)]
    fn turn(&self, cursor: &mut WalkCursor<N>, axis: usize, to: u64) {
        let by = to.wrapping_sub(std::mem::replace(&mut cursor.digits[axis], to)) as isize;
        cursor.row.iter_mut().zip(&self.axes[axis].steps).for_each(|(offset, step)| *offset += by * step);
    }

    /// Moves from the end of a tile to the corner of the next, which there must be.
    #[inline]
    fn next_tile(&self, cursor: &mut WalkCursor<N>) {
        let (right, bottom) = self.tile_end(cursor.corner);
        if right < self.axes[0].count {
            cursor.corner.0 = right;
        } else if bottom < self.axes[1].count {
            cursor.corner = (0, bottom);
        } else {
            cursor.corner = (0, 0);
            for axis in 2..MAX_RANK {
                let next = cursor.digits[axis] + 1;
                let wraps = next == self.axes[axis].count;
                self.turn(cursor, axis, if wraps { 0 } else { next });
                if !wraps {
                    break;
                }
            }
        }
        self.turn(cursor, 1, cursor.corner.1);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct WalkCursor<const N: usize> {
    pub(crate) position: u64,
    column: u64,
    /// The first column and row of the tile.
    corner: (u64, u64),
    /// The offsets of the row's first column.
    row: [isize; N],
    /// The place on each outer axis.
    digits: [u64; MAX_RANK],
}

pub(crate) struct WalkSpot<const N: usize> {
    position: u64,
    column: isize,
    row: [isize; N],
    steps: [isize; N],
}

impl<const N: usize> Spot for WalkSpot<N> {
    #[inline(always)]
    fn position(&self) -> usize {
        self.position as usize
    }

    #[inline(always)]
    fn offset(&self, number: usize, is_dense: bool) -> isize {
        self.row[number] + if is_dense { self.column } else { self.column * self.steps[number] }
    }
}

impl<const N: usize> Walk<N> {
    #[inline(always)]
    pub(crate) fn len(&self) -> u128 {
        self.len.into()
    }

    /// Divides, once for each share.
    #[inline]
    pub(crate) fn seek(&self, position: u64) -> WalkCursor<N> {
        let mut cursor =
            WalkCursor { position, column: 0, corner: (0, 0), row: self.starts, digits: [0; MAX_RANK] };
        if position == 0 {
            return cursor;
        }
        let (columns, rows) = (self.axes[0].count, self.axes[1].count);
        let (mut planes, in_plane) = (position / (columns * rows), position % (columns * rows));
        let top = in_plane / (self.tile.1 * columns) * self.tile.1;
        let (in_band, height) = (in_plane - top * columns, self.tile_end((0, top)).1 - top);
        let left = in_band / (self.tile.0 * height) * self.tile.0;
        let (in_tile, width) = (in_band - left * height, self.tile_end((left, top)).0 - left);
        (cursor.corner, cursor.column) = ((left, top), left + in_tile % width);
        self.turn(&mut cursor, 1, top + in_tile / width);
        let mut axis = 2;
        while planes != 0 {
            self.turn(&mut cursor, axis, planes % self.axes[axis].count);
            (planes, axis) = (planes / self.axes[axis].count, axis + 1);
        }
        cursor
    }

    #[inline(always)]
    pub(crate) fn run(&self, cursor: &WalkCursor<N>) -> u64 {
        self.tile_end(cursor.corner).0 - cursor.column
    }

    #[inline(always)]
    pub(crate) fn advance(&self, cursor: &mut WalkCursor<N>, by: u64) {
        cursor.position += by;
        cursor.column += by;
        let ((right, bottom), next_row) = (self.tile_end(cursor.corner), cursor.digits[1] + 1);
        if cursor.column < right || cursor.position == self.len {
            return;
        } else if next_row < bottom {
            self.turn(cursor, 1, next_row);
        } else {
            self.next_tile(cursor);
        }
        cursor.column = cursor.corner.0;
    }

    #[inline(always)]
    pub(crate) fn spot(&self, cursor: &WalkCursor<N>, offset: u64) -> WalkSpot<N> {
        let (position, column) = (cursor.position + offset, (cursor.column + offset) as isize);
        WalkSpot { position, column, row: cursor.row, steps: self.axes[0].steps }
    }
}
