//! `cargo bench --features ndarray --bench nests`: ordinary loop nests, and loops of 64 elements, under `batch!`
//! against the same text as a plain function of slices. Words after `--` pick rows by name, or `short`,
//! `function` or `ceiling` for those parts. On Linux, `--openmp` adds the same nests in C, and needs gcc.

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

use report::{Nests, Peers, Short};

fn cpu() -> Option<String> {
    let text = std::fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = text.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}

fn peers() -> Peers {
    #[cfg(target_os = "linux")]
    if std::env::args().any(|word| word == "--openmp") {
        let library = openmp::OpenMp::build();
        return Box::new(move |name| library.kernels(name));
    }
    Box::new(|_| Vec::new())
}

fn main() {
    let cpu = cpu().unwrap_or_else(|| format!("an unnamed {} CPU", std::env::consts::ARCH));
    println!(
        "{cpu}, {} threads; medians of {} alternating turns",
        rayon::current_num_threads(),
        report::ROUNDS
    );

    let mut nests = Nests::new(peers());
    algebra::time(&mut nests);
    stencils::time(&mut nests);
    images::time(&mut nests);
    points::time(&mut nests);
    nests.summarise();

    let mut functions = Nests::new(Box::new(|_| Vec::new()));
    functions::time(&mut functions);
    ceiling::time();

    let mut short = Short::default();
    short::time(&mut short);
    short.summarise();
}
