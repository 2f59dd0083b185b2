//! Sine, cosine and tangent, from |x| = k π/2 + r.
//!
//! They take the same steps up to the last, so the compiler shares those between calls with one argument.
//! Huge angles go to the standard library, lane by lane. Reducing them without a branch takes a table, whose loads
//! would cost every angle more than the rest of the function does.

use super::arithmetic::{ROUNDER, flip_sign, mul_add, polynomial, select};
use super::constants::{COS, QUARTER_TURN_PARTS, SIN};
use super::consts::FRAC_2_PI;
use super::{Bits, F, MODERATE_LIMIT, huge_both, huge_one, subtract_turns_unfused};

/// Moves the bit of k that is half a turn to the sign's place.
const TO_SIGN: u32 = Bits::BITS - 2;

#[inline(always)]
pub fn is_moderate(x: F) -> bool {
    x.abs() < MODERATE_LIMIT
}

/// The moderate forms give NaN for what is not finite, as they should.
#[inline(always)]
fn is_huge(x: F) -> bool {
    (x.abs() >= MODERATE_LIMIT) & (x.abs() < F::INFINITY)
}

/// The sine and cosine of |x|, but for their signs, and a word that ends in k. The reduction is Cody and Waite's.
#[inline(always)]
fn unsigned<const FUSED: bool>(x: F) -> (F, F, Bits) {
    let rounded = mul_add::<FUSED>(x.abs(), FRAC_2_PI, ROUNDER);
    let k = rounded - ROUNDER;
    let [a, b, c] = QUARTER_TURN_PARTS;
    let r = if FUSED {
        k.mul_add(-c, k.mul_add(-b, k.mul_add(-a, x.abs())))
    } else {
        subtract_turns_unfused(x.abs(), k)
    };

    let z = r * r;
    let sin = mul_add::<FUSED>(r * z, polynomial::<FUSED, _>(z, &SIN), r);
    let cos = mul_add::<FUSED>(z, polynomial::<FUSED, _>(z, &COS), 1.0);
    let is_odd = rounded.to_bits() & 1 != 0;
    (select(is_odd, cos, sin), select(is_odd, sin, cos), rounded.to_bits())
}

#[inline(always)]
pub fn sin_moderate<const FUSED: bool>(x: F) -> F {
    let (sin, _, k) = unsigned::<FUSED>(x);
    flip_sign(sin, k << TO_SIGN ^ x.to_bits())
}

#[inline(always)]
pub fn cos_moderate<const FUSED: bool>(x: F) -> F {
    let (_, cos, k) = unsigned::<FUSED>(x);
    flip_sign(cos, k.wrapping_add(1) << TO_SIGN)
}

#[inline(always)]
pub fn tan_moderate<const FUSED: bool>(x: F) -> F {
    let (sin, cos, k) = unsigned::<FUSED>(x);
    flip_sign(sin / cos, k << (TO_SIGN + 1) ^ x.to_bits())
}

#[inline(always)]
pub fn sin<const FUSED: bool>(x: F) -> F {
    let moderate = sin_moderate::<FUSED>(x);
    if is_huge(x) { huge_one(x, x.sin()) } else { moderate }
}

#[inline(always)]
pub fn cos<const FUSED: bool>(x: F) -> F {
    let moderate = cos_moderate::<FUSED>(x);
    if is_huge(x) { huge_one(x, x.cos()) } else { moderate }
}

/// The standard `tan` is not an intrinsic, so it would keep the whole loop scalar.
#[inline(always)]
pub fn tan<const FUSED: bool>(x: F) -> F {
    let moderate = [sin_moderate::<FUSED>(x), cos_moderate::<FUSED>(x)];
    let [sin, cos] = if is_huge(x) { huge_both(x, [x.sin(), x.cos()]) } else { moderate };
    sin / cos
}
