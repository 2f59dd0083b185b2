//! `serial`, `BATCH_SERIAL`, `run` and `cores`.

use std::ops::Range;
use std::process::Command;
use std::sync::Mutex;
use std::thread;

use batch::batch;
use test_support::{Meeting, floats, on_each_pool, on_pool, panic_message};

/// Whether a loop that invites other threads ran in order on this one.
fn runs_serially() -> bool {
    let (caller, visits) = (thread::current().id(), Mutex::new(Vec::new()));
    batch!(
        min_batch = 1,
        for i in 0..20 {
            // Time for a worker to join, if one was asked to.
            thread::sleep(std::time::Duration::from_millis(2));
            visits.lock().unwrap().push((i, thread::current().id()));
        }
    );
    visits.into_inner().unwrap().into_iter().eq((0..20).map(|i| (i, caller)))
}

#[test]
fn serial_keeps_loops_on_the_caller_until_it_ends() {
    on_pool(3, || {
        assert!(batch::serial(|| batch::serial(runs_serially) && runs_serially()));
        panic_message(|| batch::serial(|| panic!("leaves early")));
        let meeting = Meeting::of_pool();
        batch!(
            min_batch = 1,
            for _ in 0..9 {
                meeting.arrive();
            }
        );
        assert_eq!(meeting.threads(), 3);
    });
}

#[test]
fn the_environment_makes_a_whole_process_serial() {
    const ROLE: &str = "BATCH_TEST_CHILD";
    match std::env::var(ROLE).as_deref() {
        Ok("1") => assert!(runs_serially()),
        Ok(_) => {
            let meeting = Meeting::of(3);
            batch!(
                min_batch = 1,
                for _ in 0..9 {
                    meeting.arrive();
                }
            );
        }
        Err(_) => {
            for value in ["1", "0"] {
                let child = Command::new(std::env::current_exe().unwrap())
                    .arg("the_environment_makes_a_whole_process_serial")
                    .envs([(ROLE, value), ("BATCH_SERIAL", value), ("RAYON_NUM_THREADS", "3")])
                    .output()
                    .unwrap();
                let report = String::from_utf8_lossy(&child.stdout);
                assert!(child.status.success() && report.contains("1 passed"), "{report}");
            }
        }
    }
}

#[test]
fn cores_are_among_the_cpus() {
    assert!((1..=thread::available_parallelism().unwrap().get()).contains(&batch::cores()));
}

#[test]
fn run_covers_a_range_once() {
    fn record(shares: &Mutex<Vec<Range<i32>>>, share: Range<i32>) {
        shares.lock().unwrap().push(share);
    }
    on_each_pool(|| {
        for range in [-500..500, 3..4, 7..7] {
            let shares = Mutex::default();
            batch::run(range.clone(), &shares, record);
            let mut shares = shares.into_inner().unwrap();
            shares.sort_by_key(|share| share.start);
            assert!(shares.into_iter().flatten().eq(range));
        }
    });
}

#[test]
fn run_spreads_a_pair_of_slices_over_the_pool() {
    fn axpy((a, meeting): &(f64, Meeting), (y, x): (&mut [f64], &[f64])) {
        meeting.arrive();
        y.iter_mut().zip(x).for_each(|(y, x)| *y += a * x);
    }
    let (x, mut y) = (floats(1000), floats(1000));
    on_pool(3, || batch::run((&mut y, &x), &(2.0, Meeting::of_pool()), axpy));
    assert!(y.into_iter().eq(x.iter().map(|x| 3.0 * x)));
}

#[test]
fn run_reports_a_panic_and_a_mismatched_pair() {
    on_each_pool(|| {
        assert_eq!(
            panic_message(|| batch::run(0..100, &77, |bad, share| assert!(!share.contains(bad), "found"))),
            "found"
        );
        let message = panic_message(|| batch::run((0..3, &[0; 4]), &(), |(), _| {}));
        assert!(message.contains("a pair of lengths 3 and 4"), "{message}");
    });
}
