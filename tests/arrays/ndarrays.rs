//! The parts and iterators of ndarray's arrays, for each version.

use batch::{batch, broadcast};
use test_support::{assert_panics, meet, panic_message, permutation, same};

use super::version::{Array, Array1, Array2, Array3, Axis, NewAxis, ShapeBuilder, s};
use crate::assert_splits;

fn matrix() -> Array2<i64> {
    Array::from_shape_fn((12, 9), |(i, j)| (i * 10 + j) as i64)
}

/// Column-major, with one axis reversed.
fn stack() -> Array3<i64> {
    let mut stack = Array::from_shape_fn((6, 5, 4).f(), |(i, j, k)| (i * 100 + j * 10 + k) as i64);
    stack.invert_axis(Axis(1));
    stack
}

#[test]
fn rows_and_columns_beside_indexing() {
    same!({
        let (to, mut a) = (permutation(12), matrix());
        batch!(for i in 0..a.nrows() {
            let sum = a.row(i).sum();
            a.row_mut(i).mapv_inplace(|v| sum - v);
        });
        batch!(for j in 0..9 {
            a[[0, j]] += 1;
            a.column_mut(j)[1] = a[[0, j]];
            a.swap([2, j], [3, j]);
        });
        batch!(for i in 1..12 {
            let (by, pivot) = (a[[i, 0]], a.row(0).to_owned());
            a.row_mut(i).scaled_add(by, &pivot);
        });
        batch!(
            scatter(a),
            for k in 0..6 {
                let other = a.row(to[k + 6]).to_owned();
                a.row_mut(to[k]).assign(&other);
            }
        );
        batch!(for i in 0..14 {
            if let Some(v) = a.get_mut((i, 8)) {
                *v = -1;
            }
        });
        a
    });
}

#[test]
#[allow(clippy::reversed_empty_ranges, reason = "a negative index counts from the end")]
fn slices_of_any_layout() {
    same!({
        let (mut a, mut line, mut seen) = (stack(), Array1::from_iter(0..40), Vec::new());
        batch!(for i in 0..6 {
            a.slice_mut(s![i, 1..-1, ..;-2]).iter_mut().zip(0..).for_each(|(v, k)| *v += 1000 * k);
        });
        batch!(for j in 0..5 {
            a.index_axis_mut(Axis(1), j).row_mut(j).fill(j as i64);
        });
        batch!(for (i, k) in batch::grid((0..3, 0..4)) {
            a.slice_mut(s![2 * i..2 * i + 2, -1, k]).fill((i + k) as i64);
        });
        batch!(for i in 0..6 {
            seen.push(
                a.slice(s![i, NewAxis, ..i.min(5), ..;3])
                    .to_owned()
                    .into_shape_clone(i.min(5) * 2)
                    .unwrap()
                    .to_vec(),
            );
            a[[i, 0, 0]] = 0;
        });
        batch!(for k in 0..8 {
            line.slice_mut(s![5 * k..5 * k + 5;-2])[1] += 100;
        });
        let mut dynamic = a.view_mut().into_dyn();
        batch!(for k in 0..4 {
            dynamic.index_axis_mut(Axis(2), k)[[1, 1]] = 7;
        });
        (a, line, seen)
    });
}

#[test]
fn lanes_windows_and_chunks_as_headers() {
    let mut a = stack();
    assert_splits!(a.lanes_mut(Axis(1)));
    assert_splits!(a.windows((2, 2, 2)));
    assert_splits!(matrix().exact_chunks_mut((2, 2)));
    assert_splits!(a.axis_chunks_iter_mut(Axis(1), 2));
    same!({
        let (mut a, mut sums) = (stack(), Vec::new());
        batch!(for (k, mut lane) in a.lanes_mut(Axis(1)).into_iter().enumerate() {
            lane[1] += k as i64;
        });
        batch!(for (k, mut row) in a.rows_mut().into_iter().enumerate() {
            row[2] -= k as i64;
        });
        // ndarray's own `exact_chunks_mut` overflows on a reversed axis.
        a.invert_axis(Axis(1));
        batch!(for (k, mut tile) in a.exact_chunks_mut((2, 2, 3)).into_iter().enumerate() {
            tile[[1, 0, 2]] = k as i64;
        });
        a.invert_axis(Axis(1));
        batch!(for (k, mut slab) in a.axis_chunks_iter_mut(Axis(1), 2).enumerate() {
            slab += k as i64;
        });
        batch!(for slab in a.axis_chunks_iter(Axis(0), 4) {
            sums.push(slab.sum());
        });
        batch!(for window in a.windows((2, 3, 2)) {
            sums.push(window[[0, 1, 1]] - window.sum());
        });
        batch!(for window in a.axis_windows(Axis(0), 2) {
            sums.push(window.sum());
        });
        batch!(for column in a.columns() {
            sums.push(column[1]);
        });
        batch!(for ((i, j, k), v) in a.indexed_iter_mut() {
            *v += (i * j * k) as i64;
        });
        (a, sums)
    });
}

#[test]
fn views_as_destinations() {
    let (x, mut a, mut b, mut expected) = (Array1::from_iter(0..12), matrix(), matrix(), matrix());
    broadcast!(min_batch = 1, a.column_mut(1) += 2 * x);
    broadcast!(min_batch = 1, (a.column_mut(0), b.slice_mut(s![..;-1, 0])) = (x, x + 1));
    expected.column_mut(1).scaled_add(2, &x);
    expected.column_mut(0).assign(&x);
    assert_eq!((&a, b[[0, 0]]), (&expected, 12));
    assert!(panic_message(|| broadcast!(a.row_mut(0) = x)).contains("`a.row_mut(0)` has shape [9]"));
}

#[test]
fn conflicts_and_bounds() {
    assert_panics("conflict on `a`", || {
        let mut a = matrix();
        batch!(
            min_batch = 1,
            for i in 0..6 {
                meet();
                a.slice_mut(s![i..i + 2, ..]).fill(0);
            }
        );
    });
    assert_panics("conflict on `a`", || {
        let mut a = matrix();
        batch!(
            min_batch = 1,
            scatter(a),
            for i in 0..12 {
                meet();
                a.row_mut(i / 2).fill(0);
            }
        );
    });
    assert_panics("the len is 12 but the index is 12, in `a`", || {
        let mut a = matrix();
        batch!(
            min_batch = 1,
            for i in 0..13 {
                meet();
                a.row_mut(i).fill(0);
            }
        );
    });
}

#[test]
fn a_part_is_checked_against_its_real_indices() {
    macro_rules! s {
        ($row:expr, $all:expr) => {
            super::version::s![$row / 2, $all]
        };
    }

    assert_panics("conflict on `a`", || {
        let mut a = matrix();
        batch!(
            min_batch = 1,
            for i in 0..12usize {
                meet();
                a.slice_mut(s![i, ..]).fill(0);
            }
        );
    });
}
