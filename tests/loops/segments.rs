//! An iteration writes from an index that is not affine up to where the next one starts.

use test_support::{assert_gives, assert_panics, floats, keys, meet, offsets, same};

#[test]
fn rows_of_a_sparse_matrix() {
    same!({
        let (start, scale) = (offsets(30), floats(30));
        let mut values = floats(start[30]);
        batch!(for row in 0..30 {
            for k in start[row]..start[row + 1] {
                values[k] *= scale[row];
            }
        });
        batch!(for row in (0..30).rev() {
            let (lo, hi) = (start[row], start[row + 1]);
            values[lo..hi].reverse();
        });
        values
    });
}

#[test]
fn offsets_of_a_narrow_type_in_a_field() {
    same!({
        struct Sparse {
            start: Vec<u32>,
            column: Vec<usize>,
        }
        let start = Vec::from_iter(offsets(30).into_iter().map(|at| at as u32));
        let mut a = Sparse { column: keys(start[30] as usize, 30), start };
        batch!(for row in 0..30 {
            for k in a.start[row]..a.start[row + 1] {
                a.column[k as usize] += row;
            }
        });
        a.column
    });
}

#[test]
#[expect(clippy::explicit_counter_loop)]
fn a_start_and_a_count() {
    same!({
        let (start, count) = (offsets(30), keys(30, 5));
        let mut owner = vec![0; start[30]];
        batch!(for i in 0..30 {
            for k in 0..count[i] {
                owner[start[i] + k] = i;
            }
        });
        batch!(for i in 0..30 {
            let mut next = start[i];
            for _ in 0..count[i] {
                owner[next] += 100;
                next += 1;
            }
        });
        owner
    });
}

#[test]
fn a_packed_triangle() {
    same!({
        let (n, mut packed) = (14, vec![0; 105]);
        batch!(for i in 0..n {
            for j in 0..=i {
                packed[i * (i + 1) / 2 + j] = 100 * i + j;
            }
        });
        packed
    });
}

#[test]
fn a_condensed_distance_matrix() {
    same!({
        let (n, x, mut distance) = (14, floats(14), vec![0.0; 91]);
        batch!(for i in 0..n {
            for j in i + 1..n {
                distance[n * i - i * (i + 1) / 2 + j - i - 1] = (x[i] - x[j]).abs();
            }
        });
        distance
    });
}

#[test]
fn uneven_shares_by_division() {
    same!({
        let (n, parts, mut y) = (53, 9, vec![0; 53]);
        batch!(for p in 0..parts {
            for i in p * n / parts..(p + 1) * n / parts {
                y[i] = p;
            }
        });
        y
    });
}

#[test]
fn a_counter_split_and_joined_again() {
    same!({
        let (h, w, pitch, mut y) = (6, 5, 8, vec![0; 48]);
        batch!(for k in 0..h * w {
            let (row, column) = (k / w, k % w);
            y[row * pitch + column] = k;
        });
        y
    });
}

#[test]
fn a_helper_that_is_a_function() {
    same!({
        fn at(i: usize, j: usize, k: usize, side: usize) -> usize {
            (i * side + j) * side + k
        }
        let (side, u) = (7, floats(343));
        let mut v = u.clone();
        batch!(for i in 1..side - 1 {
            for j in 1..side - 1 {
                for k in 1..side - 1 {
                    v[at(i, j, k, side)] += u[at(i - 1, j, k, side)] + u[at(i, j + 1, k, side)];
                }
            }
        });
        v
    });
}

#[test]
fn a_helper_that_is_a_closure() {
    same!({
        let (h, w) = (12, 6);
        let (at, mut y) = (|x: i32, y: i32| (y * w + x) as usize, floats(72));
        batch!(for row in 0..h {
            for x in (0..w - 1).rev() {
                y[at(x, row)] += y[at(x + 1, row)];
            }
        });
        batch!(for row in 0..h {
            y[at(0, row)] = y[at(1, row)];
            y[at(w - 1, row)] = 0.0;
        });
        y
    });
}

#[test]
fn a_helper_that_is_a_method() {
    same!({
        struct Layout {
            width: usize,
        }
        impl Layout {
            fn at(&self, row: usize, column: usize) -> usize {
                assert!(column < self.width);
                row * self.width + column
            }
            fn row(&self, row: usize) -> std::ops::Range<usize> {
                row * self.width..(row + 1) * self.width
            }
        }
        let (layout, mut y) = (Layout { width: 5 }, vec![0; 60]);
        batch!(for r in 0..12 {
            for c in 0..layout.width {
                let k = layout.at(r, c);
                y[k] = r * c;
            }
        });
        batch!(for r in 0..12 {
            y[layout.row(r)].reverse();
        });
        y
    });
}

#[test]
fn a_helper_that_is_a_macro() {
    same!({
        macro_rules! at {
            ($cell:expr, $speed:expr, $speeds:expr) => {
                $cell * $speeds + $speed
            };
        }
        let (speeds, mut f) = (9, floats(180));
        batch!(for cell in 0..20 {
            for q in 1..speeds {
                f[at!(cell, q, speeds)] -= f[at!(cell, 0, speeds)];
            }
        });
        f
    });
}

