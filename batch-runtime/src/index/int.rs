//! The primitive integers, as loop counters and as indices.

use super::interval::Interval;

mod sealed {
    pub trait SealedInt {}
}

/// A primitive integer type.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a primitive integer, so `batch!` cannot count or index with it",
    note = "use an integer here; to index with anything else, name the array in `scatter(..)`"
)]
pub trait Int: sealed::SealedInt + Copy + Ord + Send + Sync + 'static {
    /// Its values that an `i64` has too, unless it is wider.
    #[doc(hidden)]
    const VALUES: Option<Interval>;

    /// `self as i64`.
    #[doc(hidden)]
    fn to_i64(self) -> i64;
    /// `value as Self`.
    #[doc(hidden)]
    fn from_i64(value: i64) -> Self;
    /// The value `steps` above this one, wrapping.
    #[doc(hidden)]
    fn plus(self, steps: i128) -> Self;
    /// How far `end` lies above this value, or zero.
    #[doc(hidden)]
    fn distance(self, end: Self) -> u128;
}

macro_rules! ints {
    ($($int:ty)*) => {$(
        impl sealed::SealedInt for $int {}

        impl Int for $int {
            const VALUES: Option<Interval> = match (Self::BITS, Self::MAX as i64) {
                (65.., _) => None,
                (_, -1) => Some(Interval { low: 0, high: i64::MAX }),
                (_, high) => Some(Interval { low: Self::MIN as i64, high }),
            };

            #[inline(always)]
            fn to_i64(self) -> i64 {
                self as i64
            }

            #[inline(always)]
            fn from_i64(value: i64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn plus(self, steps: i128) -> Self {
                self.wrapping_add(steps as Self)
            }

            #[inline(always)]
            fn distance(self, end: Self) -> u128 {
                if self < end { end.abs_diff(self) as u128 } else { 0 }
            }
        }
    )*};
}

ints!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// Stands in a const parameter for a number that only the running program knows.
pub const DYNAMIC: i64 = i64::MIN;

/// The number that the macro saw as a literal, so that the compiler folds it; or else the stored one.
#[inline(always)]
pub(crate) const fn literal_or(literal: i64, stored: i64) -> i64 {
    if literal == DYNAMIC { stored } else { literal }
}
