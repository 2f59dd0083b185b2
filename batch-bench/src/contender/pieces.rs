//! The serial pieces that the Rust contenders share, written so that their inner loops have no bounds checks.

use std::ops::Range;

use super::Bins;

const ESCAPE_LIMIT: u32 = 32;
const NEAR: f64 = 0.25;

/// A dot product with eight partial sums, which the compiler may vectorise as it may not a single sum.
#[inline(always)]
pub fn dot_in_lanes(x: &[f64], z: &[f64]) -> f64 {
    let ((x_groups, x_rest), (z_groups, z_rest)) = (x.as_chunks::<8>(), z.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (x, z) in x_groups.iter().zip(z_groups) {
        for lane in 0..8 {
            lanes[lane] += x[lane] * z[lane];
        }
    }
    x_rest.iter().zip(z_rest).map(|(x, z)| x * z).sum::<f64>() + lanes.iter().sum::<f64>()
}

/// Row `i` of the five-point stencil.
#[inline(always)]
pub fn stencil_row(n: usize, i: usize, x: &[f64], row: &mut [f64]) {
    let line = |start: usize| &x[start..][..n - 2];
    let at = i * n + 1;
    let (centre, west, east, north, south) =
        (line(at), line(at - 1), line(at + 1), line(at - n), line(at + n));
    for (j, y) in row[1..][..n - 2].iter_mut().enumerate() {
        *y = 0.2 * (centre[j] + west[j] + east[j] + north[j] + south[j]);
    }
}

/// Plane `i` of the seven-point stencil.
#[inline(always)]
pub fn stencil_plane(n: usize, i: usize, x: &[f64], plane: &mut [f64]) {
    let line = |start: usize| &x[start..][..n - 2];
    for j in 1..n - 1 {
        let at = (i * n + j) * n + 1;
        let (centre, west, east, north, south) =
            (line(at), line(at - 1), line(at + 1), line(at - n), line(at + n));
        let (below, above) = (line(at - n * n), line(at + n * n));
        for (k, y) in plane[j * n + 1..][..n - 2].iter_mut().enumerate() {
            *y = 0.125 * (centre[k] + west[k] + east[k] + north[k] + south[k] + below[k] + above[k]);
        }
    }
}

/// Row `i` of a sparse matrix times `x`.
#[inline(always)]
pub fn row_times((starts, columns, values): (&[u32], &[u32], &[f64]), i: usize, x: &[f64]) -> f64 {
    let entries = starts[i] as usize..starts[i + 1] as usize;
    let mut sum = 0.0;
    for (value, &column) in values[entries.clone()].iter().zip(&columns[entries]) {
        sum += value * x[column as usize];
    }
    sum
}

/// How many points before `i` are near it.
#[inline(always)]
pub fn near_before(x: &[f64], i: usize) -> f64 {
    let own = x[i];
    x[..i].iter().filter(|&&other| (own - other).abs() < NEAR).count() as f64
}

/// The steps that the point of pixel `(i, j)` takes to escape.
#[inline(always)]
pub fn escape_count(n: usize, i: usize, j: usize) -> f64 {
    let step = 1.0 / n as f64;
    let (re, im) = (2.5 * step * j as f64 - 2.0, 1.25 * step * i as f64);
    let (mut a, mut b, mut count) = (0.0, 0.0, 0);
    while count < ESCAPE_LIMIT && a * a + b * b <= 4.0 {
        (a, b) = (a * a - b * b + re, 2.0 * a * b + im);
        count += 1;
    }
    f64::from(count)
}

#[inline(always)]
pub fn mandelbrot_row(n: usize, i: usize, row: &mut [f64]) {
    row.iter_mut().enumerate().for_each(|(j, count)| *count = escape_count(n, i, j));
}

#[inline(always)]
pub fn count_keys(keys: &[u8]) -> Bins {
    let mut bins = [0; _];
    keys.iter().for_each(|&key| bins[usize::from(key)] += 1);
    bins
}

#[inline(always)]
pub fn add_bins(bins: &mut Bins, more: &Bins) {
    bins.iter_mut().zip(more).for_each(|(bin, more)| *bin += more);
}

/// A slice that several threads write, where the borrow checker cannot see that they keep apart.
#[derive(Clone, Copy)]
pub struct Unchecked(*mut f64);

// SAFETY: each use promises that threads keep apart.
unsafe impl Sync for Unchecked {}

impl Unchecked {
    pub fn new(slice: &mut [f64]) -> Self {
        Self(slice.as_mut_ptr())
    }

    /// # Safety
    ///
    /// The slice is live and has these indices, and nothing else uses them while the result lives.
    #[inline(always)]
    pub unsafe fn part<'a>(self, indices: Range<usize>) -> &'a mut [f64] {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts_mut(self.0.wrapping_add(indices.start), indices.len()) }
    }

    /// The recurrence down column `j`.
    ///
    /// # Safety
    ///
    /// The slice is live and has `n * n` elements, `j < n`, and no other thread uses that column.
    #[inline(always)]
    pub unsafe fn sweep_column(self, n: usize, j: usize, x: &[f64]) {
        // SAFETY: the caller's promise.
        let mut above = unsafe { *self.0.wrapping_add(j) };
        for i in 1..n {
            above = 0.5 * above + x[i * n + j];
            // SAFETY: likewise.
            unsafe { *self.0.wrapping_add(i * n + j) = above };
        }
    }
}
