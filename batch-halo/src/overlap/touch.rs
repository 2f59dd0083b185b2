//! Where an access of one nest may meet an access of another.
//!
//! The interior of a nest runs after the boundary of later ones, so it must share no element with those that either
//! writes. That a block gives the plain result rests on this file, which may only err towards finding a meeting.

use std::array::from_fn;
use std::ops::Range;

use super::boxes::Boxes;
use crate::partition::Region;

/// The most loops of a nest, and the most components of an index that are looked at.
const MOST: usize = 6;

/// One component of an index, as an affine function of the position in a nest.
#[derive(Clone, Copy, Debug)]
struct Line {
    first: i64,
    slopes: [i64; MOST],
}

impl Line {
    /// Its least and greatest value over a box that is not empty.
    fn reach(&self, positions: &[Range<usize>]) -> (i128, i128) {
        positions.iter().zip(self.slopes).fold(
            (self.first.into(), self.first.into()),
            |(low, high), (range, slope)| {
                let [a, b] =
                    [range.start, range.end - 1].map(|position| position as i128 * i128::from(slope));
                (low.saturating_add(a.min(b)), high.saturating_add(a.max(b)))
            },
        )
    }

    /// Its digits in a number system with these place values, if no digit carries within the box.
    fn digits(&self, places: &[i64], positions: &[Range<usize>]) -> Option<Index> {
        let mut digits = [None; MOST];
        for (at, &place) in places.iter().enumerate() {
            let base = places.get(at + 1).map(|next| next / place);
            let digit = |value: i64| {
                base.map_or(value.div_euclid(place), |base| value.div_euclid(place).rem_euclid(base))
            };
            let slopes = self
                .slopes
                .map(|slope| digit(self.first.wrapping_add(slope)).wrapping_sub(digit(self.first)));
            let line = Self { first: digit(self.first), slopes };
            let (low, high) = line.reach(positions);
            if base.is_some_and(|base| low < 0 || high >= base.into()) {
                return None;
            }
            digits[at] = Some(line);
        }
        Some(digits)
    }
}

/// `None` stands for a component that may be anything.
type Index = [Option<Line>; MOST];

/// The elements that one access reaches from each position of its nest.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    components: usize,
    index: Index,
}

impl Touch {
    /// An access that may reach any element.
    pub const ANY: Self = Self { components: 0, index: [None; MOST] };

    /// An access with this index. Those of its components that are known are affine.
    #[inline]
    pub fn new<const D: usize, const K: usize>(
        nest: &Boxes<D>,
        index: impl Fn([usize; D]) -> [Option<i64>; K],
    ) -> Self {
        if !nest.is_regular() {
            return Self::ANY;
        }
        let (first, counts) = (index([0; D]), nest.counts());
        let seconds: [_; D] =
            from_fn(|moved| index(from_fn(|level| usize::from(level == moved && counts[level] > 1))));
        let line = |c: usize| {
            let first = (*first.get(c)?)?;
            let slope = |level: usize| Some(seconds.get(level)?[c]?.wrapping_sub(first));
            Some(Line { first, slopes: from_fn(|level| slope(level).unwrap_or(0)) })
        };
        Self { components: K, index: from_fn(line) }
    }

    /// A box around those of `positions` from which this may reach an element that `other` reaches from `theirs`.
    pub(super) fn may_meet<const D: usize>(
        &self,
        positions: &Region<D>,
        other: &Self,
        theirs: &[Range<usize>],
    ) -> Option<Region<D>> {
        let mut found = positions.clone();
        self.narrow(&mut found, other, theirs).then_some(found)
    }

