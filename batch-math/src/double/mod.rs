//! The functions for `f64`.

use std::f64::consts;

#[path = "../any/mod.rs"]
pub mod any;
pub mod constants;
mod reduce;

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
/// Angles below this need no table.
const MODERATE_LIMIT: F = 8_388_608.0;
