//! Takes whole quarter turns from an `f64` angle. What is left may be as small as 2⁻⁶¹, and needs all its digits.

use std::f64::consts::FRAC_PI_2;

use super::any::arithmetic::{FRACTION, ROUNDER, mul_add, power_of_two};
use super::any::wide::{cancelling_mul_add, exact_product};
use super::constants::{QUARTER_TURN_PARTS, QUARTER_TURN_SHORT_PARTS};
use crate::turns::{digits, signed_digits};

/// `x - turns * π/2` without fusing, for a moderate `x`.
#[inline(always)]
pub fn subtract_unfused(x: f64, turns: f64) -> f64 {
    let [a, b, c, d] = QUARTER_TURN_SHORT_PARTS;
    x - turns * a - turns * b - turns * c - turns * d
}

/// For each exponent from 1 up, the quarter turns in one ulp, modulo 4, as a sum.
///
/// The first term lies from 4 to 8, and the others are at most half an ulp of the one before. The last row serves
/// infinity and NaN.
static TURNS_PER_ULP: [[f64; 4]; 1024] = {
    let mut rows = [[f64::NAN; 4]; 1024];
    let mut row = 0;
    while row < 1023 {
        let ulp = row as i32 + 1 - 52;
        rows[row] = [
            4.0 + (digits(ulp + 50, 52) + digits(ulp + 51, 1)) as f64 * power_of_two(-50),
            signed_digits(ulp + 104, 54) as f64 * power_of_two(-104),
            signed_digits(ulp + 158, 54) as f64 * power_of_two(-158),
            signed_digits(ulp + 212, 54) as f64 * power_of_two(-212),
        ];
        row += 1;
    }
    rows
};

/// The remainder of an `x` of at least 2, and a word that ends in its quadrant. This is Payne and Hanek's method.
#[inline(always)]
pub fn huge<const FUSED: bool>(x: f64) -> (f64, u64) {
    const GRID: f64 = ROUNDER * power_of_two(-40);
    const HEAD: f64 = (FRAC_PI_2 * 4096.0) as u32 as f64 / 4096.0;
    const TAIL: f64 = FRAC_PI_2 - HEAD + QUARTER_TURN_PARTS[1];

    let [a, b, c, d] = &TURNS_PER_ULP[(x.to_bits() >> 52) as usize % 1024];
    let ulps = f64::from_bits(x.to_bits() & FRACTION | power_of_two(52).to_bits());
    // The rounded product is at least 2⁵⁴, so it is whole turns and only its error counts.
    let (_, first) = exact_product::<FUSED>(ulps, *a);
    let coarse = mul_add::<FUSED>(ulps, *b, first) + GRID - GRID;
    let quadrant = coarse + ROUNDER;
    let head = coarse - (quadrant - ROUNDER);
    // Each of these sums is exact, or so large that the later terms cannot cancel it.
    let tail = cancelling_mul_add::<FUSED>(ulps, *b, first - coarse);
    let tail = cancelling_mul_add::<FUSED>(ulps, *c, tail);
    let tail = mul_add::<FUSED>(ulps, *d, tail);
    (mul_add::<FUSED>(head, HEAD, mul_add::<FUSED>(tail, FRAC_PI_2, head * TAIL)), quadrant.to_bits())
}
