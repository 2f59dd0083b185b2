//! How a loop ends, in a result or a panic, on pools of every size and with proof that it was shared.

use std::cell::OnceCell;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::{Meeting, POOL_SIZES};

thread_local!(static MEETING: OnceCell<Arc<Meeting>> = const { OnceCell::new() });

/// Holds the first thread that enters a loop until a second has. It does nothing outside the pools of
/// [`assert_gives`] and its like, so the plain loop may call it too.
pub fn meet() {
    MEETING.with(|meeting| meeting.get().map(|meeting| meeting.arrive()));
}

/// The result or the panic message of a loop that calls [`meet`], for each size of pool.
fn outcomes<R: Send>(run: impl Fn() -> R + Sync) -> [(usize, Result<R, String>); POOL_SIZES.len()] {
    POOL_SIZES.map(|threads| {
        let meeting = Arc::new(Meeting::of(threads.min(2)));
        let shared = Arc::clone(&meeting);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .start_handler(move |_| MEETING.with(|meeting| _ = meeting.set(Arc::clone(&shared))));
        let outcome = pool.build().unwrap().install(|| catch_unwind(AssertUnwindSafe(&run)));
        assert!(outcome.is_err() || meeting.is_over(), "{} of {threads} threads met", meeting.threads());
        (threads, outcome.map_err(|panic| panic.downcast_ref::<String>().cloned().unwrap_or_default()))
    })
}

/// On every pool, a loop that calls [`meet`] gives this result.
#[track_caller]
pub fn assert_gives<R: Debug + PartialEq + Send>(expected: R, run: impl Fn() -> R + Sync) {
    for (threads, outcome) in outcomes(run) {
        assert_eq!(outcome.as_ref(), Ok(&expected), "on {threads} threads");
    }
}

/// On every pool, it panics with these words.
#[track_caller]
pub fn assert_panics<R: Debug + Send>(words: &str, run: impl Fn() -> R + Sync) {
    for (threads, outcome) in outcomes(run) {
        assert!(
            outcome.as_ref().is_err_and(|message| message.contains(words)),
            "{outcome:?} on {threads} threads"
        );
    }
}

/// Either is a pass, if it is the same one on every pool.
#[track_caller]
pub fn assert_plain_or_conflict<R: Debug + PartialEq + Send>(plain: R, run: impl Fn() -> R + Sync) {
    let outcomes = outcomes(run);
    let is_conflict =
        |outcome: &Result<R, String>| outcome.as_ref().is_err_and(|text| text.starts_with("conflict on "));
    let all = |test: &dyn Fn(&Result<R, String>) -> bool| outcomes.iter().all(|(_, outcome)| test(outcome));
    assert!(
        all(&is_conflict) || all(&|outcome| outcome.as_ref() == Ok(&plain)),
        "{outcomes:?}, and not {plain:?}"
    );
}

/// The message with which `work` must panic.
pub fn panic_message<R>(work: impl FnOnce() -> R) -> String {
    let payload = catch_unwind(AssertUnwindSafe(work)).err().expect("it should panic");
    payload
        .downcast_ref::<&str>()
        .map(|text| text.to_string())
        .unwrap_or_else(|| *payload.downcast().unwrap())
}
