//! Rayon's parallel iterators: as they come, or with a tuned `with_min_len`.

use std::hint::black_box;

use rayon::prelude::*;

use super::pieces::{self, Unchecked};
use super::{Bins, Kernels};
use crate::case::Kernel;
use crate::sparse::{Csr, Solver, Steps};

/// The pieces for each thread that tuning tries. Zero stands for no split at all.
const PIECES: [usize; 3] = [0, 1, 16];
/// The tuned reductions take their elements in blocks of this many, so that each block vectorises.
const BLOCK: usize = 1024;

pub struct Rayon {
    /// The most pieces of a loop, if it is tuned.
    pieces: Option<usize>,
}

impl Rayon {
    pub fn untuned() -> Self {
        Self { pieces: None }
    }

    pub fn tuned() -> Self {
        Self { pieces: Some(1) }
    }

    fn split<I: IndexedParallelIterator>(&self, items: I) -> rayon::iter::MinLen<I> {
        let min_len = self.pieces.map_or(1, |pieces| items.len() / pieces);
        items.with_min_len(min_len)
    }
}

impl Kernels for Rayon {
    fn settings(&self, kernel: Kernel) -> usize {
        if self.pieces.is_some() && kernel != Kernel::Forced { PIECES.len() } else { 1 }
    }

    fn choose(&mut self, setting: usize) {
        self.pieces = self.pieces.map(|_| (PIECES[setting] * rayon::current_num_threads()).max(1));
    }

    fn forced(&mut self, len: usize) {
        Self { pieces: self.pieces.map(|_| rayon::current_num_threads()) }.empty(len);
    }

    fn empty(&mut self, len: usize) {
        self.split((0..len).into_par_iter()).for_each(|i| _ = black_box(i));
    }

    fn axpy(&mut self, a: f64, x: &[f64], y: &mut [f64]) {
        self.split(y.par_iter_mut().zip(x)).for_each(move |(y, x)| *y += a * x);
    }

    fn triad(&mut self, a: f64, x: &[f64], z: &[f64], y: &mut [f64]) {
        self.split(y.par_iter_mut().zip(x).zip(z)).for_each(move |((y, x), z)| *y = x + a * z);
    }

    fn dot(&mut self, x: &[f64], z: &[f64]) -> f64 {
        if self.pieces.is_none() {
            return x.par_iter().zip(z).map(|(x, z)| x * z).sum();
        }
        self.split(x.par_chunks(BLOCK).zip(z.par_chunks(BLOCK)))
            .map(|(x, z)| pieces::dot_in_lanes(x, z))
            .sum()
    }

    fn sin(&mut self, x: &[f64], y: &mut [f64]) {
        self.split(y.par_iter_mut().zip(x)).for_each(|(y, x)| *y = x.sin());
    }

    fn stencil_2d(&mut self, n: usize, x: &[f64], y: &mut [f64]) {
        let rows = y[n..(n - 1) * n].par_chunks_exact_mut(n).enumerate();
        self.split(rows).for_each(move |(i, row)| pieces::stencil_row(n, i + 1, x, row));
    }

    fn stencil_3d(&mut self, n: usize, x: &[f64], y: &mut [f64]) {
        let planes = y[n * n..(n - 1) * n * n].par_chunks_exact_mut(n * n).enumerate();
        self.split(planes).for_each(move |(i, plane)| pieces::stencil_plane(n, i + 1, x, plane));
    }

    fn dense(&mut self, matrix: &[f64], x: &[f64], y: &mut [f64]) {
        let rows = y.par_iter_mut().zip(matrix.par_chunks_exact(x.len()));
        self.split(rows).for_each(move |(y, row)| *y = pieces::dot_in_lanes(row, x));
    }

    fn sparse(&mut self, matrix: &Csr, x: &[f64], y: &mut [f64]) {
        let parts = matrix.parts();
        self.split(y.par_iter_mut().enumerate()).for_each(move |(i, y)| *y = pieces::row_times(parts, i, x));
    }

    fn columns(&mut self, n: usize, x: &[f64], y: &mut [f64]) {
        let y = &Unchecked::new(&mut y[..n * n]);
        // SAFETY: each column comes by once.
        self.split((0..n).into_par_iter()).for_each(move |j| unsafe { y.sweep_column(n, j, x) });
    }

    fn histogram(&mut self, keys: &[u8], bins: &mut Bins) {
        // Folding key by key would move the whole table for each.
        let block = keys.len().div_ceil(self.pieces.unwrap_or_else(rayon::current_num_threads));
        let counted = keys.par_chunks(block).map(pieces::count_keys).reduce_with(|mut bins, more| {
            pieces::add_bins(&mut bins, &more);
            bins
        });
        counted.inspect(|counted| pieces::add_bins(bins, counted));
    }

    fn triangle(&mut self, x: &[f64], y: &mut [f64]) {
        self.split(y.par_iter_mut().enumerate()).for_each(move |(i, y)| *y = pieces::near_before(x, i));
    }

    fn mandelbrot(&mut self, n: usize, y: &mut [f64]) {
        self.split(y.par_chunks_exact_mut(n).enumerate())
            .for_each(move |(i, row)| pieces::mandelbrot_row(n, i, row));
    }

    fn solve(&mut self, matrix: &Csr, b: &[f64], solver: &mut Solver) {
        solver.solve(self, matrix, b);
    }
}

impl Steps for Rayon {
    fn product(&mut self, matrix: &Csr, p: &[f64], q: &mut [f64]) -> f64 {
        let parts = matrix.parts();
        let terms = self.split(q.par_iter_mut().zip(p).enumerate()).map(move |(i, (q, own))| {
            *q = pieces::row_times(parts, i, p);
            own * *q
        });
        terms.sum()
    }

    fn descend(&mut self, alpha: f64, p: &[f64], q: &[f64], x: &mut [f64], r: &mut [f64]) -> f64 {
        let terms = self.split((x, r, p, q).into_par_iter()).map(move |(x, r, p, q)| {
            *x += alpha * p;
            *r -= alpha * q;
            *r * *r
        });
        terms.sum()
    }

    fn turn(&mut self, beta: f64, r: &[f64], p: &mut [f64]) {
        self.split(p.par_iter_mut().zip(r)).for_each(move |(p, r)| *p = r + beta * *p);
    }
}
