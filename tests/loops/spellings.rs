//! Kernels of numerical and image code, as ports from C and Fortran spell them.

use test_support::{floats, keys, matrix, offsets, same};

#[test]
fn one_based_planes_with_offsets_and_scratch() {
    same!({
        let (n1, n2, n3, level_start) = (5, 4, 11, 7);
        let (r, mut u) = (floats(220), floats(230));
        batch!(
            local(r1 = [0.0; 8]),
            for i3 in 2..=n3 - 1 {
                for i2 in 2..=n2 - 1 {
                    for i1 in 1..=n1 {
                        r1[i1 - 1] = r[i1 - 1 + n1 * (i2 - 2 + n2 * (i3 - 1))];
                    }
                    for i1 in 2..=n1 - 1 {
                        u[level_start + i1 - 1 + n1 * (i2 - 1 + n2 * (i3 - 1))] += r1[i1 - 2] + r1[i1];
                    }
                }
            }
        );
        u
    });
}

#[test]
fn interpolation_to_a_finer_volume() {
    same!({
        let (m, z) = (5, floats(125));
        let (n, mut u) = (2 * m, vec![0.0; 1000]);
        batch!(for i3 in 0..m - 1 {
            for i2 in 0..m - 1 {
                for i1 in 0..m - 1 {
                    let v = z[(i3 * m + i2) * m + i1];
                    u[(2 * i3 * n + 2 * i2) * n + 2 * i1] += v;
                    u[(2 * i3 * n + 2 * i2 + 1) * n + 2 * i1 + 1] += v;
                    u[((2 * i3 + 1) * n + 2 * i2) * n + 2 * i1] += v;
                    u[((2 * i3 + 1) * n + 2 * i2 + 1) * n + 2 * i1 + 1] += v;
                }
            }
        });
        u
    });
}

#[test]
fn periodic_faces_of_a_volume() {
    same!({
        let (n1, n2, n3, mut u) = (5, 6, 11, floats(330));
        batch!(for k in 1..n3 - 1 {
            for j in 1..n2 - 1 {
                u[(k * n2 + j) * n1] = u[(k * n2 + j) * n1 + n1 - 2];
                u[(k * n2 + j) * n1 + n1 - 1] = u[(k * n2 + j) * n1 + 1];
            }
            for i in 0..n1 {
                u[k * n2 * n1 + i] = u[(k * n2 + n2 - 2) * n1 + i];
                u[(k * n2 + n2 - 1) * n1 + i] = u[(k * n2 + 1) * n1 + i];
            }
        });
        batch!(for j in 0..n2 {
            for i in 0..n1 {
                u[j * n1 + i] = u[((n3 - 2) * n2 + j) * n1 + i];
                u[((n3 - 1) * n2 + j) * n1 + i] = u[(n2 + j) * n1 + i];
            }
        });
        u
    });
}

#[test]
fn signed_sizes_from_a_parameter_struct() {
    same!({
        struct Params {
            nx: i32,
            ny: i32,
        }
        #[derive(Clone, Debug)]
        struct Speeds {
            speeds: [f64; 3],
        }
        let (params, mut cells) = (Params { nx: 4, ny: 11 }, vec![Speeds { speeds: [1.0; 3] }; 44]);
        batch!(for jj in 0..params.ny {
            for ii in 0..params.nx {
                for kk in 0..3 {
                    cells[(ii + jj * params.nx) as usize].speeds[kk] += f64::from(ii - jj);
                }
            }
        });
        cells.iter().map(|cell| cell.speeds).collect::<Vec<_>>()
    });
}

#[test]
fn a_size_asked_of_a_method() {
    same!({
        struct Shape(usize);
        impl Shape {
            fn width(&self) -> usize {
                self.0
            }
        }
        let (shape, mut y) = (Shape(5), floats(60));
        batch!(for r in 0..12 {
            for c in 0..shape.width() {
                y[r * shape.width() + c] += c as f64;
            }
        });
        y
    });
}

