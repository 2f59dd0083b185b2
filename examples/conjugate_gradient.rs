//! Conjugate gradients on a sparse matrix. Each loop updates vectors and sums a dot product in one pass.
//!
//!     cargo run --release --example conjugate_gradient

mod random;
mod timing;

use batch::batch;

/// The length of the residual, relative to that of the right-hand side, at which the solver stops.
const TOLERANCE: f64 = 1e-10;

/// Compressed sparse rows.
struct Matrix {
    start: Vec<usize>,
    column: Vec<usize>,
    value: Vec<f64>,
}

impl Matrix {
    /// The five-point Laplacian on a square grid.
    fn laplacian(side: usize) -> Self {
        let mut a = Self { start: vec![0], column: Vec::new(), value: Vec::new() };
        for (y, x) in batch::grid((0..side, 0..side)) {
            let stencil = [(y.wrapping_sub(1), x), (y, x.wrapping_sub(1)), (y, x), (y, x + 1), (y + 1, x)];
            for point in stencil.into_iter().filter(|&(y, x)| y < side && x < side) {
                a.column.push(point.0 * side + point.1);
                a.value.push(if point == (y, x) { 4.0 } else { -1.0 });
            }
            a.start.push(a.column.len());
        }
        a
    }

    fn row_times(&self, row: usize, v: &[f64]) -> f64 {
        (self.start[row]..self.start[row + 1]).map(|k| self.value[k] * v[self.column[k]]).sum()
    }
}

fn plain_solve(a: &Matrix, b: &[f64]) -> Vec<f64> {
    let n = b.len();
    let (mut x, mut r, mut p, mut q) = (vec![0.0; n], b.to_vec(), b.to_vec(), vec![0.0; n]);
    let mut rr: f64 = b.iter().map(|b| b * b).sum();
    let goal = TOLERANCE * TOLERANCE * rr;
    while rr > goal {
        let mut pq = 0.0;
        for i in 0..n {
            q[i] = a.row_times(i, &p);
            pq += p[i] * q[i];
        }
        let (alpha, previous) = (rr / pq, std::mem::take(&mut rr));
        for i in 0..n {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
            rr += r[i] * r[i];
        }
        let beta = rr / previous;
        for i in 0..n {
            p[i] = r[i] + beta * p[i];
        }
    }
    x
}

fn batched_solve(a: &Matrix, b: &[f64]) -> Vec<f64> {
    let n = b.len();
    let (mut x, mut r, mut p, mut q) = (vec![0.0; n], b.to_vec(), b.to_vec(), vec![0.0; n]);
    let mut rr: f64 = b.iter().map(|b| b * b).sum();
    let goal = TOLERANCE * TOLERANCE * rr;
    while rr > goal {
        let mut pq = 0.0;
        batch!(for i in 0..n {
            q[i] = a.row_times(i, &p);
            pq += p[i] * q[i];
        });
        let (alpha, previous) = (rr / pq, std::mem::take(&mut rr));
        batch!(for i in 0..n {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
            rr += r[i] * r[i];
        });
        let beta = rr / previous;
        batch!(for i in 0..n {
            p[i] = r[i] + beta * p[i];
        });
    }
    x
}

fn check(side: usize) {
    let (a, n) = (Matrix::laplacian(side), side * side);
    let solution = Vec::from_iter(std::iter::repeat_with(random::uniform()).take(n));
    let b = Vec::from_iter((0..n).map(|row| a.row_times(row, &solution)));
    println!("{n} unknowns, {} entries", a.value.len());
    let (plain, batched) = timing::both(|| plain_solve(&a, &b), || batched_solve(&a, &b));

    // The dot products are summed in another order, so the last digits differ.
    let is_near = |other: &[f64]| batched.iter().zip(other).all(|(x, y)| (x - y).abs() < 1e-6);
    assert!(is_near(&plain), "the solutions differ");
    assert!(is_near(&solution), "the system is not solved");
    println!("The solution is within 1e-6 of the plain one and of the true one.");
}

fn main() {
    check(300);
}

#[test]
fn both_solvers_find_the_solution() {
    check(20);
}
