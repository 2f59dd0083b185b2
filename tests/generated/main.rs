//! Random loops, racy ones included, against their plain versions.
//!
//! A loop passes if it is refused, or if each trial gives the plain result on every thread count, or panics with a
//! conflict on every thread count. `BATCH_LOOPS_SEED` and `BATCH_LOOPS_COUNT` choose other loops and more of them:
//!
//! ```text
//! BATCH_LOOPS_SEED=7 BATCH_LOOPS_COUNT=2000 cargo test --release --test generated -- --nocapture
//! ```

mod compiler;
mod headers;
mod loops;
mod random;
mod reductions;
mod verdicts;
mod writes;

use compiler::Compiler;
use loops::Loop;
use random::Random;
use verdicts::Class;

/// The most loops in one program, which bounds the compiler's memory.
const LOOPS_IN_A_PROGRAM: usize = 250;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name)
        .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("`{name}` takes a number")))
}

#[test]
fn no_loop_gives_another_result_than_the_plain_one() {
    let (seed, count) = (setting("BATCH_LOOPS_SEED", 1), setting("BATCH_LOOPS_COUNT", 150) as usize);
    let mut random = Random::new(seed);
    let loops: Vec<Loop> = (0..count).map(|_| Loop::random(&mut random)).collect();
    let compiler = Compiler::find(seed);
    let (mut classes, mut faults) = (Vec::new(), Vec::new());
    for loops in loops.chunks(LOOPS_IN_A_PROGRAM) {
        for (each, verdict) in loops.iter().zip(verdicts::judge(&compiler, loops)) {
            match verdict {
                Ok(class) => classes.push(class),
                Err(fault) => faults.push(format!("{}\n    {fault}", each.parallel())),
            }
        }
    }
    assert!(faults.is_empty(), "{} loops of seed {seed} fail:\n\n{}", faults.len(), faults.join("\n\n"));

    // Refusing every loop, or panicking in all, would also keep the promise.
    for (class, least_percent) in [(Class::Same, 30), (Class::Refused, 10), (Class::Conflict, 5)] {
        let found = classes.iter().filter(|&&other| other == class).count();
        println!("{class:?}: {found} of {count}");
        assert!(100 * found >= least_percent * count, "only {found} of {count} loops are {class:?}");
    }
}
