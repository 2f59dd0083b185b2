//! Written by `tools/constants.py`. Polynomials start with their constant term.

#![allow(clippy::approx_constant)]

use super::F;

/// (e^r - 1 - r) / r², for |r| ≤ ln 2 / 2.
pub const EXP: [F; 5] = [0.49999994, 0.16666521, 0.041668262, 0.008368675, 0.0013821056];

/// The same, for a small error relative to e^r - 1.
pub const EXP_M1: [F; 5] = [0.49999997, 0.16666543, 0.041667502, 0.008366539, 0.0013864549];

/// (2^r - 1) / r, for |r| ≤ 1/2.
pub const EXP2: [F; 6] = [0.6931472, 0.24022648, 0.055503596, 0.0096185, 0.0013390972, 0.00015328923];

/// (2 atanh(s) / s - 2) / s² in s², for |s| ≤ 3 - 2√2.
pub const LN: [F; 3] = [0.66666776, 0.39977583, 0.29870808];

/// (That - 2/3) / s² in s².
pub const LN_WIDE: [F; 3] = [0.40000153, 0.28547096, 0.2341939];

/// 1 / ∛(1 - e), for |e| ≤ 0.12, to over half the digits.
pub const CBRT: [F; 4] = [0.9999962, 0.33332032, 0.22432081, 0.1755579];

/// (sin(r) / r - 1) / r² in r², for |r| up to a little over π/4.
pub const SIN: [F; 3] = [-0.16666652, 0.00833202, -0.0001949676];

/// (cos(r) - 1) / r² in r², likewise.
pub const COS: [F; 4] = [-0.5, 0.04166664, -0.0013887134, 2.441272e-5];

/// (sin(πr) / πr - 1) / r² in r², for |r| ≤ 1/2.
pub const SIN_PI: [F; 4] = [-1.6449333, 0.81171596, -0.19044459, 0.02471962];

/// (atan(t) / t - 1) / t² in t², for |t| ≤ 1.
pub const ATAN: [F; 8] =
    [-0.33333153, 0.19993766, -0.14210986, 0.10665702, -0.075515285, 0.04320342, -0.016362581, 0.002919326];

/// -ln(erfc(x)) / x - 1, for 0 ≤ x ≤ 4.
pub const ERF: [F; 9] = [
    0.12837918,
    0.63661885,
    0.10278389,
    -0.019179821,
    -0.00010332267,
    0.0016025314,
    -0.00059353426,
    0.00010550525,
    -7.774067e-6,
];

/// t (ln Γ(t) - (t - 1/2) ln t + t - ln √(2π)) in 1/t, for 2 ≤ t ≤ 256.
pub const STIRLING: [F; 5] = [0.08333302, 8.854562e-6, -0.0028588027, 0.0003133259, 0.00031173698];

/// ln 2. The first part's product with an exponent is exact.
pub const LN_2_PARTS: [F; 2] = [0.69314575, 1.4286068e-6];

/// log₁₀ 2, likewise.
pub const LOG10_2_PARTS: [F; 2] = [0.3010254, 4.605039e-6];

/// 2/3.
pub const TWO_THIRDS_PARTS: [F; 2] = [0.6666667, -1.9868216e-8];

/// ln √(2π).
pub const LN_SQRT_TAU_PARTS: [F; 2] = [0.9189385, 1.5634177e-8];

/// π/2.
pub const QUARTER_TURN_PARTS: [F; 3] = [1.5707964, -4.371139e-8, -1.7151245e-15];
