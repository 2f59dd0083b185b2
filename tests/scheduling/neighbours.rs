//! A stream of loops does not keep the pool from its other work.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use batch::batch;
use test_support::{Meeting, eventually, on_pool};

#[test]
fn other_jobs_run_while_loops_hold_every_worker() {
    const JOBS: usize = 20;
    on_pool(2, || {
        let done = Arc::new(AtomicUsize::new(0));
        let loop_on_both_threads = || {
            let meeting = Meeting::of(2);
            batch!(
                min_batch = 1,
                for _ in 0..2 {
                    meeting.arrive();
                }
            );
        };
        for job in 1..=JOBS {
            loop_on_both_threads();
            let counter = Arc::clone(&done);
            rayon::spawn(move || _ = counter.fetch_add(1, Relaxed));
            let has_run = eventually(|| {
                batch!(
                    min_batch = 1,
                    for i in 0..2 {
                        std::hint::black_box(i);
                    }
                );
                done.load(Relaxed) == job
            });
            assert!(has_run, "job {job} never ran");
        }
    });
}
