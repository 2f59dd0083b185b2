//! True values, to 80 bits or more, by plain series. Arguments are finite and not zero.

use std::f64::consts;

use crate::turns::quarter_turns;
use crate::wide::{Wide, exponent, scale, wide};

const ONE: Wide = wide(1.0);
const PI: Wide = Wide { high: consts::PI, low: 1.2246467991473532e-16 };
const LN_2: Wide = Wide { high: consts::LN_2, low: 2.3190468138462996e-17 };

/// A number times a power of two, so that it keeps its digits at the ends of the range.
#[derive(Clone, Copy, Debug)]
pub struct Value(pub Wide, pub i32);

fn plain(x: Wide) -> Value {
    Value(x, 0)
}

fn exact(x: f64) -> Value {
    Value(wide(scale(x, -exponent(x))), exponent(x))
}

impl Value {
    fn wide(self) -> Wide {
        self.0.scale(self.1)
    }

    fn times(self, factor: Wide) -> Self {
        Self(self.0 * factor, self.1)
    }

    fn over(self, divisor: Self) -> Self {
        Self(self.0 / divisor.0, self.1 - divisor.1)
    }
}

/// 1 + x c₁ + x² c₁ c₂ + .., where `ratio` gives each c as a fraction.
fn series(x: Wide, ratio: impl Fn(f64) -> (f64, f64)) -> Wide {
    let (mut sum, mut term, mut n) = (ONE, ONE, 1.0);
    while term.high.abs() > 1e-30 * sum.high.abs() {
        let (above, below) = ratio(n);
        term = term * x * wide(above) / wide(below);
        (sum, n) = (sum + term, n + 1.0);
    }
    sum
}

/// (e^x - 1) / x.
fn exp_slope(x: Wide) -> Wide {
    series(x, |n| (1.0, n + 1.0))
}

/// atanh(s) / s, from s². For a negative square it is atan's.
fn atanh_slope(square: Wide) -> Wide {
    series(square, |n| (2.0 * n - 1.0, 2.0 * n + 1.0))
}

/// sin(x) / x.
fn sin_slope(x: Wide) -> Wide {
    series(-x * x, |n| (1.0, 2.0 * n * (2.0 * n + 1.0)))
}

fn exp_wide(x: Wide) -> Value {
    let x = if x.high.abs() > 5000.0 { wide(5000.0).times_sign_of(x.high) } else { x };
    let k = (x.high / LN_2.high).round();
    let r = x - LN_2 * wide(k);
    Value(ONE + r * exp_slope(r), k as i32)
}

fn ln_wide(x: Wide) -> Wide {
    let k = x.high.log2().round();
    let m = x.scale(-k as i32);
    let s = (m - ONE) / (m + ONE);
    LN_2 * wide(k) + (s + s) * atanh_slope(s * s)
}

/// Keeps a factor from overflowing a product, where a larger one would give the same.
fn bounded(x: f64) -> Wide {
    wide(x.clamp(-1e30, 1e30))
}

pub fn exp(x: f64) -> Value {
    exp_wide(wide(x))
}

pub fn exp2(x: f64) -> Value {
    exp_wide(bounded(x) * LN_2)
}

pub fn exp_m1(x: f64) -> Value {
    match x {
        -0.5..0.5 => exact(x).times(exp_slope(wide(x))),
        100.0.. => exp(x),
        _ => plain(exp(x).wide() - ONE),
    }
}

pub fn ln(x: f64) -> Value {
    plain(ln_wide(wide(x)))
}

pub fn ln_1p(x: f64) -> Value {
    if x.abs() < 1e-30 { exact(x) } else { plain(ln_wide(ONE + wide(x))) }
}

pub fn log2(x: f64) -> Value {
    ln(x).over(ln(2.0))
}

pub fn log10(x: f64) -> Value {
    ln(x).over(ln(10.0))
}

