//! The index that each iteration of a nest writes, as an affine function of its position.

use std::array::from_fn;
use std::ops::Range;

use batch_runtime::__internal::{Affine, Footprint, Interval};

use crate::field::Extent;
use crate::partition::Region;

/// A footprint of one cell for each iteration, with an axis for each of the index's `K` components. A loop of one
/// iteration has no slope.
#[derive(Clone, Copy, Debug)]
pub(super) struct IndexMap<const D: usize, const K: usize>(Footprint<K, D, 0>);

impl<const D: usize, const K: usize> IndexMap<D, K> {
    /// The map that agrees with `index` at the first iteration, and at the second of each loop. No count is 0.
    #[inline]
    pub fn sample(counts: [usize; D], index: &impl Fn([usize; D]) -> [i64; K]) -> Self {
        let first = index([0; D]);
        let seconds: [_; D] =
            from_fn(|moved| index(from_fn(|level| usize::from(level == moved && counts[level] > 1))));
        let axes = from_fn(|c| {
            Affine::new(Interval::point(first[c]), from_fn(|level| seconds[level][c].wrapping_sub(first[c])))
        });
        Self(Footprint { axes, counts: counts.map(|count| count as u64) })
    }

    #[inline]
    fn counts(&self) -> [usize; D] {
        self.0.counts.map(|count| count as usize)
    }

    /// How one turn of a loop moves each component.
    #[inline]
    fn step(&self, level: usize) -> [i64; K] {
        from_fn(|c| self.0.axes[c].slopes()[level])
    }

    /// Whether the map agrees with `index` at every iteration. Where the compiler can see that `index` is
    /// affine, the differences along the two inner loops are constants, and those loops fold away.
    #[inline]
    pub fn predicts(&self, index: &impl Fn([usize; D]) -> [i64; K]) -> bool {
        let (inner, middle) = (D - 1, D.saturating_sub(2));
        let counts = self.counts();
        let rows = if D > 1 { counts[middle] } else { 1 };
        let difference =
            |after: [i64; K], before: [i64; K]| -> [i64; K] { from_fn(|c| after[c].wrapping_sub(before[c])) };
        let mut plane = [0; D];
        loop {
            let at = |row: usize, column: usize| {
                let mut position = plane;
                (position[middle], position[inner]) = (row, column);
                index(position)
            };
            let mut agrees = at(0, 0) == self.at(plane);
            for row in 1..rows {
                agrees &= difference(at(row, 0), at(row - 1, 0)) == self.step(middle);
            }
            for row in 0..rows {
                for column in 1..counts[inner] {
                    agrees &= difference(at(row, column), at(row, column - 1)) == self.step(inner);
                }
            }
            match (0..middle).rfind(|&level| plane[level] + 1 < counts[level]) {
                Some(level) if agrees => {
                    plane[level] += 1;
                    plane[level + 1..].fill(0);
                }
                _ => return agrees,
            }
        }
    }

    #[inline]
    fn at(&self, position: [usize; D]) -> [i64; K] {
        from_fn(|c| {
            let axis = &self.0.axes[c];
            let moved = |level: usize| (position[level] as i64).wrapping_mul(axis.slopes()[level]);
            (0..D).map(moved).fold(axis.offsets().low(), i64::wrapping_add)
        })
    }

    /// True only if no two iterations have the same index.
    pub fn is_one_to_one(&self) -> bool {
        !(0..D).any(|level| self.0.meets(&self.0, level))
    }

    /// The same map with one component for each axis of the grid, if there is such a map. These `components` index
    /// the array.
    pub fn on_grid<const N: usize>(
        &self,
        Extent { shape, depth }: Extent<N>,
        components: Range<usize>,
    ) -> Option<IndexMap<D, N>> {
        let first = components.start;
        if components.len() > 1 || (N, depth) == (1, 1) {
            let axes = || from_fn(|c| self.0.axes[first + c]);
            return (components.len() >= N)
                .then(|| IndexMap(Footprint { axes: axes(), counts: self.0.counts }));
        }
        if shape.contains(&0) || depth == 0 {
            return None;
        }
        let flat = |position| self.at(position)[first];
        let within_cell =
            IndexMap::sample(self.counts(), &|position| [flat(position).rem_euclid(depth as i64)]);
        within_cell.0.reach(0).filter(|reach| reach.is_within(0, depth as u64))?;
        let cell = |position| {
            let mut cell = [flat(position).div_euclid(depth as i64); N];
            for axis in (1..N).rev() {
                let len = shape[axis] as i64;
                (cell[axis - 1], cell[axis]) = (cell[axis].div_euclid(len), cell[axis].rem_euclid(len));
            }
            cell
        };
        let map = IndexMap::sample(self.counts(), &cell);
        // A row that ran over its end would go on in the next, where the new map does not follow it.
        let stays_in_row =
            |axis| map.0.reach(axis).is_some_and(|reach| reach.is_within(0, shape[axis] as u64));
        (1..N).all(stays_in_row).then_some(map)
    }

