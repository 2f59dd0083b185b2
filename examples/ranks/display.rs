//! A progress bar, a picture of a slice, and a checksum.

use std::io::{IsTerminal, stderr};

/// Redraws the bar on a terminal; elsewhere, prints a line for each quarter.
pub fn progress(done: usize, steps: usize) {
    const WIDTH: usize = 40;
    let filled = WIDTH * done / steps;
    let bar = format!("[{}{}] step {done} of {steps}", "#".repeat(filled), " ".repeat(WIDTH - filled));
    if stderr().is_terminal() {
        eprint!("\r{bar}{}", if done == steps { "\n" } else { "" });
    } else if 4 * done / steps > 4 * (done - 1) / steps {
        eprintln!("{bar}");
    }
}

/// Draws a slice of `columns` by `rows` cells, darker where `value` is larger.
pub fn picture([columns, rows]: [usize; 2], value: impl Fn(usize, usize) -> f64) {
    const SHADES: &[u8] = b" .:-=+*#%@";
    let all =
        || (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))).map(|(i, j)| value(i, j));
    let (low, high) = (all().fold(f64::MAX, f64::min), all().fold(f64::MIN, f64::max));
    let shade =
        |value: f64| SHADES[((value - low) / (high - low) * (SHADES.len() - 1) as f64).round() as usize];
    // A character is about twice as tall as it is wide.
    for row in (0..rows).step_by(2) {
        let line: String = (0..columns).map(|column| char::from(shade(value(column, row)))).collect();
        println!("|{line}|");
    }
    println!("from {low:.4} to {high:.4}");
}

/// Prints a hash that changes with any bit of any value, and with their order.
pub fn checksum<'a>(values: impl IntoIterator<Item = &'a f64>) {
    let mix =
        |hash: u64, value: &f64| (hash ^ value.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    println!("checksum {:016x}", values.into_iter().fold(0, mix));
}
