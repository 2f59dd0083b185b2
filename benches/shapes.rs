//! `cargo bench --features ndarray --bench shapes`: what each way of writing an array costs on one thread, against
//! the plain loop on slice arguments.

mod timing;

use std::hint::black_box;

use batch::batch;
use ndarray::Array2;
use timing::table::{Table, ratio};
use timing::{is_wanted, race};

const ROUNDS: usize = 7;
/// Arrays are this many rows of this many elements, which stay in the second-level cache.
const SIDE: usize = 150;

fn values(len: usize) -> Vec<f64> {
    (0..len).map(|i| (i * 7 % 100) as f64 / 100.0).collect()
}

/// Defines a loop twice, as functions of the same arguments, and compares the two.
macro_rules! shape {
    ($table:ident, $name:literal, ($written:ident: &mut $type:ty = $start:expr $(, $input:ident: $input_type:ty = $value:expr)*)
        [$($option:expr)?] $for_loop:expr) => {
        if is_wanted($name) {
            #[inline(never)]
            fn plain($written: &mut $type $(, $input: $input_type)*) {
                $for_loop
            }

            #[inline(never)]
            fn batched($written: &mut $type $(, $input: $input_type)*) {
                batch!(threads = 1, $($option,)? $for_loop)
            }

            $(let $input: $input_type = $value;)*
            let (mut expected, mut $written) = ($start, $start);
            plain(&mut expected $(, $input)*);
            batched(&mut $written $(, $input)*);
            assert!($written == expected, "{} differs from the plain loop", $name);
            let [plain, batched] = race(ROUNDS, |at| [plain, batched][at](&mut $written $(, black_box($input))*));
            $table.row($name, [ratio(batched / plain)]);
        }
    };
}

