//! Times contenders in alternating turns. Every benchmark prints Markdown, which `batch-bench` puts on the results
//! page. `--quick` makes one round of each race, to see that all of it runs.

#![allow(dead_code, reason = "each benchmark uses a part of this")]

pub mod table;

use std::time::{Duration, Instant};

/// Calls are timed in groups that take this long, so that reading the clock adds nothing.
const SAMPLE: Duration = Duration::from_micros(500);
/// Long enough for the last contender's threads to sleep, and for this one's to wake and spread over the cores.
const TURN: Duration = Duration::from_millis(20);

/// The value that this many quarters of the values lie below.
pub fn quartile(mut values: Vec<f64>, quarters: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    // There are none if the thread lost its core for a whole turn.
    values.get(values.len() * quarters / 4).copied().unwrap_or(f64::INFINITY)
}

pub fn median(values: Vec<f64>) -> f64 {
    quartile(values, 2)
}

/// The numbers of the rounds to run.
pub fn each_round(rounds: usize) -> std::ops::Range<usize> {
    0..if has_flag("--quick") { 1 } else { rounds }
}

/// The median microseconds of a call during one turn.
fn turn(mut call: impl FnMut()) -> f64 {
    let (turn, mut calls, mut samples) = (Instant::now(), 1, Vec::new());
    while turn.elapsed() < TURN {
        let started = Instant::now();
        (0..calls).for_each(|_| call());
        match started.elapsed() {
            elapsed if elapsed < SAMPLE && samples.is_empty() => calls *= 2,
            elapsed => samples.push(1e6 * elapsed.as_secs_f64() / f64::from(calls)),
        }
    }
    median(samples)
}

/// For each contender, which `call` gets by number, the median over `rounds` turns of a call's microseconds.
pub fn race<const N: usize>(rounds: usize, mut call: impl FnMut(usize)) -> [f64; N] {
    let rounds: Vec<[f64; N]> =
        each_round(rounds).map(|_| std::array::from_fn(|at| turn(|| call(at)))).collect();
    std::array::from_fn(|at| median(rounds.iter().map(|round| round[at]).collect()))
}

pub fn has_flag(flag: &str) -> bool {
    std::env::args().any(|word| word == flag)
}

/// Whether the command line asks for this part: `cargo bench -- copy`.
pub fn is_wanted(name: &str) -> bool {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    words.is_empty() || words.iter().any(|word| name.contains(word.as_str()))
}
