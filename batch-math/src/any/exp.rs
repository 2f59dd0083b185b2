//! Exponentials, and the functions made from them. With x = k ln 2 + r for an integer k, e^x is 2^k e^r.

use super::arithmetic::{BIAS, PLACES, ROUNDER, at_least, at_most, mul_add, polynomial, select, within};
use super::constants::{ERF, EXP, EXP_M1, EXP2, LN_2_PARTS};
use super::consts::{LN_2, LOG2_E};
use super::{ERF_LIMIT, EXP_LIMIT, EXP2_LIMIT, F};

/// Rounds, and leaves the sum of two exponent fields in the low bits.
const TWICE_BIASED: F = ROUNDER + 2.0 * BIAS as F;
/// Past this, 1 is lost beside e^x.
const SATURATED: F = (PLACES + 4) as F * LN_2;

/// An integer power of two, from twice the range of a float.
#[derive(Clone, Copy)]
pub struct Scale(F);

impl Scale {
    /// Multiplies in two steps, so that only the second can overflow, or round to a subnormal.
    #[inline(always)]
    pub fn times(self, x: F) -> F {
        let (first, second) = self.factors();
        x * first * second
    }

    #[inline(always)]
    fn factors(self) -> (F, F) {
        let fields = self.0.to_bits();
        let first = fields >> 1 << PLACES;
        (F::from_bits(first), F::from_bits((fields << PLACES).wrapping_sub(first)))
    }
}

/// `k + rounder`, and r.
#[inline(always)]
fn reduce<const FUSED: bool>(x: F, rounder: F) -> (F, F) {
    let rounded = mul_add::<FUSED>(x, LOG2_E, rounder);
    let k = rounded - rounder;
    (rounded, mul_add::<FUSED>(k, -LN_2_PARTS[1], mul_add::<FUSED>(k, -LN_2_PARTS[0], x)))
}

#[inline(always)]
pub fn exp<const FUSED: bool>(x: F) -> F {
    let (rounded, r) = reduce::<FUSED>(within(x, EXP_LIMIT), TWICE_BIASED);
    let excess = mul_add::<FUSED>(r * r, polynomial::<FUSED, _>(r, &EXP), r);
    let (first, second) = Scale(rounded).factors();
    mul_add::<FUSED>(excess, first, first) * second
}

/// e^(high + low), as a number near 1 and its scale. `low` is small unless `high` is out of range.
#[inline(always)]
pub fn exp_wide<const FUSED: bool>(high: F, low: F) -> (F, Scale) {
    let high = within(high, EXP_LIMIT);
    let rounded = mul_add::<FUSED>(high, LOG2_E, TWICE_BIASED);
    let k = rounded - TWICE_BIASED;
    let high = mul_add::<FUSED>(k, -LN_2_PARTS[0], high);
    let low = mul_add::<FUSED>(k, -LN_2_PARTS[1], within(low, 1.0));
    let r = high + low;
    (mul_add::<FUSED>(r * r, polynomial::<FUSED, _>(r, &EXP), low) + high + 1.0, Scale(rounded))
}

#[inline(always)]
pub fn exp2<const FUSED: bool>(x: F) -> F {
    let x = within(x, EXP2_LIMIT);
    let rounded = x + TWICE_BIASED;
    let r = x - (rounded - TWICE_BIASED);
    Scale(rounded).times(mul_add::<FUSED>(r, polynomial::<FUSED, _>(r, &EXP2), 1.0))
}

/// (e^x - 1) / 2^`halvings`, where 2^(k - `halvings`) is a normal float.
#[inline(always)]
fn exp_m1_in_range<const FUSED: bool>(x: F, halvings: u8) -> F {
    let (rounded, r) = reduce::<FUSED>(x, ROUNDER + (BIAS - halvings as i32) as F);
    let scale = F::from_bits(rounded.to_bits() << PLACES);
    let excess = mul_add::<FUSED>(r * r, polynomial::<FUSED, _>(r, &EXP_M1), r);
    mul_add::<FUSED>(scale, excess, scale - 1.0 / (1 << halvings) as F)
}

#[inline(always)]
pub fn exp_m1<const FUSED: bool>(x: F) -> F {
    const OVERFLOWS: F = (F::MAX_EXP as F + 0.25) * LN_2;
    // The whole of the largest scale would overflow before the result does.
    let half = exp_m1_in_range::<FUSED>(at_most(at_least(x, -SATURATED), OVERFLOWS), 1);
    select(x.abs() < F::EPSILON / 4.0, x, half + half)
}

#[inline(always)]
pub fn tanh<const FUSED: bool>(x: F) -> F {
    let excess = exp_m1_in_range::<FUSED>(at_most(2.0 * x.abs(), SATURATED), 0);
    (excess / (excess + 2.0)).copysign(x)
}

/// 1 - e^(ln erfc x). That logarithm is smooth enough for one polynomial, as its error counts for less as x grows.
#[inline(always)]
pub fn erf<const FUSED: bool>(x: F) -> F {
    let size = at_most(x.abs(), ERF_LIMIT);
    let exponent = mul_add::<FUSED>(size, polynomial::<FUSED, _>(size, &ERF), size);
    exp_m1_in_range::<FUSED>(-exponent, 0).copysign(x)
}
