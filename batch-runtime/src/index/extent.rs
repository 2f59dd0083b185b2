//! The values that the counters of a loop take.

use super::interval::Interval;

/// The most axes of a grid, or of an array that a loop writes.
pub const MAX_AXES: usize = 6;

/// The values of one group of counters. Entries past the group's rank are zero.
pub type Counters = [i64; MAX_AXES];

#[inline(always)]
pub(crate) fn one_counter(value: i64) -> Counters {
    [value, 0, 0, 0, 0, 0]
}

/// The values of one counter: `first`, `first + step`, and so on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progression {
    pub(crate) first: i64,
    pub(crate) step: i64,
    pub(crate) count: u64,
}

impl Progression {
    /// The value at a position, without wrapping.
    #[inline(always)]
    pub(crate) fn at(&self, position: u64) -> i128 {
        i128::from(self.first) + i128::from(self.step) * i128::from(position)
    }

    /// Whether the first value is too large for the proofs, once it is multiplied by a stride.
    #[inline(always)]
    pub(crate) fn is_far(&self, stride: i64, bits: u32) -> bool {
        self.first.unsigned_abs().saturating_mul(stride.unsigned_abs().max(1)) >> bits != 0
    }

    /// The lowest and highest value, without wrapping.
    #[inline(always)]
    pub(crate) fn ends(&self) -> (i128, i128) {
        let (first, last) = (self.at(0), self.at(self.count.saturating_sub(1)));
        if self.step < 0 { (last, first) } else { (first, last) }
    }
}

/// The values of a group of counters, axis by axis.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub(crate) rank: usize,
    pub(crate) axes: [Progression; MAX_AXES],
}

/// The counters of a space, without its items. Every space has this trait, and the proofs rely on its answers.
pub trait Counted {
    /// A position in the space.
    type Place;

    /// The values of a counter's type, if the pattern binds that very counter.
    fn type_of_counter(group: usize, axis: usize) -> Option<Interval>;
    /// The values of a group of counters, in a space that is not empty.
    fn extent_of(&self, group: usize) -> Extent;
    /// A group's counters at the item `offset` after a place.
    fn counters_at(&self, group: usize, place: &Self::Place, offset: u64) -> Counters;
}

/// Repeats a statement for each axis below a constant rank. A loop would be unrolled too late for the compiler to
/// move its checks out of the user's loop.
macro_rules! for_each_axis {
    ($axis:ident < $rank:expr => $body:expr) => {
        $crate::index::extent::for_each_axis!(@ $axis, $rank, $body, 0 1 2 3 4 5)
    };
    (@ $axis:ident, $rank:expr, $body:expr, $($at:literal)*) => {
        $(let $axis: usize = $at;
        if $axis < $rank {
            $body;
        })*
    };
}
pub(crate) use for_each_axis;
