//! Random loops, racy ones included, against their plain versions.
//!
//! `docs/testing.md` lists the kinds of loop, what each must do, and the variables that choose them:
//!
//! ```text
//! BATCH_LOOPS_SEED=7 BATCH_LOOPS_COUNT=2000 cargo test --release --test generated -- --nocapture
//! ```

mod compiler;
mod headers;
mod kinds;
mod loops;
mod random;
mod reductions;
mod report;
mod runner;
mod templates;
mod verdicts;
mod writes;

use std::env;
use std::path::PathBuf;

use compiler::Compiler;
use report::Tally;

/// The most loops in one program, which bounds the compiler's memory.
const LOOPS_IN_A_PROGRAM: usize = 250;

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("`{name}` takes a number")))
}

/// The directory that holds the library under test and its dependencies.
fn builds() -> PathBuf {
    let beside_this_test = || env::current_exe().unwrap().parent().unwrap().to_owned();
    env::var_os("BATCH_LOOPS_LIBRARY").map_or_else(beside_this_test, PathBuf::from)
}

#[test]
fn no_loop_gives_another_result_than_the_plain_one() {
    let (seed, count) = (setting("BATCH_LOOPS_SEED", 1), setting("BATCH_LOOPS_COUNT", 120) as usize);
    let kinds = kinds::named(&env::var("BATCH_LOOPS_KINDS").unwrap_or_default());
    let dealt: Vec<_> = kinds::deal(&kinds, seed).take(count).collect();
    let compiler = Compiler::find(seed, &builds());
    let mut tallies: Vec<_> = kinds.iter().map(|&kind| Tally { kind, verdicts: Vec::new() }).collect();
    for dealt in dealt.chunks(LOOPS_IN_A_PROGRAM) {
        let loops: Vec<_> = dealt.iter().map(|(kind, seed)| kind.make(*seed)).collect();
        for (((kind, seed), each), verdict) in
            dealt.iter().zip(&loops).zip(verdicts::judge(&compiler, &loops))
        {
            if let Err(fault) = &verdict {
                println!("BATCH_LOOPS_KINDS={} BATCH_LOOPS_SEED={seed} BATCH_LOOPS_COUNT=1", kind.name);
                println!("    {}\n    {fault}\n", each.parallel().trim());
            }
            tallies.iter_mut().find(|tally| tally.kind.name == kind.name).unwrap().verdicts.push(verdict);
        }
    }
    println!("{}", report::table(&tallies));

    let failures: usize = tallies.iter().map(Tally::failures).sum();
    assert!(failures == 0, "{failures} of {count} loops fail");
    let shortfalls: Vec<_> = tallies.iter().flat_map(Tally::shortfalls).collect();
    assert!(shortfalls.is_empty(), "{}", shortfalls.join("\n"));
}
