//! The range of an index expression, worked out before the loop.
//!
//! The ends are guesses, since each access is checked against the window that is made from them. So their arithmetic
//! wraps and cannot panic. Memory safety does rest on [`Bounds::window`], whatever the ends are: blocks are disjoint
//! because no window is wider than was asked, and the proofs do not overflow because none starts far out.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::extent::Counted;
use super::int::Int;

/// The lowest and highest value of an expression, where they are known.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub(crate) low: Option<i64>,
    pub(crate) high: Option<i64>,
}

/// An integer, or a reference to one, that an index expression is made of.
#[diagnostic::on_unimplemented(
    message = "this part of an index is a `{Self}`, so `batch!` cannot work out what each iteration owns",
    note = "compute it as an integer before the loop, or name the array in `scatter(..)`"
)]
pub trait Atom {
    /// Its value.
    fn value(&self) -> i64;
}

#[diagnostic::do_not_recommend]
impl<I: Int> Atom for I {
    #[inline(always)]
    fn value(&self) -> i64 {
        self.to_i64()
    }
}

macro_rules! other_atoms {
    ($($type:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Atom for &$type {
            #[inline(always)]
            fn value(&self) -> i64 {
                **self as i64
            }
        }
    )*};
}

other_atoms!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// How many steps a running index has taken.
#[inline(always)]
pub fn steps_between(first: &impl Atom, now: &impl Atom, step: &impl Atom) -> i64 {
    now.value().abs_diff(first.value()).checked_div(step.value().unsigned_abs()).unwrap_or(0) as i64
}

/// Evaluates a part of an index that the loop might never reach. If it panics here, it would there.
///
/// The expansion has checked its arithmetic and lookups, and asked what guards it could. That leaves the user's own
/// functions and operators under a guard that cannot be repeated.
#[inline(always)]
pub fn attempt<T: Default>(part: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(part)).unwrap_or_default()
}

#[inline(always)]
fn both(a: Option<i64>, b: Option<i64>, join: impl FnOnce(i64, i64) -> i64) -> Option<i64> {
    Some(join(a?, b?))
}

#[inline(always)]
fn either(a: Option<i64>, b: Option<i64>, join: impl FnOnce(i64, i64) -> i64) -> Option<i64> {
    both(a, b, join).or(a).or(b)
}

impl Bounds {
    /// Any value.
    pub const ANY: Self = Self { low: None, high: None };
    /// Any value from zero up: the guess for an offset that syntax says nothing about.
    pub const NATURAL: Self = Self { low: Some(0), high: None };

    /// One value.
    #[inline(always)]
    pub fn point(value: i64) -> Self {
        Self { low: Some(value), high: Some(value) }
    }

    /// The values of one of the loop's counters.
    #[inline]
    pub fn counter<S: Counted>(space: &S, group: usize, axis: usize) -> Self {
        let (low, high) = space.extent_of(group).axes[axis].ends();
        Self { low: low.try_into().ok(), high: high.try_into().ok() }
    }

    /// The values of a variable that runs from `self` to `last`.
    #[inline(always)]
    #[must_use]
    pub fn through(self, last: Self) -> Self {
        Self { low: self.low, high: last.high }
    }

    /// A sum.
    #[inline(always)]
    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        Self {
            low: both(self.low, other.low, i64::wrapping_add),
            high: both(self.high, other.high, i64::wrapping_add),
        }
    }

    /// A multiple.
    #[inline(always)]
    #[must_use]
    pub fn times(self, factor: i64) -> Self {
        let (low, high) =
            (self.low.map(|low| low.wrapping_mul(factor)), self.high.map(|high| high.wrapping_mul(factor)));
        match factor {
            0 => Self::point(0),
            1.. => Self { low, high },
            _ => Self { low: high, high: low },
        }
    }

    /// `min` of two expressions.
    #[inline(always)]
    #[must_use]
    pub fn least(self, other: Self) -> Self {
        Self { low: both(self.low, other.low, i64::min), high: either(self.high, other.high, i64::min) }
    }

    /// `max` of two expressions.
    #[inline(always)]
    #[must_use]
    pub fn greatest(self, other: Self) -> Self {
        Self { low: either(self.low, other.low, i64::max), high: both(self.high, other.high, i64::max) }
    }

    /// The values of both.
    #[inline(always)]
    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        Self { low: both(self.low, other.low, i64::min), high: both(self.high, other.high, i64::max) }
    }

    /// The first value and the number of values, cut down to `most` from the end that is known.
    ///
    /// The number is in `0..=most`, and the first value is at most `2^60 + most + 1` from zero.
    #[inline(always)]
    pub(crate) fn window(self, most: i64) -> (i64, i64) {
        const LIMIT: i64 = 1 << 60;
        let (most, tame) = (most.min(LIMIT), |value: i64| value.clamp(-LIMIT, LIMIT));
        match (self.low.map(tame), self.high.map(tame)) {
            (Some(low), Some(high)) => (low, (high - low + 1).clamp(0, most)),
            (Some(low), None) => (low, most),
            (None, Some(high)) => (high - most + 1, most),
            (None, None) => (-most / 2, most),
        }
    }
}
