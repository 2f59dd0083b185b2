//! An iteration reads a part of the written array that no iteration writes.

use test_support::{floats, matrix, same};

#[test]
fn elimination_below_a_pivot_row() {
    same!({
        let (n, mut a) = (12, matrix(12, 12));
        (0..n).for_each(|i| a[i][i] = 64.0);
        for k in 0..n {
            batch!(for i in k + 1..n {
                a[i][k] /= a[k][k];
                for j in k + 1..n {
                    a[i][j] -= a[i][k] * a[k][j];
                }
            });
        }
        a
    });
}

#[test]
fn elimination_in_a_flat_matrix() {
    same!({
        let (n, mut a) = (12, floats(144));
        (0..n).for_each(|i| a[i * n + i] = 64.0);
        for k in 0..n {
            batch!(for i in k + 1..n {
                let factor = a[i * n + k] / a[k * n + k];
                for j in k..n {
                    a[i * n + j] -= factor * a[k * n + j];
                }
            });
        }
        a
    });
}

#[test]
fn elimination_through_a_helper() {
    same!({
        let (n, k, mut a) = (12, 2, floats(144));
        let at = |i: usize, j: usize| i * n + j;
        batch!(for i in k + 1..n {
            for j in k + 1..n {
                a[at(i, j)] -= a[at(i, k)] * a[at(k, j)];
            }
        });
        a
    });
}

#[test]
fn elimination_on_both_sides_of_the_pivot() {
    same!({
        let (n, k, mut a, mut flat) = (12, 4, matrix(12, 12), floats(144));
        batch!(for i in 0..n {
            if i != k {
                let factor = a[i][k];
                for j in 0..n {
                    a[i][j] -= factor * a[k][j];
                }
            }
        });
        batch!(for i in 0..n {
            if i == k {
                continue;
            }
            for j in 0..n {
                flat[i * n + j] -= flat[k * n + j];
            }
        });
        (a, flat)
    });
}

#[test]
fn a_pivot_row_borrowed_whole() {
    same!({
        let (n, k, mut a) = (12, 2, matrix(12, 12));
        batch!(for i in k + 1..n {
            let pivot = a[k].clone();
            for (v, p) in a[i].iter_mut().zip(&pivot) {
                *v -= p;
            }
        });
        a
    });
}

#[test]
fn a_cholesky_column() {
    same!({
        let (n, j, mut l) = (14, 3, matrix(14, 14));
        batch!(for i in j + 1..n {
            let dot: f64 = (0..j).map(|k| l[i][k] * l[j][k]).sum();
            l[i][j] = (l[i][j] - dot) / 4.0 + l[j][j];
        });
        l
    });
}

#[test]
fn gram_schmidt_by_columns() {
    same!({
        let (m, n, k, mut a, mut r) = (6, 14, 2, matrix(6, 14), matrix(14, 14));
        batch!(for j in k + 1..n {
            r[k][j] = 0.0;
            for i in 0..m {
                r[k][j] += a[i][k] * a[i][j];
            }
            for i in 0..m {
                a[i][j] -= a[i][k] * r[k][j];
            }
        });
        (a, r)
    });
}

#[test]
fn back_substitution() {
    same!({
        let (n, a, mut x) = (14, matrix(14, 14), floats(14));
        for k in (10..n).rev() {
            batch!(for i in 0..k {
                x[i] -= a[i][k] * x[k];
            });
        }
        x
    });
}

#[test]
fn the_previous_row_of_a_table() {
    same!({
        let (weights, mut best) = ([3, 5, 2], vec![vec![0; 20]; 4]);
        for item in 1..4 {
            batch!(for room in 0..20 {
                let weight = weights[item - 1];
                best[item][room] = best[item - 1][room];
                if room >= weight {
                    best[item][room] = best[item][room].max(best[item - 1][room - weight] + item);
                }
            });
        }
        best
    });
}

#[test]
fn two_time_levels_in_one_array() {
    same!({
        let (n, mut nested, mut flat) = (20, [matrix(20, 4), matrix(20, 4)], floats(40));
        for step in 0..3 {
            let (old, new) = (step % 2, (step + 1) % 2);
            batch!(for i in 1..n - 1 {
                for j in 1..3 {
                    nested[new][i][j] = nested[old][i - 1][j] + nested[old][i + 1][j + 1];
                }
                flat[new * n + i] = flat[old * n + i - 1] - flat[old * n + i + 1];
            });
        }
        (nested, flat)
    });
}

#[test]
fn multigrid_levels_in_one_buffer() {
    same!({
        let (fine, coarse, mut u) = (0, 33, floats(50));
        batch!(for i in 1..16 {
            u[coarse + i] = u[fine + 2 * i - 1] + 2.0 * u[fine + 2 * i] + u[fine + 2 * i + 1];
        });
        batch!(for i in 0..16 {
            u[fine + 2 * i] += u[coarse + i];
            u[fine + 2 * i + 1] += u[coarse + i] + u[coarse + i + 1];
        });
        u
    });
}

