//! The kernels for pools that hand out ranges of indices. Each range runs as a loop over slices.

use std::hint::black_box;
use std::ops::Range;

use super::pieces::{self, Unchecked};
use super::{Bins, Kernels};
use crate::case::Kernel;
use crate::sparse::{Csr, Solver, Steps};

/// The rows that are taken at once on demand, as tuning tries them. Zero stands for one fixed share a thread.
const GRAINS: [usize; 3] = [0, 1, 16];

/// A pool of threads.
///
/// # Safety
///
/// The ranges of one call are disjoint and within `0..len`, and all work is over when it returns.
pub unsafe trait Pool {
    /// Gives each thread one even share.
    fn shares(&mut self, len: usize, work: impl Fn(Range<usize>) + Sync);
    /// Hands out ranges of `grain` indices on demand.
    fn on_demand(&mut self, len: usize, grain: usize, work: impl Fn(Range<usize>) + Sync);
    /// Adds up the results of even shares.
    fn sum(&mut self, len: usize, work: impl Fn(Range<usize>) -> f64 + Sync) -> f64;
    /// Adds the counts of even shares to `bins`.
    fn count(&mut self, len: usize, bins: &mut Bins, work: impl Fn(Range<usize>) -> Bins + Sync);
}

/// Share `index` of `shares` even ones.
pub fn share(len: usize, index: usize, shares: usize) -> Range<usize> {
    len * index / shares..len * (index + 1) / shares
}

pub struct Split<P> {
    pool: P,
    grain: usize,
}

impl<P: Pool> Split<P> {
    pub fn new(pool: P) -> Self {
        Self { pool, grain: 0 }
    }

    /// Calls `work` with ranges of rows, and the part of `y` that holds each.
    fn parts(&mut self, y: &mut [f64], width: usize, work: impl Fn(Range<usize>, &mut [f64]) + Sync) {
        let (rows, y) = (y.len() / width, Unchecked::new(y));
        let work = move |rows: Range<usize>| {
            // SAFETY: the pool's ranges are disjoint, and within the rows.
            work(rows.clone(), unsafe { y.part(rows.start * width..rows.end * width) })
        };
        match self.grain {
            0 => self.pool.shares(rows, work),
            grain => self.pool.on_demand(rows, grain, work),
        }
    }

    /// Calls `work` with each row of `y` and its index.
    fn rows(&mut self, y: &mut [f64], width: usize, work: impl Fn(usize, &mut [f64]) + Sync) {
        self.parts(y, width, move |rows, y| {
            rows.zip(y.chunks_exact_mut(width)).for_each(|(i, row)| work(i, row))
        });
    }

    /// Sets each element of `y` from its index.
    fn fill(&mut self, y: &mut [f64], value: impl Fn(usize) -> f64 + Sync) {
        self.parts(y, 1, move |indices, y| indices.zip(y).for_each(|(i, y)| *y = value(i)));
    }
}

impl<P: Pool> Kernels for Split<P> {
    fn settings(&self, kernel: Kernel) -> usize {
        if matches!(kernel, Kernel::Triangle | Kernel::Mandelbrot) { GRAINS.len() } else { 1 }
    }

    fn choose(&mut self, setting: usize) {
        self.grain = GRAINS[setting];
    }

    fn empty(&mut self, len: usize) {
        self.pool.shares(len, |indices| indices.for_each(|i| _ = black_box(i)));
    }

    fn axpy(&mut self, a: f64, x: &[f64], y: &mut [f64]) {
        self.parts(y, 1, move |at, y| y.iter_mut().zip(&x[at]).for_each(|(y, x)| *y += a * x));
    }

    fn triad(&mut self, a: f64, x: &[f64], z: &[f64], y: &mut [f64]) {
        self.parts(y, 1, move |at, y| {
            y.iter_mut().zip(&x[at.clone()]).zip(&z[at]).for_each(|((y, x), z)| *y = x + a * z);
        });
    }

