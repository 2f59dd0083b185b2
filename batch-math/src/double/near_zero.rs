//! The sine and cosine of a huge `f64` angle, where they are tiny.
//!
//! They can be as small as 2⁻⁶¹, and glibc's are off by up to 2⁻⁹³ there, which is 10⁵ ulp.

use std::f64::consts::FRAC_PI_2;

use super::any::arithmetic::{BIAS, FRACTION, PLACES, power_of_two, select};
use super::any::rare::rarely;
use super::constants::TWO_OVER_PI;

/// A tiny value is below 2 to minus this.
const TINY: i32 = 40;

/// The standard sine or cosine of a huge `x`, with a better size if it is tiny.
#[inline(always)]
pub fn huge_one(x: f64, standard: f64) -> f64 {
    let [remainder, value] = rarely(x, [tiny_remainder(x), standard]);
    repair(value, remainder)
}

/// Both of them, likewise.
#[inline(always)]
pub fn huge_both(x: f64, [sin, cos]: [f64; 2]) -> [f64; 2] {
    let [remainder, sin, cos] = rarely(x, [tiny_remainder(x), sin, cos]);
    [repair(sin, remainder), repair(cos, remainder)]
}

#[inline(always)]
fn repair(value: f64, remainder: f64) -> f64 {
    select(value.abs() < power_of_two(-TINY), remainder.copysign(value), value)
}

/// What |x| exceeds a multiple of π/2 by, if that is tiny.
///
/// This is Payne and Hanek's method. The leading digits of x 2/π are known to cancel, so 128 later ones are enough.
#[inline(always)]
fn tiny_remainder(x: f64) -> f64 {
    const SKIPPED: i32 = TINY - 1;
    const ORIGIN: i32 = PLACES as i32 - SKIPPED;

    let start = (x.abs().to_bits() >> PLACES).wrapping_sub((BIAS + ORIGIN) as u64);
    // A table, without loads. The two words have their own tests, for `rarely`'s sake.
    let (mut high, mut low) = (TWO_OVER_PI[0], TWO_OVER_PI[1] >> 1);
    for at in 1..TWO_OVER_PI.len() - 1 {
        high = select(start >= 128 * at as u64, TWO_OVER_PI[at], high);
        low = select(x.abs() >= power_of_two(128 * at as i32 + ORIGIN), TWO_OVER_PI[at + 1] >> 1, low);
    }
    let digits = high << (start % 128) | low >> (!start % 128);
    let turns = digits.wrapping_mul((x.to_bits() & FRACTION | 1 << PLACES).into());
    turns as i128 as f64 * (FRAC_PI_2 * power_of_two(-128 - SKIPPED))
}
