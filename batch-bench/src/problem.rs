//! A kernel's data, the same for every contender.

use std::hint::black_box;

use crate::case::{Case, Kernel};
use crate::contender::{Bins, Kernels};
use crate::sparse::{Csr, Solver};

pub struct Problem {
    kernel: Kernel,
    /// The length of a vector, or the side of a square or cube.
    n: usize,
    x: Vec<f64>,
    z: Vec<f64>,
    y: Vec<f64>,
    keys: Vec<u8>,
    bins: Bins,
    matrix: Csr,
    solver: Solver,
    sum: f64,
}

/// Values in `0..1` without a pattern that a branch predictor could learn.
fn noise(len: usize, seed: u64) -> impl Iterator<Item = f64> {
    (0..len as u64).map(move |at| {
        let mixed = (at + (seed << 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        f64::from((mixed >> 40) as u32) / f64::from(1 << 24)
    })
}

impl Problem {
    pub fn new(case: Case) -> Self {
        use Kernel::*;
        let (kernel, elements) = (case.kernel, case.elements());
        let n = match kernel {
            Stencil2d | Dense | Columns | Mandelbrot | Solve => elements.isqrt(),
            Stencil3d => (elements as f64).cbrt().round() as usize,
            Sparse => (elements / 5).isqrt(),
            Triangle => (2 * elements).isqrt(),
            _ => elements,
        };
        let (x_len, z_len, y_len) = match kernel {
            Forced | Empty | Histogram => (0, 0, 0),
            Axpy | Sin | Triangle => (n, 0, n),
            Triad => (n, n, n),
            Dot => (n, n, 0),
            Stencil2d | Sparse | Columns => (n * n, 0, n * n),
            Stencil3d => (n * n * n, 0, n * n * n),
            Dense => (n, n * n, n),
            Mandelbrot => (0, 0, n * n),
            Solve => (n * n, 0, 0),
        };
        Self {
            kernel,
            n,
            x: noise(x_len, 1).collect(),
            z: noise(z_len, 2).collect(),
            y: vec![1.0; y_len],
            keys: noise(if kernel == Histogram { n } else { 0 }, 3).map(|key| (key * 256.0) as u8).collect(),
            bins: [0; _],
            matrix: Csr::diffusion(if matches!(kernel, Sparse | Solve) { n } else { 0 }),
            solver: Solver::new(if kernel == Solve { n * n } else { 0 }),
            sum: 0.0,
        }
    }

    /// Runs the kernel this many times. The compiler sees neither the arguments nor what becomes of the results.
    pub fn run(&mut self, contender: &mut dyn Kernels, calls: u64) {
        let Self { kernel, n, x, z, y, keys, bins, matrix, solver, sum } = self;
        let (contender, n) = (black_box(contender), *n);
        macro_rules! repeat {
            ($call:expr) => {
                (0..calls).for_each(|_| $call)
            };
        }
        match kernel {
            Kernel::Forced => repeat!(contender.forced(n)),
            Kernel::Empty => repeat!(contender.empty(n)),
            Kernel::Axpy => repeat!(contender.axpy(0.5, x, y)),
            Kernel::Triad => repeat!(contender.triad(0.5, x, z, y)),
            Kernel::Dot => repeat!(*sum = contender.dot(x, z)),
            Kernel::Sin => repeat!(contender.sin(x, y)),
            Kernel::Stencil2d => repeat!(contender.stencil_2d(n, x, y)),
            Kernel::Stencil3d => repeat!(contender.stencil_3d(n, x, y)),
            Kernel::Dense => repeat!(contender.dense(z, x, y)),
            Kernel::Sparse => repeat!(contender.sparse(matrix, x, y)),
            Kernel::Columns => repeat!(contender.columns(n, x, y)),
            Kernel::Histogram => repeat!(contender.histogram(keys, bins)),
            Kernel::Triangle => repeat!(contender.triangle(x, y)),
            Kernel::Mandelbrot => repeat!(contender.mandelbrot(n, y)),
            Kernel::Solve => repeat!(contender.solve(matrix, x, solver)),
        }
    }

    /// Clears the outputs, so that the next call's checksum does not depend on earlier calls.
    pub fn reset(&mut self) {
        self.y.fill(1.0);
        self.bins.fill(0);
        self.solver.x.fill(0.0);
        self.sum = 0.0;
    }

    /// A sum of every output, weighted by position so that a value in the wrong place shows.
    pub fn checksum(&self) -> f64 {
        let outputs = self.y.iter().chain(&self.solver.x).copied().chain(self.bins.map(f64::from));
        self.sum
            + outputs.enumerate().map(|(at, value)| value * f64::from(1 + (at as u32 & 1023))).sum::<f64>()
    }
}