pub fn powf(x: f64, y: f64) -> Value {
    exp_wide(ln_wide(wide(x.abs())) * bounded(y)).times(if y % 2.0 == 0.0 {
        ONE
    } else {
        ONE.times_sign_of(x)
    })
}

pub fn cbrt(x: f64) -> Value {
    exp_wide(ln_wide(wide(x.abs())) / wide(3.0)).times(ONE.times_sign_of(x))
}

/// The sine of `quadrant + rest` quarter turns.
fn sin_of_turns(quadrant: u32, rest: Wide) -> Value {
    let r = rest * PI.scale(-1);
    let size = if quadrant % 2 == 1 {
        series(-r * r, |n| (1.0, 2.0 * n * (2.0 * n - 1.0)))
    } else {
        r * sin_slope(r)
    };
    plain(if quadrant % 4 < 2 { size } else { -size })
}

pub fn sin(x: f64) -> Value {
    if x.abs() < 0.5 {
        return exact(x).times(sin_slope(wide(x)));
    }
    let (quadrant, rest) = quarter_turns(x.abs());
    sin_of_turns(quadrant, rest).times(ONE.times_sign_of(x))
}

pub fn cos(x: f64) -> Value {
    let (quadrant, rest) = quarter_turns(x.abs());
    sin_of_turns(quadrant + 1, rest)
}

pub fn tan(x: f64) -> Value {
    sin(x).over(cos(x))
}

/// The arctangent of a positive number.
fn atan(t: Value) -> Value {
    match t.wide() {
        _ if t.1 > 1 => plain(PI.scale(-1) - atan(plain(ONE).over(t)).wide()),
        near_one if near_one.high > 0.42 => {
            let t = (near_one - ONE) / (near_one + ONE);
            plain(PI.scale(-2) + t * atanh_slope(-t * t))
        }
        small => t.times(atanh_slope(-small * small)),
    }
}

pub fn atan2(y: f64, x: f64) -> Value {
    let angle = atan(exact(y.abs()).over(exact(x.abs())));
    (if x < 0.0 { plain(PI - angle.wide()) } else { angle }).times(ONE.times_sign_of(y))
}

pub fn tanh(x: f64) -> Value {
    let excess = exp_m1(2.0 * x.clamp(-45.0, 45.0));
    excess.over(plain(excess.wide() + wide(2.0)))
}

pub fn erf(x: f64) -> Value {
    let x = x.clamp(-8.0, 8.0);
    let square = wide(x) * wide(x);
    let bell = exp_wide(-square - ln_wide(PI).scale(-1)).wide();
    exact(x).times(bell.scale(1) * series(square, |n| (2.0, 2.0 * n + 1.0)))
}

/// Γ(1 + a) for a positive `a`, by Stirling's series from 30 on.
fn factorial(a: f64) -> Value {
    // Bernoulli's number for 2n, over 2n (2n - 1).
    const TERMS: [(i32, i32); 8] =
        [(1, 12), (-1, 360), (1, 1260), (-1, 1680), (1, 1188), (-691, 360_360), (1, 156), (-3617, 122_400)];
    let (mut t, mut product) = (wide(a.min(1000.0)) + ONE, ONE);
    while t.high < 30.0 {
        (t, product) = (t + ONE, product * t);
    }
    let add = |sum, &(above, below): &(i32, i32)| sum / (t * t) + wide(above.into()) / wide(below.into());
    let correction = TERMS.iter().rev().fold(wide(0.0), add) / t;
    exp_wide((t - wide(0.5)) * ln_wide(t) - t + ln_wide(PI + PI).scale(-1) + correction).over(plain(product))
}

pub fn gamma(x: f64) -> Value {
    if x > 0.0 {
        return factorial(x).over(exact(x.min(1000.0)));
    }
    let r = x - x.round();
    let sine_over_pi = exact(if x.round() % 2.0 == 0.0 { r } else { -r }).times(sin_slope(PI * wide(r)));
    plain(ONE).over(factorial(-x)).over(sine_over_pi)
}
