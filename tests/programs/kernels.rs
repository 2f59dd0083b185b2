//! Loops whose machine code `.ci/vectorise` reads. A build holds only the one that `--cfg kernel=".."` names.

use batch::batch;

#[cfg(kernel = "axpy")]
fn kernel(y: &mut [f64], x: &[f64], a: f64) {
    batch!(for i in 0..y.len() {
        y[i] += a * x[i];
    });
}

#[cfg(kernel = "dot")]
fn kernel(x: &[f64], y: &[f64]) -> f64 {
    let mut sum = 0.0;
    batch!(for i in 0..x.len() {
        sum += x[i] * y[i];
    });
    sum
}

#[cfg(kernel = "flat_stencil")]
fn kernel(v: &mut [f64], u: &[f64], nz: usize, ny: usize, nx: usize) {
    batch!(for k in 1..nz - 1 {
        for j in 1..ny - 1 {
            for i in 1..nx - 1 {
                let at = (k * ny + j) * nx + i;
                let around =
                    u[at - 1] + u[at + 1] + u[at - nx] + u[at + nx] + u[at - nx * ny] + u[at + nx * ny];
                v[at] = 0.4 * u[at] + 0.1 * around;
            }
        }
    });
}

#[cfg(kernel = "nested_product")]
fn kernel(c: &mut [Vec<f64>], a: &[Vec<f64>], b: &[Vec<f64>], n: usize) {
    batch!(for i in 0..n {
        for k in 0..n {
            for j in 0..n {
                c[i][j] += a[i][k] * b[k][j];
            }
        }
    });
}

#[cfg(kernel = "ndarray_stencil")]
fn kernel(v: &mut ndarray::Array2<f64>, u: &ndarray::Array2<f64>) {
    let (h, w) = u.dim();
    batch!(for i in 1..h - 1 {
        for j in 1..w - 1 {
            v[[i, j]] = 0.25 * (u[[i - 1, j]] + u[[i + 1, j]] + u[[i, j - 1]] + u[[i, j + 1]]);
        }
    });
}

#[cfg(kernel = "blur")]
fn kernel(out: &mut [u8], image: &[u8], h: usize, w: usize) {
    batch!(for y in 1..h - 1 {
        for x in 1..w - 1 {
            let mut sum = 0u16;
            for dy in 0..3 {
                for dx in 0..3 {
                    sum += u16::from(image[(y + dy - 1) * w + x + dx - 1]);
                }
            }
            out[y * w + x] = (sum / 9) as u8;
        }
    });
}

/// Its sums are in order, so only lanes across the pixels can vectorise it.
#[cfg(kernel = "correlation")]
fn kernel(y: &mut [f64], x: &[f64], taps: &[f64]) {
    batch!(for i in 0..y.len() {
        let mut sum = 0.0;
        for k in 0..taps.len() {
            sum += taps[k] * x[i + k];
        }
        y[i] = sum;
    });
}

#[cfg(kernel = "fast_math")]
fn kernel(y: &mut [f64], x: &[f64]) {
    batch!(
        math = fast,
        for i in 0..y.len() {
            y[i] = x[i].sin() + x[i].exp().ln_1p();
        }
    );
}

/// It has the arithmetic of both kinds of kernel, but `black_box` takes one value at a time.
#[cfg(kernel = "planted")]
fn kernel(y: &mut [f64], counts: &mut [u16], x: &[f64], a: f64) {
    batch!(for i in 0..y.len() {
        y[i] += a * std::hint::black_box(x[i]);
        counts[i] += std::hint::black_box(3);
    });
}

fn main() {
    // The address keeps the code, and tells the compiler nothing about its arguments.
    std::hint::black_box(kernel as *const ());
}
