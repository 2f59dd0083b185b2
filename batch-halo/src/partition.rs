//! Which cells each rank holds, owns, sends and receives.
//!
//! Along an axis with halos of width `w`, a rank with `m` inner cells holds `w + m + w` and owns `w..w + m`.
//! A staggered array has one cell more or fewer at the high end, so it owns the same indices, and only its
//! high halo differs. Where the grid ends, the rank owns the cells that would be its halo.

use std::array::from_fn;
use std::ops::Range;

use batch_runtime::{Error, ErrorKind};

use crate::layout::Layout;

/// A box of cells: a range of indices on each axis.
pub type Region<const N: usize> = [Range<usize>; N];

/// How many cells `region` has.
pub(super) fn volume<const N: usize>(region: &Region<N>) -> usize {
    region.iter().map(Range::len).product()
}

/// Where a neighbour lies along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Low,
    Level,
    High,
}

/// How much longer than the grid an array is on each axis: -1, 0 or 1.
pub(super) type Stagger<const N: usize> = [isize; N];

/// One axis, as seen from one rank.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub ranks: usize,
    pub position: usize,
    width: usize,
    periodic: bool,
    /// The inner cells of all ranks together.
    all_inner: usize,
}

impl Axis {
    fn inner(&self) -> usize {
        self.all_inner / self.ranks + usize::from(self.position < self.all_inner % self.ranks)
    }

    pub fn local_len(&self, stagger: isize) -> usize {
        (self.inner() + 2 * self.width).saturating_add_signed(stagger)
    }

    pub fn global_len(&self, stagger: isize) -> usize {
        if self.periodic {
            self.all_inner
        } else {
            (self.all_inner + 2 * self.width).saturating_add_signed(stagger)
        }
    }

    /// The global index of local cell 0.
    pub fn offset(&self) -> isize {
        let (share, longer) = (self.all_inner / self.ranks, self.all_inner % self.ranks);
        let before = self.position * share + self.position.min(longer);
        before as isize - if self.periodic { self.width as isize } else { 0 }
    }

    #[inline]
    pub fn wrap(&self, global: isize) -> usize {
        (if self.periodic { global.rem_euclid(self.all_inner as isize) } else { global }) as usize
    }

    /// Whether the rank is its own neighbour, and fills these halos without a message.
    pub fn wraps_locally(&self) -> bool {
        self.periodic && self.ranks == 1
    }

    /// The position of the rank that messages to this side go to.
    fn remote(&self, side: Side) -> Option<usize> {
        let wraps = self.periodic && self.ranks > 1;
        match side {
            Side::Level => Some(self.position),
            Side::Low => self.position.checked_sub(1).or(wraps.then_some(self.ranks - 1)),
            Side::High if self.position + 1 < self.ranks => Some(self.position + 1),
            Side::High => wraps.then_some(0),
        }
    }

    /// Whether the grid ends at the low and at the high side of this rank.
    pub fn walls(&self) -> [bool; 2] {
        [Side::Low, Side::High].map(|side| !self.periodic && self.remote(side).is_none())
    }

    /// A start and a period, which make `(start + local) % period` the global index wherever that has 32 bits.
    pub fn numbering(&self) -> [usize; 2] {
        [self.wrap(self.offset()), if self.periodic { self.all_inner } else { u32::MAX as usize }]
    }

    pub fn owned(&self, stagger: isize) -> Range<usize> {
        let [low, high] = self.walls();
        let start = if low { 0 } else { self.width };
        start..if high { self.local_len(stagger) } else { self.width + self.inner() }
    }

    /// The cells that the neighbour on this side keeps copies of.
    pub fn sent(&self, side: Side, stagger: isize) -> Range<usize> {
        match side {
            Side::Low => self.width..(2 * self.width).saturating_add_signed(stagger),
            Side::Level => self.owned(stagger),
            Side::High => self.inner()..self.inner() + self.width,
        }
    }

    /// The cells that are copies of those of the neighbour on this side.
    pub fn received(&self, side: Side, stagger: isize) -> Range<usize> {
        match side {
            Side::Low => 0..self.width,
            Side::Level => self.owned(stagger),
            Side::High => self.width + self.inner()..self.local_len(stagger),
        }
    }

    /// The cells between those that go out in messages.
    pub fn unsent(&self, stagger: isize) -> Range<usize> {
        let sent = |side| self.remote(side).map(|_| self.sent(side, stagger)).filter(|sent| !sent.is_empty());
        sent(Side::Low).map_or(0, |sent| sent.end)
            ..sent(Side::High).map_or(self.local_len(stagger), |sent| sent.start)
    }
}

