//! Ordinary Rust that a shader compiler, or a careless lowering, would read otherwise.

use batch::batch;
use batch::device::{Plain, function};

use crate::support::{assert_same, on_each_device, on_each_with_f64, quarters};

#[test]
#[allow(
    unconditional_panic,
    arithmetic_overflow,
    clippy::absurd_extreme_comparisons,
    clippy::out_of_bounds_indexing
)]
fn constants_that_would_fail_are_harmless_behind_a_guard() {
    const NONE: usize = 0;
    const BEYOND: usize = 70;
    #[function]
    fn third_over<const N: usize>(values: &[i32; N], divisor: i32) -> i32 {
        let k = 2;
        if k < N && divisor != 0 { values[k] / divisor + values[k] % divisor } else { -1 }
    }
    on_each_device(|device| {
        assert_same! { device, [y = [5, 6, 7]], for i in 0..3 {
            y[i] = third_over(&[y[i], 1], 2) + third_over(&[1, 2, y[i]], 0) + third_over(&[1, 2, y[i]], 4);
            if NONE > 0 {
                y[i] += [1, 2][NONE + 2] + [1, 2][BEYOND] + (i / NONE + (i >> BEYOND) + (NONE - 1)) as i32;
                y[i] %= NONE as i32;
                y[i] += (i as u32 / NONE as u32 + 7 / (NONE * 2) as u32) as i32;
            }
        } }
        Ok(())
    });
}

#[test]
fn extreme_constants_keep_their_bits() {
    on_each_device(|device| {
        assert_same! { device, [y = [([0.0_f32; 6], [0; 3])]], for i in 0..1 {
            let (large, zero, top) = (f32::MAX, 0.0, i32::MAX);
            y[i].0 = [large, f32::MIN_POSITIVE, -0.0, large * 2.0, 1.0 / zero, (-large).max(f32::NAN)];
            y[i].1 = [i32::MIN, top.wrapping_add(1), large as i32];
        } }
        Ok(())
    });
    on_each_with_f64(|device| {
        assert_same! { device, [y = [[0.0; 5]]], for i in 0..1 {
            y[i] = [f64::MAX, f64::MIN_POSITIVE, -0.0, 0.1, std::f64::consts::PI];
        } }
        Ok(())
    });
}

#[test]
fn a_local_hides_a_capture_only_within_its_scope() {
    on_each_device(|device| {
        let (a, k) = (2.0_f32, 3);
        assert_same! { device, [y = quarters(5)], for i in 0..5 {
            let before = a;
            let a = { let a = a + 1.0; a * a };
            for k in 0..k {
                let a = k as f32;
                y[i] += a;
            }
            y[i] += before + a + k as f32;
        } }
        Ok(())
    });
}

#[test]
fn operands_are_evaluated_in_rusts_order() {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Plain)]
    struct Draws {
        a: u32,
        b: u32,
    }
    #[function]
    fn next(state: &mut u32) -> u32 {
        *state += 1;
        *state
    }
    on_each_device(|device| {
        assert_same! { device, [y = [(Draws::default(), [0; 4], 0); 3]], for i in 0..3 {
            let (mut state, mut table) = (i as u32, [0; 4]);
            let draws = Draws { b: next(&mut state), a: next(&mut state) };
            table[next(&mut state) as usize % 4] = next(&mut state);
            table[next(&mut state) as usize % 4] += next(&mut state);
            let repeated = [next(&mut state); 2];
            state += next(&mut state);
            while !next(&mut state).is_multiple_of(5) {
                if state % 2 == 0 {
                    continue;
                }
                table[0] += 100;
            }
            y[i] = (draws, table, state * 2 + next(&mut state) + state + repeated[1]);
        } }
        Ok(())
    });
}

#[test]
fn a_jump_to_the_outer_loop_keeps_the_inner_one_in_order() {
    on_each_device(|device| {
        let (x, mut y) =
            (device.upload_shaped(&[1, 0, 1, 1, 1, 0], [2, 3])?, device.zeros::<i32, 2>([2, 3])?);
        batch! { device = device, 'rows: for i in 0..2 { for j in 0..y.shape()[1] {
            if x[[i, j]] == 0 {
                continue 'rows;
            }
            y[[i, j]] = 7;
        } } }?;
        assert_eq!(y.download()?, [7, 0, 0, 7, 7, 0]);
        batch! { device = device, collapse = 2, for i in 0..2 { for j in 0..3 { y[[i, j]] += x[[i, j]]; } } }?;
        assert_eq!(y.download()?, [8, 0, 1, 8, 8, 0]);
        Ok(())
    });
}
