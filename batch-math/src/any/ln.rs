//! Logarithms. With x = 2^k m and m from √½ to √2, ln x is k ln 2 + 2 atanh s, where s = (m - 1) / (m + 1).

use super::arithmetic::{
    BIAS, FRACTION, INTEGERS, PLACES, at_least, at_most, mul_add, nan_if, polynomial, select,
};
use super::constants::{LN, LN_2_PARTS, LN_WIDE, LOG10_2_PARTS, TWO_THIRDS_PARTS};
use super::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_E};
use super::wide::{cancelling_mul_add, exact_product, ordered_sum};
use super::{Bits, F};

/// `k + BIAS` and m, from the bits of a positive normal number.
#[inline(always)]
fn split_normal(bits: Bits) -> (Bits, F) {
    let shifted = bits.wrapping_add(F::to_bits(1.0) - FRAC_1_SQRT_2.to_bits());
    (shifted >> PLACES, F::from_bits((shifted & FRACTION) + FRAC_1_SQRT_2.to_bits()))
}

/// `field - bias`, as a float.
#[inline(always)]
fn unbias(field: Bits, bias: i32) -> F {
    F::from_bits(field | INTEGERS.to_bits()) - (INTEGERS + bias as F)
}

/// `x`, scaled so that it is not subnormal, nor -0. It may overflow.
#[inline(always)]
fn magnify<const FUSED: bool>(x: F) -> F {
    mul_add::<FUSED>(x, INTEGERS, 0.0)
}

/// k and m, for a positive finite `x`.
#[inline(always)]
fn split<const FUSED: bool>(x: F) -> (F, F) {
    // Adding to the exponent scales too. It never overflows, as it carries into the sign, but it is too large
    // for a subnormal. So the product is less only where it is needed, and one `min` chooses.
    let added = F::from_bits(x.to_bits().wrapping_add((PLACES as Bits) << PLACES));
    let (field, m) = split_normal(at_most(added, magnify::<FUSED>(x)).to_bits());
    (unbias(field, BIAS + PLACES as i32), m)
}

/// ln m, from f = m - 1. Since 2s = f - s f, the rounding of s touches only the smaller term.
#[inline(always)]
fn near_one<const FUSED: bool>(f: F) -> F {
    let s = f / (f + 2.0);
    let z = s * s;
    mul_add::<FUSED>(s, mul_add::<FUSED>(z, polynomial::<FUSED, _>(z, &LN), -f), f)
}

/// `k * factor + rest` if `x` is positive and finite, and otherwise its logarithm. Bounds cost less than choices.
#[inline(always)]
fn combine<const FUSED: bool>(x: F, k: F, factor: F, rest: F) -> F {
    // Taking 1 from the exponent halves a positive number, and turns zero into -∞.
    let k = at_most(k, F::from_bits(magnify::<FUSED>(x).to_bits().wrapping_sub(1 << PLACES)));
    // This is far below zero, unless `x` is ∞ or NaN.
    let rest = at_least(mul_add::<FUSED>(x, 0.5, -F::MAX), rest);
    mul_add::<FUSED>(nan_if(x < 0.0, k), factor, rest)
}

#[inline(always)]
pub fn ln<const FUSED: bool>(x: F) -> F {
    let (k, m) = split::<FUSED>(x);
    let (f, s) = (m - 1.0, (m - 1.0) / (m + 1.0));
    // The polynomial is ready last, so it is added last. The length of that chain bounds a loop's speed.
    let early = combine::<FUSED>(x, k, LN_2, mul_add::<FUSED>(s, -f, f));
    mul_add::<FUSED>(s * (s * s), polynomial::<FUSED, _>(s * s, &LN), early)
}

#[inline(always)]
pub fn log2<const FUSED: bool>(x: F) -> F {
    let (k, m) = split::<FUSED>(x);
    mul_add::<FUSED>(near_one::<FUSED>(m - 1.0), LOG2_E, combine::<FUSED>(x, k, 1.0, -0.0))
}

#[inline(always)]
pub fn log10<const FUSED: bool>(x: F) -> F {
    let (k, m) = split::<FUSED>(x);
    // The second part makes powers of ten exact.
    let rest = mul_add::<FUSED>(near_one::<FUSED>(m - 1.0), LOG10_E, k * LOG10_2_PARTS[1]);
    combine::<FUSED>(x, k, LOG10_2_PARTS[0], rest)
}

#[inline(always)]
pub fn ln_1p<const FUSED: bool>(x: F) -> F {
    let sum = x + 1.0;
    let (field, m) = split_normal(sum.to_bits());
    // What the sum lost goes back in, over 2^k. Twice 2^-k has an exponent field for every k.
    let twice_inverse = F::from_bits((2 * BIAS as Bits + 1).wrapping_sub(field) << PLACES);
    let f = mul_add::<FUSED>(0.5 * (x - (sum - 1.0)), twice_inverse, m - 1.0);
    let logarithm = combine::<FUSED>(sum, unbias(field, BIAS), LN_2, near_one::<FUSED>(f));
    select(x.abs() < F::EPSILON / 4.0, x, logarithm)
}

/// ln x as a sum, for a positive finite `x`. It has 11 more bits than a float, which an exponential's range takes.
#[inline(always)]
pub fn ln_wide<const FUSED: bool>(x: F) -> (F, F) {
    let (k, m) = split::<FUSED>(x);
    let (divisor, divisor_low) = ordered_sum(1.0, m);
    let inverse = 1.0 / divisor;
    let s = (m - 1.0) * inverse;
    let s_low = mul_add::<FUSED>(s, divisor_low, cancelling_mul_add::<FUSED>(s, divisor, 1.0 - m)) * -inverse;

    // 2 atanh s = 2s + s³ (2/3 + s² P(s²))
    let (z, z_low) = exact_product::<FUSED>(s, s);
    let (cube, cube_low) = exact_product::<FUSED>(s, z);
    let cube_low = mul_add::<FUSED>(s, z_low, cube_low);
    let (factor, factor_low) = ordered_sum(TWO_THIRDS_PARTS[0], z * polynomial::<FUSED, _>(z, &LN_WIDE));
    let (rest, low) = exact_product::<FUSED>(cube, factor);
    let low =
        mul_add::<FUSED>(cube, factor_low + TWO_THIRDS_PARTS[1], mul_add::<FUSED>(cube_low, factor, low));
    // Its slope is 2 / (1 - s²).
    let low = mul_add::<FUSED>(s_low, mul_add::<FUSED>(mul_add::<FUSED>(z, z, z), 2.0, 2.0), low);

    let (high, first_error) = ordered_sum(k * LN_2_PARTS[0], s + s);
    let (high, second_error) = ordered_sum(high, rest);
    (high, mul_add::<FUSED>(k, LN_2_PARTS[1], first_error) + second_error + low)
}
