//! The functions for `f64`.

use std::f64::consts;

use self::near_zero::{huge_both, huge_one};

#[path = "../any/mod.rs"]
pub mod any;
pub mod constants;
mod near_zero;

type F = f64;
type Bits = u64;

/// Past this size, e^x is zero or infinite by a wide margin.
const EXP_LIMIT: F = 1000.0;
/// Likewise 2^x.
const EXP2_LIMIT: F = 1100.0;
/// From here on, `erf` rounds to 1.
const ERF_LIMIT: F = 6.0;
/// Past this size, `gamma` is zero or infinite.
const GAMMA_LIMIT: F = 200.0;
/// Angles below this keep their digits when a few parts of π/2 are taken from them.
const MODERATE_LIMIT: F = 8_388_608.0;

/// `x - k π/2` without fusing, for a moderate `x`.
#[inline(always)]
fn subtract_turns_unfused(x: f64, k: f64) -> f64 {
    let [a, b, c, d] = constants::QUARTER_TURN_SHORT_PARTS;
    x - k * a - k * b - k * c - k * d
}
