//! A forked child has the pool's memory, and none of its threads.

use std::io::Error;
use std::time::{Duration, Instant};

use test_support::pool;

use crate::checked::checked_loops;
use crate::isolation::isolated;

/// Runs a check in a forked child, and returns its wait status.
fn status_of_child(check: impl FnOnce() -> bool + std::panic::UnwindSafe) -> i32 {
    // SAFETY: the child uses only the allocator, which the C library keeps usable, and the code under test.
    let child = unsafe { libc::fork() };
    assert!(child >= 0, "{}", Error::last_os_error());
    if child == 0 {
        // SAFETY: it only sets a timer, which ends a child that hangs.
        unsafe { libc::alarm(30) };
        let has_passed = std::panic::catch_unwind(check).unwrap_or(false);
        // SAFETY: it ends the child without running the parent's exit handlers.
        unsafe { libc::_exit(i32::from(!has_passed)) };
    }
    let mut status = 0;
    // SAFETY: `status` is a valid place to write to.
    assert_eq!(unsafe { libc::waitpid(child, &raw mut status, 0) }, child);
    status
}

#[test]
fn a_child_runs_its_loops_alone_whatever_the_workers_were_doing() {
    isolated(|| {
        for round in 0..200 {
            assert!(checked_loops(2) >= 2);
            // Fork while the workers watch their mailboxes, as they leave, and as they fall asleep.
            let fork_at = Instant::now() + Duration::from_micros(2 * round);
            while Instant::now() < fork_at {}
            assert_eq!(status_of_child(|| checked_loops(1) == 1), 0, "round {round}");
        }
    });
}

#[test]
fn a_child_can_use_a_pool_of_its_own() {
    isolated(|| {
        assert!(checked_loops(2) >= 2);
        // A thread that is still starting may hold one of the standard library's locks.
        rayon::broadcast(|_| ());
        assert_eq!(status_of_child(|| pool(2).install(|| checked_loops(2)) == 2), 0);
    });
}

#[test]
fn a_child_forked_inside_a_pool_runs_its_loops_alone() {
    isolated(|| {
        pool(3).install(|| {
            assert_eq!(checked_loops(3), 3);
            assert_eq!(status_of_child(|| checked_loops(1) == 1), 0);
        });
    });
}
