//! Floats are rounded as the source says, whatever a driver would like to regroup.

use batch::device::{Device, Real, function};
use batch::{batch, broadcast};

use crate::support::{Outcome, assert_same, on_each_device, on_each_with_f64};

#[function]
fn tempting<T: Real>(x: T, y: T, small: T) -> [T; 12] {
    let (one, three) = (T::ONE, T::from_f64(3.0));
    let same = x;
    [
        x * small * small,
        x * T::from_f64(1e-23) * T::from_f64(1e-27),
        x * T::ZERO,
        x + T::ZERO,
        (x + y) - x,
        (x + one) - one,
        x - same,
        x / same,
        x + -x,
        x * y + x * three,
        x / three * three,
        T::from_f32(x.to_f32()) - x,
    ]
}

fn compare<T: Real>(device: &Device, large: f64, small: f64) -> Outcome {
    let xs = [large, 1e-9, 0.1, 1.7, -0.0, f64::INFINITY, f64::NAN].map(T::from_f64);
    let (y, small) = (T::from_f64(0.3), T::from_f64(small));
    let (x, mut got) = (device.upload(&xs)?, device.zeros::<[T; 12], 1>([xs.len()])?);
    broadcast!(device = device, got = tempting(x, y, small))?;
    assert_eq!(format!("{:?}", got.download()?), format!("{:?}", xs.map(|x| tempting(x, y, small))));
    Ok(())
}

#[test]
fn no_operation_is_regrouped_or_dropped() {
    on_each_device(|device| compare::<f32>(device, 1e30, 1e-27));
    on_each_with_f64(|device| compare::<f64>(device, 1e300, 1e-200));
}

fn compensated<T: Real>(device: &Device, step: T) -> Outcome {
    #[function]
    fn advance<T: Real>(mut total: T, step: T) -> T {
        let mut carry = T::ZERO;
        for _ in 0..1000 {
            let term = step - carry;
            let next = total + term;
            carry = (next - total) - term;
            total = next;
        }
        total
    }
    let start = T::from_f64(288.0);
    let mut total = device.upload(&[start])?;
    broadcast!(device = device, total = advance(total, step))?;
    assert!(total.download()? == [advance(start, step)] && advance(start, step) > start);
    Ok(())
}

#[test]
fn a_compensated_sum_keeps_its_carry() {
    on_each_device(|device| compensated(device, 1e-5_f32));
    on_each_with_f64(|device| compensated(device, 1e-14_f64));
}

#[test]
fn fast_math_leaves_the_driver_free_but_keeps_a_nan() {
    on_each_device(|device| {
        let (x, mut y) = (device.upload(&[2.0, f32::NAN])?, device.zeros::<f32, 1>([2])?);
        batch!(
            device = device,
            math = fast,
            for i in 0..2 {
                y[i] = x[i] * 0.0 + 1.0;
            }
        )?;
        assert_eq!(format!("{:?}", y.download()?), "[1.0, NaN]");
        Ok(())
    });
    let (device, _) = crate::mock::mock();
    let mut y = device.zeros::<f32, 1>([2]).unwrap();
    broadcast!(device = &device, y = y * 2.0 + y).unwrap();
    broadcast!(device = &device, math = fast, y = y * 2.0 + y).unwrap();
    assert_eq!(
        Vec::from_iter(device.kernels().iter().map(|kernel| kernel.wgsl().contains("keep_"))),
        [true, false]
    );
}

#[test]
fn large_doubles_are_rounded_and_cast() {
    on_each_with_f64(|device| {
        let host = [-0.3, 2.5, 373_548_119.5, -9.1e12 - 0.25, 4.5e15 + 0.5, 1.234e18, -1e19, 1e300_f64];
        assert_same!(
            device,
            [x = host, y = [([0.0; 5], 0, 0); 8]],
            for i in 0..8 {
                let x = x[i];
                y[i] = ([x.floor(), x.ceil(), x.round(), x.trunc(), x as i64 as f64], x as u64, x as u32);
            }
        );
        Ok(())
    });
}