#[test]
fn a_helper_on_a_sibling_field() {
    same!({
        struct Layout {
            nx: usize,
            ghost: isize,
        }
        impl Layout {
            fn at(&self, i: isize, j: isize) -> usize {
                (j + self.ghost) as usize * self.nx + (i + self.ghost) as usize
            }
        }
        struct Field {
            layout: Layout,
            u: Vec<f64>,
        }
        impl Field {
            fn fill(&mut self) {
                batch!(for j in -1..11 {
                    for i in -1..4 {
                        self.u[self.layout.at(i, j)] = (10 * j + i) as f64;
                    }
                });
            }
        }
        let mut field = Field { layout: Layout { nx: 5, ghost: 1 }, u: floats(60) };
        field.fill();
        field.u
    });
}

#[test]
fn a_helper_with_the_variable_first() {
    same!({
        let (n, mut f) = (12, floats(108));
        macro_rules! at {
            ($q:expr, $y:expr, $x:expr) => {
                ($q * n + $y) * 3 + $x
            };
        }
        batch!(
            scatter(f),
            for y in 0..n {
                for x in 0..3 {
                    for q in 0..3 {
                        f[at!(q, y, x)] += q as f64;
                    }
                }
            }
        );
        f
    });
}

#[test]
fn a_helper_that_mirrors_rows_or_columns() {
    same!({
        let (w, mut y) = (4, floats(48));
        let at = |r: usize, c: usize| r * w + c;
        batch!(for r in 0..12 {
            for c in 0..w {
                y[at(11 - r, c)] += r as f64;
            }
        });
        batch!(for r in 0..12 {
            for c in 0..w {
                y[at(r, w - 1 - c)] += c as f64;
            }
        });
        y
    });
}

#[test]
fn a_helper_with_a_while_loop_or_an_iterator() {
    same!({
        let (w, weights, mut y) = (4, floats(4), floats(48));
        let at = |r: usize, c: usize| r * w + c;
        batch!(for r in 0..12 {
            let mut c = 0;
            while c < w {
                y[at(r, c)] += 1.0;
                c += 1;
            }
        });
        batch!(for r in 0..12 {
            for (c, weight) in weights.iter().enumerate() {
                y[at(r, c)] *= weight;
            }
        });
        batch!(for r in 0..12 {
            (0..w).for_each(|c| y[at(r, c)] -= c as f64);
        });
        y
    });
}

#[test]
fn a_helper_returning_a_start() {
    same!({
        let (w, mut y) = (4, floats(48));
        let row = |r: usize| r * w;
        batch!(for r in 0..12 {
            let base = row(r);
            for c in 1..w {
                y[base + c] += y[base + c - 1];
            }
            y[base..base + w].reverse();
        });
        y
    });
}

#[test]
fn sparse_rows_through_windows_of_the_offsets() {
    same!({
        let start = offsets(30);
        let mut values = floats(start[30]);
        batch!(
            scatter(values),
            for (row, ends) in start.windows(2).enumerate() {
                for k in ends[0]..ends[1] {
                    values[k] += row as f64;
                }
            }
        );
        values
    });
}

#[test]
fn sparse_rows_with_several_entries_each() {
    same!({
        let start = offsets(30);
        let mut blocks = floats(4 * start[30]);
        batch!(for row in 0..30 {
            for k in start[row]..start[row + 1] {
                for e in 0..4 {
                    blocks[4 * k + e] += row as f64;
                }
            }
        });
        blocks
    });
}

#[test]
fn sparse_rows_that_skip_some() {
    same!({
        let (start, column) = (offsets(30), keys(200, 30));
        let mut values = floats(start[30]);
        batch!(for row in 0..30 {
            let (lo, hi) = (start[row], start[row + 1]);
            if lo == hi {
                continue;
            }
            let sum: f64 = values[lo..hi].iter().sum();
            for k in lo..hi {
                if column[k] > row {
                    values[k] -= sum;
                }
            }
        });
        values
    });
}

#[test]
fn doitgen_with_scratch() {
    same!({
        let (mut a, c4) = (vec![matrix(3, 4); 10], matrix(4, 4));
        batch!(
            local(sum = vec![0.0; 4]),
            for r in 0..10 {
                for q in 0..3 {
                    for p in 0..4 {
                        sum[p] = 0.0;
                        for s in 0..4 {
                            sum[p] += a[r][q][s] * c4[s][p];
                        }
                    }
                    a[r][q].copy_from_slice(&sum);
                }
            }
        );
        a
    });
}

#[test]
fn a_triangular_product_by_columns() {
    same!({
        let (m, a, mut b) = (5, matrix(5, 5), matrix(5, 12));
        batch!(for j in 0..12 {
            for i in 0..m {
                for k in i + 1..m {
                    b[i][j] += a[k][i] * b[k][j];
                }
                b[i][j] *= 0.5;
            }
        });
        b
    });
}

