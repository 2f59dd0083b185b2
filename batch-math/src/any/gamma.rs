//! The gamma function, from Stirling's formula for Γ(a + 2), where a = |x|.
//!
//! Γ(a) = Γ(a + 2) / (a (a + 1)), and Γ(-a) = -π (a + 1) / (sin(πa) Γ(a + 2)).

use super::arithmetic::{
    INTEGERS, at_most, flip_sign, fraction_and_parity, mul_add, nan_if, polynomial, select,
};
use super::constants::{LN_SQRT_TAU_PARTS, SIN_PI, STIRLING};
use super::exp::exp_wide;
use super::ln::ln_wide;
use super::wide::{exact_product, exact_sum, ordered_sum};
use super::{F, GAMMA_LIMIT};

/// ln Γ(a + 2) as a sum.
#[inline(always)]
fn ln_gamma_shifted<const FUSED: bool>(a: F) -> (F, F) {
    let (t, t_low) = exact_sum(a, 2.0);
    let inverse = 1.0 / t;
    let (ln_high, ln_low) = ln_wide::<FUSED>(t);
    let (product, low) = exact_product::<FUSED>(ln_high, t - 0.5);
    let low = mul_add::<FUSED>(ln_low, t - 0.5, low + LN_SQRT_TAU_PARTS[1]);
    // The slope is about ln t - 1 / 2t.
    let low = mul_add::<FUSED>(t_low, mul_add::<FUSED>(inverse, -0.5, ln_high), low);
    let (linear, first_error) = ordered_sum(-t, LN_SQRT_TAU_PARTS[0]);
    let (high, second_error) = exact_sum(product, linear);
    let (high, third_error) = exact_sum(high, inverse * polynomial::<FUSED, _>(inverse, &STIRLING));
    (high, low + first_error + second_error + third_error)
}

#[inline(always)]
pub fn gamma<const FUSED: bool>(x: F) -> F {
    let a = at_most(x.abs(), GAMMA_LIMIT);
    let (high, low) = ln_gamma_shifted::<FUSED>(a);
    let (near_one, scale) = exp_wide::<FUSED>(flip_sign(high, x.to_bits()), flip_sign(low, x.to_bits()));

    let (r, parity) = fraction_and_parity(x.abs());
    let sine_over_pi =
        flip_sign(mul_add::<FUSED>(r * (r * r), polynomial::<FUSED, _>(r * r, &SIN_PI), r), parity);
    let dividend = select(x.is_sign_negative(), mul_add::<FUSED>(near_one, a, near_one), near_one);
    let divisor = select(x.is_sign_negative(), -sine_over_pi, mul_add::<FUSED>(a, a, a));
    let value = scale.times(dividend / divisor);

    // A factorial is rounded to its integer, as long as the error is under a half.
    let is_factorial = (r == 0.0) & (x > 0.0) & (value < INTEGERS / 8.0);
    nan_if((r == 0.0) & (x < 0.0), select(is_factorial, value + INTEGERS - INTEGERS, value))
}
