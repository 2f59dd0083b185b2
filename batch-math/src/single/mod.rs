//! The functions for `f32`. The limits mean what those for `f64` do.

use std::f32::consts;

#[path = "../any/mod.rs"]
pub mod any;
pub mod constants;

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

/// The standard sine or cosine of a huge `x`. Libraries reduce an `f32` with digits to spare.
#[inline(always)]
fn huge_one(x: f32, standard: f32) -> f32 {
    any::rare::rarely(x, [standard])[0]
}

#[inline(always)]
fn huge_both(x: f32, standard: [f32; 2]) -> [f32; 2] {
    any::rare::rarely(x, standard)
}
