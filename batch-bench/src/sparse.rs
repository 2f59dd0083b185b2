//! A sparse matrix, and the conjugate-gradient method over three loops that a contender supplies.

/// The solve stops when the squared residual has fallen by this factor.
pub const GOAL: f64 = 1e-20;

/// A matrix in compressed rows. Its columns are below its number of rows.
pub struct Csr {
    starts: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl Csr {
    /// The five-point matrix of one implicit diffusion step on a square grid.
    pub fn diffusion(side: usize) -> Self {
        let room = 5 * side * side;
        let mut matrix =
            Self { starts: vec![0], columns: Vec::with_capacity(room), values: Vec::with_capacity(room) };
        for i in 0..side {
            for j in 0..side {
                for (k, l) in [(i.wrapping_sub(1), j), (i, j.wrapping_sub(1)), (i, j), (i, j + 1), (i + 1, j)]
                {
                    if k < side && l < side {
                        matrix.columns.push((k * side + l) as u32);
                        matrix.values.push(if (k, l) == (i, j) { 5.0 } else { -1.0 });
                    }
                }
                matrix.starts.push(matrix.columns.len() as u32);
            }
        }
        matrix
    }

    /// Where each row starts, and the column and value of each entry.
    #[inline(always)]
    pub fn parts(&self) -> (&[u32], &[u32], &[f64]) {
        (&self.starts, &self.columns, &self.values)
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }
}

/// The loops of one step of the method.
pub trait Steps {
    /// Sets `q = matrix * p`, and returns `p · q`.
    fn product(&mut self, matrix: &Csr, p: &[f64], q: &mut [f64]) -> f64;
    /// Adds `alpha * p` to `x`, takes `alpha * q` from `r`, and returns `r · r`.
    fn descend(&mut self, alpha: f64, p: &[f64], q: &[f64], x: &mut [f64], r: &mut [f64]) -> f64;
    /// Sets `p = r + beta * p`.
    fn turn(&mut self, beta: f64, r: &[f64], p: &mut [f64]);
}

/// The solution `x`, and the method's working vectors.
pub struct Solver {
    pub x: Vec<f64>,
    pub r: Vec<f64>,
    pub p: Vec<f64>,
    pub q: Vec<f64>,
}

impl Solver {
    pub fn new(rows: usize) -> Self {
        let [x, r, p, q] = [(); 4].map(|()| vec![0.0; rows]);
        Self { x, r, p, q }
    }

    /// Solves `matrix * x = b`.
    pub fn solve(&mut self, steps: &mut impl Steps, matrix: &Csr, b: &[f64]) {
        let Self { x, r, p, q } = self;
        x.fill(0.0);
        r.copy_from_slice(b);
        p.copy_from_slice(b);
        let mut residual: f64 = b.iter().map(|b| b * b).sum();
        let enough = GOAL * residual;
        while residual > enough {
            let alpha = residual / steps.product(matrix, p, q);
            let next = steps.descend(alpha, p, q, x, r);
            steps.turn(next / residual, r, p);
            residual = next;
        }
    }
}
