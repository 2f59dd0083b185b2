//! The index that each iteration of a nest writes, as an affine function of its position.

use std::array::from_fn;

use crate::halo::partition::Region;

/// At `position`, component `c` of the index is `first[c]` plus each `position[l] * steps[l][c]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct IndexMap<const D: usize, const K: usize> {
    /// The iterations of each loop; none is 0.
    counts: [usize; D],
    first: [i64; K],
    /// Zero for a loop of one iteration.
    steps: [[i64; K]; D],
}

impl<const D: usize, const K: usize> IndexMap<D, K> {
    /// The map that agrees with `index` at the first iteration, and at the second of each loop.
    #[inline]
    pub fn sample(counts: [usize; D], index: &impl Fn([usize; D]) -> [i64; K]) -> Self {
        let first = index([0; D]);
        let steps = from_fn(|moved| {
            let second = index(from_fn(|level| usize::from(level == moved && counts[level] > 1)));
            from_fn(|c| second[c].wrapping_sub(first[c]))
        });
        Self { counts, first, steps }
    }

    /// Whether the map agrees with `index` at every iteration. Where the compiler can see that `index` is
    /// affine, the differences along the two inner loops are constants, and those loops fold away.
    #[inline]
    pub fn predicts(&self, index: &impl Fn([usize; D]) -> [i64; K]) -> bool {
        let (inner, middle) = (D - 1, D.saturating_sub(2));
        let rows = if D > 1 { self.counts[middle] } else { 1 };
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
                agrees &= difference(at(row, 0), at(row - 1, 0)) == self.steps[middle];
            }
            for row in 0..rows {
                for column in 1..self.counts[inner] {
                    agrees &= difference(at(row, column), at(row, column - 1)) == self.steps[inner];
                }
            }
            match (0..middle).rfind(|&level| plane[level] + 1 < self.counts[level]) {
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
        let moved = |c: usize, level: usize| (position[level] as i64).wrapping_mul(self.steps[level][c]);
        from_fn(|c| (0..D).map(|level| moved(c, level)).fold(self.first[c], i64::wrapping_add))
    }

    /// How far loop `level` moves component `c` in all.
    fn reach(&self, level: usize, c: usize) -> i128 {
        i128::from(self.steps[level][c]) * (self.counts[level] - 1) as i128
    }

    /// True only if no two iterations have the same index: some component must tell each loop's position, as
    /// the digits of a number do.
    pub fn is_one_to_one(&self) -> bool {
        let size = |level: usize, c: usize| self.steps[level][c].unsigned_abs();
        let has_digits = |c: usize| {
            (0..D).filter(|&level| size(level, c) != 0).all(|level| {
                let finer = (0..D).filter(|&other| other != level && size(other, c) <= size(level, c));
                finer.fold(0i128, |sum, other| sum.saturating_add(self.reach(other, c).abs()))
                    < size(level, c).into()
            })
        };
        (0..D).all(|level| self.counts[level] == 1 || (0..K).any(|c| size(level, c) != 0 && has_digits(c)))
    }

    /// The same map with one component for each axis of an array of this shape, if there is such a map. Only
    /// the first `components` name the cell.
    pub fn on_grid<const N: usize>(&self, shape: [usize; N], components: usize) -> Option<IndexMap<D, N>> {
        let counts = self.counts;
        if components == N {
            let steps = self.steps.map(|step| from_fn(|c| step[c]));
            return Some(IndexMap { counts, first: from_fn(|c| self.first[c]), steps });
        }
        if components != 1 || shape.contains(&0) {
            return None;
        }
        let cell = |position| {
            let mut cell = [self.at(position)[0]; N];
            for axis in (1..N).rev() {
                let len = shape[axis] as i64;
                (cell[axis - 1], cell[axis]) = (cell[axis].div_euclid(len), cell[axis].rem_euclid(len));
            }
            cell
        };
        let map = IndexMap::sample(counts, &cell);
        // A row that ran over its end would go on in the next, where the new map does not follow it.
        let stays_in_rows = (1..N).all(|axis| {
            let end = |pick: fn(i128, i128) -> i128| {
                let reaches = (0..D).map(|level| pick(map.reach(level, axis), 0));
                reaches.fold(map.first[axis].into(), i128::saturating_add)
            };
            end(i128::min) >= 0 && end(i128::max) < shape[axis] as i128
        });
        stays_in_rows.then_some(map)
    }

    /// The positions whose cell lies in `cells`, a box within `shape`, unless they form no box themselves.
    /// Where `cells` reaches the end of the array, it goes on beyond: a guard may keep such an iteration idle.
    pub fn positions_within(&self, cells: &Region<K>, shape: [usize; K]) -> Option<Region<D>> {
        let mut positions = self.counts.map(|count| 0..count);
        for (axis, cells) in cells.iter().enumerate() {
            let mut moving = (0..D).filter(|&level| self.steps[level][axis] != 0);
            let (level, None) = (moving.next(), moving.next()) else { return None };
            let first = i128::from(self.first[axis]);
            let low = if cells.start == 0 { -FAR } else { cells.start as i128 - first };
            let high = if cells.end >= shape[axis] { FAR } else { cells.end as i128 - 1 - first };
            let Some(level) = level else {
                if !(low..=high).contains(&0) {
                    positions.fill(0..0);
                }
                continue;
            };
            let step = i128::from(self.steps[level][axis]);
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
    use super::IndexMap;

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
            if map.is_one_to_one() {
                assert!(
                    all.iter().all(|&p| all.iter().all(|&q| p == q || map.at(p) != map.at(q))),
                    "{map:?}"
                );
            }
            let Some(within) = map.on_grid(shape, 1).and_then(|map| map.positions_within(&unsent, shape))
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
