use crate::support::{assert_same, on_each_device, quarters};

#[test]
fn inner_ranges_keep_their_order() {
    on_each_device(|device| {
        assert_same!(
            device,
            [y = [0_u32; 20]],
            for i in 0..20 {
                let (mut hash, n) = (1_u32, i as i32);
                for k in (-3..n - 5).rev() {
                    hash = hash.wrapping_mul(31).wrapping_add(k as u32);
                }
                for k in (2..i).step_by(3).rev() {
                    hash = hash.wrapping_mul(31).wrapping_add(k as u32);
                }
                for k in (0..i).rev().step_by(i % 3 + 1) {
                    hash = hash.wrapping_mul(31).wrapping_add(k as u32);
                }
                for k in u32::MAX - 2..=u32::MAX {
                    hash = hash.wrapping_mul(31) ^ k;
                }
                y[i] = hash;
            }
        );
        Ok(())
    });
}

#[test]
fn jumps_reach_their_labels() {
    on_each_device(|device| {
        assert_same!(
            device,
            [y = [(0, 0, 0); 60]],
            'cells: for i in 0..60 {
                if i % 7 == 3 {
                    continue;
                }
                let mut visited = 0;
                'rows: for a in 0..6 {
                    for b in 0..6 {
                        for c in 0..3 {
                            if a + b + c == i % 9 {
                                continue 'rows;
                            } else if a * b == i {
                                break 'rows;
                            } else if i == 40 + a + c {
                                continue 'cells;
                            }
                            visited += 1;
                        }
                    }
                    visited += 100;
                }
                let (mut n, mut steps) = (i + 1, 0);
                while n != 1 {
                    n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
                    steps += 1;
                }
                let root = 'search: {
                    if i == 0 {
                        break 'search 77;
                    }
                    loop {
                        n += 1;
                        if n * n > i {
                            break n - 1;
                        }
                    }
                };
                y[i] = (visited, steps, root);
            }
        );
        Ok(())
    });
}

#[test]
fn locals_are_copied_and_references_are_not() {
    on_each_device(|device| {
        assert_same!(
            device,
            [x = quarters(40), y = [[0.0_f32; 4]; 40]],
            for i in 0..40 {
                let mut table = [[1.0; 2]; 3];
                let before = table;
                table[i % 3][i % 2] = x[i];
                let row = &mut table[(i + 1) % 3];
                row[0] += 2.0;
                let mut pair = (x[i], 3.0);
                let (first, _) = &mut pair;
                *first *= 2.0;
                let (mut a, mut b) = pair;
                (a, b) = (
                    b,
                    a + {
                        b += 1.0;
                        b
                    },
                );
                let late;
                if a > b {
                    late = a
                } else {
                    late = -b
                }
                let [left, right] = table[1];
                let out = &mut y[i];
                *out = [before[i % 3][i % 2], left, right + table.len() as f32, late];
            }
        );
        Ok(())
    });
}

#[test]
fn inner_loops_go_over_fixed_arrays() {
    on_each_device(|device| {
        let terms = [(1.0_f32, 2), (0.5, 3)];
        assert_same!(
            device,
            [x = quarters(9), y = [[1.0_f32; 3]; 9]],
            for i in 0..9 {
                let mut sum = 0.0;
                for &(factor, power) in &terms {
                    sum += factor * x[i].powi(power);
                }
                for cell in y[i].iter_mut() {
                    *cell += sum;
                    sum += 1.0;
                }
                for before in y[i] {
                    y[i][2] += before;
                }
            }
        );
        Ok(())
    });
}
