//! The ways to run a kernel that are compared.

mod fork_union;
mod index_loops;
mod openmp;
mod paralight;
mod pieces;
mod rayon;
mod split;

use crate::case::{Kernel, named};
use crate::sparse::{Csr, Solver};

/// The counts of a histogram.
pub type Bins = [u32; 256];

/// Every kernel. `n` is the side of the square or cube that `x` and `y` hold.
pub trait Kernels {
    /// How many ways there are to tune this kernel. Each is timed, and the fastest counts.
    fn settings(&self, _: Kernel) -> usize {
        1
    }
    /// Picks one of the ways.
    fn choose(&mut self, _setting: usize) {}

    /// `empty`, offered to other threads however short it is.
    fn forced(&mut self, len: usize) {
        self.empty(len);
    }
    /// Passes each index to `black_box`.
    fn empty(&mut self, len: usize);
    /// `y += a * x`
    fn axpy(&mut self, a: f64, x: &[f64], y: &mut [f64]);
    /// `y = x + a * z`
    fn triad(&mut self, a: f64, x: &[f64], z: &[f64], y: &mut [f64]);
    /// `x · z`
    fn dot(&mut self, x: &[f64], z: &[f64]) -> f64;
    /// `y = sin(x)`
    fn sin(&mut self, x: &[f64], y: &mut [f64]);
    /// The five-point stencil of the inner cells.
    fn stencil_2d(&mut self, n: usize, x: &[f64], y: &mut [f64]);
    /// The seven-point stencil of the inner cells.
    fn stencil_3d(&mut self, n: usize, x: &[f64], y: &mut [f64]);
    /// `y = matrix * x`
    fn dense(&mut self, matrix: &[f64], x: &[f64], y: &mut [f64]);
    /// `y = matrix * x`
    fn sparse(&mut self, matrix: &Csr, x: &[f64], y: &mut [f64]);
    /// A recurrence down each column, one column after another.
    fn columns(&mut self, n: usize, x: &[f64], y: &mut [f64]);
    /// Counts the keys.
    fn histogram(&mut self, keys: &[u8], bins: &mut Bins);
    /// For each point, how many earlier ones are near it.
    fn triangle(&mut self, x: &[f64], y: &mut [f64]);
    /// The escape counts of the upper half of the set, whose first rows are the slowest.
    fn mandelbrot(&mut self, n: usize, y: &mut [f64]);
    /// Solves `matrix * x = b` by conjugate gradients.
    fn solve(&mut self, matrix: &Csr, b: &[f64], solver: &mut Solver);
}

named! {
    /// One column of the results.
    Contender {
        Plain = "plain",
        Batch = "batch",
        OpenMp = "openmp",
        Rayon = "rayon",
        RayonInPool = "rayon-in-pool",
        ForkUnion = "fork_union",
        Paralight = "paralight",
    }
}

impl Contender {
    /// Whether it is one of the other parallel libraries.
    pub fn is_peer(self) -> bool {
        !matches!(self, Self::Plain | Self::Batch)
    }

    /// Starts its threads, and lends it to `work`.
    pub fn lend<R: Send>(self, work: impl FnOnce(&mut dyn Kernels) -> R + Send) -> R {
        match self {
            Self::Plain => work(&mut index_loops::Plain),
            Self::Batch => with_global_pool(|| work(&mut index_loops::Batch)),
            Self::OpenMp => work(&mut openmp::OpenMp::default()),
            Self::Rayon => with_global_pool(|| work(&mut rayon::Rayon::untuned())),
            Self::RayonInPool => ::rayon::scope(|_| work(&mut rayon::Rayon::tuned())),
            Self::ForkUnion => work(&mut split::Split::new(fork_union::ForkUnion::new())),
            Self::Paralight => work(&mut split::Split::new(paralight::Paralight::new())),
        }
    }
}

fn with_global_pool<R>(work: impl FnOnce() -> R) -> R {
    ::rayon::broadcast(|_| {});
    work()
}

/// The CPUs that this process may use. Every contender has one thread for each.
pub fn cpus() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
