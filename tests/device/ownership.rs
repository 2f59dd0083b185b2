//! Loops that the CPU proves free of conflicts, and which every device must therefore take.

use batch::batch;
use batch::device::Array;

use crate::support::{Outcome, assert_same, on_each_device};

#[test]
fn a_band_of_columns_whose_rows_are_an_inner_loop() {
    on_each_device(|device| {
        let (h, w) = (5, 12);
        assert_same!(
            device,
            [y = [1_u32; 60]],
            for band in 0..w / 4 {
                let value = band as u32;
                for i in 0..h {
                    for j in 0..4 {
                        y[i * w + band * 4 + j] += value + i as u32;
                    }
                }
            }
        );
        Ok(())
    });
}

#[test]
fn tiles_of_which_the_last_is_short() {
    on_each_device(|device| {
        let n = 10;
        assert_same!(
            device,
            [y = [1_u32; 10]],
            for tile in 0..3 {
                for j in tile * 4..(tile * 4 + 4).min(n) {
                    y[j] += tile as u32;
                }
            }
        );
        Ok(())
    });
}

#[test]
fn strides_that_interleave_without_meeting() {
    on_each_device(|device| {
        let (a, b) = (2, 3);
        assert_same!(
            device,
            [y = [0_u32; 20]],
            for i in 0..3 {
                for j in 0..5 {
                    y[i * a + j * b] += 1 + i as u32;
                }
            }
        );
        Ok(())
    });
}

#[test]
fn an_iteration_that_owns_an_element_in_each_half() {
    on_each_device(|device| {
        let n = 6;
        assert_same!(
            device,
            [y = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]],
            for i in 0..n {
                let (low, high) = (y[i], y[2 * n - 1 - i]);
                y[i] = high;
                y[2 * n - 1 - i] = low;
            }
        );
        Ok(())
    });
}

#[test]
fn a_column_that_reads_another_which_no_iteration_writes() {
    on_each_device(|device| {
        let (h, w) = (3, 4);
        assert_same!(
            device,
            [y = [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8]],
            for j in 1..w {
                for i in 0..h {
                    y[i * w + j] -= y[i * w];
                }
            }
        );
        Ok(())
    });
}

#[track_caller]
fn assert_gives(result: Outcome, y: &Array<i32, 1>, expected: &[i32]) {
    assert_eq!((result, y.download()), (Ok(()), Ok(expected.to_vec())));
}

#[test]
fn a_guard_a_table_or_the_end_of_a_row_keeps_iterations_apart() {
    on_each_device(|device| {
        let (mut y, n, k) = (device.upload(&[5, 7, 9])?, 3, 1);
        let guarded = batch! { device = device, for i in 0..n { if i != k { y[i] -= y[k]; } } };
        assert_gives(guarded, &y, &[-2, 7, 2]);

        let (mut y, parent) = (device.upload(&[5, 7, 9])?, device.upload(&[0_usize; 3])?);
        let looked_up = batch! { device = device, for i in 1..n { y[i] += y[parent[i]]; } };
        assert_gives(looked_up, &y, &[5, 12, 14]);

        let (mut y, w) = (device.zeros::<i32, 1>([6])?, 3);
        let tiled = batch!(
            device = device,
            for tile in 0..2 {
                for i in 0..2 {
                    for j in tile * 2..(tile * 2 + 2).min(w) {
                        y[i * w + j] += 1;
                    }
                }
            }
        );
        assert_gives(tiled, &y, &[1; 6]);
        Ok(())
    });
}