fn main() {
    let mut table = Table::new("write", ["time over plain"]);
    let (len, rows) = (SIDE * SIDE, || vec![values(SIDE); SIDE]);
    let (flat, grid) =
        (values(len), || Array2::from_shape_vec((SIDE, SIDE), values(len)).expect("it is square"));
    let starts: Vec<usize> =
        (0..=len / 10).map(|row| 10 * row - if row == len / 10 { 0 } else { row % 4 }).collect();
    let shuffled: Vec<usize> = (0..len).map(|i| i * 7919 % len).collect();

    shape!(table, "element: `y[i + 1]`",
    (y: &mut [f64] = values(len), x: &[f64] = &flat)
    [] for i in 0..x.len() - 1 {
        y[i + 1] += 0.5 * x[i];
    });
    shape!(table, "member: `p[i].0`",
    (p: &mut [(f64, f64)] = vec![(0.0, 1.0); len], dt: f64 = 0.5)
    [] for i in 0..p.len() {
        p[i].0 += dt * p[i].1;
    });
    shape!(table, "nested row: `a[i][j]`",
    (a: &mut [Vec<f64>] = rows(), x: &[f64] = &flat, n: usize = SIDE)
    [] for i in 0..n {
        for j in 0..n {
            a[i][j] += x[j];
        }
    });
    shape!(table, "nested stencil: `a[i][j]`, from `b[i ± 1][j]`",
    (a: &mut [Vec<f64>] = rows(), b: &[Vec<f64>] = &rows(), n: usize = SIDE)
    [] for i in 1..n - 1 {
        for j in 1..n - 1 {
            a[i][j] = b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1];
        }
    });
    shape!(table, "flat row: `y[i * n + j]`",
    (y: &mut [f64] = values(len), x: &[f64] = &flat, n: usize = SIDE)
    [] for i in 1..n - 1 {
        for j in 1..n - 1 {
            y[i * n + j] = x[(i - 1) * n + j] + x[(i + 1) * n + j] + x[i * n + j - 1] + x[i * n + j + 1];
        }
    });
    shape!(table, "row slice: `y[i * n..(i + 1) * n]`",
    (y: &mut [f64] = values(len), n: usize = SIDE)
    [] for i in 0..n {
        y[i * n..(i + 1) * n].reverse();
    });
    shape!(table, "tile: `y[i]`, in tiles of 128",
    (y: &mut [f64] = values(len), x: &[f64] = &flat, tile: usize = 128)
    [] for start in (0..x.len()).step_by(tile) {
        for i in start..(start + tile).min(x.len()) {
            y[i] += x[i];
        }
    });
    shape!(table, "index helper: `y[at(n, i, j)]`",
    (y: &mut [f64] = values(len), x: &[f64] = &flat, n: usize = SIDE)
    [] for i in 0..n {
        for j in 0..n {
            y[at(n, i, j)] += x[at(n, i, j)];
        }
    });
    shape!(table, "segment: `y[k]`, in sparse rows of about 10",
    (y: &mut [f64] = values(len), x: &[f64] = &flat, starts: &[usize] = &starts)
    [] for row in 0..starts.len() - 1 {
        for k in starts[row]..starts[row + 1] {
            y[k] += x[row];
        }
    });
    shape!(table, "nested column: `a[j][i]`",
    (a: &mut [Vec<f64>] = rows(), n: usize = SIDE)
    [] for i in 0..n {
        for j in 1..n {
            a[j][i] = 0.5 * a[j - 1][i] + 1.0;
        }
    });
    shape!(table, "plane: `f[q * n + i]`",
    (f: &mut [f64] = values(len), weights: &[f64] = &flat, n: usize = len / 9)
    [] for i in 0..n {
        for q in 0..9 {
            f[q * n + i] += weights[q];
        }
    });
    shape!(table, "ndarray row: `a[[i, j]]`",
    (a: &mut Array2<f64> = grid(), b: &Array2<f64> = &grid(), n: usize = SIDE)
    [] for i in 0..n {
        for j in 0..n {
            a[[i, j]] += b[[i, j]];
        }
    });
    shape!(table, "ndarray column: `a[[j, i]]`",
    (a: &mut Array2<f64> = grid(), b: &Array2<f64> = &grid(), n: usize = SIDE)
    [] for i in 0..n {
        for j in 0..n {
            a[[j, i]] += b[[i, j]];
        }
    });
    shape!(table, "collapsed: `y[i * n + j]`",
    (y: &mut [f64] = values(len), x: &[f64] = &flat, n: usize = SIDE)
    [collapse = 2] for i in 0..n {
        for j in 0..n {
            y[i * n + j] += x[i * n + j];
        }
    });
    shape!(table, "nested pivot row: `a[i][j]`, from `a[k][j]`",
    (a: &mut [Vec<f64>] = rows(), k: usize = 1, n: usize = SIDE)
    [] for i in k + 1..n {
        let factor = a[i][k] / a[k][k];
        for j in k + 1..n {
            a[i][j] -= factor * a[k][j];
        }
    });
    shape!(table, "flat pivot row: `a[i * n + j]`, from `a[k * n + j]`",
    (a: &mut [f64] = values(len), k: usize = 1, n: usize = SIDE)
    [] for i in k + 1..n {
        let factor = a[i * n + k] / a[k * n + k];
        for j in k + 1..n {
            a[i * n + j] -= factor * a[k * n + j];
        }
    });
    shape!(table, "double buffer: `u[1 - p][i]`, from `u[p][i ± 1]`",
    (u: &mut [Vec<f64>] = vec![values(len); 2], old: usize = 0, n: usize = len)
    [] for i in 1..n - 1 {
        u[1 - old][i] = u[old][i - 1] + u[old][i + 1];
    });
    shape!(table, "red-black: `u[i]`, from `u[i ± 1]`, step 2",
    (u: &mut [f64] = values(len), n: usize = len)
    [] for i in (1..n - 1).step_by(2) {
        u[i] = 0.5 * (u[i - 1] + u[i + 1]);
    });
    shape!(table, "accumulate: `bins[key]`, of 256",
    (bins: &mut [u64] = vec![0; 256], keys: &[usize] = &shuffled)
    [accumulate(bins)] for i in 0..keys.len() {
        bins[keys[i] % 256] += 1;
    });
    shape!(table, "scatter: `y[to[i]]`",
    (y: &mut [f64] = values(len), x: &[f64] = &flat, to: &[usize] = &shuffled)
    [scatter(y)] for i in 0..x.len() {
        y[to[i]] = x[i];
    });
    print!("{table}");
}

fn at(width: usize, row: usize, column: usize) -> usize {
    row * width + column
}
