//! The lanes that a condition lets through.

use super::lanes::{EachLane, Width};

/// All bits or none for each lane, as vector comparisons give them. With `bool`s the compiler repacks at every step.
#[derive(Clone, Copy)]
pub struct Mask<const L: usize>([i64; L]);

impl<const L: usize> Mask<L>
where
    Width<L>: EachLane<L>,
{
    /// Every lane.
    pub const FULL: Self = Self([-1; L]);

    /// Those of its lanes that pass a test.
    #[inline(always)]
    #[must_use]
    pub fn keep(self, passes: [bool; L]) -> Self {
        Self(Width.__batch_each(|lane| self.0[lane] & -i64::from(passes[lane])))
    }

    /// Those of its lanes that another lacks.
    #[inline(always)]
    #[must_use]
    pub fn without(self, other: Self) -> Self {
        Self(Width.__batch_each(|lane| self.0[lane] & !other.0[lane]))
    }

    /// The lanes of either.
    #[inline(always)]
    #[must_use]
    pub fn with(self, other: Self) -> Self {
        Self(Width.__batch_each(|lane| self.0[lane] | other.0[lane]))
    }

    /// Whether it has a lane.
    #[inline(always)]
    pub fn any(&self) -> bool {
        let mut all = 0;
        Width.__batch_each(|lane| all |= self.0[lane]);
        all < 0
    }

    /// Whether it has this one.
    #[inline(always)]
    pub fn has(&self, lane: usize) -> bool {
        self.0[lane] < 0
    }

    /// This lane if it has it, and otherwise one that it has.
    #[inline(always)]
    pub fn or_other(&self, lane: usize) -> usize {
        let mut bits = 0_u64;
        Width.__batch_each(|lane| bits |= u64::from(self.has(lane)) << lane);
        if self.has(lane) { lane } else { bits.trailing_zeros() as usize % L }
    }

    /// `new` in its lanes, and `old` in the others.
    #[inline(always)]
    pub fn pick<T>(&self, lane: usize, new: T, old: T) -> T {
        std::hint::select_unpredictable(self.has(lane), new, old)
    }
}
