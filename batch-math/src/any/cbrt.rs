//! The cube root, without a division: a guess at its inverse from the bits, a polynomial, and a step of Newton's.

use super::arithmetic::{BIAS, PLACES, mul_add, polynomial, power_of_two, select};
use super::constants::CBRT;
use super::{Bits, F};

#[inline(always)]
pub fn cbrt<const FUSED: bool>(x: F) -> F {
    const HALF: u32 = Bits::BITS / 2;
    const SHIFT: i32 = PLACES as i32;
    // A float's bits are roughly its logarithm. The offset centres the guess's error.
    const ORIGIN: Bits = ((BIAS as f64 * 4.0 / 3.0 - 0.066) * (1_u64 << PLACES) as f64) as Bits;

    // Moving towards 1 keeps every step from overflow and from subnormals.
    let is_small = x.abs() < 1.0;
    let size = x.abs() * select(is_small, const { power_of_two(3 * SHIFT) }, 0.125);
    let guess = F::from_bits(ORIGIN.wrapping_sub((size.to_bits() >> HALF) * ((1 << HALF) / 3)));
    let miss = mul_add::<FUSED>(size * guess, -(guess * guess), 1.0);
    let inverse = guess * polynomial::<FUSED, _>(miss, &CBRT);
    let slope = inverse * inverse;
    let root = size * slope;
    let root = mul_add::<FUSED>(mul_add::<FUSED>(root * root, -root, size), slope * (1.0 / 3.0), root);
    let root = root * select(is_small, const { power_of_two(-SHIFT) }, 2.0);
    select(size + size == size, size, root).copysign(x)
}
