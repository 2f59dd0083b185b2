//! Panics in a body, and pools that are in no state to help.

use std::panic::{AssertUnwindSafe, catch_unwind, panic_any};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Barrier, Mutex};
use std::thread;

use batch::batch;
use rayon::prelude::*;
use test_support::{Meeting, on_each_pool, on_pool, panic_message};

fn sum_below(n: usize) -> usize {
    let mut sum = 0;
    batch!(
        min_batch = 1,
        for i in 0..n {
            sum += i;
        }
    );
    sum
}

#[test]
fn a_workers_payload_reaches_the_caller() {
    #[derive(Debug, PartialEq)]
    struct Diverged(&'static str);
    on_pool(2, || {
        let (caller, meeting) = (thread::current().id(), Meeting::of_pool());
        let failure = catch_unwind(AssertUnwindSafe(|| {
            batch!(
                min_batch = 1,
                for _ in 0..100 {
                    meeting.arrive();
                    if thread::current().id() != caller {
                        panic_any(Diverged("worker"));
                    }
                }
            )
        }));
        assert_eq!(failure.unwrap_err().downcast_ref(), Some(&Diverged("worker")));
    });
}

#[test]
fn the_lowest_panic_wins() {
    on_each_pool(|| {
        let message = panic_message(|| {
            batch!(
                min_batch = 1,
                for i in 0..400 {
                    assert!(i < 190, "at {i}");
                }
            )
        });
        assert_eq!(message, "at 190");
    });
}

#[test]
fn of_an_exit_and_a_panic_the_lower_wins() {
    fn search(exit: usize, panic: usize) -> Option<usize> {
        let meeting = Meeting::of_pool();
        batch!(
            min_batch = 1,
            schedule = even,
            for i in 0..2 {
                meeting.arrive();
                assert_ne!(i, panic, "the panic");
                if i == exit {
                    return Some(i);
                }
            }
        );
        None
    }
    on_pool(2, || {
        assert_eq!(search(0, 1), Some(0));
        assert!(panic_message(|| search(1, 0)).contains("the panic"));
    });
}

#[test]
fn every_thread_has_stopped_when_the_panic_arrives() {
    on_pool(3, || {
        let (meeting, inside) = (Meeting::of_pool(), AtomicUsize::new(0));
        panic_message(|| {
            batch!(
                min_batch = 1,
                for i in 0..3 {
                    inside.fetch_add(usize::from(i != 0), SeqCst);
                    meeting.arrive();
                    assert!(i != 0);
                    // Lingering makes a caller that does not wait likely to be seen. One that waits passes either way.
                    thread::sleep(std::time::Duration::from_millis(100));
                    inside.fetch_sub(1, SeqCst);
                }
            )
        });
        assert_eq!(inside.load(SeqCst), 0);
    });
}

#[test]
fn a_panic_ends_a_loop_that_would_never_finish() {
    on_each_pool(|| {
        assert_eq!(
            panic_message(|| batch!(for i in 0..=u64::MAX {
                assert!(i != 70_000, "auto");
            })),
            "auto"
        );
        assert_eq!(
            panic_message(|| batch!(
                schedule = even,
                for i in 0..u64::MAX {
                    assert!(i != 9, "even");
                }
            )),
            "even"
        );
    });
}

#[test]
fn the_loop_after_a_panic_gets_every_thread() {
    on_each_pool(|| {
        for _ in 0..3 {
            let (before, after) = (Meeting::of_pool(), Meeting::of_pool());
            panic_message(|| {
                batch!(
                    min_batch = 1,
                    for i in 0..64 {
                        before.arrive();
                        assert!(i > 64);
                    }
                )
            });
            batch!(
                min_batch = 1,
                for _ in 0..64 {
                    after.arrive();
                }
            );
            assert_eq!(after.threads(), rayon::current_num_threads());
        }
    });
}

#[test]
fn a_panic_in_an_option_reaches_the_caller() {
    fn fail<T>(message: &str) -> T {
        panic!("{message}")
    }
    on_each_pool(|| {
        let mut total = 0;
        assert_eq!(
            panic_message(|| batch!(
                min_batch = 1,
                local(v = fail::<u8>("local")),
                for _ in 0..9 {
                    total += v;
                }
            )),
            "local"
        );
        let combined = panic_message(|| {
            batch!(
                min_batch = 1,
                reduce(total, 0, |_, _| fail("combine")),
                for _ in 0..9 {
                    total += 1;
                }
            )
        });
        assert_eq!(combined, "combine");
        assert_eq!(sum_below(100), 4950);
    });
}

#[test]
fn loops_inside_loops_finish() {
    on_each_pool(|| {
        let mut y = [0; 20];
        batch!(
            min_batch = 1,
            for i in 0..20 {
                let mut own = 0;
                batch!(
                    min_batch = 1,
                    for j in 0..i {
                        own += sum_below(j);
                    }
                );
                y[i] = own;
            }
        );
        assert_eq!(y, std::array::from_fn(|i| (0..i).flat_map(|j| 0..j).sum()));
    });
}

#[test]
fn a_loop_under_a_lock_that_other_iterations_want_finishes() {
    on_each_pool(|| {
        let total = Mutex::new(0);
        batch!(
            min_batch = 1,
            for _ in 0..50 {
                let mut held = total.lock().unwrap();
                *held += sum_below(100);
            }
        );
        assert_eq!(total.into_inner().unwrap(), 50 * 4950);
    });
}

#[test]
fn a_loop_under_a_lock_that_rayons_jobs_want_finishes() {
    on_each_pool(|| {
        let total = Mutex::new(0);
        (0..50).into_par_iter().for_each(|_| {
            let mut held = total.lock().unwrap();
            *held += sum_below(100);
        });
        assert_eq!(total.into_inner().unwrap(), 50 * 4950);
    });
}

#[test]
fn several_callers_share_the_global_pool() {
    let start = Barrier::new(3);
    thread::scope(|scope| {
        for caller in 1..=3 {
            let start = &start;
            scope.spawn(move || {
                start.wait();
                (0..200).for_each(|n| assert_eq!(sum_below(caller * n), (0..caller * n).sum()));
            });
        }
    });
}

#[test]
fn a_loop_finishes_while_every_other_thread_is_blocked() {
    on_pool(3, || {
        let (all_blocked, done) = (Barrier::new(3), Barrier::new(3));
        let sums = rayon::broadcast(|thread| {
            all_blocked.wait();
            let sum = (thread.index() == 0).then(|| sum_below(1000));
            done.wait();
            sum
        });
        assert_eq!(sums, [Some(499_500), None, None]);
    });
}

#[test]
fn zero_for_an_option_is_explained() {
    let (zero, mut y) = (std::hint::black_box(0), [0; 8]);
    assert!(
        panic_message(|| batch!(
            min_batch = zero,
            for i in 0..8 {
                y[i] = 1;
            }
        ))
        .starts_with("`min_batch` is 0; give at least 1")
    );
    assert!(
        panic_message(|| batch!(
            threads = zero,
            for i in 0..8 {
                y[i] = 1;
            }
        ))
        .starts_with("`threads` is 0; give at least 1")
    );
    assert_eq!(y, [0; 8]);
}

#[test]
fn zero_in_a_header_panics_as_it_would_without_the_macro() {
    let (zero, x) = (std::hint::black_box(0), [0; 8]);
    assert!(
        panic_message(|| batch!(for _ in (0..8).step_by(zero) {})).contains("`step_by` must be non-zero")
    );
    assert!(panic_message(|| batch!(for _ in x.chunks(zero) {})).contains("chunk size must be non-zero"));
    assert!(panic_message(|| batch!(for _ in x.windows(zero) {})).contains("window size must be non-zero"));
}