    /// False if no position is left.
    fn narrow(&self, positions: &mut [Range<usize>], other: &Self, theirs: &[Range<usize>]) -> bool {
        if self.components != other.components {
            return true;
        }
        let (our_index, their_index) =
            self.unflattened(positions, other, theirs).unwrap_or((self.index, other.index));
        for (line, their_line) in our_index.iter().zip(&their_index).filter_map(|(a, b)| a.zip(*b)) {
            let ((least, greatest), (low, high)) = (line.reach(positions), their_line.reach(theirs));
            if greatest < low || high < least {
                return false;
            }
            let mut moving = (0..positions.len()).filter(|&level| line.slopes[level] != 0);
            let (Some(level), None) = (moving.next(), moving.next()) else { continue };
            let (first, step) = (i128::from(line.first), i128::from(line.slopes[level]));
            let (low, high) = (low.max(least) - first, high.min(greatest) - first);
            let (low, high, step) = if step > 0 { (low, high, step) } else { (-high, -low, -step) };
            positions[level] = (low + step - 1).div_euclid(step) as usize..high.div_euclid(step) as usize + 1;
            if positions[level].is_empty() {
                return false;
            }
        }
        true
    }

    /// Two flat indices as rows and columns. Any number system is right, and their own strides give a useful one.
    fn unflattened(
        &self,
        ours: &[Range<usize>],
        other: &Self,
        theirs: &[Range<usize>],
    ) -> Option<(Index, Index)> {
        let (line, their_line) = self.index[0].zip(other.index[0]).filter(|_| self.components == 1)?;
        let (mut places, mut count) = ([1; MOST], 1);
        while count < MOST {
            let strides =
                line.slopes.iter().chain(&their_line.slopes).filter_map(|slope| slope.checked_abs());
            let last = places[count - 1];
            let Some(next) = strides.filter(|&stride| stride > last && stride % last == 0).min() else {
                break;
            };
            (places[count], count) = (next, count + 1);
        }
        line.digits(&places[..count], ours).zip(their_line.digits(&places[..count], theirs))
    }
}

#[cfg(test)]
mod tests {
    use super::{Boxes, Region, Touch};

    fn positions([rows, columns]: &Region<2>) -> impl Iterator<Item = [usize; 2]> {
        rows.clone().flat_map(|row| columns.clone().map(move |column| [row, column]))
    }

    #[test]
    fn every_meeting_is_found_and_most_other_positions_are_not() {
        let (mut seed, mut narrowed) = (1_u64, 0);
        let mut below = |bound: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) as usize % bound
        };
        for _ in 0..20_000 {
            let is_flat = below(2) == 0;
            let [(ours, our_box, our_index), (theirs, their_box, their_index)] = [(); 2].map(|()| {
                let region: Region<2> = [(); 2].map(|()| below(3)).map(|start| start..start + 1 + below(4));
                let lines = [(); 2].map(|()| {
                    [below(20) as i64, 0, 0]
                        .map(|first| first + [0, 0, 0, 1, 1, -1, 2, 8, 8, -8, 16, 5][below(12)])
                });
                let index = move |[i, j]: [usize; 2]| {
                    lines.map(|[first, a, b]| Some(first + a * i as i64 + b * j as i64))
                };
                let nest = Boxes::new([6, 6]);
                let touch =
                    if is_flat { Touch::new(&nest, |at| [index(at)[0]]) } else { Touch::new(&nest, index) };
                (touch, region, move |at| (index(at)[0], index(at)[1].filter(|_| !is_flat)))
            });
            let found = ours.may_meet(&our_box, &theirs, &their_box);
            for [i, j] in positions(&our_box) {
                let meets = positions(&their_box).any(|at| their_index(at) == our_index([i, j]));
                let is_found =
                    found.as_ref().is_some_and(|[rows, columns]| rows.contains(&i) && columns.contains(&j));
                assert!(is_found || !meets, "{ours:?} at {our_box:?}, {theirs:?} at {their_box:?}");
            }
            narrowed += usize::from(found != Some(our_box));
        }
        assert!(narrowed > 15_000, "{narrowed}");
    }

    #[test]
    fn a_flat_column_meets_only_that_column() {
        let cells = Touch::new(&Boxes::new([8, 8]), |[i, j]| [Some(((i + 1) * 10 + j + 1) as i64)]);
        let column = Touch::new(&Boxes::new([10]), |[i]| [Some((i * 10 + 8) as i64)]);
        assert_eq!(cells.may_meet(&[0..8, 0..8], &column, &[const { 0..10 }; 1]), Some([0..8, 7..8]));
    }
}
