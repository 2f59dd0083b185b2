//! The lowest and highest value of an integer expression.

/// The integers `low..=high`, of which there is at least one. Arithmetic gives `None` where it would overflow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interval {
    pub(crate) low: i64,
    pub(crate) high: i64,
}

impl Interval {
    /// One value.
    #[inline(always)]
    pub const fn point(value: i64) -> Self {
        Self { low: value, high: value }
    }

    /// The values between two, in either order.
    #[inline(always)]
    pub fn between(a: i64, b: i64) -> Self {
        Self { low: a.min(b), high: a.max(b) }
    }

    /// The lowest value.
    #[inline(always)]
    pub const fn low(self) -> i64 {
        self.low
    }

    /// The highest value.
    #[inline(always)]
    pub const fn high(self) -> i64 {
        self.high
    }

    /// Its value, if it has just one.
    #[inline(always)]
    pub fn only_value(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    /// Whether the two share a value.
    #[inline(always)]
    pub fn overlaps(self, other: Self) -> bool {
        self.low <= other.high && other.low <= self.high
    }

    /// The values of an operation that only rises or only falls with each operand, while the other is held.
    #[inline(always)]
    #[must_use]
    pub fn at_corners(self, other: Self, operation: impl Fn(i64, i64) -> i64) -> Self {
        let with = |value| Self::between(operation(self.low, value), operation(self.high, value));
        with(other.low).hull(with(other.high))
    }

    /// A sum.
    #[inline(always)]
    pub fn plus(self, other: Self) -> Option<Self> {
        Some(Self { low: self.low.checked_add(other.low)?, high: self.high.checked_add(other.high)? })
    }

    /// A difference.
    #[inline(always)]
    pub fn minus(self, other: Self) -> Option<Self> {
        Some(Self { low: self.low.checked_sub(other.high)?, high: self.high.checked_sub(other.low)? })
    }

    /// A multiple.
    #[inline(always)]
    pub fn scaled(self, factor: i64) -> Option<Self> {
        Some(Self::between(self.low.checked_mul(factor)?, self.high.checked_mul(factor)?))
    }

    /// A product.
    #[inline(always)]
    pub fn times(self, other: Self) -> Option<Self> {
        if self.low >= 0 && other.low >= 0 {
            // The lower product is no larger, so it fits too.
            return Some(Self {
                high: self.high.checked_mul(other.high)?,
                low: self.low.wrapping_mul(other.low),
            });
        }
        Some(self.scaled(other.low)?.hull(self.scaled(other.high)?))
    }

    /// The values of both, and those between.
    #[inline(always)]
    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Whether all its values are among the `len` from `first`.
    #[inline(always)]
    pub fn is_within(self, first: i64, len: u64) -> bool {
        self.low >= first && (self.high.wrapping_sub(first) as u64) < len
    }
}
