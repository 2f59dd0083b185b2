//! Markdown tables, padded so that they also read well in a terminal. `batch-bench` compiles this file too.

use std::fmt::{self, Display};

/// A ratio of times above this is a loss. Below it, it may be noise.
pub const LOSS: f64 = 1.1;

/// A column of names, then columns of figures. With no rows it prints as nothing.
pub struct Table {
    head: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(corner: &str, titles: impl IntoIterator<Item: ToString>) -> Self {
        Self { head: line(corner, titles), rows: Vec::new() }
    }

    /// Cells that are left out at the end stay empty.
    pub fn row(&mut self, name: &str, cells: impl IntoIterator<Item: ToString>) {
        let mut row = line(name, cells);
        assert!(row.len() <= self.head.len(), "{name} has more cells than the table has columns");
        row.resize(self.head.len(), String::new());
        self.rows.push(row);
    }

    /// Like `row`, but if a row has this name, its cells get these after a semicolon.
    pub fn join(&mut self, name: &str, cells: impl IntoIterator<Item: Display>) {
        match self.rows.iter_mut().find(|row| row[0] == name) {
            Some(row) => row[1..].iter_mut().zip(cells).for_each(|(old, new)| *old += &format!("; {new}")),
            None => self.row(name, cells),
        }
    }
}

fn line(first: &str, rest: impl IntoIterator<Item: ToString>) -> Vec<String> {
    std::iter::once(first.to_owned()).chain(rest.into_iter().map(|cell| cell.to_string())).collect()
}

impl Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.rows.is_empty() {
            return Ok(());
        }
        let width = |at: usize| {
            self.rows.iter().chain([&self.head]).map(|row| row[at].chars().count()).fold(3, usize::max)
        };
        let widths = Vec::from_iter((0..self.head.len()).map(width));
        let rule = line(&"-".repeat(widths[0]), widths[1..].iter().map(|width| "-".repeat(width - 1) + ":"));
        for row in [&self.head, &rule].into_iter().chain(&self.rows) {
            write!(out, "| {:1$} |", row[0], widths[0])?;
            row.iter().zip(&widths).skip(1).try_for_each(|(cell, width)| write!(out, " {cell:>width$} |"))?;
            writeln!(out)?;
        }
        writeln!(out)
    }
}

/// This many significant digits, or all those before the point.
pub fn digits(count: u8, value: f64) -> String {
    let decimals = (f64::from(count) - 1.0 - value.log10().floor()).clamp(0.0, 5.0) as usize;
    format!("{value:.decimals$}")
}

/// Our time over another's, in bold if it is a loss.
pub fn ratio(value: f64) -> String {
    match value {
        _ if value > LOSS => format!("**{value:.2}**"),
        ..0.1 => digits(2, value),
        _ => format!("{value:.2}"),
    }
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

/// What starts and ends a line that [`headline`] makes.
pub const HEADLINE_MARKS: [&str; 2] = ["<!-- headline: ", " -->"];

/// A comment, which the results page turns into a row of its first table.
pub fn headline(measure: &str, result: &str) -> String {
    let [start, end] = HEADLINE_MARKS;
    format!("{start}{measure} | {result}{end}\n")
}

/// A [`headline`] for our time over that of `other`.
pub fn speed_headline(measure: &str, time_ratio: f64, other: &str) -> String {
    headline(measure, &format!("{} times the speed of {other}", digits(2, 1.0 / time_ratio)))
}
