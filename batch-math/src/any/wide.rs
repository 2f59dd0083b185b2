//! Sums and products as a rounded result and its error, for steps that need more digits than a float has.

use super::arithmetic::PLACES;
use super::{Bits, F};

/// The low half of the digits.
const LOW: Bits = (1 << (PLACES / 2 + 1)) - 1;

/// Exact if `large` is zero or has no smaller an exponent.
#[inline(always)]
pub fn ordered_sum(large: F, small: F) -> (F, F) {
    let sum = large + small;
    (sum, large - sum + small)
}

/// Exact for any operands.
#[inline(always)]
pub fn exact_sum(a: F, b: F) -> (F, F) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

/// Exact unless it overflows or underflows. Without fusing it is Dekker's product of halves.
#[inline(always)]
pub fn exact_product<const FUSED: bool>(a: F, b: F) -> (F, F) {
    let product = a * b;
    if FUSED {
        return (product, a.mul_add(b, -product));
    }
    // One split rounds, which saves the bit that the product of the low halves needs.
    let a_high = F::from_bits(a.to_bits().wrapping_add(LOW / 2 + 1) & !LOW);
    let b_high = F::from_bits(b.to_bits() & !LOW);
    let (a_low, b_low) = (a - a_high, b - b_high);
    (product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low)
}

/// `a * b + c`, with an error that is small beside the result even if the terms cancel.
#[inline(always)]
pub fn cancelling_mul_add<const FUSED: bool>(a: F, b: F, c: F) -> F {
    if FUSED {
        return a.mul_add(b, c);
    }
    let (product, error) = exact_product::<FUSED>(a, b);
    product + c + error
}
