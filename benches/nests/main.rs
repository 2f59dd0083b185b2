//! `cargo bench --features ndarray --bench nests`: ordinary loop nests, and loops of 64 elements, under `batch!`
//! against the same text as a plain function of slices. Words after `--` pick rows by name, or `nests`,
//! `short`, `functions` or `ceiling` for those parts. On Linux, `--openmp` adds the same nests in C, and needs gcc.

#[path = "../timing/mod.rs"]
mod timing;

mod algebra;
mod ceiling;
mod data;
mod functions;
mod images;
#[cfg(target_os = "linux")]
mod openmp;
mod points;
mod report;
mod short;
mod stencils;
mod twin;

use report::{Nests, PROFILED, Peers, Short};
use timing::has_flag;

fn peers() -> Option<Peers> {
    #[cfg(target_os = "linux")]
    if has_flag("--openmp") {
        let library = openmp::OpenMp::build();
        return Some(Box::new(move |name| library.kernels(name)));
    }
    None
}

fn main() {
    // These come first: they start a process, which would inherit the one core that OpenMP pins this thread to.
    let mut short = Short::default();
    short::time(&mut short);
    short.print();
    if has_flag(PROFILED) {
        return;
    }

    let mut functions = Nests::new("functions", None);
    functions::time(&mut functions);
    functions.print();
    ceiling::time();

    let mut nests = Nests::new("nests", peers());
    algebra::time(&mut nests);
    stencils::time(&mut nests);
    images::time(&mut nests);
    points::time(&mut nests);
    nests.print_with_means();
}
