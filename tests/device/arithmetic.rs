use crate::support::{assert_same, on_each_device, on_each_with_f64, quarters};

const INTEGERS: [i32; 10] = [0, 1, -1, 7, -7, 33, 65_537, -1_000_003, i32::MAX, i32::MIN];

#[test]
fn literals_take_the_types_that_rustc_infers() {
    on_each_device(|device| {
        let scale = 0.5;
        assert_same!(
            device,
            [x = quarters(1000), y = [(0.0_f32, 0_u32); 1000]],
            for i in 0..1000 {
                let mut sum = 0.25;
                let top = 4_000_000_000;
                sum += scale * x[i];
                y[i] = (sum, top / 3 + (7 / 2) as u32 + !0 as u32 % 5);
            }
        );
        Ok(())
    });
}

#[test]
fn integers_round_shift_and_wrap_as_in_rust() {
    on_each_device(|device| {
        assert_same!(
            device,
            [x = INTEGERS, y = [([0; 13], [0_u32; 6]); 100]],
            for i in 0..100 {
                let (a, b) = (x[i / 10], x[i % 10]);
                let divisor = if b == 0 || b == -1 { -3 } else { b };
                let bits = a as u32;
                y[i].0 = [
                    a / divisor,
                    a % divisor,
                    a.rem_euclid(divisor),
                    a.wrapping_mul(b),
                    a.wrapping_add(b),
                    a.wrapping_sub(b),
                    a >> (b & 31),
                    a << (b & 31),
                    !a ^ (a | b),
                    a.signum(),
                    (a / 2).abs(),
                    (a % 100).pow(3),
                    a.clamp(-5, 40) + (a < b) as i32,
                ];
                y[i].1 = [
                    bits >> 3,
                    a.abs_diff(b),
                    bits.saturating_sub(b as u32),
                    bits.rotate_left(b as u32),
                    bits.min(b as u32),
                    bits / 7 + bits.is_multiple_of(b as u32) as u32,
                ];
            }
        );
        Ok(())
    });
}

#[test]
fn casts_saturate_and_send_nan_to_zero() {
    let floats = [0.0, -0.9, 1.9, -7.5, 2147483520.0, 2147483648.0, -3e9, 4e9, 5e9, f32::INFINITY, f32::NAN];
    on_each_device(|device| {
        assert_same!(
            device,
            [x = floats, y = [(0, 0, 0.0, 0.0, 0); 11]],
            for i in 0..11 {
                let whole = x[i] as i32;
                y[i] = (whole, x[i] as u32, whole as f32, whole as u32 as f32, x[i].min(1e6) as usize);
            }
        );
        Ok(())
    });
    on_each_with_f64(|device| {
        assert_same!(
            device,
            [x = floats.map(f64::from), y = [(0, 0, 0.0, 0.0); 11]],
            for i in 0..11 {
                let near = x[i] - 1.25;
                y[i] = (near as i32, near as u32, f64::from(near as i32), near.max(0.1).min(1e20) as f32);
            }
        );
        Ok(())
    });
}

#[test]
fn signed_offsets_index_an_array() {
    on_each_device(|device| {
        assert_same!(
            device,
            [x = quarters(50), y = [0.0_f32; 50]],
            for i in 0..50 {
                for offset in -2..=2_isize {
                    let j = i as isize + offset * -3;
                    if j >= 0 && (j as usize) < x.len() {
                        y[i] += x[j as usize] * offset.abs() as f32;
                    }
                }
            }
        );
        Ok(())
    });
}

#[test]
fn the_right_side_of_a_logical_operator_runs_only_if_needed() {
    on_each_device(|device| {
        assert_same!(
            device,
            [x = INTEGERS, y = [(false, false); 12]],
            for i in 0..12 {
                y[i] = (
                    i < 10 && x[i] != 0 && 100 / x[i] > 3,
                    i == 0 || i > 10 || !(x[i - 1] > 0) ^ (i % 2 == 0),
                );
            }
        );
        Ok(())
    });
}

#[test]
fn a_macros_variable_is_not_its_callers() {
    macro_rules! add_one_to {
        ($device:ident, $y:ident, $value:expr) => {
            batch::batch!(
                device = $device,
                for i in 0..3 {
                    let t = 1;
                    $y[i] = t + $value;
                }
            )
        };
    }
    on_each_device(|device| {
        let (t, mut y) = (10, device.zeros::<i32, 1>([3])?);
        add_one_to!(device, y, t)?;
        assert_eq!(y.download()?, [11; 3]);
        Ok(())
    });
}
