//! The elements that an access may touch in each iteration, and whether those of two iterations meet.
//!
//! The CPU, halos and devices all ask here. Memory safety rests on this file: see the [module](super)'s
//! documentation.

use super::affine::{Affine, Pairs};
use super::interval::Interval;

/// The indices of an access to an array with `R` axes, in a loop of `D` counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint<const R: usize, const D: usize, const H: usize> {
    /// The index on each axis.
    pub axes: [Affine<D, H>; R],
    /// How many positions each counter has. None is zero.
    pub counts: [u64; D],
}

impl<const R: usize, const D: usize, const H: usize> Footprint<R, D, H> {
    /// The lowest and highest index on an axis over all iterations, or `None` if they are too large to tell.
    pub fn reach(&self, axis: usize) -> Option<Interval> {
        self.axes[axis].reach(&self.counts)
    }

    /// Whether it may share an element with `other`, an access of the same loop, in two iterations that differ on
    /// `counter`. "No" is certain. "Yes" is also the answer where the numbers are too large or the search too long.
    pub fn meets(&self, other: &Self, counter: usize) -> bool {
        assert!(self.counts == other.counts, "the footprints are of different loops");
        let is_small = self.axes.iter().chain(&other.axes).all(|axis| axis.is_small(&self.counts));
        if is_small { self.meets_if_small(other, counter, |_| true) } else { self.counts[counter] > 1 }
    }

    /// As [`Self::meets`], among the pairs of iterations that `also` allows.
    pub(super) fn meets_if_small(&self, other: &Self, counter: usize, also: impl Fn(Pairs) -> bool) -> bool {
        let meet = |pairs| self.may_share_if_small(other, pairs) && also(pairs);
        // With itself, the two orders are alike.
        self.counts[counter] > 1
            && (meet(Pairs::Later(counter)) || !std::ptr::eq(self, other) && meet(Pairs::Earlier(counter)))
    }

    pub(super) fn may_share_if_small(&self, other: &Self, pairs: Pairs) -> bool {
        self.axes
            .iter()
            .zip(&other.axes)
            .all(|(ours, theirs)| ours.may_equal_if_small(theirs, &self.counts, pairs))
    }

    /// A footprint that meets itself wherever one of the two meets either, so that one question can stand for
    /// many. An axis on which their strides differ is left out, so its reach means nothing.
    #[inline(always)]
    #[must_use]
    pub fn merged(mut self, other: &Self) -> Self {
        for axis in 0..R {
            let left_out = Affine::new(Interval::point(0), [0; D]);
            self.axes[axis] = self.axes[axis].hull(&other.axes[axis]).unwrap_or(left_out);
        }
        self
    }

    /// Whether each counter moves an axis whose strides are nested. If so it never meets itself, which settles the
    /// usual loop with no search.
    #[inline(always)]
    pub(super) fn is_nested_if_small(&self) -> bool {
        let mut is_moving = [false; D];
        for axis in 0..R {
            if self.axes[axis].is_nested_if_small(&self.counts) {
                for counter in 0..D {
                    is_moving[counter] |= self.axes[axis].slopes[counter] != 0;
                }
            }
        }
        let mut are_apart = true;
        for counter in 0..D {
            are_apart &= is_moving[counter] || self.counts[counter] == 1;
        }
        are_apart
    }
}
