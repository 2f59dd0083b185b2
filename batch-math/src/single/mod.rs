//! The functions for `f32`. The limits mean what those for `f64` do.

use std::f32::consts;

#[path = "../any/mod.rs"]
pub mod any;
mod constants;
mod reduce;

type F = f32;
type Bits = u32;

const EXP_LIMIT: F = 160.0;
const EXP2_LIMIT: F = 160.0;
const ERF_LIMIT: F = 4.0;
const GAMMA_LIMIT: F = 46.0;
const MODERATE_LIMIT: F = 131_072.0;
