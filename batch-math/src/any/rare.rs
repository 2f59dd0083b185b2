//! A branch that stays a branch in a vectorised loop.
//!
//! LLVM vectorises `if` by computing both sides for every lane. But it may not divide speculatively, so it leaves
//! an integer division in a scalar block that each lane skips. It also moves there whatever feeds only that
//! division and has no cheap vector form. That can be a tree of arithmetic and intrinsics, but no load or other call.
//! If a compiler does otherwise, only speed is lost; `.ci/vectorise` watches for that.

use super::{Bits, F};

/// Returns `values`, which a vectorised loop computes only in the lanes that get here. |`x`| must be 2 or more.
///
/// The other lanes hold rubbish, which may be subnormal and so slow. Choose before doing arithmetic on the results.
#[inline(always)]
pub fn rarely<const N: usize>(x: F, mut values: [F; N]) -> [F; N] {
    // With nothing between them, the divisions share one test of each lane.
    let mut words = [0; N];
    for at in 0..N {
        // This is 1, by the exponent's top bit. Each is spelt differently, since a shared step stays outside.
        let one = (x.to_bits() >> (Bits::BITS as usize - 3 - at) & 2 << at) ^ (2 << at | 1);
        words[at] = values[at].to_bits() / one;
    }
    for at in 0..N {
        values[at] = F::from_bits(words[at]);
    }
    values
}