#[test]
fn multigrid_planes_in_one_buffer() {
    same!({
        let (start, side, mut r) = ([0, 196], [14, 7], floats(245));
        batch!(for j in 0..side[1] {
            for i in 0..side[1] {
                r[start[1] + j * side[1] + i] =
                    r[start[0] + 2 * j * side[0] + 2 * i] + r[start[0] + (2 * j + 1) * side[0] + 2 * i + 1];
            }
        });
        r
    });
}

#[test]
fn multigrid_levels_as_structs() {
    same!({
        #[derive(Debug)]
        struct Level {
            u: Vec<f64>,
            r: Vec<f64>,
        }
        let (l, mut levels) = (0, [32, 16].map(|len| Level { u: floats(len), r: floats(len) }));
        batch!(for i in 0..16 {
            levels[l + 1].r[i] = levels[l].r[2 * i] - levels[l].u[2 * i + 1];
        });
        levels
    });
}

#[test]
fn red_black_points() {
    same!({
        let mut u = floats(41);
        for first in [1, 2] {
            batch!(for i in (first..40).step_by(2) {
                u[i] += u[i - 1] - u[i + 1];
            });
        }
        batch!(for k in 0..20 {
            u[2 * k + 1] = u[2 * k] + u[2 * k + 2];
        });
        u
    });
}

#[test]
fn red_black_by_a_guard() {
    same!({
        let mut u = floats(41);
        for colour in 0..2 {
            batch!(
                scatter(u),
                for i in 1..40 {
                    if i % 2 == colour {
                        u[i] += u[i - 1] - u[i + 1];
                    }
                }
            );
        }
        u
    });
}

#[test]
fn zebra_lines() {
    same!({
        let (n, mut nested, mut flat) = (15, matrix(15, 15), floats(225));
        for first in [1, 2] {
            batch!(for i in (first..n - 1).step_by(2) {
                for j in 1..n - 1 {
                    nested[i][j] = nested[i - 1][j] + nested[i + 1][j] - nested[i][j - 1];
                    flat[i * n + j] = flat[(i - 1) * n + j] + flat[(i + 1) * n + j] - flat[i * n + j - 1];
                }
            });
        }
        (nested, flat)
    });
}

#[test]
fn a_level_of_a_tree() {
    same!({
        let mut tree = floats(64);
        for width in [16, 8, 4] {
            batch!(for i in width..2 * width {
                tree[i] = tree[2 * i] + tree[2 * i + 1];
            });
        }
        batch!(for i in 0..32 {
            tree[i] += tree[i + 32];
        });
        tree
    });
}

#[test]
fn an_antidiagonal_of_a_wavefront() {
    same!({
        let (n, d, mut score, mut flat) = (14, 13, matrix(14, 14), floats(196));
        batch!(for i in 1..d {
            let j = d - i;
            score[i][j] = score[i - 1][j].max(score[i][j - 1]) + score[i - 1][j - 1];
        });
        batch!(for i in 1..d {
            let at = i * n + d - i;
            flat[at] = flat[at - n].max(flat[at - 1]) + flat[at - n - 1];
        });
        (score, flat)
    });
}

#[test]
fn ghost_rows_copied_from_the_interior() {
    same!({
        let (n, mut u) = (12, matrix(12, 12));
        batch!(for j in 0..n {
            u[0][j] = u[n - 2][j];
            u[n - 1][j] = u[1][j];
        });
        u
    });
}

#[test]
fn shortest_paths_leave_the_pivot_row_alone() {
    same!({
        let (n, mut d) = (12, Vec::from_iter(test_support::keys(144, 40).chunks(12).map(<[usize]>::to_vec)));
        for k in 0..n {
            batch!(for i in 0..n {
                for j in 0..n {
                    if d[i][k] + d[k][j] < d[i][j] {
                        d[i][j] = d[i][k] + d[k][j];
                    }
                }
            });
        }
        d
    });
}

#[test]
fn a_packed_struct_or_a_union_is_read_beyond_the_loop() {
    #[derive(Clone, Copy)]
    #[repr(C, packed)]
    struct Packed {
        x: u8,
        y: u32,
    }

    #[allow(unsafe_code, clippy::multiple_unsafe_ops_per_block)]
    fn through_union(n: usize) -> Vec<u32> {
        union Bits {
            x: u32,
            y: i32,
        }

        let mut p = Vec::from_iter((0..2 * n as u32).map(|x| Bits { x }));
        // SAFETY: both fields take any bits.
        unsafe {
            batch::batch!(
                min_batch = 1,
                for i in 0..n {
                    p[i].x = p[i + n].y as u32;
                }
            );
            p.iter().map(|bits| bits.x).collect()
        }
    }

    assert!(through_union(50).into_iter().eq((50..100).chain(50..100)));
    same!({
        let (n, mut p) = (60, Vec::from_iter((0..120).map(|y| Packed { x: 0, y })));
        batch!(for i in 0..n {
            p[i].x = p[i + n].y as u8;
        });
        batch!(for i in n..2 * n {
            p[i].y += u32::from(p[i - n].x);
        });
        Vec::from_iter(p.iter().map(|each| (each.x, each.y)))
    });
}
