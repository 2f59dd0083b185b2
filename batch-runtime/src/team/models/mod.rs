//! Loom models of the dispatch protocol. They run the real `job`, `lease` and `mailbox` under every interleaving
//! and every stale read that loom allows, with only rayon and the clock replaced. `.ci/loom` runs them.

pub mod clock;
pub mod pool;
mod probe;

use std::collections::BTreeSet;
use std::panic::resume_unwind;
use std::sync::{Arc, Mutex};

use super::IDLE_TEAMS;
use crate::schedule::options::Schedule::{self, Auto, Dynamic, Even, Stride};
use pool::Pool;

/// Explores a model, and returns its distinct outcomes, so that a test can show that both sides of a race were won.
fn explore<T: Ord + Send + 'static>(
    pool: Pool,
    most_preemptions: Option<usize>,
    model: impl Fn() -> T + Send + Sync + 'static,
) -> Vec<T> {
    // The scheduler would catch a finding, as it does a body's panic. Those skip the hook, so end the run there.
    std::panic::set_hook(Box::new(|finding| {
        // Loom itself ends threads with panics that have no text.
        if finding.payload().is::<String>() || finding.payload().is::<&str>() {
            eprintln!("{finding}");
            std::process::exit(1);
        }
    }));
    let outcomes = Arc::new(Mutex::new((BTreeSet::new(), 0)));
    let (mut builder, seen) = (loom::model::Builder::new(), Arc::clone(&outcomes));
    builder.preemption_bound = most_preemptions;
    builder.check(move || {
        pool.install();
        let outcome = model();
        pool::drain();
        IDLE_TEAMS.take();
        let mut seen = seen.lock().unwrap();
        seen.0.insert(outcome);
        seen.1 += 1;
    });
    let (outcomes, executions) = std::mem::take(&mut *outcomes.lock().unwrap());
    print!("{executions} executions: ");
    outcomes.into_iter().collect()
}

fn complete_loop(threads: usize, len: usize, schedule: Schedule) -> probe::Trace {
    let trace = probe::run(threads, len, schedule, &|_| ());
    trace.assert_complete();
    trace
}

#[test]
fn a_share_is_either_started_or_taken_back() {
    assert_eq!(explore(Pool::Idle, None, || complete_loop(2, 2, Even).ran_on_worker(1)), [false, true]);
}

#[test]
fn a_lingering_worker_sees_the_next_loop() {
    let outcomes =
        explore(Pool::Idle, Some(3), || [(); 2].map(|()| complete_loop(2, 2, Even).ran_on_worker(1)));
    assert_eq!(outcomes, [[false, false], [false, true], [true, false], [true, true]]);
}

#[test]
fn each_chunk_runs_once_under_every_schedule() {
    for schedule in [Auto, Even, Stride, Dynamic] {
        let has_help = move || {
            let trace = complete_loop(2, 4, schedule);
            (0..4).any(|iteration| trace.ran_on_worker(iteration))
        };
        assert_eq!(explore(Pool::Idle, Some(3), has_help), [false, true]);
    }
}

#[test]
fn recruits_fill_two_seats() {
    let helpers = explore(Pool::Idle, Some(2), || complete_loop(3, 3, Even).joined.len() - 1);
    assert_eq!(helpers, [0, 1, 2]);
}

#[test]
fn the_caller_finishes_alone_when_the_pool_is_gone() {
    let joined =
        explore(Pool::Gone, None, || [Auto, Even].map(|schedule| complete_loop(3, 6, schedule).joined));
    assert_eq!(joined, [[[None], [None]]]);
}

#[test]
fn a_loop_that_arrives_as_the_worker_leaves_gets_a_worker() {
    let workers = explore(Pool::Idle, Some(3), || {
        complete_loop(2, 2, Even);
        // The caller's own iteration outlasts all that the pool has been asked to do.
        let trace = probe::run(2, 2, Even, &|iteration| {
            if iteration == 0 {
                pool::drain();
            }
        });
        trace.assert_complete();
        trace.ran[1].flatten().expect("a share waited beside an empty seat")
    });
    // The worker that was leaving, and a new one.
    assert_eq!(workers, [0, 1]);
}

#[test]
fn a_thread_takes_part_in_a_loop_once() {
    let helpers = explore(Pool::Busy, Some(2), || {
        complete_loop(3, 3, Even);
        let joined = complete_loop(3, 3, Even).joined;
        assert_eq!(joined.iter().collect::<BTreeSet<_>>().len(), joined.len(), "a thread took part twice");
        joined.len() > 1
    });
    assert_eq!(helpers, [false, true]);
}

#[test]
fn the_lowest_panic_comes_back_and_the_team_works_on() {
    for (schedule, lowest) in [(Even, 0), (Even, 2), (Auto, 1)] {
        let worker_panicked = explore(Pool::Idle, Some(2), move || {
            let trace = probe::run(2, 4, schedule, &|iteration| {
                if iteration >= lowest {
                    resume_unwind(Box::new(iteration));
                }
            });
            assert_eq!(trace.panicked, Some(lowest));
            assert!(trace.ran[..lowest].iter().all(Option::is_some), "an earlier iteration did not run");
            complete_loop(2, 2, Even);
            (lowest..4).any(|iteration| trace.ran_on_worker(iteration))
        });
        assert_eq!(worker_panicked, [false, true]);
    }
}
