//! What a debugger or a profiler sees of a loop.

use std::backtrace::Backtrace;

use batch::batch;
use test_support::{Meeting, on_pool};

#[test]
fn every_thread_runs_under_the_name_of_the_loops_function() {
    let (meeting, mut traces) = (Meeting::of(2), [String::new(), String::new()]);
    on_pool(2, || {
        batch!(
            min_batch = 1,
            for trace in &mut traces {
                meeting.arrive();
                *trace = Backtrace::force_capture().to_string();
            }
        )
    });
    assert_eq!(meeting.threads(), 2);
    for trace in traces {
        assert!(
            trace.contains("loops_function::{{closure}}::__BATCH_SITE")
                || trace.contains("loops_function::{closure#0}::__BATCH_SITE"),
            "{trace}"
        );
    }
}