#[test]
fn a_flat_triangular_solve_by_columns() {
    same!({
        let (m, n, a, mut b) = (5, 12, floats(25), floats(60));
        batch!(for j in 0..n {
            for i in (0..m).rev() {
                for k in i + 1..m {
                    b[i * n + j] -= a[i * m + k] * b[k * n + j];
                }
            }
        });
        b
    });
}

#[test]
fn an_lu_row_by_columns() {
    same!({
        let (n, i, mut a) = (14, 3, floats(196));
        batch!(for j in i..n {
            let mut sum = a[i * n + j];
            for k in 0..i {
                sum -= a[i * n + k] * a[k * n + j];
            }
            a[i * n + j] = sum;
        });
        batch!(for j in i + 1..n {
            let mut sum = a[j * n + i];
            for k in 0..i {
                sum -= a[j * n + k] * a[k * n + i];
            }
            a[j * n + i] = sum / 2.0 + a[i * n + i];
        });
        a
    });
}

#[test]
fn a_trailing_triangle() {
    same!({
        let (n, k, mut nested, mut flat) = (14, 2, matrix(14, 14), floats(196));
        batch!(for i in k + 1..n {
            for j in k + 1..=i {
                nested[i][j] -= nested[i][k] * nested[j][k];
                flat[i * n + j] -= flat[i * n + k] * flat[j * n + k];
            }
        });
        (nested, flat)
    });
}

#[test]
fn a_triangle_mirrored() {
    same!({
        let (n, mut nested, mut flat) = (12, matrix(12, 12), floats(144));
        batch!(
            scatter(nested, flat),
            for i in 0..n {
                for j in 0..i {
                    nested[i][j] = nested[j][i];
                    flat[i * n + j] = flat[j * n + i];
                }
            }
        );
        (nested, flat)
    });
}

#[test]
fn two_rows_exchanged() {
    same!({
        let (n, k, p, mut nested, mut flat) = (12, 2, 7, matrix(12, 12), floats(144));
        batch!(for j in 0..n {
            (nested[k][j], nested[p][j]) = (nested[p][j], nested[k][j]);
            (flat[k * n + j], flat[p * n + j]) = (flat[p * n + j], flat[k * n + j]);
        });
        batch!(for i in 0..n {
            nested[i].swap(k, p);
        });
        (nested, flat)
    });
}

#[test]
fn a_pivot_row_as_a_slice() {
    same!({
        let (n, k, mut a) = (12, 2, floats(144));
        batch!(for i in k + 1..n {
            let dot: f64 = a[i * n..i * n + k].iter().zip(&a[k * n..k * n + k]).map(|(x, y)| x * y).sum();
            a[i * n + k] -= dot;
        });
        a
    });
}

#[test]
fn blocks_of_a_wavefront() {
    same!({
        let (w, b, d, mut score) = (17, 2, 7, floats(289));
        batch!(for bx in 0..=d {
            let by = d - bx;
            for r in by * b + 1..=by * b + b {
                for c in bx * b + 1..=bx * b + b {
                    score[r * w + c] = score[(r - 1) * w + c - 1].max(score[r * w + c - 1]) + 1.0;
                }
            }
        });
        score
    });
}

#[test]
fn fields_updated_in_place_from_each_other() {
    same!({
        let (nx, ny) = (10, 6);
        let (mut ex, mut ey, hz) = (matrix(nx, ny), matrix(nx, ny), matrix(nx, ny));
        batch!(for i in 0..nx {
            for j in 0..ny {
                if i > 0 {
                    ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
                } else {
                    ey[0][j] = 3.0;
                }
                if j > 0 {
                    ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
                }
            }
        });
        (ex, ey)
    });
}

#[test]
fn corner_forces_passed_as_slices() {
    same!({
        fn spread(corners: &mut [f64; 4], value: f64) {
            *corners = [value, -value, value, 0.0];
        }
        let (x, mut fx) = (floats(20), floats(80));
        batch!(for k in 0..20 {
            spread((&mut fx[k * 4..k * 4 + 4]).try_into().unwrap(), x[k]);
        });
        fx
    });
}

