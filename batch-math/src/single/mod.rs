//! The functions for `f32`. The limits mean what those for `f64` do.

use std::f32::consts;

#[path = "../any/mod.rs"]
pub mod any;
mod constants;

type F = f32;
type Bits = u32;

const EXP_LIMIT: F = 160.0;
const EXP2_LIMIT: F = 160.0;
const ERF_LIMIT: F = 4.0;
const GAMMA_LIMIT: F = 46.0;
const MODERATE_LIMIT: F = 131_072.0;

/// `x - k π/2` without fusing, for a moderate `x`. An `f32` has too few digits for exact products with `k`.
#[inline(always)]
fn subtract_turns_unfused(x: f32, k: f32) -> f32 {
    let [a, b, c, _] = crate::double::constants::QUARTER_TURN_SHORT_PARTS;
    (f64::from(x) - f64::from(k) * a - f64::from(k) * (b + c)) as f32
}

/// Libraries reduce an `f32` angle with digits to spare, so there is nothing to repair.
#[inline(always)]
fn repair_near_zero(_x: f32, standard: impl FnOnce() -> f32) -> f32 {
    standard()
}