#[test]
fn a_helper_with_components() {
    same!({
        let (w, mut rgb) = (4, vec![0; 144]);
        let at = |x: usize, y: usize| 3 * (y * w + x);
        batch!(for y in 0..12 {
            for x in 0..w {
                let k = at(x, y);
                rgb[k] = x;
                rgb[k + 1] = y;
                rgb[k + 2] = rgb[k] + 1;
            }
        });
        rgb
    });
}

#[test]
fn a_helper_under_a_test_of_the_data() {
    same!({
        let (w, mask, mut y) = (6, keys(72, 2), floats(72));
        let at = |i: usize, j: usize| i * w + j;
        batch!(for i in 0..12 {
            for j in 0..w {
                if mask[at(i, j)] == 1 {
                    y[at(i, j)] = 0.0;
                }
            }
        });
        y
    });
}

#[test]
fn a_helper_with_boundaries_left_out() {
    same!({
        let (n, mut y) = (10, floats(100));
        let at = |i: usize, j: usize| i * n + j;
        batch!(for i in 0..n {
            for j in 0..n {
                if i == 0 || j == 0 || i == n - 1 || j == n - 1 {
                    continue;
                }
                y[at(i, j)] *= 2.0;
            }
        });
        y
    });
}

/// Rows of two elements, of which row 3 is skipped and has a start that is far too high.
fn starts_with_a_stray() -> Vec<usize> {
    (0..=12).map(|row| if row == 3 { 22 } else { 2 * row }).collect()
}

#[test]
fn a_start_out_of_order_is_a_conflict_on_every_pool() {
    assert_panics("conflict on `y`", || {
        let (start, mut y) = (starts_with_a_stray(), vec![0; 24]);
        batch::batch!(
            min_batch = 1,
            for row in 0..12 {
                meet();
                if row != 3 {
                    y[start[row]..start[row] + 2].fill(row);
                }
            }
        );
        y
    });
}

#[test]
fn so_it_is_where_the_segments_descend() {
    assert_panics("conflict on `y`", || {
        let (mut start, mut y) = ((0..12).map(|row| 2 * row).collect::<Vec<_>>(), vec![0; 24]);
        start[8] = 1;
        batch::batch!(
            min_batch = 1,
            for row in (0..12).rev() {
                meet();
                if row != 8 {
                    y[start[row]..start[row] + 2].fill(row);
                }
            }
        );
        y
    });
}

#[test]
fn an_exit_before_the_disorder_wins() {
    for stray in [3, 4, 7, 12] {
        assert_gives(Err(stray - 1), || {
            let (mut start, mut y) = ((0..=40).map(|row| 2 * row).collect::<Vec<usize>>(), vec![0; 80]);
            start[stray..].fill(1);
            batch::batch!(
                min_batch = 1,
                schedule = even,
                for row in 0..40 {
                    meet();
                    if start[row + 1] < start[row] {
                        return Err(row);
                    }
                    for at in start[row]..start[row + 1] {
                        y[at] = row;
                    }
                }
            );
            Ok(y)
        });
    }
}

#[test]
fn empty_rows_past_the_end_are_in_order() {
    same!({
        let (start, mut y) = ([0, 2, 4, 6, 9, 9, 12], vec![0; 6]);
        let len = [2, 2, 2, 0, 0, 0, 0];
        batch!(for row in (0..7).rev() {
            for at in 0..len[row] {
                y[start[row] + at] = row + 1;
            }
        });
        y
    });
}

#[test]
fn a_skipped_row_that_runs_backwards_hides_no_overlap() {
    assert_panics("conflict on `y`", || {
        let (start, mut y) = (starts_with_a_stray(), vec![0; 24]);
        batch::batch!(
            min_batch = 1,
            for row in 0..12 {
                meet();
                if row != 3 {
                    y[start[row]..start[row + 1]].fill(row);
                }
            }
        );
        y
    });
}

#[test]
fn a_divided_counter_that_rises_keeps_what_segments_allow() {
    same!({
        let (w, pitch, mut y) = (5, 6, vec![1; 120]);
        batch!(for i in 0..100 {
            let at = i / w * pitch + i % w;
            y[at] = i;
            if i % w == w - 1 {
                y[at + 1] = 999;
            }
        });
        batch!(for i in 1..99 {
            y[i / w * pitch + i % w] += y[0];
        });
        batch!(for i in (0..100).step_by(3) {
            y[i / 4 * 3 + i % 4] += 1;
        });
        y
    });
}

#[test]
fn a_reversed_loop_may_have_its_only_full_segment_at_either_end() {
    for lengths in [[5, 0, 0, 0], [0, 0, 0, 5]] {
        same!({
            let (starts, mut y) = ([0; 4], [0; 5]);
            batch!(for r in (0..4).rev() {
                for k in 0..lengths[r] {
                    y[starts[r] + k] = k + 1;
                }
            });
            y
        });
    }
}

#[test]
fn a_row_that_runs_past_a_table_panics_where_the_plain_loop_does() {
    let (starts, columns, entries) = ([0, 2, 2, 7], [0, 1, 2, 0, 1, 2, 0], vec![1; 5]);
    let (x, mut y) = (vec![1, 10, 100], [0; 3]);
    let message = test_support::panic_message(|| {
        batch::batch!(
            threads = 1,
            for i in 0..3 {
                for k in starts[i]..starts[i + 1] {
                    y[i] += entries[k] * x[columns[k]];
                }
            }
        )
    });
    assert!(message.contains("the len is 5 but the index is 5"), "{message}");
    assert_eq!(y, [11, 0, 111]);
}
