//! The matrices of nalgebra.

use batch::{batch, broadcast};
use nalgebra::{DMatrix, DVector, RowDVector, SMatrix, Vector3};
use test_support::{assert_panics, floats, meet, same};

use crate::assert_splits;

fn matrix() -> DMatrix<f64> {
    DMatrix::from_fn(12, 9, |i, j| (i * 10 + j) as f64)
}

#[test]
fn one_index_or_two() {
    same!({
        let (mut m, mut fixed) = (matrix(), SMatrix::<f64, 6, 2>::zeros());
        let (mut v, mut r) = (DVector::<f64>::zeros(12), RowDVector::<f64>::zeros(9));
        batch!(for i in 0..m.nrows() {
            for j in 0..m.ncols() {
                v[i] += m[(i, j)];
                m[(i, j)] *= 2.0;
            }
        });
        batch!(for j in 0..9 {
            r[j] = v[j];
            m.swap((0, j), (11, j));
        });
        batch!(for i in 0..12 {
            v[(i, 0)] += 1.0;
            fixed[i] = i as f64;
        });
        batch!(for k in 0..120 {
            if let Some(element) = m.get_mut(k) {
                *element += k as f64;
            }
        });
        let mut corner = m.view_mut((2, 1), (7, 5));
        batch!(for j in 0..5 {
            for i in 0..7 {
                corner[(i, j)] = -1.0;
            }
        });
        let mut columns = vec![v.clone(); 3];
        batch!(for i in 0..12 {
            for k in 1..3 {
                columns[k][i] += columns[k - 1][i];
            }
        });
        (m, fixed, r, columns)
    });
}

#[test]
fn rows_columns_and_tiles_as_views() {
    same!({
        let mut m = matrix();
        batch!(for j in 0..9 {
            let sum = m.column(j).sum();
            m.column_mut(j).add_scalar_mut(sum);
        });
        batch!(for i in 1..12 {
            let pivot = m.row(0).into_owned();
            let mut row = m.row_mut(i);
            row -= pivot;
        });
        batch!(for k in 0..4 {
            m.rows_mut(3 * k, 2).swap_rows(0, 1);
        });
        batch!(for k in 0..3 {
            m.columns_mut(3 * k, 3).swap_columns(0, 2);
        });
        batch!(for (i, j) in batch::grid((0..3, 0..3)) {
            m.view_mut((4 * i, 3 * j), (3, 2)).fill((i + j) as f64);
        });
        m
    });
}

#[test]
fn iterators_as_headers() {
    let mut m = matrix();
    assert_splits!(m.row_iter_mut());
    assert_splits!(m.column_iter());
    same!({
        let (mut m, mut sums) = (matrix(), Vec::new());
        batch!(for (i, mut row) in m.row_iter_mut().enumerate() {
            row *= i as f64;
        });
        batch!(for element in m.iter_mut().step_by(2) {
            *element += 0.5;
        });
        let mut corner = m.view_mut((2, 1), (7, 7));
        let mut columns = corner.column_iter_mut();
        columns.next().unwrap().fill(0.0);
        columns.next_back().unwrap().fill(1.0);
        batch!(for mut column in columns {
            column[1] = column.sum();
        });
        batch!(for row in m.row_iter() {
            sums.push(row.sum());
        });
        anywhere::batch!(for element in m.rows(1, 2) {
            sums.push(*element);
        });
        sums
    });
}

#[test]
fn broadcasts() {
    let (x, mut m, mut dot) = (floats(12), matrix(), 0.0);
    broadcast!(min_batch = 1, m.column_mut(2) = 2.0 * x);
    let (v, before) = (DVector::from_vec(x.clone()), m.clone());
    broadcast!(min_batch = 1, m += before * before);
    broadcast!(dot += v * x);
    assert_eq!(before.column(2), 2.0 * &v);
    assert_eq!((m, dot), (&before + before.component_mul(&before), v.dot(&v)));

    let (gravity, mut speeds) = (Vector3::new(0.0, 0.0, -1.0), vec![Vector3::x(); 3]);
    broadcast!(speeds += gravity);
    assert_eq!(speeds, [Vector3::new(1.0, 0.0, -1.0); 3]);
}

#[test]
fn conflicts_and_bounds() {
    assert_panics("conflict on `m`", || {
        let mut m = matrix();
        batch!(
            min_batch = 1,
            for i in 0..9 {
                meet();
                m.row_mut(i).fill(0.0);
                m.column_mut(i).fill(1.0);
            }
        );
    });
    assert_panics("the len is 12 but the index is 12", || {
        let mut m = matrix();
        batch!(
            min_batch = 1,
            for j in 0..9 {
                meet();
                m[(12, j)] = 0.0;
            }
        );
    });
}
