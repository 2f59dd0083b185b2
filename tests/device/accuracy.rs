//! The errors of maths functions that the manual states, over the whole range of each type.

use batch::device::{Device, Real, function};
use batch::{broadcast, math};

use crate::support::{Outcome, on_each_device, on_each_gpu};

macro_rules! functions {
    ($count:literal, |$x:ident, $y:ident| $($call:expr => $ulps:literal,)*) => {
        #[function]
        fn all<T: Real>($x: T, $y: T) -> [T; $count] {
            [$($call),*]
        }

        const BOUNDS: [(&str, f64); $count] = [$((stringify!($call), $ulps)),*];
    };
}

functions! { 23, |x, y|
    x.sqrt() => 3.0,
    x.exp() => 2.0,
    x.exp2() => 2.0,
    x.exp_m1() => 3.0,
    x.ln() => 2.0,
    x.ln_1p() => 3.0,
    x.log2() => 3.0,
    x.log10() => 3.0,
    x.powf(y) => 4.0,
    x.cbrt() => 2.0,
    x.hypot(y) => 4.0,
    x.sin() => 4.0,
    x.cos() => 4.0,
    x.tan() => 6.0,
    x.asin() => 5.0,
    x.acos() => 5.0,
    x.atan2(y) => 4.0,
    x.sinh() => 4.0,
    x.cosh() => 4.0,
    x.tanh() => 4.0,
    x.mul_add(y, -x) => 1.0,
    math::erf(x) => 5.0,
    math::gamma(x) => 10.0,
}

/// Every magnitude, and densely where functions have their zeros and leave their ranges.
fn inputs<T: Real>() -> Vec<(T, T)> {
    let mut state = 1_u64;
    let mut random = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 11) as f64 / 2_f64.powi(52) - 1.0
    };
    let reach = -T::MIN_POSITIVE.to_f64().ln();
    let pair = |k: i32| {
        let x = match k % 6 {
            0 => (reach * random()).exp().copysign(random()),
            1 => 1.0 + random() * 0.5_f64.powi(k % 23),
            2 => 1.02 * reach * random(),
            3 => (random() * 2_f64.powi(k % 25)).round() * std::f64::consts::FRAC_PI_2,
            4 => 6.0 * random(),
            _ => random(),
        };
        let y = if k % 5 < 2 { 4.0 * random() } else { reach * random() / (x.abs().ln().abs() + 1e-6) };
        (T::from_f64(x), T::from_f64(y))
    };
    (0..6000).map(pair).collect()
}

/// `slack` is the reference's own error. A result near the subnormals may have been flushed on its way.
fn measure<T: Real>(device: &Device, slack: f64) -> Outcome {
    let inputs = inputs::<T>();
    let (pairs, mut results) = (device.upload(&inputs)?, device.zeros::<[T; 23], 1>([inputs.len()])?);
    broadcast!(device = device, results = all(pairs.0, pairs.1))?;
    let (epsilon, mut worst) = (T::EPSILON.to_f64(), [(0.0, inputs[0]); BOUNDS.len()]);
    for (&(x, y), got) in inputs.iter().zip(results.download()?) {
        for (k, exact) in all(x.to_f64(), y.to_f64()).into_iter().enumerate() {
            let (got, rounded) = (got[k].to_f64(), T::from_f64(exact).to_f64());
            let unit = (exact.abs().log2().floor().exp2() * epsilon).max(T::MIN_POSITIVE.to_f64());
            let is_same = got == rounded || (got.is_nan() && rounded.is_nan());
            let error = if is_same { 0.0 } else { ((got - exact).abs() / unit).min(f64::MAX) };
            if error > worst[k].0 {
                worst[k] = (error, (x, y));
            }
        }
    }
    let line =
        |(&(name, _), (error, at)): (&(&str, f64), (f64, _))| format!("{name}: {error:.2e} ulp at {at:?}");
    println!("{:#?}", Vec::from_iter(BOUNDS.iter().zip(worst).map(line)));
    assert!(BOUNDS.iter().zip(worst).all(|((_, bound), (error, _))| error <= bound + slack));
    Ok(())
}

#[test]
fn f32_functions_are_within_their_bounds() {
    on_each_gpu(|device| measure::<f32>(device, 0.0));
}

#[test]
fn f64_functions_are_within_their_bounds() {
    on_each_gpu(|device| if device.supports_f64() { measure::<f64>(device, 1.0) } else { Ok(()) });
}

#[test]
fn the_functions_of_batch_math_are_marked() {
    use batch::math::powf;
    on_each_device(|device| {
        let (x, mut y) = (device.upload(&[4.0_f32])?, device.zeros::<[f32; 4], 1>([1])?);
        broadcast!(device = device, y = [math::exp2(x), powf(x, 0.5), batch::math::log2(x), math::gamma(x)])?;
        let is_close = |(got, exact): (&f32, f32)| (got / exact - 1.0).abs() < 1e-6;
        assert!(y.download()?[0].iter().zip([16.0, 2.0, 2.0, 6.0]).all(is_close));
        Ok(())
    });
}
