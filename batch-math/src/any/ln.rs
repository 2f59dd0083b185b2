//! Logarithms. With x = 2^k m and m from √½ to √2, ln x is k ln 2 + 2 atanh s, where s = (m - 1) / (m + 1).

use super::arithmetic::{BIAS, FRACTION, INTEGERS, PLACES, mul_add, nan_if, polynomial, select};
use super::constants::{LN, LN_2_PARTS, LN_WIDE, LOG10_2_PARTS, TWO_THIRDS_PARTS};
use super::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, LOG10_E};
use super::wide::{cancelling_mul_add, exact_product, ordered_sum};
use super::{Bits, F};

/// `k + BIAS` and m, for a positive normal `x`.
#[inline(always)]
fn split_normal(x: F) -> (Bits, F) {
    let shifted = x.to_bits().wrapping_add(F::to_bits(1.0) - FRAC_1_SQRT_2.to_bits());
    (shifted >> PLACES, F::from_bits((shifted & FRACTION) + FRAC_1_SQRT_2.to_bits()))
}

/// k, as a float.
#[inline(always)]
fn unbias(field: Bits) -> F {
    F::from_bits(field | INTEGERS.to_bits()) - (INTEGERS + BIAS as F)
}

/// k and m, for a positive finite `x`.
#[inline(always)]
fn split(x: F) -> (F, F) {
    let is_subnormal = x < F::MIN_POSITIVE;
    let (field, m) = split_normal(select(is_subnormal, x * INTEGERS, x));
    (unbias(field) - select(is_subnormal, PLACES as F, 0.0), m)
}

/// ln m, from f = m - 1. Since 2s = f - s f, the rounding of s touches only the smaller term.
#[inline(always)]
fn near_one<const FUSED: bool>(f: F) -> F {
    let s = f / (f + 2.0);
    let z = s * s;
    mul_add::<FUSED>(s, mul_add::<FUSED>(z, polynomial::<FUSED, _>(z, &LN), -f), f)
}

/// The logarithm of `x`, given what it is if `x` is positive and finite.
#[inline(always)]
fn or_special(x: F, logarithm: F) -> F {
    nan_if(x < 0.0, select(x < F::INFINITY, select(x == 0.0, F::NEG_INFINITY, logarithm), x))
}

#[inline(always)]
pub fn ln<const FUSED: bool>(x: F) -> F {
    let (k, m) = split(x);
    mul_add::<FUSED>(or_special(x, k), LN_2, near_one::<FUSED>(m - 1.0))
}

#[inline(always)]
pub fn log2<const FUSED: bool>(x: F) -> F {
    let (k, m) = split(x);
    mul_add::<FUSED>(near_one::<FUSED>(m - 1.0), LOG2_E, or_special(x, k))
}

#[inline(always)]
pub fn log10<const FUSED: bool>(x: F) -> F {
    let (k, m) = split(x);
    // The second part makes powers of ten exact.
    let small = mul_add::<FUSED>(near_one::<FUSED>(m - 1.0), LOG10_E, k * LOG10_2_PARTS[1]);
    mul_add::<FUSED>(or_special(x, k), LOG10_2_PARTS[0], small)
}

#[inline(always)]
pub fn ln_1p<const FUSED: bool>(x: F) -> F {
    let sum = x + 1.0;
    let (field, m) = split_normal(sum);
    // What the sum lost goes back in, over 2^k. Twice 2^-k has an exponent field for every k.
    let twice_inverse = F::from_bits((2 * BIAS as Bits + 1).wrapping_sub(field) << PLACES);
    let f = mul_add::<FUSED>(0.5 * (x - (sum - 1.0)), twice_inverse, m - 1.0);
    let logarithm = mul_add::<FUSED>(unbias(field), LN_2, near_one::<FUSED>(f));
    select(x.abs() < F::EPSILON / 4.0, x, or_special(sum, logarithm))
}

/// ln x as a sum, for a positive finite `x`. It has 11 more bits than a float, which an exponential's range takes.
#[inline(always)]
pub fn ln_wide<const FUSED: bool>(x: F) -> (F, F) {
    let (k, m) = split(x);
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
