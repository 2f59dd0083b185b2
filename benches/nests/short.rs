//! Loops of 64 elements in all, where the cost of a call shows.

use ndarray::Array2;

use crate::data::{array, values};
use crate::report::Short;
use crate::twin::twin;

pub fn time(table: &mut Short) {
    twin!(table, "axpy", "{n}", for n in [64],
    (y: &mut [f64] = values(n), x: &[f64] = &values(n), a: f64 = 0.5) {
        batch!(for i in 0..y.len() {
            y[i] += a * x[i];
        });
    });

    twin!(table, "dot", "{n}", for n in [64],
    (result: &mut [f64; 1] = [0.0], x: &[f64] = &values(n), y: &[f64] = &values(n)) {
        let mut sum = 0.0;
        batch!(for i in 0..x.len() {
            sum += x[i] * y[i];
        });
        result[0] = sum;
    });

    twin!(table, "exp", "{n}", for n in [64],
    (y: &mut [f64] = vec![0.0; n], x: &[f64] = &values(n)) {
        batch!(for i in 0..y.len() {
            y[i] = x[i].exp();
        });
    });

    twin!(table, "sin", "{n}", for n in [64],
    (y: &mut [f64] = vec![0.0; n], x: &[f64] = &values(n)) {
        batch!(for i in 0..y.len() {
            y[i] = x[i].sin();
        });
    });

    twin!(table, "stencil", "{n}x{n}", for n in [8],
    (v: &mut [f64] = vec![0.0; h * w], h: usize = n + 2, w: usize = n + 2, u: &[f64] = &values(h * w)) {
        batch!(for i in 1..h - 1 {
            for j in 1..w - 1 {
                v[i * w + j] =
                    0.25 * (u[(i - 1) * w + j] + u[(i + 1) * w + j] + u[i * w + j - 1] + u[i * w + j + 1]);
            }
        });
    });

    twin!(table, "matvec", "{n}x{n}", for n in [8],
    (y: &mut [f64] = vec![0.0; n], a: &[f64] = &values(n * n), x: &[f64] = &values(n), n: usize = n) {
        batch!(for i in 0..n {
            let mut sum = 0.0;
            for j in 0..n {
                sum += a[i * n + j] * x[j];
            }
            y[i] = sum;
        });
    });

    twin!(table, "column sweep", "{n}x{n}", for n in [8],
    (u: &mut [f64] = values(h * w), h: usize = n + 1, w: usize = n, f: &[f64] = &values(h * w)) {
        batch!(for j in 0..w {
            for i in 1..h {
                u[i * w + j] = 0.5 * u[(i - 1) * w + j] + f[i * w + j];
            }
        });
    });

    twin!(table, "ndarray update", "{n}x{n}", for n in [8],
    (a: &mut Array2<f64> = array((n, n)), b: &Array2<f64> = &array((n, n)), n: usize = n) {
        batch!(for i in 0..n {
            for j in 0..n {
                a[[i, j]] += 0.5 * b[[i, j]];
            }
        });
    });

    twin!(table, "grid copy", "{n}x{n}", for n in [8],
    (y: &mut [f64] = vec![0.0; n * n], x: &[f64] = &values(n * n), h: usize = n, w: usize = n) {
        batch!(for (i, j) in batch::grid((0..h, 0..w)) {
            y[i * w + j] = x[i * w + j];
        });
    });
}
