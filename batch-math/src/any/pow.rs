//! x^y, as e^(y ln |x|) with a wide exponent.

use super::F;
use super::arithmetic::{INTEGERS, flip_sign, fraction_and_parity, mul_add, nan_if, select, within};
use super::exp::exp_wide;
use super::ln::ln_wide;
use super::wide::exact_product;

#[inline(always)]
pub fn powf<const FUSED: bool>(x: F, y: F) -> F {
    let size = x.abs();
    let (ln_high, ln_low) = ln_wide::<FUSED>(size);
    // A larger `y` gives the same 0, 1 or infinity.
    let bounded = within(y, INTEGERS * INTEGERS);
    let (high, low) = exact_product::<FUSED>(ln_high, bounded);
    let (near_one, scale) = exp_wide::<FUSED>(high, mul_add::<FUSED>(ln_low, bounded, low));

    let is_extreme = (size == 0.0) | (size == F::INFINITY);
    let extreme = select((size == 0.0) == (y < 0.0), F::INFINITY, 0.0);
    let (fraction, parity) = fraction_and_parity(y.abs());
    let sign = select(fraction == 0.0, parity & x.to_bits(), 0);
    let power = flip_sign(select(is_extreme, extreme, scale.times(near_one)), sign);
    let is_undefined = x.is_nan() | y.is_nan() | ((x < 0.0) & !is_extreme & (fraction != 0.0));
    select((x == 1.0) | (y == 0.0), 1.0, nan_if(is_undefined, power))
}
