//! Dense matrices.

use ndarray::Array2;

use crate::data::{array, columns, row_starts, rows, values};
use crate::report::Nests;
use crate::twin::twin;

pub fn time(table: &mut Nests) {
    twin!(table, "matmul i-j-k", "{n}x{n}", for n in [24, 150],
    (c: &mut [f64] = vec![0.0; n * n], a: &[f64] = &values(n * n), b: &[f64] = &values(n * n), n: usize = n) {
        batch!(for i in 0..n {
            for j in 0..n {
                let mut sum = 0.0;
                for k in 0..n {
                    sum += a[i * n + k] * b[k * n + j];
                }
                c[i * n + j] = sum;
            }
        });
    });

    twin!(table, "matmul i-k-j", "{n}x{n}", for n in [24, 200],
    (c: &mut [f64] = vec![0.0; n * n], a: &[f64] = &values(n * n), b: &[f64] = &values(n * n), n: usize = n) {
        batch!(for i in 0..n {
            for k in 0..n {
                for j in 0..n {
                    c[i * n + j] += a[i * n + k] * b[k * n + j];
                }
            }
        });
    });

    twin!(table, "matmul nested", "{n}x{n}", for n in [24, 150],
    (c: &mut [Vec<f64>] = rows(n), a: &[Vec<f64>] = &rows(n), b: &[Vec<f64>] = &rows(n), n: usize = n) {
        batch!(for i in 0..n {
            for k in 0..n {
                for j in 0..n {
                    c[i][j] += a[i][k] * b[k][j];
                }
            }
        });
    });

    twin!(table, "matmul ndarray", "{n}x{n}", for n in [24, 150],
    (c: &mut Array2<f64> = array((n, n)), a: &Array2<f64> = &array((n, n)), b: &Array2<f64> = &array((n, n)),
        n: usize = n) {
        batch!(for i in 0..n {
            for k in 0..n {
                for j in 0..n {
                    c[[i, j]] += a[[i, k]] * b[[k, j]];
                }
            }
        });
    });

    twin!(table, "matvec", "{h}x{w}", for (h, w) in [(48, 48), (1000, 1000)],
    (y: &mut [f64] = vec![0.0; h], a: &[f64] = &values(h * w), x: &[f64] = &values(w), h: usize = h, w: usize = w) {
        batch!(for i in 0..h {
            let mut sum = 0.0;
            for j in 0..w {
                sum += a[i * w + j] * x[j];
            }
            y[i] = sum;
        });
    });

    twin!(table, "softmax", "{h}x{w}", for (h, w) in [(16, 32), (500, 500)],
    (y: &mut [f64] = vec![0.0; h * w], x: &[f64] = &values(h * w), h: usize = h, w: usize = w) {
        batch!(for i in 0..h {
            let mut top = f64::NEG_INFINITY;
            for j in 0..w {
                top = top.max(x[i * w + j]);
            }
            let mut sum = 0.0;
            for j in 0..w {
                y[i * w + j] = (x[i * w + j] - top).exp();
                sum += y[i * w + j];
            }
            for j in 0..w {
                y[i * w + j] /= sum;
            }
        });
    });

    twin!(table, "entropy", "{h}x{w}", for (h, w) in [(16, 32), (400, 500)],
    (y: &mut [f64] = vec![0.0; h], x: &[f64] = &values(h * w), h: usize = h, w: usize = w) {
        batch!(for i in 0..h {
            let mut sum = 0.0;
            for j in 0..w {
                let p = x[i * w + j] + 1e-3;
                sum -= p * p.ln();
            }
            y[i] = sum;
        });
    });

    twin!(table, "sparse rows", "{n}, {most} at most", for (n, most) in [(200, 12), (20_000, 40)],
    (y: &mut [f64] = vec![0.0; n], starts: &[usize] = &row_starts(n, most), columns: &[u32] = &columns(starts[n], n),
        entries: &[f64] = &values(starts[n]), x: &[f64] = &values(n)) {
        batch!(for i in 0..y.len() {
            let mut sum = 0.0;
            for k in starts[i]..starts[i + 1] {
                sum += entries[k] * x[columns[k] as usize];
            }
            y[i] = sum;
        });
    });

    twin!(table, "transpose", "{h}x{w}", for (h, w) in [(40, 56), (900, 1100)],
    (t: &mut [f64] = vec![0.0; h * w], a: &[f64] = &values(h * w), h: usize = h, w: usize = w) {
        batch!(for i in 0..h {
            for j in 0..w {
                t[j * h + i] = a[i * w + j];
            }
        });
    });

    twin!(table, "column sweep", "{h}x{w}", for (h, w) in [(40, 56), (500, 1100)],
    (u: &mut [f64] = values(h * w), f: &[f64] = &values(h * w), h: usize = h, w: usize = w) {
        batch!(for j in 0..w {
            for i in 1..h {
                u[i * w + j] = 0.5 * u[(i - 1) * w + j] + f[i * w + j];
            }
        });
    });
}
