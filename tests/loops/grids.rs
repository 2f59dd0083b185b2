//! Several loops split as one space, by `collapse` or `batch::grid`.

use test_support::{floats, matrix, same};

#[test]
fn two_flat_loops() {
    same!({
        let (h, w, x) = (5, 13, floats(65));
        let (mut y, mut sum) = (vec![0.0; h * w], 0.0);
        batch!(
            collapse = 2,
            for i in 1..h - 1 {
                for j in 1..w - 1 {
                    y[i * w + j] = x[(i - 1) * w + j] + x[i * w + j + 1];
                    sum += y[i * w + j];
                }
            }
        );
        (y, sum)
    });
}

#[test]
fn one_row_is_still_split() {
    same!({
        let mut a = matrix(1, 30);
        batch!(
            collapse = 2,
            for i in 0..1 {
                for j in 0..30 {
                    a[i][j] += j as f64;
                }
            }
        );
        a
    });
}

#[test]
fn three_loops_on_nested_and_flat_arrays() {
    same!({
        let (mut nested, mut flat) = ([[[0; 5]; 4]; 3], [0; 60]);
        batch!(
            collapse = 3,
            for k in 0..3 {
                for j in 0..4 {
                    for i in 0..5 {
                        nested[k][j][i] = 100 * k + 10 * j + i;
                        flat[(i * 4 + j) * 3 + k] = nested[k][j][i];
                    }
                }
            }
        );
        (nested, flat)
    });
}

#[test]
fn two_of_three_loops() {
    same!({
        let (n, a, mut c) = (6, floats(36), vec![0.0; 36]);
        let mut volume = vec![0; n * n * 4];
        batch!(
            collapse = 2,
            for i in 0..n {
                for j in 0..n {
                    for k in 0..4 {
                        c[i * n + j] += a[i * n + k] * a[k * n + j];
                        volume[(i * n + j) * 4 + k] = i + j + k;
                    }
                }
            }
        );
        (c, volume)
    });
}

#[test]
fn axes_reversed_stepped_and_of_two_types() {
    same!({
        let (mut y, mut order) = ([0; 90], Vec::new());
        batch!(
            collapse = 2,
            for i in (-4..=4i32).rev() {
                for j in (1..10u8).step_by(3) {
                    y[(i + 4) as usize * 10 + j as usize] = i * i32::from(j);
                    order.push((i, j));
                }
            }
        );
        (y, order)
    });
}

#[test]
fn tiles_in_two_dimensions() {
    same!({
        let (h, w, side, mut y) = (10, 14, 4, vec![0; 140]);
        batch!(
            collapse = 2,
            for top in (0..h).step_by(side) {
                for left in (0..w).step_by(side) {
                    for r in top..(top + side).min(h) {
                        for c in left..(left + side).min(w) {
                            y[r * w + c] = 100 * top + left;
                        }
                    }
                }
            }
        );
        y
    });
}

#[test]
fn an_index_helper() {
    same!({
        let (h, w, mut y) = (5, 7, vec![0; 35]);
        let at = |r: usize, c: usize| r * w + c;
        batch!(
            collapse = 2,
            for r in 0..h {
                for c in 0..w {
                    y[at(r, c)] = r * c;
                }
            }
        );
        y
    });
}

#[test]
fn an_empty_axis() {
    same!({
        let mut rounds = Vec::new();
        for (h, w) in [(0, 4), (4, 0), (1, 1)] {
            let mut count = 0;
            anywhere::batch!(
                collapse = 2,
                for _ in 0..h {
                    for _ in 0..w {
                        count += 1;
                    }
                }
            );
            rounds.push(count);
        }
        rounds
    });
}

#[test]
fn continue_and_an_argmax() {
    same!({
        let (a, mut best, mut at) = (matrix(7, 9), f64::MIN, (0, 0));
        batch!(
            collapse = 2,
            for i in 0..7 {
                for j in 0..9 {
                    if i == j {
                        continue;
                    }
                    if a[i][j] > best {
                        best = a[i][j];
                        at = (i, j);
                    }
                }
            }
        );
        (best, at)
    });
}

#[test]
fn a_grid_of_pixels() {
    same!({
        let (h, w) = (6u32, 7u32);
        let mut rgb = vec![0; (3 * h * w) as usize];
        batch!(for (y, x) in batch::grid((0..h, 0..w)) {
            let at = 3 * (y * w + x) as usize;
            rgb[at..at + 3].copy_from_slice(&[x, y, x ^ y]);
        });
        rgb
    });
}

#[test]
fn a_grid_of_three_axes() {
    same!({
        let mut u = vec![matrix(4, 5); 3];
        batch!(for (k, j, i) in batch::grid((0..3, 1..4, 0..=3)) {
            u[k][j][i] += (k * j + i) as f64;
        });
        u
    });
}

#[test]
fn a_grid_enumerated() {
    same!({
        let mut points = [(0, 0); 20];
        batch!(for (k, point) in batch::grid((0..4, -2..3)).enumerate() {
            points[k] = point;
        });
        points
    });
}

#[test]
fn a_grid_runs_in_the_order_of_nested_loops() {
    let mut points = Vec::new();
    batch::batch!(
        min_batch = 1,
        for point in batch::grid((0..2, 5..8)) {
            points.push(point);
        }
    );
    assert_eq!(points, [(0, 5), (0, 6), (0, 7), (1, 5), (1, 6), (1, 7)]);
}

#[test]
fn a_bound_that_the_body_may_resize_is_not_collapsed() {
    same!({
        let mut rows = vec![vec![7; 3]; 90];
        batch!(
            collapse = 2,
            for i in 1..30 {
                for j in 0..rows[0].len() {
                    rows[i * 3 + j].push(j);
                }
            }
        );
        rows
    });
}

#[test]
fn a_bound_that_names_a_state_is_not_collapsed() {
    let (width, mut widths, mut count) = (&mut 2, [5, 3], 0);
    batch::batch!(
        collapse = 2,
        state(width = &mut widths),
        for _ in 0..4 {
            for _ in 0..*width {
                count += 1;
            }
        }
    );
    assert_eq!((count, *width), (16, 2));
}
