//! The build time and code size of a crate with 100 loops, written three ways.

use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use crate::Fallible;
use crate::cargo::{self, Flags};
use crate::contender::Contender;

const LOOPS: usize = 100;

/// Each loop as an index loop and in rayon. `K` becomes a constant of its own, so that no two loops merge.
pub type Shapes = [(&'static str, &'static str); 5];

pub const SINGLE_LOOPS: Shapes = [
    ("for i in 0..y.len() { y[i] += K * x[i]; }", "y.par_iter_mut().zip(x).for_each(|(y, x)| *y += K * x);"),
    (
        "for i in 0..x.len() { sum += K * x[i] * y[i]; }",
        "sum += x.par_iter().zip(&*y).map(|(x, y)| K * x * y).sum::<f64>();",
    ),
    (
        "for i in 1..n - 1 { for j in 1..n - 1 { y[i * n + j] = K * (x[(i - 1) * n + j] + x[(i + 1) * n + j]); } }",
        "y[n..(n - 1) * n].par_chunks_mut(n).enumerate().for_each(|(i, row)| {
            for j in 1..n - 1 { row[j] = K * (x[i * n + j] + x[(i + 2) * n + j]); }
        });",
    ),
    (
        "for (y, x) in y.iter_mut().zip(x) { *y = (K * x).sin(); }",
        "y.par_iter_mut().zip(x).for_each(|(y, x)| *y = (K * x).sin());",
    ),
    (
        "for i in 0..x.len() { sum = sum.max((K * x[i] - y[i]).abs()); }",
        "sum = x.par_iter().zip(&*y).map(|(x, y)| (K * x - y).abs()).reduce(|| sum, f64::max);",
    ),
];

/// A matrix product, a matrix times a vector, a stencil, a correlation and a softmax.
pub const NESTS: Shapes = [
    (
        "for i in 0..n { for j in 0..n { let mut s = K; for k in 0..n { s += x[i * n + k] * x[k * n + j]; } y[i * n + j] = s; } }",
        "y.par_chunks_mut(n).enumerate().for_each(|(i, row)| {
            for j in 0..n { let mut s = K; for k in 0..n { s += x[i * n + k] * x[k * n + j]; } row[j] = s; }
        });",
    ),
    (
        "for i in 0..n { let mut s = K; for j in 0..n { s += x[i * n + j] * x[j]; } y[i] = s; }",
        "y[..n].par_iter_mut().enumerate().for_each(|(i, y)| {
            let mut s = K; for j in 0..n { s += x[i * n + j] * x[j]; } *y = s;
        });",
    ),
    SINGLE_LOOPS[2],
    (
        "for i in 0..y.len() - n { let mut s = K; for k in 0..n { s += x[k] * x[i + k]; } y[i] = s; }",
        "let len = y.len() - n; y[..len].par_iter_mut().enumerate().for_each(|(i, y)| {
            let mut s = K; for k in 0..n { s += x[k] * x[i + k]; } *y = s;
        });",
    ),
    (
        "for i in 0..n {
            let mut s = K;
            for j in 0..n { y[i * n + j] = x[i * n + j].exp(); s += y[i * n + j]; }
            for j in 0..n { y[i * n + j] /= s; }
        }",
        "y.par_chunks_mut(n).enumerate().for_each(|(i, row)| {
            let mut s = K;
            for j in 0..n { row[j] = x[i * n + j].exp(); s += row[j]; }
            for j in 0..n { row[j] /= s; }
        });",
    ),
];

/// What building one of the crates took and gave.
pub struct Build {
    /// What the crate has 100 of.
    pub kind: &'static str,
    pub contender: Contender,
    /// The crate alone, with its dependencies already built.
    pub seconds: f64,
    /// The same, as the time of all threads together.
    pub cpu_seconds: f64,
    /// The first build of a crate with those dependencies and no loops.
    pub dependency_seconds: f64,
    /// The stripped executable.
    pub bytes: u64,
}

