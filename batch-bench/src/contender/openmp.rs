//! Calls into `openmp/kernels.c`. Each wrapper slices its arguments to the lengths that the C code uses.

use std::ffi::c_int;

use super::{Bins, Kernels};
use crate::case::Kernel;
use crate::sparse::{Csr, GOAL, Solver};

#[repr(C)]
struct RawCsr {
    rows: usize,
    starts: *const u32,
    columns: *const u32,
    values: *const f64,
}

impl From<&Csr> for RawCsr {
    fn from(matrix: &Csr) -> Self {
        let (starts, columns, values) = matrix.parts();
        Self {
            rows: matrix.rows(),
            starts: starts.as_ptr(),
            columns: columns.as_ptr(),
            values: values.as_ptr(),
        }
    }
}

type In = *const f64;
type Out = *mut f64;

unsafe extern "C" {
    safe fn omp_get_max_threads() -> c_int;
    safe fn openmp_empty(n: usize);
    fn openmp_axpy(n: usize, a: f64, x: In, y: Out);
    fn openmp_triad(n: usize, a: f64, x: In, z: In, y: Out);
    fn openmp_dot(n: usize, x: In, z: In, lane_shares: usize) -> f64;
    fn openmp_sin(n: usize, x: In, y: Out);
    fn openmp_stencil_2d(n: usize, x: In, y: Out);
    fn openmp_stencil_3d(n: usize, x: In, y: Out);
    fn openmp_dense(n: usize, matrix: In, x: In, y: Out, in_lanes: c_int);
    fn openmp_sparse(matrix: RawCsr, x: In, y: Out);
    fn openmp_columns(n: usize, x: In, y: Out);
    fn openmp_histogram(n: usize, keys: *const u8, bins: *mut u32);
    fn openmp_triangle(n: usize, x: In, y: Out, on_demand: c_int, as_float: c_int);
    fn openmp_mandelbrot(n: usize, y: Out, on_demand: c_int);
    fn openmp_solve(matrix: RawCsr, goal: f64, b: In, x: Out, r: Out, p: Out, q: Out);
}

#[derive(Default)]
pub struct OpenMp {
    /// Its bits are the last arguments of the kernels that come in several versions.
    setting: c_int,
}

impl Kernels for OpenMp {
    fn settings(&self, kernel: Kernel) -> usize {
        match kernel {
            Kernel::Dot | Kernel::Dense | Kernel::Mandelbrot => 2,
            Kernel::Triangle => 4,
            _ => 1,
        }
    }

    fn choose(&mut self, setting: usize) {
        self.setting = setting as c_int;
    }

    fn empty(&mut self, len: usize) {
        openmp_empty(len);
    }

    fn axpy(&mut self, a: f64, x: &[f64], y: &mut [f64]) {
        // SAFETY: both have this length.
        unsafe { openmp_axpy(y.len(), a, x[..y.len()].as_ptr(), y.as_mut_ptr()) }
    }

    fn triad(&mut self, a: f64, x: &[f64], z: &[f64], y: &mut [f64]) {
        // SAFETY: all have this length.
        unsafe { openmp_triad(y.len(), a, x[..y.len()].as_ptr(), z[..y.len()].as_ptr(), y.as_mut_ptr()) }
    }

    fn dot(&mut self, x: &[f64], z: &[f64]) -> f64 {
        let lane_shares = (self.setting * omp_get_max_threads()) as usize;
        // SAFETY: both have this length.
        unsafe { openmp_dot(x.len(), x.as_ptr(), z[..x.len()].as_ptr(), lane_shares) }
    }

    fn sin(&mut self, x: &[f64], y: &mut [f64]) {
        // SAFETY: both have this length.
        unsafe { openmp_sin(y.len(), x[..y.len()].as_ptr(), y.as_mut_ptr()) }
    }

    fn stencil_2d(&mut self, n: usize, x: &[f64], y: &mut [f64]) {
        // SAFETY: both hold the square.
        unsafe { openmp_stencil_2d(n, x[..n * n].as_ptr(), y[..n * n].as_mut_ptr()) }
    }

    fn stencil_3d(&mut self, n: usize, x: &[f64], y: &mut [f64]) {
        // SAFETY: both hold the cube.
        unsafe { openmp_stencil_3d(n, x[..n * n * n].as_ptr(), y[..n * n * n].as_mut_ptr()) }
    }

    fn dense(&mut self, matrix: &[f64], x: &[f64], y: &mut [f64]) {
        let n = x.len();
        // SAFETY: the matrix holds the square, and the vectors its side.
        unsafe { openmp_dense(n, matrix[..n * n].as_ptr(), x.as_ptr(), y[..n].as_mut_ptr(), self.setting) }
    }

    fn sparse(&mut self, matrix: &Csr, x: &[f64], y: &mut [f64]) {
        let n = matrix.rows();
        // SAFETY: the vectors have an element for each row, and so for each column.
        unsafe { openmp_sparse(matrix.into(), x[..n].as_ptr(), y[..n].as_mut_ptr()) }
    }

    fn columns(&mut self, n: usize, x: &[f64], y: &mut [f64]) {
        // SAFETY: both hold the square.
        unsafe { openmp_columns(n, x[..n * n].as_ptr(), y[..n * n].as_mut_ptr()) }
    }

    fn histogram(&mut self, keys: &[u8], bins: &mut Bins) {
        // SAFETY: there is a bin for every byte.
        unsafe { openmp_histogram(keys.len(), keys.as_ptr(), bins.as_mut_ptr()) }
    }

    fn triangle(&mut self, x: &[f64], y: &mut [f64]) {
        // SAFETY: both have this length.
        unsafe {
            openmp_triangle(
                y.len(),
                x[..y.len()].as_ptr(),
                y.as_mut_ptr(),
                self.setting & 1,
                self.setting & 2,
            )
        }
    }

    fn mandelbrot(&mut self, n: usize, y: &mut [f64]) {
        // SAFETY: it holds the square.
        unsafe { openmp_mandelbrot(n, y[..n * n].as_mut_ptr(), self.setting) }
    }

    fn solve(&mut self, matrix: &Csr, b: &[f64], Solver { x, r, p, q }: &mut Solver) {
        let n = matrix.rows();
        let [x, r, p, q] = [x, r, p, q].map(|vector| vector[..n].as_mut_ptr());
        // SAFETY: the vectors have an element for each row, and so for each column.
        unsafe { openmp_solve(matrix.into(), GOAL, b[..n].as_ptr(), x, r, p, q) }
    }
}
