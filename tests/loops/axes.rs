//! An iteration writes one position on an axis that is not the first, or inside a fixed prefix.

use test_support::{floats, matrix, same};

#[test]
fn columns_of_nested_vecs() {
    same!({
        let (n, m, mut data, mut mean) = (8, 14, matrix(8, 14), vec![0.0; 14]);
        batch!(for j in 0..m {
            for i in 0..n {
                mean[j] += data[i][j] / 8.0;
            }
            for i in 0..n {
                data[i][j] -= mean[j];
            }
        });
        (data, mean)
    });
}

#[test]
fn a_tridiagonal_sweep_down_each_column() {
    same!({
        let (n, mut v) = (9, [[1.0; 12]; 9]);
        batch!(for i in 1..11 {
            v[0][i] = i as f64;
            for j in 1..n {
                v[j][i] += 0.5 * v[j - 1][i];
            }
            v[n - 1][i] = 1.0;
            for j in (1..n - 1).rev() {
                v[j][i] -= v[j + 1][i];
            }
        });
        v
    });
}

#[test]
fn columns_through_an_iterator_over_rows() {
    same!({
        let (weights, mut a) = (floats(5), matrix(5, 14));
        batch!(for j in 0..14 {
            for (i, weight) in weights.iter().enumerate() {
                a[i][j] *= weight;
            }
        });
        a
    });
}

#[test]
fn a_transpose() {
    same!({
        let (h, w, a) = (12, 7, floats(84));
        let (mut flat, mut nested) = (vec![0.0; h * w], vec![vec![0.0; h]; w]);
        batch!(for i in 0..h {
            for j in 0..w {
                flat[j * h + i] = a[i * w + j];
                nested[j][i] = a[i * w + j];
            }
        });
        (flat, nested)
    });
}

#[test]
fn a_quarter_turn() {
    same!({
        let (w, h, source) = (5u32, 12u32, floats(60));
        let mut turned = vec![0.0; 60];
        batch!(for y in 0..h {
            for x in 0..w {
                turned[(x * h + (h - 1 - y)) as usize] = source[(y * w + x) as usize];
            }
        });
        turned
    });
}

#[test]
fn a_vertical_pass_over_a_flat_image() {
    same!({
        let (h, w, mut y) = (7, 13, floats(91));
        batch!(for x in 0..w {
            for row in 1..h {
                y[row * w + x] += y[(row - 1) * w + x];
            }
        });
        batch!(for x in 0..w {
            y[x] = y[w + x];
            y[(h - 1) * w + x] = y[(h - 2) * w + x];
        });
        y
    });
}

#[test]
fn a_vertical_pass_with_channels() {
    same!({
        let (h, w, mut rgb) = (5, 11, floats(165));
        batch!(for x in 0..w {
            for y in 1..h {
                for c in 0..3 {
                    rgb[(y * w + x) * 3 + c] += rgb[((y - 1) * w + x) * 3 + c];
                }
            }
        });
        rgb
    });
}

#[test]
fn a_column_by_a_stepped_inner_loop() {
    same!({
        let (h, w, mut y) = (6, 11, floats(66));
        batch!(for x in 0..w {
            for at in (x..h * w).step_by(w) {
                y[at] += x as f64;
            }
        });
        y
    });
}

#[test]
fn a_column_by_a_running_index() {
    same!({
        let (h, w, mut y) = (6, 11, floats(66));
        batch!(for x in 0..w {
            let mut at = x;
            for row in 0..h {
                y[at] += row as f64;
                at += w;
            }
        });
        y
    });
}

#[test]
fn planes_written_out_one_by_one() {
    same!({
        const ENERGY: usize = 2;
        let (n, mut state) = (20, floats(60));
        batch!(for i in 0..n {
            state[i] += 1.0;
            state[n + i] *= state[i];
            state[ENERGY * n + i] = state[n + i] - state[i];
        });
        state
    });
}

#[test]
fn variables_outside_rows_with_halos() {
    same!({
        let (nx, nz, hs, tendency) = (5, 10, 2, floats(150));
        let mut state = floats(3 * (nz + 2 * hs) * (nx + 2 * hs));
        batch!(for k in 0..nz {
            for var in 0..3 {
                for i in 0..nx {
                    let at = var * (nz + 2 * hs) * (nx + 2 * hs) + (k + hs) * (nx + 2 * hs) + i + hs;
                    state[at] += tendency[var * nz * nx + k * nx + i];
                }
            }
        });
        state
    });
}

