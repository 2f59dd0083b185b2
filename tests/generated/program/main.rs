//! The program around the generated loops. It prints a loop's number and a verdict for each trial.

#![forbid(unsafe_code)]

mod loops;
mod meeting;
mod trial;
mod world;

use std::panic::{self, AssertUnwindSafe};

use world::{Run, World};

/// `n`, `w` and `k` of each trial. The longest is one whose float sums use vector lanes.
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
    // A thread may panic before it has met the first.
    panic::set_hook(Box::new(|_| trial::meeting().cancel()));
    let has_threads = std::env::var("RAYON_NUM_THREADS").unwrap() != "1";
    let worlds: Vec<_> = SIZES.iter().enumerate().map(|(trial, &sizes)| World::new(trial, sizes)).collect();
    for &(number, plain, parallel) in loops::LOOPS {
        for world in &worlds {
            println!("{number} {}", verdict(world, plain, parallel, has_threads));
        }
    }
}

fn verdict(start: &World, plain: Run, parallel: Run, has_threads: bool) -> String {
    trial::begin(1);
    let expected = outcome(start, plain);
    let must_share = has_threads && trial::iterations() >= LONG_ENOUGH_TO_SHARE;
    trial::begin(if must_share { 2 } else { 1 });
    match (expected, outcome(start, parallel)) {
        (Err(_), Err(_)) => "both panic".to_owned(),
        (Err(message), Ok(_)) => format!("only the plain loop panics: {message:?}"),
        (Ok(_), Err(message)) if message.starts_with("conflict on `") => "conflict".to_owned(),
        (Ok(_), Err(message)) => format!("panics: {message:?}"),
        (Ok(expected), Ok(found)) if expected != found => "another result".to_owned(),
        _ if must_share && !trial::meeting().is_over() => "stays on one thread".to_owned(),
        _ => "same".to_owned(),
    }
}

fn outcome(start: &World, run: Run) -> Result<(Result<(), usize>, World), String> {
    let mut world = start.clone();
    let exit = panic::catch_unwind(AssertUnwindSafe(|| run(&mut world)))
        .map_err(|panic| panic.downcast_ref::<String>().cloned().unwrap_or_default())?;
    Ok((exit, world.promised(exit.is_err())))
}
