//! The program around the generated loops. It prints a verdict for each trial.
//!
//! Its arguments are the numbers of the loops to run.

#![forbid(unsafe_code)]

#[macro_use]
mod foreign;

mod extent;
mod impostors;
mod loops;
mod meeting;
mod probes;
mod trial;
mod world;

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use world::{Run, World};

/// `n`, `w` and `k` of each trial. The longest is one whose float sums use vector lanes.
/// `runner.rs` knows how many there are.
const SIZES: [(usize, usize, usize); 10] = [
    (0, 2, 1),
    (1, 1, 0),
    (2, 3, 2),
    (5, 2, 3),
    (13, 1, 1),
    (23, 3, 0),
    (37, 4, 2),
    (40, 2, 1),
    (64, 3, 3),
    (290, 3, 2),
];
/// A loop of this many iterations has room for two shares, whatever its options.
const LONG_ENOUGH_TO_SHARE: usize = 8;

fn main() {
    trial::watch();
    let has_threads = std::env::var("RAYON_NUM_THREADS").unwrap() != "1";
    let worlds: Vec<_> = SIZES.iter().enumerate().map(|(trial, &sizes)| World::new(trial, sizes)).collect();
    for wanted in std::env::args().skip(1).map(|number| number.parse::<usize>().unwrap()) {
        let &(_, plain, parallel, may_stay_serial) =
            loops::LOOPS.iter().find(|each| each.0 == wanted).unwrap();
        for world in &worlds {
            println!("{}", verdict(world, plain, parallel, has_threads, may_stay_serial));
        }
    }
}

fn verdict(start: &World, plain: Run, parallel: Run, has_threads: bool, may_stay_serial: bool) -> String {
    trial::begin(1, false);
    let expected = outcome(start, plain);
    let must_share = has_threads && trial::iterations() >= LONG_ENOUGH_TO_SHARE;
    trial::begin(if must_share { 2 } else { 1 }, may_stay_serial);
    match (expected, outcome(start, parallel)) {
        (Err(_), Err(_)) => "both panic".to_owned(),
        (Err(message), Ok(_)) => format!("only the plain loop panics: {message:?}"),
        (Ok(_), Err(message)) if message.starts_with("conflict on `") => "conflict".to_owned(),
        (Ok(_), Err(message)) => format!("panics: {message:?}"),
        (Ok(expected), Ok(found)) if expected != found => "another result".to_owned(),
        _ if trial::has_called_hook() => "calls the panic hook".to_owned(),
        _ if must_share && trial::meeting().threads() < 2 => "stays on one thread".to_owned(),
        _ => "same".to_owned(),
    }
}

fn outcome(start: &World, run: Run) -> Result<(Result<(), usize>, World, isize), String> {
    let (mut world, tokens) = (start.clone(), probes::Token::alive());
    let exit = panic::catch_unwind(AssertUnwindSafe(|| run(&mut world))).map_err(message)?;
    Ok((exit, world.promised(exit.is_err()), probes::Token::alive() - tokens))
}

fn message(panic: Box<dyn Any + Send>) -> String {
    let literal = panic.downcast_ref::<&str>().copied();
    literal.or(panic.downcast_ref::<String>().map(String::as_str)).unwrap_or_default().to_owned()
}
