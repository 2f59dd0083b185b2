//! Takes whole quarter turns from an `f32` angle, in `f64`. What is left may be as small as 2⁻³⁰.

use std::f64::consts::FRAC_PI_2;

use crate::double::any::arithmetic::{ROUNDER, mul_add, power_of_two};
use crate::double::constants::QUARTER_TURN_SHORT_PARTS;
use crate::turns::{digits, signed_digits};

/// `x - turns * π/2` without fusing, for a moderate `x`.
#[inline(always)]
pub fn subtract_unfused(x: f32, turns: f32) -> f32 {
    let [a, b, c, _] = QUARTER_TURN_SHORT_PARTS;
    (f64::from(x) - f64::from(turns) * a - f64::from(turns) * (b + c)) as f32
}

/// For each exponent from 1 up, 2/π as a sum, without the digits that give whole turns.
///
/// The first term's product with an `f32` is exact. The last row serves infinity and NaN.
static TURNS_PER_RADIAN: [[f64; 2]; 128] = {
    let mut rows = [[f64::NAN; 2]; 128];
    let mut row = 0;
    while row < 127 {
        let last = row as i32 + 1 - 23 + 27;
        rows[row] = [
            (digits(last, 29) + digits(last + 1, 1)) as f64 * power_of_two(-last),
            signed_digits(last + 62, 62) as f64 * power_of_two(-last - 62),
        ];
        row += 1;
    }
    rows
};

/// The remainder of an `x` of at least 2, and a word that ends in its quadrant. This is Payne and Hanek's method.
#[inline(always)]
pub fn huge<const FUSED: bool>(x: f32) -> (f32, u32) {
    let [a, b] = &TURNS_PER_RADIAN[(x.to_bits() >> 23) as usize % 128];
    let x = f64::from(x);
    let (head, tail) = (x * a, x * b);
    let quadrant = head + tail + ROUNDER;
    let turns = mul_add::<FUSED>(x, *b, head - (quadrant - ROUNDER));
    ((turns * FRAC_PI_2) as f32, quadrant.to_bits() as u32)
}