#[test]
fn an_index_through_a_block_or_a_branch() {
    same!({
        let (w, flip, mut a, mut b) = (4, std::hint::black_box(true), floats(48), floats(48));
        batch!(for r in 0..12 {
            for c in 0..w {
                let column = if flip { w - 1 - c } else { c };
                a[r * w + column] += c as f64;
            }
        });
        batch!(for r in 0..12 {
            for c in 0..w {
                let row = if flip { 11 - r } else { r };
                b[row * w + c] += r as f64;
            }
        });
        (a, b)
    });
}

#[test]
fn an_index_with_a_shift_of_the_column() {
    same!({
        let (w, shift, mut a) = (5, 2, floats(60));
        batch!(for r in 0..12 {
            for c in 0..w {
                a[r * w + (c + shift + r) % w] += c as f64;
            }
        });
        a
    });
}

#[test]
fn bits_packed_into_bytes() {
    same!({
        let (w, mask, mut packed) = (20usize, keys(240, 2), vec![0u8; 36]);
        batch!(for y in 0..12 {
            for x in 0..w {
                packed[y * w.div_ceil(8) + x / 8] |= (mask[y * w + x] as u8) << (x % 8);
            }
        });
        packed
    });
}

#[test]
fn a_window_centred_on_the_counter() {
    same!({
        let (n, radius, x, mut y) = (30i32, 2, floats(30), floats(30));
        batch!(for i in 0..n {
            y[i as usize] = 0.0;
            for k in -radius..=radius {
                y[i as usize] += x[(i + k).clamp(0, n - 1) as usize];
            }
        });
        y
    });
}

#[test]
fn a_frontier_marked_without_order() {
    same!({
        let (next, mut mask, mut cost, mut stop) = (keys(40, 2), [false; 40], [0; 40], false);
        batch!(for node in 0..40 {
            if next[node] == 1 {
                mask[node] = true;
                cost[node] += 1;
                stop = true;
            }
        });
        (mask, cost, stop)
    });
}

#[test]
fn sums_in_a_tuple_a_match_and_a_cast() {
    same!({
        let (x, mut totals, mut hits, mut misses) = (floats(100), (0.0f32, 0u64), 0i64, 0usize);
        batch!(for (i, v) in x.iter().enumerate() {
            totals.0 += *v as f32;
            totals.1 += u64::from(*v > 0.0);
            match i % 3 {
                0 => hits += 1,
                1 => hits -= 2,
                _ => misses += 1,
            }
        });
        (totals, hits, misses)
    });
}

#[test]
fn a_bounding_box_of_fields() {
    same!({
        #[derive(Debug)]
        struct Bounds {
            low: [f64; 2],
            top: f64,
        }
        let (points, mut bounds) = (matrix(40, 2), Bounds { low: [99.0; 2], top: -99.0 });
        batch!(
            accumulate(bounds.low),
            for point in &points {
                for d in 0..2 {
                    bounds.low[d] = bounds.low[d].min(point[d]);
                }
                bounds.top = bounds.top.max(point[1]);
            }
        );
        (bounds.low, bounds.top)
    });
}

#[test]
fn an_optional_best() {
    same!({
        let (x, mut best) = (keys(100, 50), None::<(usize, usize)>);
        batch!(
            reduce(best, None, |a, b| a.into_iter().chain(b).min()),
            for i in 0..100 {
                if best.is_none_or(|(low, _)| x[i] < low) {
                    best = Some((x[i], i));
                }
            }
        );
        best
    });
}

#[test]
fn a_convergence_test_beside_an_update() {
    same!({
        let (n, old, mut new, mut worst, mut at) = (12, matrix(12, 12), matrix(12, 12), 0.0, (0, 0));
        batch!(for i in 1..n - 1 {
            for j in 1..n - 1 {
                new[i][j] = (old[i - 1][j] + old[i + 1][j]) / 2.0;
                if (new[i][j] - old[i][j]).abs() > worst {
                    worst = (new[i][j] - old[i][j]).abs();
                    at = (i, j);
                }
            }
        });
        (new, worst, at)
    });
}

#[test]
fn a_pivot_search_that_rereads_its_best() {
    same!({
        let (k, a, mut pivot) = (1, matrix(40, 3), 1);
        batch!(for i in k + 1..40 {
            if a[i][k].abs() > a[pivot][k].abs() {
                pivot = i;
            }
        });
        pivot
    });
}
