//! A flat counter as the point of a grid: `i` as `(i % w, i / w)`. Indices that divide it are affine in those digits.
//!
//! Memory safety rests on this file: different counters have different digits, all within the extent.

use super::extent::{Extent, Progression, for_each_axis};

/// The `D` digits of `counter + shift`, the lowest first. The highest has no limit.
#[derive(Clone, Copy)]
pub struct Digits<const D: usize> {
    shift: i64,
    /// Each is at least one. The last is not used.
    radices: [i64; D],
}

/// Describes the digits of a counter.
#[inline(always)]
pub fn digits<const D: usize>(shift: i64, radices: [i64; D]) -> Digits<D> {
    Digits { shift, radices: radices.map(|radix| radix.max(1)) }
}

impl<const D: usize> Digits<D> {
    #[inline(always)]
    pub(crate) fn of(&self, counter: i64) -> [i64; D] {
        let (mut rest, mut digits) = (counter.wrapping_add(self.shift), [0; D]);
        for_each_axis!(at < D - 1 => {
            (digits[at], rest) = (rest.rem_euclid(self.radices[at]), rest.div_euclid(self.radices[at]));
        });
        digits[D - 1] = rest;
        digits
    }

    /// The counter that has these digits.
    pub(crate) fn counter(&self, digits: &[i64; D]) -> i64 {
        let lower = digits[..D - 1].iter().zip(&self.radices).rev();
        let append = |sum: i64, (&digit, &radix): (&i64, &i64)| sum.wrapping_mul(radix).wrapping_add(digit);
        lower.fold(digits[D - 1], append).wrapping_sub(self.shift)
    }

    /// A grid that holds the digits of all these counters, or `None` if the shifted counters are too far apart.
    pub(crate) fn extent(&self, counters: Progression) -> Option<Extent> {
        let mut rest = Progression { first: counters.first.wrapping_add(self.shift), ..counters };
        let (low, high) = rest.ends();
        let (mut low, mut high) = (i64::try_from(low).ok()?, i64::try_from(high).ok()?);
        high.checked_sub(low).filter(|&span| span < i64::MAX && counters.step != 0)?;
        let run = |low: i64, high: i64| Progression { first: low, step: 1, count: high.abs_diff(low) + 1 };
        let mut extent = Extent { rank: D, ..Extent::default() };
        for (axis, &radix) in extent.axes.iter_mut().zip(&self.radices[..D - 1]) {
            let (lowest, highest) = (low.rem_euclid(radix), high.rem_euclid(radix));
            (low, high) = (low.div_euclid(radix), high.div_euclid(radix));
            (*axis, rest) = if rest.step % radix == 0 {
                let first = rest.first.div_euclid(radix);
                (run(lowest, lowest), Progression { first, step: rest.step / radix, ..rest })
            } else if low == high {
                (run(lowest, highest), run(low, high))
            } else {
                (run(0, radix - 1), run(low, high))
            };
        }
        extent.axes[D - 1] = rest;
        Some(extent)
    }
}

#[cfg(test)]
mod tests {
    use super::{Progression, digits};

    #[test]
    fn digits_lie_in_the_extent_and_give_the_counter_back() {
        for case in 0..9 * 13 * 7 * 5 * 4 {
            let (first, step, count) = (case % 9 - 4, case / 9 % 13 - 6, case / 117 % 7 + 1);
            let cut = digits(case % 4 - 1, [case / 819 % 5, case / 4095, 0]);
            let counters = Progression { first, step, count: count as u64 };
            let Some(extent) = cut.extent(counters) else {
                assert_eq!(step, 0);
                continue;
            };
            for counter in (0..count).map(|at| first + step * at) {
                let found = cut.of(counter);
                assert_eq!(cut.counter(&found), counter);
                for (digit, axis) in found.into_iter().zip(extent.axes) {
                    assert!((0..axis.count).any(|at| axis.at(at) == digit.into()), "{counters:?}");
                }
            }
        }
    }

    #[test]
    fn counters_that_wrap_have_no_extent() {
        let counters = Progression { first: i64::MAX - 3, step: 1, count: 10 };
        assert!(digits(0, [3, 0]).extent(counters).is_none());
        assert!(digits(3 - i64::MAX, [3, 0]).extent(counters).is_some());
    }
}
