//! The figures as tables.

use std::ops::RangeInclusive;

use crate::builds::Build;
use crate::case::{Case, Condition, Kernel};
use crate::contender::Contender::{self, Batch, Plain};
use crate::rounds::{Figure, Row};
use crate::table::{LOSS, Table, digits, geometric_mean, ratio};

/// The powers of ten at which the cost of sharing a loop decides.
pub const MID_SIZES: RangeInclusive<u32> = 3..=5;

fn cell(condition: Condition, Figure { median, spread }: Figure) -> String {
    let figure = match condition {
        Condition::Idle => digits(2, 100.0 * median) + "% of a core",
        Condition::Neighbour => digits(2, median) + " times",
        _ => digits(3, median / 1000.0),
    };
    format!("{figure} ±{:.0}%", 100.0 * spread)
}

/// Every figure of these rows.
pub fn of_rows<'a>(rows: impl IntoIterator<Item = &'a Row>, contenders: &[Contender]) -> Table {
    let mut table = Table::new("µs for a call", contenders.iter().map(|contender| contender.name()));
    for Row { case, figures } in rows {
        let of = |contender| figures.get(contender).map(|&figure| cell(case.condition, figure));
        table.row(&case.to_string(), contenders.iter().map(|contender| of(contender).unwrap_or_default()));
    }
    table
}

/// Whether the case is one of a kernel's sizes, called back to back.
pub fn is_ordinary(case: Case) -> bool {
    case.condition == Condition::Stream && case.kernel != Kernel::Forced
}

/// The time of `batch!` over the other's, in each ordinary case.
fn ratios(rows: &[Row], other: Contender) -> impl Iterator<Item = (Case, f64)> {
    let ordinary = rows.iter().filter(|row| is_ordinary(row.case));
    ordinary.filter_map(move |row| Some((row.case, row.median(Batch)? / row.median(other)?)))
}

/// The time of `batch!` over the other's, as a mean of the single loops of middle size.
pub fn mean_ratio(rows: &[Row], other: Contender) -> f64 {
    let counts = |case: &Case| case.kernel.is_single_loop() && MID_SIZES.contains(&case.exponent);
    let counted = ratios(rows, other).filter(|(case, _)| counts(case));
    geometric_mean(&Vec::from_iter(counted.map(|(_, ratio)| ratio)))
}

/// For each other contender, the mean and the cases that `batch!` loses.
pub fn by_contender(rows: &[Row]) -> Table {
    let mut table =
        Table::new("time over", ["geometric mean, 1e3 to 1e5", "cases lost", "the worst of them"]);
    for &other in Contender::ALL.iter().filter(|&&other| other != Batch) {
        let mut losses = Vec::from_iter(ratios(rows, other).filter(|&(_, ratio)| ratio > LOSS));
        losses.sort_by(|a, b| b.1.total_cmp(&a.1));
        let worst = losses.iter().take(3).map(|&(case, value)| format!("{case} {}", ratio(value)));
        let lost = format!("{} of {}", losses.len(), ratios(rows, other).count());
        table.row(other.name(), [ratio(mean_ratio(rows, other)), lost, Vec::from_iter(worst).join(", ")]);
    }
    table
}

/// For each kernel and size, the time of `batch!` over the plain loop's and over the fastest peer's.
pub fn by_kernel(rows: &[Row]) -> Table {
    let cell = |row: &Row| {
        let peers = row.figures.iter().filter(|(contender, _)| contender.is_peer());
        let (ours, best) = (row.median(Batch)?, peers.map(|(_, figure)| figure.median).reduce(f64::min)?);
        Some(format!("{}; {}", ratio(ours / row.median(Plain)?), ratio(ours / best)))
    };
    let ordinary = Vec::from_iter(rows.iter().filter(|row| is_ordinary(row.case)));
    let kernels = || ordinary.chunk_by(|a, b| a.case.kernel == b.case.kernel);
    // Every kernel starts at the same size.
    let sizes = kernels().max_by_key(|rows| rows.len()).unwrap_or_default();
    let titles = sizes.iter().map(|row| format!("1e{}", row.case.exponent));
    let mut table = Table::new("over plain; over the best peer", titles);
    for rows in kernels() {
        table.row(rows[0].case.kernel.name(), rows.iter().map(|row| cell(row).unwrap_or_default()));
    }
    table
}

pub fn of_builds(builds: &[Build]) -> Table {
    let titles = ["its dependencies, s", "the crate alone, s", "CPU time of that, s", "executable, kB"];
    let mut table = Table::new("a crate of 100", titles);
    for Build { kind, contender, seconds, cpu_seconds, dependency_seconds, bytes } in builds {
        let times = [dependency_seconds, seconds, cpu_seconds].map(|seconds| format!("{seconds:.1}"));
        table.row(
            &format!("{kind}, {}", contender.name()),
            times.into_iter().chain([(bytes / 1000).to_string()]),
        );
    }
    table
}
