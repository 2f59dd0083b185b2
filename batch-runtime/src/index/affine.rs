//! One axis of an index, as a sum of multiples of the loop's positions and of other bounded integers.
//!
//! Memory safety rests on this file: see the [module](super)'s documentation.

use std::array::from_fn;

use super::interval::Interval;
use super::sum::{Multiple, Sum};

/// An index: `Σ slope * position + Σ inner + offset`, in a loop of `D` counters. Positions count from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Affine<const D: usize, const H: usize> {
    pub(super) slopes: [i64; D],
    /// What varies within one iteration, as the variables of inner loops do. A stride of zero pads the list.
    pub(super) inner: [Multiple; H],
    pub(super) offsets: Interval,
}

/// Which pairs of iterations a question is about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pairs {
    All,
    /// Those in which the first has the later position on this counter.
    Later(usize),
    Earlier(usize),
}

impl<const D: usize, const H: usize> Affine<D, H> {
    /// One of `offsets`, plus each slope times the position on its counter.
    #[inline(always)]
    pub fn new(offsets: Interval, slopes: [i64; D]) -> Self {
        Self { slopes, inner: [Multiple::default(); H], offsets }
    }

    /// How far it moves from one position of each counter to the next.
    #[inline(always)]
    pub fn slopes(&self) -> [i64; D] {
        self.slopes
    }

    /// What is added to its multiples.
    #[inline(always)]
    pub fn offsets(&self) -> Interval {
        self.offsets
    }

    /// A sum, or `None` on overflow.
    pub fn plus(mut self, other: Self) -> Option<Self> {
        self.offsets = self.offsets.plus(other.offsets)?;
        for (ours, theirs) in self.slopes.iter_mut().zip(other.slopes) {
            *ours = ours.checked_add(theirs)?;
        }
        other.inner.into_iter().try_fold(self, Self::with)
    }

    /// A multiple, or `None` on overflow.
    pub fn scaled(self, factor: i64) -> Option<Self> {
        let mut scaled = Self::new(Interval::point(0), self.slopes);
        for slope in &mut scaled.slopes {
            *slope = slope.checked_mul(factor)?;
        }
        // A range of offsets gets gaps, which other iterations may fill.
        let mut terms = self.inner.into_iter().chain([Multiple { stride: 1, values: self.offsets }]);
        terms.try_fold(scaled, |sum, term| {
            sum.with(Multiple { stride: term.stride.checked_mul(factor)?, ..term })
        })
    }

    /// With one more term. If there is no room, the result has more values than the sum.
    fn with(mut self, term: Multiple) -> Option<Self> {
        let stride = term.stride.checked_abs()?;
        let term = Multiple { stride, values: term.values.scaled(term.stride.signum())? };
        let find = |stride| self.inner.iter().position(|known| known.stride == stride);
        match find(stride).or(find(0)).or(H.checked_sub(1)) {
            Some(at) if stride > 1 && term.values.low < term.values.high => {
                self.inner[at] = self.inner[at].merged(term)?;
            }
            _ => self.offsets = self.offsets.plus(term.values.scaled(stride)?)?,
        }
        Some(self)
    }

    /// Its lowest and highest value where the counters have `counts` positions, or `None` if it is too large.
    pub fn reach(&self, counts: &[u64; D]) -> Option<Interval> {
        self.is_small(counts).then(|| self.reach_if_small(counts))
    }

    /// Whether its terms add up to so little that no sum overflows in the functions that end in `if_small`.
    pub(super) fn is_small(&self, counts: &[u64; D]) -> bool {
        let farthest = |values: Interval| values.low.unsigned_abs().max(values.high.unsigned_abs()).max(1);
        let inner = self.inner.iter().map(|term| (term.stride, farthest(term.values)));
        let terms = self.slopes.iter().copied().zip(counts.iter().copied()).chain(inner);
        let sizes = terms.map(|(stride, most)| stride.unsigned_abs().saturating_mul(most));
        counts.iter().all(|count| (1..=i64::MAX as u64).contains(count))
            && sizes.fold(farthest(self.offsets), u64::saturating_add) < 1 << 61
    }

    #[inline(always)]
    pub(super) fn reach_if_small(&self, counts: &[u64; D]) -> Interval {
        let Interval { mut low, mut high } = self.offsets;
        for at in 0..D + H {
            let Multiple { stride, values } = self.term(at, counts);
            let (a, b) = (stride * values.low, stride * values.high);
            (low, high) = (low + a.min(b), high + a.max(b));
        }
        Interval { low, high }
    }

    /// The counters' terms, then the inner ones.
    #[inline(always)]
    fn term(&self, at: usize, counts: &[u64; D]) -> Multiple {
        match at.checked_sub(D) {
            None => {
                Multiple { stride: self.slopes[at], values: Interval { low: 0, high: counts[at] as i64 - 1 } }
            }
            Some(at) => self.inner[at],
        }
    }

