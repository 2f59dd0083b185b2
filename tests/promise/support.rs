//! Running a loop on pools of several sizes, with proof that it was shared.

use std::cell::OnceCell;
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

const POOL_SIZES: [usize; 4] = [1, 2, 3, 7];
/// How long a thread waits for company before the test gives up and fails.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Default)]
struct Meeting {
    first: OnceLock<(ThreadId, Instant)>,
    is_shared: AtomicBool,
}

thread_local!(static MEETING: OnceCell<Arc<Meeting>> = const { OnceCell::new() });

/// Holds the first thread that enters a loop until a second has. Outside a shared pool it does nothing.
pub fn meet() {
    let Some(meeting) = MEETING.with(|meeting| meeting.get().cloned()) else { return };
    let (first, since) = *meeting.first.get_or_init(|| (thread::current().id(), Instant::now()));
    meeting.is_shared.fetch_or(first != thread::current().id(), SeqCst);
    while !meeting.is_shared.load(SeqCst) && since.elapsed() < PATIENCE {
        thread::sleep(Duration::from_micros(100));
    }
}

/// The result or the panic message of a loop that calls [`meet`], for each size of pool.
fn on_each_pool<R: Send>(run: impl Fn() -> R + Sync) -> [(usize, Result<R, String>); POOL_SIZES.len()] {
    POOL_SIZES.map(|threads| {
        let meeting = Arc::new(Meeting::default());
        let shared = Arc::clone(&meeting);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(move |_| {
            if threads > 1 {
                MEETING.with(|meeting| meeting.set(Arc::clone(&shared)).ok());
            }
        });
        let outcome = pool.build().unwrap().install(|| catch_unwind(AssertUnwindSafe(&run)));
        assert!(
            threads == 1 || outcome.is_err() || meeting.is_shared.load(SeqCst),
            "one of {threads} threads ran"
        );
        (threads, outcome.map_err(|panic| panic.downcast_ref::<String>().cloned().unwrap_or_default()))
    })
}

#[track_caller]
pub fn assert_gives<R: Debug + PartialEq + Send>(expected: R, run: impl Fn() -> R + Sync) {
    for (threads, outcome) in on_each_pool(run) {
        assert_eq!(outcome.as_ref(), Ok(&expected), "on {threads} threads");
    }
}

#[track_caller]
pub fn assert_panics<R: Debug + Send>(words: &str, run: impl Fn() -> R + Sync) {
    for (threads, outcome) in on_each_pool(run) {
        assert!(
            outcome.as_ref().is_err_and(|message| message.contains(words)),
            "{outcome:?} on {threads} threads"
        );
    }
}

/// Either is a pass, if it is the same one on every pool.
#[track_caller]
pub fn assert_plain_or_conflict<R: Debug + PartialEq + Send>(plain: R, run: impl Fn() -> R + Sync) {
    let outcomes = on_each_pool(run);
    let is_conflict =
        |outcome: &Result<R, String>| outcome.as_ref().is_err_and(|text| text.starts_with("conflict on "));
    let all = |test: &dyn Fn(&Result<R, String>) -> bool| outcomes.iter().all(|(_, outcome)| test(outcome));
    assert!(
        all(&is_conflict) || all(&|outcome| outcome.as_ref() == Ok(&plain)),
        "{outcomes:?}, and not {plain:?}"
    );
}

/// `same!({ setup } [options,] { for .. } result)`: the result is that of the plain loop, which it also returns.
macro_rules! same {
    ({ $($setup:tt)* } [$($options:tt)*] { $($for_loop:tt)* } $result:expr) => {{
        let plain = || {
            $($setup)*
            $($for_loop)*
            $result
        };
        $crate::support::assert_gives(plain(), || {
            $($setup)*
            batch::batch!(min_batch = 1, $($options)* $($for_loop)*);
            $result
        });
        plain()
    }};
}
pub(crate) use same;