#[test]
fn the_middle_axis_of_a_flat_volume() {
    same!({
        let (nx, ny, nz, mut u) = (4, 11, 5, floats(220));
        batch!(for j in 0..ny {
            for k in 1..nz {
                for i in 0..nx {
                    u[(k * ny + j) * nx + i] += u[((k - 1) * ny + j) * nx + i];
                }
            }
        });
        u
    });
}

#[test]
fn the_middle_axis_with_components() {
    same!({
        let mut rhs = vec![vec![[[1.0; 5]; 3]; 11]; 4];
        batch!(for j in 1..10 {
            for i in 0..3 {
                for k in 1..4 {
                    for m in 0..5 {
                        rhs[k][j][i][m] += rhs[k - 1][j][i][4 - m] * j as f64;
                    }
                }
            }
        });
        rhs
    });
}

#[test]
fn members_down_a_column() {
    same!({
        let mut cells = vec![vec![(0, String::new()); 12]; 4];
        batch!(for j in 0..12 {
            for i in 0..4 {
                cells[i][j].0 = i * j;
                cells[i][j].1.push('x');
            }
        });
        cells
    });
}

#[test]
fn slices_of_each_row() {
    same!({
        let mut a = matrix(4, 36);
        batch!(for t in 0..12 {
            for r in 0..4 {
                a[r][3 * t..3 * t + 3].reverse();
            }
        });
        a
    });
}

#[test]
fn a_fixed_prefix() {
    same!({
        let (mut a, mut b) = (vec![matrix(12, 3); 2], matrix(3, 12));
        for k in 0..2 {
            batch!(for i in 0..12 {
                for j in 0..3 {
                    a[k][i][j] += b[k][i];
                }
                b[k + 1][i] = a[k][i][0];
            });
        }
        (a, b)
    });
}

#[test]
fn a_fixed_prefix_with_fields() {
    same!({
        #[derive(Clone, Debug)]
        struct Level {
            u: Vec<f64>,
            f: Vec<f64>,
            h: f64,
        }
        let mut levels = vec![Level { u: floats(20), f: floats(20), h: 0.5 }; 2];
        for l in 0..2 {
            batch!(for i in 1..19 {
                levels[l].u[i] += levels[l].h * (levels[l].f[i - 1] + levels[l].f[i + 1]);
            });
        }
        levels
    });
}

#[test]
fn a_diagonal() {
    same!({
        let mut a = matrix(12, 12);
        batch!(for i in 0..12 {
            a[i][i] += 1.0;
        });
        a
    });
}

#[test]
fn both_halves_of_a_symmetric_matrix() {
    same!({
        let (m, x, mut cov) = (12, floats(12), matrix(12, 12));
        batch!(for i in 0..m {
            for j in i..m {
                cov[i][j] = x[i] * x[j];
            }
        });
        batch!(for i in 0..m {
            for j in i + 1..m {
                cov[j][i] = x[i] - x[j];
            }
        });
        cov
    });
}

#[test]
fn strips_of_columns_with_a_narrow_last_one() {
    same!({
        let (h, w, strip, mut y, mut rgb) = (5, 23usize, 4, vec![0; 115], vec![0; 345]);
        batch!(for left in (0..w).step_by(strip) {
            for r in 0..h {
                for c in left..w.min(left + strip) {
                    y[r * w + c] += left + 1;
                    let at = 3 * (r * w + c);
                    (rgb[at], rgb[at + 1], rgb[at + 2]) = (r, c, left);
                }
            }
        });
        (y, rgb)
    });
}

#[test]
fn a_blocked_transpose() {
    same!({
        let (h, w, block, a) = (13usize, 6usize, 4, floats(78));
        let mut t = vec![0.0; h * w];
        batch!(for b in 0..h.div_ceil(block) {
            for j in 0..w {
                for i in b * block..h.min((b + 1) * block) {
                    t[j * h + i] = a[i * w + j];
                }
            }
        });
        t
    });
}
