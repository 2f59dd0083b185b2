//! ndarray's arrays and views, as headers and as written arrays.

use ndarray::{Array, Array1, Array2, Array3, ArrayRef2, ArrayViewMut1, Axis, IxDyn, ShapeBuilder, s};
use test_support::{floats, keys, permutation, same};

fn table(rows: usize, columns: usize) -> Array2<f64> {
    Array::from_shape_vec((rows, columns), floats(rows * columns)).unwrap()
}

/// Row-major, column-major, and reversed with gaps.
fn layouts(rows: usize, columns: usize) -> [Array2<f64>; 3] {
    let column_major = Array::from_shape_vec((rows, columns).f(), floats(rows * columns)).unwrap();
    [table(rows, columns), column_major, table(2 * rows, columns + 1).slice_move(s![..;-2, 1..])]
}

#[test]
fn a_stencil_on_every_layout() {
    same!({
        layouts(11, 8).map(|mut next| {
            let old = table(11, 8);
            batch!(for i in 1..next.nrows() - 1 {
                for j in 1..next.dim().1 - 1 {
                    next[[i, j]] += old[[i - 1, j]] - old[(i, j + 1)];
                }
            });
            batch!(for j in 0..8 {
                for i in 1..next.shape()[0] {
                    next[(i, j)] += next[(i - 1, j)];
                }
            });
            next.into_iter().collect::<Vec<_>>()
        })
    });
}

#[test]
fn views_and_references_as_arguments() {
    same!({
        fn ramp(mut line: ArrayViewMut1<'_, f64>) {
            batch!(for i in 0..line.len() {
                line[i] += i as f64;
            });
        }
        fn shift(a: &mut ArrayRef2<f64>) {
            batch!(for i in 0..a.nrows() {
                a[[i, 0]] = a[[i, 1]];
            });
        }
        let mut a = table(12, 3);
        ramp(a.column_mut(1));
        shift(&mut a.slice_mut(s![2.., ..]));
        a.into_iter().collect::<Vec<_>>()
    });
}

#[test]
fn three_axes_collapsed_and_not() {
    same!({
        let mut u = Array3::<f64>::zeros((3, 9, 4));
        batch!(
            collapse = 3,
            for i in 0..3 {
                for j in 0..9 {
                    for k in 0..4 {
                        u[[i, j, k]] = (100 * i + 10 * j + k) as f64;
                    }
                }
            }
        );
        batch!(for j in 0..9 {
            for i in 1..3 {
                for k in 0..4 {
                    u[[i, j, k]] -= u[[i - 1, j, k]];
                }
            }
        });
        batch!(for point in batch::grid((0..3, 1..8, 0..4)) {
            u[point] *= point.1 as f64;
        });
        u.into_iter().collect::<Vec<_>>()
    });
}

#[test]
fn a_dynamic_number_of_axes() {
    same!({
        let mut a = Array::<usize, _>::zeros(IxDyn(&[10, 3]));
        batch!(for i in 0..10 {
            for j in 0..3 {
                a[[i, j]] = i * j;
            }
        });
        a.into_iter().collect::<Vec<_>>()
    });
}

#[test]
fn a_shared_array_is_copied_before_it_is_written() {
    same!({
        let original = table(10, 2).into_shared();
        let mut copy = original.clone();
        batch!(for i in 0..10 {
            copy[[i, 1]] = 0.5;
        });
        (original.sum(), copy.sum())
    });
}

#[test]
fn elimination_reads_the_pivot_row() {
    same!({
        layouts(10, 10).map(|mut a| {
            for k in 0..3 {
                batch!(for i in k + 1..10 {
                    for j in k + 1..10 {
                        a[[i, j]] -= a[[i, k]] * a[[k, j]];
                    }
                });
            }
            a.into_iter().collect::<Vec<_>>()
        })
    });
}

#[test]
fn elements_in_logical_order() {
    same!({
        layouts(5, 7).map(|mut a| {
            let (other, mut order) = (table(5, 7), Vec::new());
            batch!(for (k, (v, w)) in a.iter_mut().zip(other.iter()).enumerate() {
                *v += w * k as f64;
            });
            batch!(for v in &mut a {
                *v -= 1.0;
            });
            batch!(for v in &a {
                order.push(*v);
            });
            order
        })
    });
}

