//! Whether sums of bounded multiples can land in a range: the question behind every overlap of two accesses.

/// The most terms: the counters of two accesses, and their inner loops.
pub(crate) const MAX_TERMS: usize = 24;

/// `stride * x`, for some `x` in `low..=high`.
#[derive(Clone, Copy, Default)]
struct Term {
    stride: i64,
    low: i64,
    high: i64,
}

/// A sum of terms, largest stride first. Strides are positive, and all sums fit an `i64`.
pub(crate) struct Sum {
    terms: [Term; MAX_TERMS],
    len: usize,
    low: i64,
    high: i64,
}

impl Sum {
    /// A term that is any integer in `low..=high`.
    #[inline]
    pub(crate) fn new(low: i64, high: i64) -> Self {
        Self { terms: [Term::default(); MAX_TERMS], len: 0, low, high }
    }

    /// Adds `stride * x` for `x` in `low..=high`, which is not empty.
    #[inline]
    pub(crate) fn add(&mut self, stride: i64, low: i64, high: i64) {
        let (stride, low, high) = if stride < 0 { (-stride, -high, -low) } else { (stride, low, high) };
        if stride <= 1 || low == high {
            (self.low, self.high) = (self.low + stride * low, self.high + stride * high);
            return;
        }
        let at = self.terms[..self.len].iter().position(|term| term.stride <= stride).unwrap_or(self.len);
        if at < self.len && self.terms[at].stride == stride {
            self.terms[at].low += low;
            self.terms[at].high += high;
        } else {
            for moved in (at..self.len).rev() {
                self.terms[moved + 1] = self.terms[moved];
            }
            self.terms[at] = Term { stride, low, high };
            self.len += 1;
        }
    }

    /// Whether the sum may be zero. After a bounded search it gives up and says yes.
    pub(crate) fn may_be_zero(&self) -> bool {
        let terms = &self.terms[..self.len];
        let (low, high) = terms.iter().fold((self.low, self.high), |(low, high), term| {
            (low + term.stride * term.low, high + term.stride * term.high)
        });
        search(terms, low, high, &mut 256)
    }
}

/// `low..=high` is the range of the whole sum, given the values chosen so far. Where each stride exceeds the
/// reach of the smaller ones, as in any array's layout, a level leaves at most two values to try.
fn search(terms: &[Term], low: i64, high: i64, budget: &mut u32) -> bool {
    if low > 0 || high < 0 {
        return false;
    }
    let Some((term, rest)) = terms.split_first() else { return true };
    let (low, high) = (low - term.stride * term.low, high - term.stride * term.high);
    let first = (-high.div_euclid(term.stride)).max(term.low);
    let last = (-low).div_euclid(term.stride).min(term.high);
    (first..=last).any(|x| {
        *budget = budget.saturating_sub(1);
        *budget == 0 || search(rest, low + term.stride * x, high + term.stride * x, budget)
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
}