fn source(contender: Contender, shapes: &Shapes) -> String {
    let mut text = String::from("#![allow(unused)]\n");
    for at in 0..LOOPS {
        let (index_loop, in_rayon) = shapes[at % shapes.len()];
        let body = match contender {
            Contender::Batch => format!("batch::batch!({index_loop});"),
            Contender::Rayon => format!("use rayon::prelude::*; {in_rayon}"),
            _ => index_loop.to_owned(),
        };
        let (signature, body) =
            ("(n: usize, x: &[f64], y: &mut [f64]) -> f64", body.replace('K', &format!("{at}.5")));
        _ = writeln!(
            text,
            "#[inline(never)] fn loop_{at}{signature} {{ let mut sum = 0.0f64; {body} sum + y[n + 1] }}"
        );
    }
    let calls: String = (0..LOOPS).map(|at| format!("total += loop_{at}(n, &x, &mut y);\n")).collect();
    text + "fn main() {
        let n = std::hint::black_box(32);
        let (x, mut y, mut total) = (vec![0.5; n * n], vec![1.0; n * n], 0.0);\n"
        + &calls
        + "println!(\"{total:.6e}\"); }\n"
}

/// Writes the package, with the workspace's versions of its dependencies and nothing built.
fn create(contender: Contender) -> Fallible<PathBuf> {
    let package = cargo::scratch().join("builds").join(contender.name());
    if package.exists() {
        fs::remove_dir_all(&package)?;
    }
    fs::create_dir_all(package.join("src"))?;
    let dependency = match contender {
        Contender::Batch => format!("batch-loops = {{ path = {:?} }}", cargo::workspace()),
        Contender::Rayon => "rayon = \"1\"".to_owned(),
        _ => String::new(),
    };
    let head =
        "[package]\nname = \"loops\"\nedition = \"2024\"\n[workspace]\n[profile.release]\nstrip = true\n";
    fs::write(package.join("Cargo.toml"), format!("{head}[dependencies]\n{dependency}\n"))?;
    fs::copy(cargo::workspace().join("Cargo.lock"), package.join("Cargo.lock"))?;
    Ok(package)
}

fn cpu_seconds_of_children() -> f64 {
    let mut times = libc::tms { tms_utime: 0, tms_stime: 0, tms_cutime: 0, tms_cstime: 0 };
    // SAFETY: the pointer is to a live `tms`.
    unsafe { libc::times(&raw mut times) };
    // SAFETY: it takes no pointer.
    let ticks_a_second = unsafe { libc::sysconf(libc::_SC_CLK_TCK) };
    (times.tms_cutime + times.tms_cstime) as f64 / ticks_a_second as f64
}

/// Builds the package with this source, and returns the wall time and the CPU time in seconds.
fn build(package: &Path, source: &str) -> Fallible<[f64; 2]> {
    fs::write(package.join("src/main.rs"), source)?;
    let (started, cpu_before) = (Instant::now(), cpu_seconds_of_children());
    cargo::output_of(
        cargo::release_build(package, &package.join("target"), Flags::Default).arg("--offline"),
    )?;
    Ok([started.elapsed().as_secs_f64(), cpu_seconds_of_children() - cpu_before])
}

/// Builds each contender's dependencies from nothing, and then each of its crates once.
pub fn measure() -> Fallible<Vec<Build>> {
    let kinds = [("single loops", SINGLE_LOOPS), ("nests", NESTS)];
    let (mut builds, mut totals) = (Vec::new(), kinds.map(|_| None));
    for contender in [Contender::Plain, Contender::Batch, Contender::Rayon] {
        let package = create(contender)?;
        let [dependency_seconds, _] = build(&package, "fn main() {}\n")?;
        for ((kind, shapes), expected) in kinds.iter().zip(&mut totals) {
            let [seconds, cpu_seconds] = build(&package, &source(contender, shapes))?;
            let program = package.join("target/release/loops");
            let total = cargo::output_of(&mut Command::new(&program))?;
            if *expected.get_or_insert_with(|| total.clone()) != total {
                return Err(format!(
                    "the {LOOPS} {kind} of {} disagree with the plain ones",
                    contender.name()
                )
                .into());
            }
            let bytes = fs::metadata(program)?.len();
            builds.push(Build { kind, contender, seconds, cpu_seconds, dependency_seconds, bytes });
        }
    }
    Ok(builds)
}
