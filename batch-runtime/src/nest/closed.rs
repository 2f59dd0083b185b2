//! `a..=b` as a counted loop. The standard range has a second exit, so the compiler seldom unrolls or vectorises it.
//!
//! Safety rests on every item being within the range.

use std::ops::{Bound, RangeBounds, RangeInclusive};

use crate::index::int::Int;

/// The items of an inclusive range.
pub struct Closed<T> {
    first: T,
    last: T,
    /// It saturates, and is then too large to be counted down.
    left: u64,
}

impl<T: Int> Closed<T> {
    #[inline(always)]
    pub(super) fn of(range: RangeInclusive<T>) -> Self {
        let (first, last) = (*range.start(), *range.end());
        Self { first, last, left: if range.is_empty() { 0 } else { count(first, last) } }
    }
}

#[inline(always)]
fn count<T: Int>(first: T, last: T) -> u64 {
    u64::try_from(first.distance(last)).map_or(u64::MAX, |steps| steps.saturating_add(1))
}

impl<T: Int> Iterator for Closed<T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        self.left = self.left.checked_sub(1)?;
        let item = self.first;
        self.first = item.plus(1);
        Some(item)
    }

    #[inline(always)]
    fn nth(&mut self, skipped: usize) -> Option<T> {
        if self.left == 0 || self.first.distance(self.last) < skipped as u128 {
            self.left = 0;
            return None;
        }
        let item = self.first.plus(skipped as i128);
        (self.first, self.left) =
            (item.plus(1), if item == self.last { 0 } else { count(item.plus(1), self.last) });
        Some(item)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let exact = usize::try_from(self.left).ok().filter(|_| self.left != u64::MAX);
        (exact.unwrap_or(usize::MAX), exact)
    }
}

impl<T: Int> DoubleEndedIterator for Closed<T> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<T> {
        self.left = self.left.checked_sub(1)?;
        let item = self.last;
        self.last = item.plus(-1);
        Some(item)
    }

    #[inline(always)]
    fn nth_back(&mut self, skipped: usize) -> Option<T> {
        if self.left == 0 || self.first.distance(self.last) < skipped as u128 {
            self.left = 0;
            return None;
        }
        let item = self.last.plus(-(skipped as i128));
        (self.last, self.left) =
            (item.plus(-1), if item == self.first { 0 } else { count(self.first, item.plus(-1)) });
        Some(item)
    }
}

impl<T: Int> ExactSizeIterator for Closed<T> {}

impl<T> RangeBounds<T> for Closed<T> {
    #[inline(always)]
    fn start_bound(&self) -> Bound<&T> {
        Bound::Included(&self.first)
    }

    #[inline(always)]
    fn end_bound(&self) -> Bound<&T> {
        Bound::Included(&self.last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_what_the_standard_range_does() {
        let ends = [i8::MIN, -127, -1, 0, 1, 5, 126, i8::MAX];
        for (first, last) in ends.into_iter().flat_map(|first| ends.map(|last| (first, last))) {
            let ours = || Closed::of(first..=last);
            assert!(ours().eq(first..=last) && ours().rev().eq((first..=last).rev()));
            for step in [1, 2, 5, 255, 256] {
                assert!(ours().step_by(step).eq((first..=last).step_by(step)));
                assert!(ours().step_by(step).rev().eq((first..=last).step_by(step).rev()));
                assert!(ours().rev().step_by(step).eq((first..=last).rev().step_by(step)));
            }
        }
    }

    #[test]
    fn a_range_may_be_longer_than_its_count() {
        let step = usize::MAX / 2 + 1;
        assert!(Closed::of(0..=usize::MAX).step_by(step).eq([0, step]));
        assert!(
            Closed::of(0..=u128::MAX)
                .rev()
                .step_by(step)
                .take(9)
                .eq((0..=u128::MAX).rev().step_by(step).take(9))
        );
    }
}