    /// The positions whose cell lies in `cells`, a box within `shape`, unless they form no box themselves.
    /// Where `cells` reaches the end of the array, it goes on beyond: a guard may keep such an iteration idle.
    pub fn positions_within(&self, cells: &Region<K>, shape: [usize; K]) -> Option<Region<D>> {
        let mut positions = self.counts().map(|count| 0..count);
        for (axis, cells) in cells.iter().enumerate() {
            let (first, slopes) = (self.0.axes[axis].offsets().low(), self.0.axes[axis].slopes());
            let mut moving = (0..D).filter(|&level| slopes[level] != 0);
            let (level, None) = (moving.next(), moving.next()) else { return None };
            let first = i128::from(first);
            let low = if cells.start == 0 { -FAR } else { cells.start as i128 - first };
            let high = if cells.end >= shape[axis] { FAR } else { cells.end as i128 - 1 - first };
            let Some(level) = level else {
                if !(low..=high).contains(&0) {
                    positions.fill(0..0);
                }
                continue;
            };
            let step = i128::from(slopes[level]);
            let (low, high, step) = if step > 0 { (low, high, step) } else { (-high, -low, -step) };
            let clamp =
                |position: i128| position.clamp(positions[level].start as i128, positions[level].end as i128);
            let (start, end) = (clamp((low + step - 1).div_euclid(step)), clamp(high.div_euclid(step) + 1));
            positions[level] = start as usize..end.max(start) as usize;
        }
        Some(positions)
    }
}

/// Beyond any index, yet safe to add to.
const FAR: i128 = i128::MAX / 2;

#[cfg(test)]
mod tests {
    use super::{Extent, IndexMap};

    fn flat(counts: [usize; 2], first: i64, steps: [i64; 2]) -> IndexMap<2, 1> {
        IndexMap::sample(counts, &|[i, j]| [first + steps[0] * i as i64 + steps[1] * j as i64])
    }

    /// Compares every verdict on small flat maps with what trying each iteration gives.
    #[test]
    fn accepted_maps_are_right() {
        let (shape, unsent) = ([7, 6], [2..5, 1..6]);
        let mut accepted = 0;
        for code in 0..42 * 27 * 27 * 9 {
            let counts = [1 + code % 3, 2 + code / 3 % 3];
            let [first, a, b] = [code / 9 % 42, code / 378 % 27, code / 10206].map(|digit| digit as i64);
            let map = flat(counts, first, [a - 13, b - 13]);
            let all: Vec<_> = (0..counts[0] * counts[1]).map(|n| [n / counts[1], n % counts[1]]).collect();
            let is_one_to_one = all.iter().all(|&p| all.iter().all(|&q| p == q || map.at(p) != map.at(q)));
            assert_eq!(map.is_one_to_one(), is_one_to_one, "{map:?}");
            let Some(within) = map
                .on_grid(Extent { shape, depth: 1 }, 0..1)
                .and_then(|map| map.positions_within(&unsent, shape))
            else {
                continue;
            };
            accepted += 1;
            for position in all {
                let [index] = map.at(position);
                let is_unsent = (2..5).contains(&index.div_euclid(6)) && index.rem_euclid(6) >= 1;
                assert_eq!(
                    (0..2).all(|level| within[level].contains(&position[level])),
                    is_unsent,
                    "{map:?}"
                );
            }
        }
        assert!(accepted > 1000);
    }

    #[test]
    fn rows_that_touch_are_one_to_one_and_rows_that_overlap_are_not() {
        assert!(flat([3, 4], 0, [4, 1]).is_one_to_one());
        assert!(!flat([3, 5], 0, [4, 1]).is_one_to_one());
    }

    #[test]
    fn one_stray_index_is_noticed() {
        for stray in (0..60).map(|n| Some([n / 20, n / 5 % 4, n % 5])).chain([None]) {
            let index =
                |[i, j, k]: [usize; 3]| [(i * 20 + j * 5 + k) as i64 + i64::from(stray == Some([i, j, k]))];
            assert_eq!(IndexMap::sample([3, 4, 5], &index).predicts(&index), stray.is_none());
        }
    }
}