    /// The same values, with offsets that start at `low`, if they are a row or two away from there.
    #[inline(always)]
    fn with_offsets_near(mut self, low: i64) -> Option<Self> {
        let gap = self.offsets.low.checked_sub(low)?;
        let term = self.inner.iter_mut().find(|term| rows(gap, term.stride) != 0)?;
        term.values = term.values.plus(Interval::point(rows(gap, term.stride)))?;
        self.offsets = self.offsets.minus(Interval::point(gap))?;
        Some(self)
    }

    /// An index with the values of both, if they differ only in their ranges.
    #[inline(always)]
    pub(super) fn hull(mut self, other: &Self) -> Option<Self> {
        let (other, mut is_alike) = (other.with_offsets_near(self.offsets.low).unwrap_or(*other), true);
        for at in 0..D {
            is_alike &= self.slopes[at] == other.slopes[at];
        }
        for at in 0..H {
            // A term that only pads the list is zero times any stride, as `y[j]` is beside `y[i * n + j]`.
            let (ours, theirs) = (self.inner[at], other.inner[at]);
            let values = |term: Multiple| if term.stride == 0 { Interval::point(0) } else { term.values };
            let stride = if ours.stride == 0 { theirs.stride } else { ours.stride };
            is_alike &= theirs.stride == stride || theirs.stride == 0;
            self.inner[at] = Multiple { stride, values: values(ours).hull(values(theirs)) };
        }
        self.offsets = self.offsets.hull(other.offsets);
        is_alike.then_some(self)
    }

    /// Whether each stride exceeds all that the smaller ones add up to, as in an array's layout. Then the terms
    /// are like the digits of a number: equal indices have equal positions on every counter that has a slope.
    #[inline(always)]
    pub(super) fn is_nested_if_small(&self, counts: &[u64; D]) -> bool {
        let size_and_span = |at| {
            let Multiple { stride, values } = self.term(at, counts);
            (stride.abs(), stride.abs() * (values.high - values.low))
        };
        for at in 0..D + H {
            let (size, span) = size_and_span(at);
            let mut finer = self.offsets.high - self.offsets.low;
            for other in 0..D + H {
                let (other_size, other_span) = size_and_span(other);
                finer += if other != at && other_size <= size { other_span } else { 0 };
            }
            if finer >= size && span != 0 {
                return false;
            }
        }
        true
    }

    /// Whether it may be `index`, at some of these positions.
    pub(super) fn may_be_if_small(&self, index: i64, positions: &[Interval; D]) -> bool {
        let mut sum = Sum::new(self.offsets.low - index, self.offsets.high - index);
        self.slopes.iter().zip(positions).for_each(|(&slope, at)| sum.add(slope, at.low, at.high));
        self.inner.iter().for_each(|term| sum.add(term.stride, term.values.low, term.values.high));
        sum.may_be_zero()
    }

    /// Whether this index in one iteration may equal `other` in a second. A counter that `pairs` names has at
    /// least two positions.
    pub(super) fn may_equal_if_small(&self, other: &Self, counts: &[u64; D], pairs: Pairs) -> bool {
        // A slope that is taken as common multiplies the distance between the two positions, which keeps their
        // order. But what is left of the steeper slope is then counted as if it had nothing to do with that distance.
        let gentler =
            from_fn(|at| std::cmp::min_by_key(self.slopes[at], other.slopes[at], |slope| slope.abs()));
        let equal = from_fn(|at| if self.slopes[at] == other.slopes[at] { self.slopes[at] } else { 0 });
        self.may_cancel(other, counts, pairs, gentler)
            && (equal == gentler || self.may_cancel(other, counts, pairs, equal))
    }

    fn may_cancel(&self, other: &Self, counts: &[u64; D], pairs: Pairs, common: [i64; D]) -> bool {
        let mut sum = Sum::new(self.offsets.low - other.offsets.high, self.offsets.high - other.offsets.low);
        for counter in 0..D {
            let last = counts[counter] as i64 - 1;
            let (distance, ours, theirs) = match pairs {
                Pairs::Later(at) if at == counter => ((1, last), (1, last), (0, last - 1)),
                Pairs::Earlier(at) if at == counter => ((-last, -1), (0, last - 1), (1, last)),
                _ => ((-last, last), (0, last), (0, last)),
            };
            sum.add(common[counter], distance.0, distance.1);
            sum.add(self.slopes[counter] - common[counter], ours.0, ours.1);
            sum.add(common[counter] - other.slopes[counter], theirs.0, theirs.1);
        }
        for (ours, theirs) in self.inner.iter().zip(&other.inner) {
            sum.add(ours.stride, ours.values.low, ours.values.high);
            sum.add(-theirs.stride, theirs.values.low, theirs.values.high);
        }
        sum.may_be_zero()
    }
}

/// How many strides a gap is, if that is at most two either way, and otherwise zero. It takes no division.
#[inline(always)]
fn rows(gap: i64, stride: i64) -> i64 {
    [0, -1, 1, -2, 2].into_iter().find(|&rows| stride.checked_mul(rows) == Some(gap)).unwrap_or(0)
}