/// Another rank that touches this one, and every direction in which it does.
#[derive(Debug)]
pub(super) struct Neighbour<const N: usize> {
    pub rank: usize,
    /// In ascending order, so the neighbour lists the opposite directions in reverse.
    pub directions: Vec<[Side; N]>,
}

/// The whole grid, as seen from one rank.
#[derive(Clone, Copy, Debug)]
pub(super) struct Partition<const N: usize> {
    pub axes: [Axis; N],
}

impl<const N: usize> Partition<N> {
    /// Succeeds or fails alike for every `rank`.
    pub fn new(layout: &Layout<N>, rank: usize, size: usize) -> Result<Self, Error> {
        let grid = layout.arrange(size)?;
        let axes = from_fn(|axis| Axis {
            ranks: grid[axis],
            position: 0,
            width: layout.widths[axis],
            periodic: layout.periodic[axis],
            all_inner: layout.inner(axis, grid[axis]),
        });
        let mut cells: usize = 1;
        for (axis, &Axis { ranks, width, all_inner, .. }) in axes.iter().enumerate() {
            let fewest = all_inner / ranks;
            if fewest < width.max(1) {
                return Err(Error::new(
                    ErrorKind::Shape,
                    format!(
                        "the halo is wider than the local grid: on axis {axis}, split {ranks} ways, a rank has \
                     {fewest} cells between halos of width {width}; use a larger grid, fewer ranks or a \
                     narrower halo"
                    ),
                ));
            }
            cells = cells.saturating_mul(all_inner.saturating_add(width).saturating_add(width));
        }
        if cells >= isize::MAX as usize {
            return Err(Error::new(
                ErrorKind::Shape,
                format!("a grid of {:?} has too many cells to index", layout.shape),
            ));
        }
        Ok(Self { axes }.of_rank(rank))
    }

    /// The same grid as seen from `rank`. Ranks are numbered in row-major order.
    pub fn of_rank(mut self, mut rank: usize) -> Self {
        for axis in self.axes.iter_mut().rev() {
            axis.position = rank % axis.ranks;
            rank /= axis.ranks;
        }
        self
    }

    pub fn local_shape(&self) -> [usize; N] {
        self.axes.map(|axis| axis.local_len(0))
    }

    pub fn owned(&self, stagger: Stagger<N>) -> Region<N> {
        from_fn(|axis| self.axes[axis].owned(stagger[axis]))
    }

    pub fn neighbours(&self) -> Vec<Neighbour<N>> {
        let mut neighbours: Vec<Neighbour<N>> = Vec::new();
        for code in 0..3usize.pow(N as u32) {
            let direction: [Side; N] =
                from_fn(|axis| [Side::Low, Side::Level, Side::High][code / 3usize.pow(axis as u32) % 3]);
            let rank = (self.axes.iter().zip(direction))
                .try_fold(0, |rank, (axis, side)| Some(rank * axis.ranks + axis.remote(side)?));
            let Some(rank) = rank.filter(|_| direction != [Side::Level; N]) else { continue };
            match neighbours.iter_mut().find(|neighbour| neighbour.rank == rank) {
                Some(neighbour) => neighbour.directions.push(direction),
                None => neighbours.push(Neighbour { rank, directions: vec![direction] }),
            }
        }
        neighbours
    }

    /// How an array of this shape is staggered, if it belongs on the grid at all.
    pub fn stagger(&self, shape: [usize; N]) -> Result<Stagger<N>, Error> {
        let local = self.local_shape();
        if (0..N).any(|axis| shape[axis].abs_diff(local[axis]) > 1) {
            return Err(Error::new(
                ErrorKind::Shape,
                format!(
                    "an array of shape {shape:?} does not fit the local grid of {local:?}; give it the shape \
                 `domain.local_shape()`, or one cell more or fewer on an axis"
                ),
            ));
        }
        let stagger: Stagger<N> = from_fn(|axis| shape[axis] as isize - local[axis] as isize);
        for (index, axis) in self.axes.iter().enumerate().filter(|(_, axis)| axis.periodic || axis.ranks > 1)
        {
            let fewest = axis.all_inner / axis.ranks;
            match axis.width.checked_add_signed(stagger[index]) {
                Some(width) if width <= fewest => {}
                Some(width) => {
                    return Err(Error::new(
                        ErrorKind::Shape,
                        format!(
                            "the halo is wider than the local grid: an array that is longer on axis {index} has \
                         a halo of width {width} there, and a rank has {fewest} cells; use a larger grid or \
                         fewer ranks"
                        ),
                    ));
                }
                None => {
                    return Err(Error::new(
                        ErrorKind::Shape,
                        format!(
                            "an array that is shorter on axis {index} lacks the cells between ranks, as that \
                         axis has no halo; give it a width of at least 1"
                        ),
                    ));
                }
            }
        }
        Ok(stagger)
    }
}
