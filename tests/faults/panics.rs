//! Panics in the code around a body: destructors, `combine`, `local`. Each reaches the caller, no value is dropped
//! twice, and the next loop still spreads.

use batch::batch;
use test_support::Meeting;

use crate::checked::checked_loops;
use crate::isolation::isolated;
use crate::tracked::{Tracked, caught, throw};

/// Runs a scenario in which two threads must meet, and checks what it leaves behind.
fn survives(scenario: impl Fn(&Meeting)) {
    isolated(|| {
        for _ in 0..20 {
            let meeting = Meeting::of(2);
            scenario(&meeting);
            assert!(meeting.threads() >= 2);
            assert_eq!(Tracked::live(), 0, "values were leaked or dropped twice");
            assert!(checked_loops(2) >= 2);
        }
    });
}

fn items(armed: usize) -> Vec<Tracked> {
    (0..64).map(|number| Tracked::new(number, number == armed)).collect()
}

#[test]
fn an_owned_item_panics_in_drop() {
    survives(|meeting| {
        for armed in [0, 31, 63] {
            let ending = caught(|| {
                batch!(
                    min_batch = 1,
                    for _item in items(armed) {
                        meeting.arrive();
                    }
                );
            });
            assert_eq!(ending, Err(armed));
        }
    });
}

#[test]
fn an_item_that_is_never_reached_panics_in_drop() {
    survives(|meeting| {
        for armed in [6, 40, 62, 63] {
            let ending = caught(|| {
                batch!(
                    min_batch = 1,
                    for item in items(armed) {
                        meeting.arrive();
                        if item.number == 5 {
                            return 5;
                        }
                    }
                );
                64
            });
            // The destructor counts as part of the `return`, or of a later iteration, which loses.
            assert!(ending == Err(armed) || ending == Ok(5), "{ending:?}");
        }
    });
}

#[test]
fn an_overwritten_element_panics_in_drop() {
    survives(|meeting| {
        let mut cells = items(40);
        let ending = caught(|| {
            batch!(
                min_batch = 1,
                for i in 0..64 {
                    meeting.arrive();
                    cells[i] = Tracked::new(100 + i, false);
                }
            );
        });
        assert_eq!(ending, Err(40));
        assert!((0..=40).all(|i| cells[i].number == 100 + i));
    });
}

#[test]
fn every_threads_local_panics_in_drop() {
    survives(|meeting| {
        let ending = caught(|| {
            batch!(
                min_batch = 1,
                local(scratch = Tracked::new(7, true)),
                for _ in 0..64 {
                    meeting.arrive();
                    assert_eq!(scratch.number, 7);
                }
            );
        });
        assert_eq!(ending, Err(7));
    });
}

#[test]
fn a_local_panics_as_it_is_made() {
    survives(|meeting| {
        let make = || -> usize {
            meeting.arrive();
            throw(3)
        };
        let ending = caught(|| {
            batch!(
                min_batch = 1,
                local(scratch = make()),
                for item in items(64) {
                    scratch += item.number;
                }
            );
        });
        assert_eq!(ending, Err(3));
    });
}

#[test]
fn a_later_panics_payload_panics_in_drop() {
    survives(|meeting| {
        let ending = caught(|| {
            batch!(
                min_batch = 1,
                for i in 0..2 {
                    meeting.arrive();
                    match i {
                        0 => throw(0),
                        _ => std::panic::resume_unwind(Box::new(Tracked::new(1, true))),
                    }
                }
            );
        });
        assert_eq!(ending, Err(0));
    });
}

#[test]
fn a_later_return_value_panics_in_drop() {
    survives(|meeting| {
        let ending = caught(|| {
            batch!(
                min_batch = 1,
                for i in 0..2 {
                    meeting.arrive();
                    if i < 2 {
                        return Some(Tracked::new(i, i == 1));
                    }
                }
            );
            None
        });
        // The plain loop never makes the second value, so the first wins.
        assert_eq!(ending.map(|found| found.map(|found| found.number)), Ok(Some(0)));
    });
}

#[test]
fn a_combine_panics() {
    survives(|meeting| {
        let mut total = Tracked::new(0, false);
        let ending = caught(|| {
            batch!(
                min_batch = 1,
                reduce(total, Tracked::new(0, false), |_a: Tracked, _b: Tracked| throw(9)),
                for i in 0..64 {
                    meeting.arrive();
                    total.number += i;
                }
            );
        });
        assert_eq!(ending, Err(9));
    });
}

#[test]
fn partial_results_are_dropped_after_a_panic_in_the_body() {
    survives(|meeting| {
        let mut found = Vec::new();
        let ending = caught(|| {
            batch!(
                min_batch = 1,
                for i in 0..64 {
                    meeting.arrive();
                    found.push(Tracked::new(i, false));
                    if i % 20 == 19 {
                        throw(i);
                    }
                }
            );
        });
        assert_eq!(ending, Err(19));
    });
}

#[test]
fn a_destructor_can_loop_and_catch_a_panic_while_its_thread_unwinds() {
    struct LoopsOnDrop<'a>(&'a Meeting);

    impl Drop for LoopsOnDrop<'_> {
        fn drop(&mut self) {
            let ending = caught(|| {
                batch!(
                    min_batch = 1,
                    for i in 0..64 {
                        self.0.arrive();
                        if i >= 50 {
                            throw(i);
                        }
                    }
                );
            });
            assert_eq!(ending, Err(50));
        }
    }

    survives(|meeting| {
        let ending: Result<(), _> = caught(|| {
            let _guard = LoopsOnDrop(meeting);
            throw(1)
        });
        assert_eq!(ending, Err(1));
    });
}
