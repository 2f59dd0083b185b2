//! Whether sums of bounded multiples can land in a range: the question behind every overlap of two accesses.
//!
//! Memory safety rests on this file: see the [module](super)'s documentation.

use super::interval::Interval;

/// The most terms that are kept apart: the counters of two accesses, and their inner loops.
pub(crate) const MAX_TERMS: usize = 24;
/// How many values a search tries before it gives up.
const BUDGET: u32 = 256;

/// `stride * x`, for some `x` among `values`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Multiple {
    pub(super) stride: i64,
    pub(super) values: Interval,
}

impl Multiple {
    /// One term that has every value of the sum of two, whose strides are not negative, nor both zero.
    pub(super) fn merged(self, other: Self) -> Option<Self> {
        let (mut stride, mut rest) = (self.stride, other.stride);
        while rest != 0 {
            (stride, rest) = (rest, stride % rest);
        }
        let in_strides = |term: Self| term.values.scaled(term.stride / stride);
        Some(Self { stride, values: in_strides(self)?.plus(in_strides(other)?)? })
    }
}

/// A sum of terms, largest stride first. Strides are positive, and all sums fit an `i64`.
pub(crate) struct Sum {
    terms: [Multiple; MAX_TERMS],
    len: usize,
    low: i64,
    high: i64,
}

impl Sum {
    /// A term that is any integer in `low..=high`.
    #[inline]
    pub(crate) fn new(low: i64, high: i64) -> Self {
        Self { terms: [Multiple::default(); MAX_TERMS], len: 0, low, high }
    }

    /// Adds `stride * x` for `x` in `low..=high`, which is not empty.
    #[inline]
    pub(crate) fn add(&mut self, stride: i64, low: i64, high: i64) {
        let (stride, low, high) = if stride < 0 { (-stride, -high, -low) } else { (stride, low, high) };
        if stride <= 1 || low == high || self.len == MAX_TERMS {
            (self.low, self.high) = (self.low + stride * low, self.high + stride * high);
            return;
        }
        let at = self.terms[..self.len].iter().position(|term| term.stride <= stride).unwrap_or(self.len);
        if at < self.len && self.terms[at].stride == stride {
            self.terms[at].values.low += low;
            self.terms[at].values.high += high;
        } else {
            for moved in (at..self.len).rev() {
                self.terms[moved + 1] = self.terms[moved];
            }
            self.terms[at] = Multiple { stride, values: Interval { low, high } };
            self.len += 1;
        }
    }

    /// Whether the sum may be zero. After a bounded search it gives up and says yes.
    pub(crate) fn may_be_zero(&self) -> bool {
        let terms = &self.terms[..self.len];
        let (low, high) =
            terms.iter().fold((self.low, self.high), |(low, high), Multiple { stride, values }| {
                (low + stride * values.low, high + stride * values.high)
            });
        let mut budget = BUDGET;
        search(terms, low, high, &mut budget) && (budget > 0 || search_merged(terms, low, high))
    }
}

/// Searches again with each run of terms merged into one. Strides such as `2 * w` and `3 * w` leave too many values
/// to try, where all that matters is that they are multiples of `w`.
#[cold]
fn search_merged(terms: &[Multiple], low: i64, high: i64) -> bool {
    (0..terms.len()).all(|first| {
        (first + 1..terms.len()).all(|last| {
            let run = terms[first + 1..=last].iter().try_fold(terms[first], |run, &term| run.merged(term));
            run.is_none_or(|run| {
                search(&[&terms[..first], &[run], &terms[last + 1..]].concat(), low, high, &mut { BUDGET })
            })
        })
    })
}

/// `low..=high` is the range of the whole sum, given the values chosen so far. Where each stride exceeds the
/// reach of the smaller ones, as in any array's layout, a level leaves at most two values to try.
fn search(terms: &[Multiple], low: i64, high: i64, budget: &mut u32) -> bool {
    if low > 0 || high < 0 {
        return false;
    }
    let Some((&Multiple { stride, values }, rest)) = terms.split_first() else { return true };
    let (low, high) = (low - stride * values.low, high - stride * values.high);
    let first = (-high.div_euclid(stride)).max(values.low);
    let last = (-low).div_euclid(stride).min(values.high);
    (first..=last).any(|x| {
        *budget = budget.saturating_sub(1);
        *budget == 0 || search(rest, low + stride * x, high + stride * x, budget)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_trying_every_value() {
        let mut seed = 1u64;
        let mut next = |span: i64| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (seed >> 33) as i64 % (2 * span + 1) - span
        };
        let mut zeros = 0;
        for _ in 0..5000 {
            let (low, width) = (next(40), next(1).abs());
            let mut sum = Sum::new(low, low + width);
            let mut values: Vec<i64> = (low..=low + width).collect();
            for _ in 0..3 {
                let (stride, low, count) = (next(12), next(3), next(3).abs());
                sum.add(stride, low, low + count);
                values =
                    values.iter().flat_map(|v| (low..=low + count).map(move |x| v + stride * x)).collect();
            }
            assert_eq!(sum.may_be_zero(), values.contains(&0));
            zeros += usize::from(values.contains(&0));
        }
        assert!((500..4500).contains(&zeros), "{zeros}");
    }

    #[test]
    fn a_long_search_is_settled_by_a_common_divisor_or_says_yes() {
        let may_be_zero = |offset| {
            let mut sum = Sum::new(offset, offset);
            sum.add(30, 0, 5000);
            sum.add(-20, 0, 5000);
            sum.may_be_zero()
        };
        assert_eq!([0, 1, 9, 10, -7].map(may_be_zero), [true, false, false, true, false]);
    }
}
