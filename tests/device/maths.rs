use batch::batch;
use batch::device::{Device, Real, function};

use crate::support::{Outcome, on_each_device, on_each_with_f64};

macro_rules! methods {
    ($name:ident, $texts:ident, $count:literal, |$x:ident, $y:ident| [$($call:expr),* $(,)?]) => {
        #[function]
        fn $name<T: Real>($x: T, $y: T) -> [T; $count] {
            [$($call),*]
        }

        const $texts: [&str; $count] = [$(stringify!($call)),*];
    };
}

methods!(exact, EXACT, 15, |x, y| [
    x.abs(),
    x.signum(),
    x.copysign(y),
    x.min(y),
    x.max(y),
    x.clamp(-T::ONE, T::PI),
    x.floor(),
    x.ceil(),
    x.round(),
    x.trunc(),
    x.fract(),
    x % y,
    x.rem_euclid(y),
    -x,
    T::from_usize(
        x.is_nan() as usize
            + 2 * x.is_finite() as usize
            + 4 * x.is_infinite() as usize
            + 8 * (x != y) as usize
            + 16 * (x <= y) as usize
    ),
]);

methods!(rounded, ROUNDED, 29, |x, y| [
    x.sqrt(),
    x.cbrt(),
    x.hypot(y),
    x.recip(),
    x.powi(3),
    x.powi(-2),
    x.powi((y.to_f32() as i32) % 5),
    x.powf(y),
    x.exp(),
    x.exp2(),
    x.exp_m1(),
    x.ln(),
    x.ln_1p(),
    x.log2(),
    x.log10(),
    x.log(T::PI),
    x.sin(),
    x.sin_cos().1,
    x.tan(),
    x.asin(),
    x.acos(),
    x.atan(),
    x.atan2(y),
    x.sinh(),
    x.cosh(),
    x.tanh(),
    x.to_degrees(),
    x.to_radians(),
    x.mul_add(y, x),
]);

fn assert_close<T: Real>(got: T, expected: T, tolerance: f64, what: impl Fn() -> String) {
    let (got, expected) = (got.to_f64(), expected.to_f64());
    let close = expected.is_finite() && (got - expected).abs() <= tolerance * expected.abs();
    assert!(
        close || got == expected || (got.is_nan() && expected.is_nan()),
        "{}: {got:e}, not {expected:e}",
        what()
    );
}

fn compare<T: Real>(device: &Device, values: &[f64], tolerance: f64) -> Outcome {
    let pairs: Vec<_> =
        values.iter().flat_map(|&x| values.iter().map(move |&y| (T::from_f64(x), T::from_f64(y)))).collect();
    let (inputs, mut outputs) =
        (device.upload(&pairs)?, device.zeros::<([T; 15], [T; 29]), 1>([pairs.len()])?);
    batch!(
        device = device,
        for i in 0..inputs.len() {
            let (x, y) = inputs[i];
            outputs[i] = (exact(x, y), rounded(x, y));
        }
    )?;
    for (&(x, y), got) in pairs.iter().zip(outputs.download()?) {
        for (k, expected) in exact(x, y).into_iter().enumerate() {
            assert_close(got.0[k], expected, 0.0, || format!("{} at {x:?}, {y:?}", EXACT[k]));
        }
        for (k, expected) in rounded(x, y).into_iter().enumerate() {
            assert_close(got.1[k], expected, tolerance, || format!("{} at {x:?}, {y:?}", ROUNDED[k]));
        }
    }
    Ok(())
}

const VALUES: [f64; 19] = [
    0.0,
    1.0,
    -1.0,
    0.5,
    -0.5,
    2.5,
    -2.0,
    3.0,
    0.29,
    -0.31,
    0.499,
    0.9,
    1.3,
    -7.75,
    11.1,
    0.01,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

#[test]
fn f32_methods_agree_with_the_host() {
    on_each_device(|device| compare::<f32>(device, &VALUES, 2e-5));
}

#[test]
fn f64_methods_agree_with_the_host() {
    on_each_with_f64(|device| compare::<f64>(device, &[&VALUES[..], &[1e-9, -3e-17, 40.0]].concat(), 1e-13));
}

#[test]
fn f64_logarithms_and_exponentials_cover_the_whole_range() {
    let host: Vec<f64> = (-300..=300).map(|k| 1.37 * 10_f64.powi(k)).collect();
    let sample = |k: usize| (k as f64 - 300.0) * 2.33;
    on_each_with_f64(|device| {
        let (x, mut y) = (device.upload(&host)?, device.zeros::<[f64; 4], 1>([host.len()])?);
        batch!(
            device = device,
            for i in 0..x.len() {
                let t = (i as f64 - 300.0) * 2.33;
                y[i] = [x[i].ln(), x[i].cbrt(), t.exp(), t.cos()];
            }
        )?;
        for (k, got) in y.download()?.into_iter().enumerate() {
            let expected = [host[k].ln(), host[k].cbrt(), sample(k).exp(), sample(k).cos()];
            (0..4).for_each(|j| assert_close(got[j], expected[j], 1e-13, || format!("function {j} at {k}")));
        }
        Ok(())
    });
}