#[test]
fn indexed_elements() {
    same!({
        layouts(5, 7).map(|mut a| {
            let mut transposed = Array2::<f64>::zeros((7, 5));
            batch!(for ((i, j), v) in a.indexed_iter_mut() {
                *v += (10 * i + j) as f64;
            });
            batch!(for ((i, j), &v) in a.indexed_iter() {
                transposed[[j, i]] = v;
            });
            transposed.into_iter().collect::<Vec<_>>()
        })
    });
}

#[test]
fn subviews_along_an_axis() {
    same!({
        layouts(6, 9).map(|mut a| {
            let mut sums = Array1::<f64>::zeros(9);
            batch!(for (i, mut row) in a.axis_iter_mut(Axis(0)).enumerate() {
                row *= i as f64;
                row[0] = 1.0;
            });
            batch!(for (j, column) in a.axis_iter(Axis(1)).enumerate() {
                sums[j] = column.sum();
            });
            batch!(for (mut column, sum) in a.columns_mut().into_iter().zip(&sums) {
                column -= *sum;
            });
            batch!(for mut row in a.outer_iter_mut().rev().skip(1) {
                row.swap(0, 1);
            });
            a.into_iter().collect::<Vec<_>>()
        })
    });
}

#[test]
fn arrays_in_a_vec() {
    same!({
        let mut fields = vec![table(10, 3); 2];
        batch!(for i in 1..10 {
            for j in 0..3 {
                fields[1][[i, j]] += fields[0][[i - 1, j]];
            }
        });
        batch!(for f in 0..2 {
            fields[f][[0, 0]] = f as f64;
            fields[f].mapv_inplace(f64::abs);
        });
        Vec::from_iter(fields.into_iter().flatten())
    });
}

#[test]
fn few_updates_of_a_large_array_in_any_layout() {
    same!({
        let (key, mut grid) = (keys(90, 20), ndarray::Array3::<f64>::zeros((20, 30, 40)).reversed_axes());
        let mut dynamic = ndarray::ArrayD::<u32>::zeros(vec![70, 90]);
        batch!(
            accumulate(grid, dynamic),
            for i in 0..30 {
                let index = [key[i] + 50, i % 2];
                grid[(key[i] + 20, key[30 + i], key[60 + i])] += 0.1 * i as f64;
                dynamic[&index[..]] += 1;
            }
        );
        let used =
            Vec::from_iter(grid.indexed_iter().filter(|(_, sum)| **sum != 0.0).map(|(at, sum)| (at, *sum)));
        (used, Vec::from_iter(dynamic))
    });
}

#[test]
fn scatter_and_accumulate() {
    same!({
        let (to, key, mut a, mut counts) =
            (permutation(30), keys(60, 4), table(30, 2), Array2::<u32>::zeros((4, 4)));
        batch!(
            scatter(a),
            accumulate(counts),
            for i in 0..30 {
                a[[to[i], 1]] = i as f64;
                counts[[key[i], key[30 + i]]] += 1;
            }
        );
        (Vec::from_iter(a), Vec::from_iter(counts))
    });
}

#[test]
fn an_array_under_a_false_guard_need_not_exist() {
    struct Level {
        line: ndarray::Array1<usize>,
        grid: ndarray::Array2<usize>,
    }

    same!({
        let mut levels = [Level { line: ndarray::Array1::zeros(40), grid: ndarray::Array2::zeros((3, 40)) }];
        let coarser = |k: usize| k.saturating_sub(1);
        for k in 0..2 {
            batch!(for i in 0..40 {
                if k > 0 {
                    levels[coarser(k)].line[i] += i;
                }
            });
            batch!(for i in 0..40 {
                if k > 0 {
                    levels[k - 1].grid[[1, i]] += i;
                }
            });
        }
        levels.map(|level| (level.line.to_vec(), level.grid.sum()))
    });
}

#[test]
#[allow(clippy::useless_conversion)]
fn into_iter_may_follow_an_arrays_iterator() {
    test_support::same!({
        let mut a = ndarray::Array2::<usize>::zeros((40, 3));
        batch!(for (i, mut row) in a.axis_iter_mut(ndarray::Axis(0)).into_iter().enumerate() {
            row[0] = i;
        });
        batch!(for ((i, j), value) in a.indexed_iter_mut().into_iter() {
            *value += i * j;
        });
        a
    });
}
