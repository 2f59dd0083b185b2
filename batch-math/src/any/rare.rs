//! A branch that stays a branch in a vectorised loop.
//!
//! LLVM vectorises `if` by computing both sides for every lane. But it may not divide speculatively, so it leaves
//! an integer division in a scalar block that each lane skips. It also moves there whatever feeds only that
//! division and has no cheap vector form. That can be a tree of arithmetic and intrinsics, but no load or other call.
//! If a compiler does otherwise, only speed is lost; `.ci/vectorise` watches for that.

use super::{Bits, F};

/// Returns `value`, which a vectorised loop computes only in the lanes that get here. |`x`| must be 2 or more.
///
/// The other lanes hold rubbish, which may be subnormal and so slow. Choose before doing arithmetic on the result.
#[inline(always)]
pub fn rarely<const BIT: u32>(x: F, value: F) -> F {
    // This is 1, by the exponent's top bit. Each `BIT` spells it differently, since a shared step stays outside.
    let one = (x.to_bits() >> (Bits::BITS - 2 - BIT) & 1 << BIT) ^ (1 << BIT | 1);
    F::from_bits(value.to_bits() / one)
}
