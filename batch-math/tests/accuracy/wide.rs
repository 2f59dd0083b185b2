//! Numbers of about 106 bits, as the sum of two `f64`s.

use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug)]
pub struct Wide {
    pub high: f64,
    pub low: f64,
}

pub const fn wide(high: f64) -> Wide {
    Wide { high, low: 0.0 }
}

/// x 2^exponent, in steps that stay in range.
pub fn scale(x: f64, exponent: i32) -> f64 {
    let step = exponent.clamp(-1000, 1000);
    let scaled = x * f64::from_bits(((step + 1023) as u64) << 52);
    if step == exponent { scaled } else { scale(scaled, exponent - step) }
}

/// The floor of log₂ |x|, for a finite `x` that is not zero.
pub fn exponent(x: f64) -> i32 {
    if x.is_normal() {
        (x.abs().to_bits() >> 52) as i32 - 1023
    } else {
        x.abs().to_bits().ilog2() as i32 - 1074
    }
}

fn sum(a: f64, b: f64) -> Wide {
    let high = a + b;
    let from_b = high - a;
    Wide { high, low: (a - (high - from_b)) + (b - from_b) }
}

impl Wide {
    pub fn scale(self, exponent: i32) -> Self {
        Self { high: scale(self.high, exponent), low: scale(self.low, exponent) }
    }

    pub fn times_sign_of(self, x: f64) -> Self {
        if x < 0.0 { -self } else { self }
    }
}

impl Neg for Wide {
    type Output = Self;

    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl Add for Wide {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (highs, lows) = (sum(self.high, other.high), sum(self.low, other.low));
        let first = sum(highs.high, highs.low + lows.high);
        sum(first.high, first.low + lows.low)
    }
}

impl Sub for Wide {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Wide {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let high = self.high * other.high;
        sum(high, self.high.mul_add(other.high, -high) + self.high * other.low + self.low * other.high)
    }
}

impl Div for Wide {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let first = self.high / other.high;
        sum(first, (self - other * wide(first)).high / other.high)
    }
}
