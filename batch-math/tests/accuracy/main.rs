//! Holds each function, fused and not, to the error that the manual states.
//!
//! For a longer search that prints the largest errors:
//! `BATCH_MATH_SAMPLES=1000000 cargo test --release -p batch-loops-math -- --nocapture`

mod exact;
mod inputs;
mod reference;
mod turns;
mod wide;

use std::any::type_name;

use batch_math::forms;

use crate::inputs::{Width, angles, points, powers, singles};
use crate::reference::Value;
use crate::wide::{exponent, scale, wide};

fn stated_error<T: Width>(name: &str) -> f64 {
    let manual = include_str!("../../../docs/math.md");
    let row = manual.lines().find(|line| line.starts_with(&format!("| `{name}` |"))).expect("a row");
    row.split('|').nth(T::COLUMN).and_then(|cell| cell.trim().parse().ok()).expect("a bound")
}

/// The distance in ulp. Infinity counts as the power of two after the largest number, and so does all beyond.
fn error<T: Width>(result: f64, Value(digits, shift): Value) -> f64 {
    if digits.high == 0.0 {
        return if result == 0.0 { 0.0 } else { f64::INFINITY };
    }
    if result.is_nan() || result.is_sign_negative() != (digits.high < 0.0) {
        return f64::INFINITY;
    }
    let size = exponent(digits.high) + shift;
    let ulp = (size.min(T::MAX_EXP - 1) + 1 - T::DIGITS).max(T::LEAST_EXP);
    let limit = scale(1.0, T::MAX_EXP - ulp);
    let wanted =
        if size < T::MAX_EXP { digits.times_sign_of(result).scale(shift - ulp) } else { wide(limit) };
    (wide(scale(result.abs(), -ulp).min(limit)) - wanted).high.abs()
}

fn is_same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

/// `standard` decides at zeros, infinities and NaN, and where there is no value or a pole. `truth` does elsewhere.
fn check<T: Width, const N: usize>(
    name: &str,
    inputs: impl Iterator<Item = [T; N]>,
    forms: impl Fn([T; N]) -> [T; 2],
    standard: impl Fn([f64; N]) -> f64,
    truth: impl Fn([f64; N]) -> Value,
) {
    let mut worst = [(0.0, [0.0; N]); 2];
    for input in inputs {
        let (results, input) = (forms(input).map(T::get), input.map(T::get));
        let expected = standard(input);
        let is_pole = name == "ln_1p" && input[0] == -1.0;
        if is_pole || expected.is_nan() || input.iter().any(|x| *x == 0.0 || !x.is_finite()) {
            let is_right = results.iter().all(|result| is_same(*result, T::new(expected).get()));
            assert!(is_right, "{name}{input:?} in {} is {results:?}, not {expected:?}", type_name::<T>());
            continue;
        }
        let truth = truth(input);
        for (result, worst) in results.into_iter().zip(&mut worst) {
            let error = error::<T>(result, truth);
            assert!(!error.is_nan(), "{name}{input:?} has no reference");
            if error > worst.0 {
                *worst = (error, input);
            }
        }
    }
    let [(unfused, at), (fused, fused_at)] = worst;
    let report =
        format!("{name} {}: {unfused:.2} ulp at {at:?}, fused {fused:.2} at {fused_at:?}", type_name::<T>());
    println!("{report}");
    assert!(unfused.max(fused) <= stated_error::<T>(name), "{report}");
    // Rounding alone does about this much, so less would mean that nothing was compared.
    assert!(unfused.min(fused) > 0.45, "{report}");
}

/// What C gives at special values. Elsewhere it is only not NaN.
fn special_erf(x: f64) -> f64 {
    x.clamp(-1.0, 1.0)
}

/// Likewise.
fn special_gamma(x: f64) -> f64 {
    match x {
        0.0 => 1.0 / x,
        _ if x < 0.0 && x.floor() == x => f64::NAN,
        _ => x,
    }
}

macro_rules! accuracy {
    ($($name:ident($($arg:ident),*) as $standard:path, on $inputs:expr;)*) => {$(
        #[test]
        fn $name() {
            fn of_width<T: Width>() {
                check::<T, _>(
                    stringify!($name),
                    $inputs,
                    |[$($arg),*]| [forms::$name::<false, T>($($arg),*), forms::$name::<true, T>($($arg),*)],
                    |[$($arg),*]| $standard($($arg),*),
                    |[$($arg),*]| reference::$name($($arg),*),
                );
            }
            of_width::<f32>();
            of_width::<f64>();
        }
    )*};
}

accuracy! {
    exp(x) as f64::exp, on singles(&[(-2.0, 2.0), (-105.0, 90.0), (-750.0, 712.0)]);
    exp2(x) as f64::exp2, on singles(&[(-2.0, 2.0), (-152.0, 130.0), (-1080.0, 1030.0)]);
    exp_m1(x) as f64::exp_m1, on singles(&[(-1.0, 1.0), (0.3, 0.5), (-45.0, 90.0), (0.0, 712.0)]);
    ln(x) as f64::ln, on singles(&[(0.5, 2.0), (0.0, 20.0)]);
    ln_1p(x) as f64::ln_1p, on singles(&[(-1.0, 1.0), (0.0, 20.0)]);
    log2(x) as f64::log2, on singles(&[(0.5, 2.0), (0.0, 20.0)]);
    log10(x) as f64::log10, on singles(&[(0.5, 2.0), (0.0, 20.0)]);
    powf(x, y) as f64::powf, on powers();
    cbrt(x) as f64::cbrt, on singles(&[(-8.0, 8.0)]);
    sin(x) as f64::sin, on angles();
    cos(x) as f64::cos, on angles();
    tan(x) as f64::tan, on angles();
    atan2(y, x) as f64::atan2, on points();
    tanh(x) as f64::tanh, on singles(&[(-0.5, 0.5), (-2.0, 2.0), (0.0, 22.0)]);
    erf(x) as special_erf, on singles(&[(-1.0, 1.0), (0.0, 6.5)]);
    gamma(x) as special_gamma, on singles(&[(-4.0, 4.0), (-45.0, 37.0), (-190.0, 173.0)]);
}
