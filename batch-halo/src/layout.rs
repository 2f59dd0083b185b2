//! The user's description of a grid, and the choice of how many ranks go along each axis.

use batch_runtime::{Error, ErrorKind};

/// A grid of one, two or three axes, and how to split it. Every rank passes the same one to
/// [`Domain::new`](super::Domain::new).
///
/// Halos are one cell wide and no axis is periodic, unless you say otherwise.
///
/// ```
/// use batch::halo::{Domain, InProcess, Layout};
///
/// let layout = Layout::global([100, 50]).widths([2, 1]).periodic([true, false]).ranks([3, 1]);
/// let shapes = InProcess::run(3, |transport| Domain::new(transport, layout).unwrap().local_shape());
/// assert_eq!(shapes, [[38, 50], [37, 50], [37, 50]]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Layout<const N: usize> {
    pub(super) shape: [usize; N],
    pub(super) is_local: bool,
    pub(super) widths: [usize; N],
    pub(super) periodic: [bool; N],
    ranks: [usize; N],
}

/// A face across the last axis has one cell in each cache line, which makes it dearer to compute and pack.
const STRIDED_FACE_COST: f64 = 4.0;

impl<const N: usize> Layout<N> {
    /// A grid of this many cells in all, shared out as evenly as they go.
    ///
    /// On an axis that is not periodic the count includes the outer cells, as wide as a halo, that hold the
    /// boundary condition.
    pub const fn global(shape: [usize; N]) -> Self {
        const { assert!(N >= 1 && N <= 3, "a domain has one, two or three axes") };
        Self { shape, is_local: false, widths: [1; N], periodic: [false; N], ranks: [0; N] }
    }

    /// A grid of which every rank holds this many cells, halos included, so that it grows with the ranks.
    pub const fn local(shape: [usize; N]) -> Self {
        Self { is_local: true, ..Self::global(shape) }
    }

    /// The width of the halo on each side of each axis: as far as the stencil reaches.
    pub const fn widths(self, widths: [usize; N]) -> Self {
        Self { widths, ..self }
    }

    /// Which axes wrap around.
    pub const fn periodic(self, periodic: [bool; N]) -> Self {
        Self { periodic, ..self }
    }

    /// How many ranks go along each axis. Where it is 0, the default, the domain chooses.
    pub const fn ranks(self, ranks: [usize; N]) -> Self {
        Self { ranks, ..self }
    }

    /// The ranks along each axis, for `size` ranks in all.
    pub(super) fn arrange(&self, size: usize) -> Result<[usize; N], Error> {
        let divisors: Vec<usize> = (1..=size).filter(|&count| size.is_multiple_of(count)).collect();
        let mut grids = vec![[1; N]];
        for axis in 0..N {
            let allowed = divisors.iter().filter(|&&count| [0, count].contains(&self.ranks[axis]));
            // Large counts come first, so that a tie splits the earlier axis.
            grids = (grids.iter())
                .flat_map(|&grid| allowed.clone().rev().map(move |&count| with(grid, axis, count)))
                .filter(|grid| size.is_multiple_of(grid.iter().product()))
                .collect();
        }
        let key = |grid: &[usize; N]| (!self.has_room(grid), self.cost(grid));
        (grids.into_iter())
            .filter(|grid| grid.iter().product::<usize>() == size)
            .min_by(|a, b| key(a).0.cmp(&key(b).0).then(key(a).1.total_cmp(&key(b).1)))
            .ok_or_else(|| {
                Error::new(ErrorKind::Shape, format!(
                    "{size} ranks cannot be arranged as {:?}; make the counts multiply to {size}, or write 0 \
                     for those that the domain may choose",
                    self.ranks
                ))
            })
    }

    /// The cells of an axis that its `ranks` ranks share out: all but halos and outer boundary cells.
    pub(super) fn inner(&self, axis: usize, ranks: usize) -> usize {
        let between_halos = self.shape[axis].saturating_sub(self.widths[axis].saturating_mul(2));
        match (self.is_local, self.periodic[axis]) {
            (true, _) => between_halos.saturating_mul(ranks),
            (false, true) => self.shape[axis],
            (false, false) => between_halos,
        }
    }

    fn has_room(&self, grid: &[usize; N]) -> bool {
        (0..N).all(|axis| self.inner(axis, grid[axis]) / grid[axis] >= self.widths[axis].max(1))
    }

    /// Proportional to the area of all cuts. A grid that grows with the ranks is kept close to a cube.
    fn cost(&self, grid: &[usize; N]) -> f64 {
        let cuts = |axis: usize| (grid[axis] - 1) as f64;
        let area = |axis: usize| match (self.is_local, axis == N - 1) {
            (true, _) => 1.0,
            (false, false) => 1.0 / self.shape[axis].max(1) as f64,
            (false, true) => STRIDED_FACE_COST / self.shape[axis].max(1) as f64,
        };
        (0..N).map(|axis| cuts(axis) * area(axis)).sum()
    }
}

fn with<const N: usize>(mut grid: [usize; N], axis: usize, count: usize) -> [usize; N] {
    grid[axis] = count;
    grid
}

#[cfg(test)]
mod tests {
    use super::Layout;

    #[test]
    fn cuts_are_small_and_avoid_the_last_axis() {
        assert_eq!(Layout::global([64, 64, 64]).arrange(2), Ok([2, 1, 1]));
        assert_eq!(Layout::global([64, 64, 64]).arrange(4), Ok([2, 2, 1]));
        assert_eq!(Layout::global([8, 1000]).arrange(4), Ok([1, 4]));
    }

    #[test]
    fn a_growing_grid_stays_a_cube() {
        assert_eq!(Layout::local([16, 16, 16]).arrange(1000), Ok([10, 10, 10]));
        assert_eq!(Layout::local([16, 16, 16]).arrange(12), Ok([3, 2, 2]));
    }

    #[test]
    fn an_axis_without_room_is_not_split() {
        assert_eq!(Layout::global([30, 30]).widths([8, 1]).arrange(2), Ok([1, 2]));
    }

    #[test]
    fn given_counts_are_kept() {
        assert_eq!(Layout::global([64, 64, 64]).ranks([1, 0, 2]).arrange(8), Ok([1, 4, 2]));
        assert!(Layout::global([64, 64]).ranks([3, 0]).arrange(8).is_err());
    }
}
