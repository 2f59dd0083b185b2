//! The plain loop and `batch!`. Both are the same text, with no options but what a loop needs.

use std::hint::black_box;

use batch::batch;

use super::pieces::{dot_in_lanes, escape_count, near_before, row_times};
use super::{Bins, Kernels};
use crate::sparse::{Csr, Solver, Steps};

/// Drops the options, and leaves the loop as it is.
macro_rules! plain {
    (for $($rest:tt)*) => { for $($rest)* };
    ($option:tt $($rest:tt)*) => { plain!($($rest)*) };
}

macro_rules! contender {
    ($name:ident, $run:ident) => {
        pub struct $name;

        impl Kernels for $name {
            fn forced(&mut self, len: usize) {
                $run!(
                    min_batch = 1,
                    for i in 0..len {
                        black_box(i);
                    }
                );
            }

            fn empty(&mut self, len: usize) {
                $run!(for i in 0..len {
                    black_box(i);
                });
            }

            fn axpy(&mut self, a: f64, x: &[f64], y: &mut [f64]) {
                $run!(for i in 0..y.len() {
                    y[i] += a * x[i];
                });
            }

            fn triad(&mut self, a: f64, x: &[f64], z: &[f64], y: &mut [f64]) {
                $run!(for i in 0..y.len() {
                    y[i] = x[i] + a * z[i];
                });
            }

            fn dot(&mut self, x: &[f64], z: &[f64]) -> f64 {
                let mut sum = 0.0;
                $run!(for i in 0..x.len() {
                    sum += x[i] * z[i];
                });
                sum
            }

            fn sin(&mut self, x: &[f64], y: &mut [f64]) {
                $run!(for i in 0..y.len() {
                    y[i] = x[i].sin();
                });
            }

            fn stencil_2d(&mut self, n: usize, x: &[f64], y: &mut [f64]) {
                $run!(for i in 1..n - 1 {
                    for j in 1..n - 1 {
                        let at = i * n + j;
                        y[at] = 0.2 * (x[at] + x[at - 1] + x[at + 1] + x[at - n] + x[at + n]);
                    }
                });
            }

            fn stencil_3d(&mut self, n: usize, x: &[f64], y: &mut [f64]) {
                $run!(for i in 1..n - 1 {
                    for j in 1..n - 1 {
                        for k in 1..n - 1 {
                            let at = (i * n + j) * n + k;
                            let in_plane = x[at] + x[at - 1] + x[at + 1] + x[at - n] + x[at + n];
                            y[at] = 0.125 * (in_plane + x[at - n * n] + x[at + n * n]);
                        }
                    }
                });
            }

            fn dense(&mut self, matrix: &[f64], x: &[f64], y: &mut [f64]) {
                let n = x.len();
                $run!(for i in 0..n {
                    y[i] = dot_in_lanes(&matrix[i * n..(i + 1) * n], x);
                });
            }

            fn sparse(&mut self, matrix: &Csr, x: &[f64], y: &mut [f64]) {
                let (starts, columns, values) = matrix.parts();
                $run!(for i in 0..y.len() {
                    y[i] = row_times((starts, columns, values), i, x);
                });
            }

            fn columns(&mut self, n: usize, x: &[f64], y: &mut [f64]) {
                $run!(for j in 0..n {
                    let mut above = y[j];
                    for i in 1..n {
                        above = 0.5 * above + x[i * n + j];
                        y[i * n + j] = above;
                    }
                });
            }

            fn histogram(&mut self, keys: &[u8], bins: &mut Bins) {
                $run!(
                    accumulate(bins),
                    for i in 0..keys.len() {
                        bins[usize::from(keys[i])] += 1;
                    }
                );
            }

            fn triangle(&mut self, x: &[f64], y: &mut [f64]) {
                $run!(for i in 0..y.len() {
                    y[i] = near_before(x, i);
                });
            }

            fn mandelbrot(&mut self, n: usize, y: &mut [f64]) {
                $run!(for i in 0..n {
                    for j in 0..n {
                        y[i * n + j] = escape_count(n, i, j);
                    }
                });
            }

            fn solve(&mut self, matrix: &Csr, b: &[f64], solver: &mut Solver) {
                solver.solve(self, matrix, b);
            }
        }

        impl Steps for $name {
            fn product(&mut self, matrix: &Csr, p: &[f64], q: &mut [f64]) -> f64 {
                let (starts, columns, values) = matrix.parts();
                let mut sum = 0.0;
                $run!(for i in 0..q.len() {
                    q[i] = row_times((starts, columns, values), i, p);
                    sum += p[i] * q[i];
                });
                sum
            }

            fn descend(&mut self, alpha: f64, p: &[f64], q: &[f64], x: &mut [f64], r: &mut [f64]) -> f64 {
                let mut sum = 0.0;
                $run!(for i in 0..x.len() {
                    x[i] += alpha * p[i];
                    r[i] -= alpha * q[i];
                    sum += r[i] * r[i];
                });
                sum
            }

            fn turn(&mut self, beta: f64, r: &[f64], p: &mut [f64]) {
                $run!(for i in 0..p.len() {
                    p[i] = r[i] + beta * p[i];
                });
            }
        }
    };
}

contender!(Plain, plain);
contender!(Batch, batch);