    fn dot(&mut self, x: &[f64], z: &[f64]) -> f64 {
        self.pool.sum(x.len(), move |at| pieces::dot_in_lanes(&x[at.clone()], &z[at]))
    }

    fn sin(&mut self, x: &[f64], y: &mut [f64]) {
        self.parts(y, 1, move |at, y| y.iter_mut().zip(&x[at]).for_each(|(y, x)| *y = x.sin()));
    }

    fn stencil_2d(&mut self, n: usize, x: &[f64], y: &mut [f64]) {
        self.rows(&mut y[n..(n - 1) * n], n, move |i, row| pieces::stencil_row(n, i + 1, x, row));
    }

    fn stencil_3d(&mut self, n: usize, x: &[f64], y: &mut [f64]) {
        self.rows(&mut y[n * n..(n - 1) * n * n], n * n, move |i, plane| {
            pieces::stencil_plane(n, i + 1, x, plane)
        });
    }

    fn dense(&mut self, matrix: &[f64], x: &[f64], y: &mut [f64]) {
        self.fill(y, move |i| pieces::dot_in_lanes(&matrix[i * x.len()..][..x.len()], x));
    }

    fn sparse(&mut self, matrix: &Csr, x: &[f64], y: &mut [f64]) {
        let parts = matrix.parts();
        self.fill(y, move |i| pieces::row_times(parts, i, x));
    }

    fn columns(&mut self, n: usize, x: &[f64], y: &mut [f64]) {
        let y = Unchecked::new(&mut y[..n * n]);
        // SAFETY: each column comes by once.
        self.pool.shares(n, move |columns| columns.for_each(|j| unsafe { y.sweep_column(n, j, x) }));
    }

    fn histogram(&mut self, keys: &[u8], bins: &mut Bins) {
        self.pool.count(keys.len(), bins, move |at| pieces::count_keys(&keys[at]));
    }

    fn triangle(&mut self, x: &[f64], y: &mut [f64]) {
        self.fill(y, move |i| pieces::near_before(x, i));
    }

    fn mandelbrot(&mut self, n: usize, y: &mut [f64]) {
        self.rows(y, n, move |i, row| pieces::mandelbrot_row(n, i, row));
    }

    fn solve(&mut self, matrix: &Csr, b: &[f64], solver: &mut Solver) {
        solver.solve(self, matrix, b);
    }
}

impl<P: Pool> Steps for Split<P> {
    fn product(&mut self, matrix: &Csr, p: &[f64], q: &mut [f64]) -> f64 {
        let (parts, len, q) = (matrix.parts(), q.len(), Unchecked::new(q));
        self.pool.sum(len, move |at| {
            // SAFETY: the pool's ranges are disjoint, and within `q`.
            let q = unsafe { q.part(at.clone()) };
            let mut sum = 0.0;
            for ((i, q), own) in at.clone().zip(q).zip(&p[at]) {
                *q = pieces::row_times(parts, i, p);
                sum += own * *q;
            }
            sum
        })
    }

    fn descend(&mut self, alpha: f64, p: &[f64], q: &[f64], x: &mut [f64], r: &mut [f64]) -> f64 {
        let len = x.len();
        let (x, r) = (Unchecked::new(x), Unchecked::new(&mut r[..len]));
        self.pool.sum(len, move |at| {
            // SAFETY: the pool's ranges are disjoint, and within both.
            let [x, r] = [x, r].map(|vector| unsafe { vector.part(at.clone()) });
            x.iter_mut().zip(&p[at.clone()]).for_each(|(x, p)| *x += alpha * p);
            r.iter_mut().zip(&q[at]).for_each(|(r, q)| *r -= alpha * q);
            pieces::dot_in_lanes(r, r)
        })
    }

    fn turn(&mut self, beta: f64, r: &[f64], p: &mut [f64]) {
        self.parts(p, 1, move |at, p| p.iter_mut().zip(&r[at]).for_each(|(p, r)| *p = r + beta * *p));
    }
}
