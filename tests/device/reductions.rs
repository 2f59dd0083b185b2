use batch::batch;
use batch::device::{Device, Real};

use crate::support::{Outcome, on_each_device, on_each_with_f64, quarters};

fn floats<T: Real>(device: &Device) -> Outcome {
    let host: Vec<T> = quarters(1500).into_iter().map(T::from_f32).collect();
    let x = device.upload(&host)?;
    let (mut sum, mut debt, mut least, mut greatest) = (T::ONE, T::ZERO, T::INFINITY, T::NEG_INFINITY);
    batch!(
        device = device,
        for i in 0..x.len() {
            sum += x[i] * x[i];
            debt = debt - x[i];
            least = least.min(x[i]);
            if x[i] > greatest {
                greatest = x[i];
            }
        }
    )?;
    let expected = host.iter().fold((T::ONE, T::ZERO), |(sum, debt), &x| (sum + x * x, debt - x));
    assert_eq!(((sum, debt), least.to_f32(), greatest.to_f32()), (expected, -12.0, 13.0));
    Ok(())
}

#[test]
fn sums_and_extremes_of_floats() {
    on_each_device(floats::<f32>);
    on_each_with_f64(floats::<f64>);
}

#[test]
fn integers_and_flags_over_a_nest() {
    macro_rules! nest {
        ($($run:tt)*) => {{
            let (mut sum, mut product, mut low, mut mask, mut parity) = (-5_i32, -3_i32, 9_i32, -1_i32, 1_u32);
            let (mut any, mut all, mut count) = (false, true, usize::MAX / 2);
            $($run)*(for i in 0..30_i32 { for j in -20..20_i32 {
                sum += i * j;
                product *= if i == j * 3 { -2 } else { 1 };
                low = low.min(i - j + 5);
                mask &= !(1 << (i % 5));
                parity ^= (i * 7 + j * j) as u32;
                any |= i == 29 && j == 19;
                all &= i + j > -21;
                count += 1;
            } });
            (sum, product, low, mask, parity, any, all, count)
        }};
    }
    on_each_device(|device| {
        macro_rules! plain { ($($code:tt)*) => { $($code)* }; }
        macro_rules! parallel { ($($code:tt)*) => { batch!(device = device, $($code)*)? }; }
        assert_eq!(nest!(parallel!), nest!(plain!));
        Ok(())
    });
}

#[test]
fn no_contribution_leaves_the_incoming_value() {
    fn add(device: &Device, n: usize, sum: &mut f32, top: &mut i32) -> Outcome {
        batch!(
            device = device,
            for i in 0..n {
                if i > 100 {
                    *sum += 1.0;
                    *top = (*top).max(5);
                }
            }
        )
    }
    on_each_device(|device| {
        let (mut sum, mut top) = (2.5, -9);
        add(device, 0, &mut sum, &mut top)?;
        add(device, 50, &mut sum, &mut top)?;
        assert_eq!((sum, top), (2.5, -9));
        Ok(())
    });
}

#[test]
fn a_nan_outlasts_a_comparison_but_not_max() {
    on_each_device(|device| {
        let (x, mut compared, mut greatest) = (device.upload(&[1.0, f32::NAN, 2.0])?, f32::NAN, f32::NAN);
        batch!(
            device = device,
            for i in 0..3 {
                if x[i] > compared {
                    compared = x[i];
                }
                greatest = greatest.max(x[i]);
            }
        )?;
        assert_eq!((compared.is_nan(), greatest), (true, 2.0));
        Ok(())
    });
}

#[test]
fn searches_and_checksums() {
    on_each_device(|device| {
        let x = device.upload(&[3_u32, u32::MAX, 7, 7])?;
        let (mut first, mut missing, mut any, mut all, mut sum) =
            (usize::MAX, usize::MAX, false, true, 1_u32);
        batch!(
            device = device,
            for i in 0..4 {
                if x[i] == 7 {
                    first = first.min(i);
                }
                if x[i] == 8 {
                    missing = missing.min(i);
                }
                any = any || x[i] == 7;
                all = all && x[i] > 3;
                sum = sum.wrapping_add(x[i]);
            }
        )?;
        assert_eq!((first, missing, any, all, sum), (2, usize::MAX, true, false, 17));
        Ok(())
    });
}

/// Large enough that threads take several turns, on each axis, with some left over.
#[test]
fn every_iteration_of_a_large_grid_counts_once() {
    on_each_device(|device| {
        for [a, b, c] in [[1, 1, 1_100_003], [3, 37, 10_007], [1_031, 67, 17]] {
            let weight = |i: u32, j: u32, k: u32| (i * 7919 + j * 613 + k) | 1;
            let (mut sum, mut expected) = (0_u32, 0_u32);
            batch! { device = device, for i in 0..a { for j in (0..b).rev() { for k in 2..c + 2_u32 {
                sum = sum.wrapping_add((i * 7919 + j * 613 + k) | 1);
            } } } }?;
            for (i, j) in (0..a).flat_map(|i| (0..b).map(move |j| (i, j))) {
                expected = (2..c + 2).fold(expected, |sum, k| sum.wrapping_add(weight(i, j, k)));
            }
            assert_eq!(sum, expected);
        }
        Ok(())
    });
}

#[test]
fn a_large_grid_does_not_add_to_the_limits_of_a_thread_or_a_group() {
    on_each_device(|device| {
        let (mut wide, mut turns, n) = (0_usize, 0_u32, 140_000);
        batch! { device = device, for _ in 0..n { wide += 16_000_000; } }?;
        assert_eq!(wide, n * 16_000_000);
        // The limit on a thread's turns is a driver's. The interpreter has none, and would take half a minute.
        if !device.name().ends_with("interpreter") {
            batch! { device = device, for i in 0..n { if i < 1024 { for _ in 0..20_000 { turns += 1; } } } }?;
            assert_eq!(turns, 1024 * 20_000);
        }
        Ok(())
    });
}
