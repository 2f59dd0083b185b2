//! `cargo bench --features ndarray --bench nests`: ordinary loop nests, and loops of 64 elements, under `batch!`
//! against the same text as a plain function of slices. Words after `--` pick rows by name, or `short` for that part.

#[path = "../timing/mod.rs"]
mod timing;

mod algebra;
mod data;
mod images;
mod points;
mod report;
mod short;
mod stencils;
mod twin;

use report::{Nests, Short};

fn cpu() -> Option<String> {
    let text = std::fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = text.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}

fn main() {
    let cpu = cpu().unwrap_or_else(|| format!("an unnamed {} CPU", std::env::consts::ARCH));
    println!(
        "{cpu}, {} threads; medians of {} alternating turns",
        rayon::current_num_threads(),
        report::ROUNDS
    );

    let mut nests = Nests::default();
    algebra::time(&mut nests);
    stencils::time(&mut nests);
    images::time(&mut nests);
    points::time(&mut nests);
    nests.summarise();

    let mut short = Short::default();
    short::time(&mut short);
    short.summarise();
}
