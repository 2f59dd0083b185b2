//! The layout of a float, and small steps that have vector instructions on every CPU.

use super::{Bits, F};

/// How many bits the fraction has.
pub const PLACES: u32 = F::MANTISSA_DIGITS - 1;
pub const BIAS: i32 = F::MAX_EXP - 1;
pub const FRACTION: Bits = (1 << PLACES) - 1;
pub const SIGN: Bits = 1 << (Bits::BITS - 1);
/// From here on, every float is an integer.
pub const INTEGERS: F = power_of_two(PLACES as i32);
/// Adding this rounds a small number to an integer, and leaves that in the sum's low bits.
pub const ROUNDER: F = 1.5 * INTEGERS;

pub const fn power_of_two(exponent: i32) -> F {
    F::from_bits(((exponent + BIAS) as Bits) << PLACES)
}

#[inline(always)]
pub fn mul_add<const FUSED: bool>(a: F, b: F, c: F) -> F {
    if FUSED { a.mul_add(b, c) } else { a * b + c }
}

/// A choice between values that are both computed, which the compiler will not turn into a branch.
#[inline(always)]
pub fn select<T>(condition: bool, yes: T, no: T) -> T {
    std::hint::select_unpredictable(condition, yes, no)
}

/// Unlike `min`, this keeps a NaN, and is one instruction on x86.
#[inline(always)]
pub fn at_most(x: F, limit: F) -> F {
    select(x > limit, limit, x)
}

#[inline(always)]
pub fn at_least(x: F, limit: F) -> F {
    select(x < limit, limit, x)
}

#[inline(always)]
pub fn within(x: F, limit: F) -> F {
    at_most(at_least(x, -limit), limit)
}

/// `-x` if the word's top bit is set.
#[inline(always)]
pub fn flip_sign(x: F, word: Bits) -> F {
    F::from_bits(x.to_bits() ^ (word & SIGN))
}

/// Setting every bit is cheaper than a choice.
#[inline(always)]
pub fn nan_if(condition: bool, x: F) -> F {
    F::from_bits(x.to_bits() | Bits::from(condition).wrapping_neg())
}

/// For any `x` that is not negative: what it exceeds the nearest integer by, and `SIGN` if that integer is odd.
#[inline(always)]
pub fn fraction_and_parity(x: F) -> (F, Bits) {
    let x = at_most(x, 2.0 * INTEGERS);
    let rounder = select(x < INTEGERS, INTEGERS, 0.0);
    let rounded = x + rounder;
    (x - (rounded - rounder), rounded.to_bits() << (Bits::BITS - 1))
}

/// Horner's rule over groups of terms, which do not wait for each other. The compiler unrolls all of it.
#[inline(always)]
pub fn polynomial<const FUSED: bool, const N: usize>(x: F, terms: &[F; N]) -> F {
    let square = x * x;
    let (size, step) = match N {
        ..=3 => (1, x),
        4..=8 => (2, square),
        _ => (4, square * square),
    };
    let mut at = (N - 1) / size * size;
    let mut sum = group::<FUSED, N>(x, terms, at, N - at);
    while at > 0 {
        at -= size;
        sum = mul_add::<FUSED>(sum, step, group::<FUSED, N>(x, terms, at, size));
    }
    sum
}

/// The polynomial of one to four terms, from `at` on.
#[inline(always)]
fn group<const FUSED: bool, const N: usize>(x: F, terms: &[F; N], at: usize, size: usize) -> F {
    if size == 1 {
        return terms[at];
    }
    let low = mul_add::<FUSED>(terms[at + 1], x, terms[at]);
    match size {
        2 => low,
        3 => mul_add::<FUSED>(terms[at + 2], x * x, low),
        _ => mul_add::<FUSED>(mul_add::<FUSED>(terms[at + 3], x, terms[at + 2]), x * x, low),
    }
}
