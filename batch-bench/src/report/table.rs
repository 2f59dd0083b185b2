//! Markdown tables, padded so that they also read well in a terminal.

use super::targets::Verdict;
use crate::builds::Build;
use crate::case::Condition;
use crate::contender::Contender;
use crate::rounds::{Figure, Row};

/// The first line is the head. The first `text_columns` are aligned left, and the rest right.
fn table(lines: &[Vec<String>], text_columns: usize) -> String {
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).fold(3, usize::max);
    let widths: Vec<usize> = (0..lines[0].len()).map(width).collect();
    let join = |cell: &dyn Fn(usize, usize) -> String| {
        let cells: Vec<String> =
            widths.iter().enumerate().map(|(column, &width)| cell(column, width)).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let padded = |line: &Vec<String>| {
        join(&|column, width| match &line[column] {
            cell if column < text_columns => format!("{cell:width$}"),
            cell => format!("{cell:>width$}"),
        })
    };
    let rule = join(&|column, width| "-".repeat(width - 1) + if column < text_columns { "-" } else { ":" });
    padded(&lines[0]) + &rule + &lines[1..].iter().map(padded).collect::<String>()
}

/// Three significant digits, or all those before the point.
pub fn digits(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}

fn cell(condition: Condition, Figure { median, spread }: Figure) -> String {
    let figure = match condition {
        Condition::Idle => digits(100.0 * median) + "% of a core",
        Condition::Neighbour => digits(median) + " times",
        _ => digits(median / 1000.0),
    };
    format!("{figure} ±{:.0}%", 100.0 * spread)
}

pub fn of_rows(rows: &[Row], contenders: &[Contender]) -> String {
    let head = std::iter::once("µs for a call").chain(contenders.iter().map(|contender| contender.name()));
    let mut lines = vec![head.map(String::from).collect()];
    for Row { case, figures } in rows {
        let cells = contenders
            .iter()
            .map(|it| figures.get(it).map_or_else(String::new, |&it| cell(case.condition, it)));
        lines.push(std::iter::once(case.to_string()).chain(cells).collect());
    }
    table(&lines, 1)
}

pub fn of_builds(builds: &[Build]) -> String {
    let mut lines = vec![
        ["loops", "the crate, s", "its CPU time, s", "with dependencies, s", "executable, kB"]
            .map(String::from)
            .into(),
    ];
    for Build { contender, seconds, cpu_seconds, clean_seconds, bytes } in builds {
        lines.push(vec![
            contender.name().into(),
            digits(*seconds),
            digits(*cpu_seconds),
            digits(*clean_seconds),
            (bytes / 1000).to_string(),
        ]);
    }
    table(&lines, 1)
}

/// The table, and after it the cases that miss each target.
pub fn of_verdicts(verdicts: &[Verdict]) -> String {
    let mut lines = vec![["measure", "target", "measured", ""].map(String::from).into()];
    let mut misses = String::new();
    for Verdict { measure, target, measured, is_met, missed_by } in verdicts {
        lines.push(vec![
            measure.clone(),
            target.clone(),
            measured.clone(),
            if *is_met { "met" } else { "missed" }.into(),
        ]);
        if !missed_by.is_empty() {
            misses += &format!("\nMissed, {measure}: {}.\n", missed_by.join(", "));
        }
    }
    table(&lines, 4) + &misses
}
