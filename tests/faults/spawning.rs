//! Threads that cannot be started, or that never come.

use std::sync::{Barrier, Mutex};
use std::thread;

use crate::checked::checked_loops;
use crate::isolation::{PATIENCE, isolated, isolated_with};

/// No system can give a thread this much stack.
const IMPOSSIBLE_STACK: usize = usize::MAX / 4 + 1;

#[test]
fn loops_run_on_the_caller_when_no_thread_can_be_spawned() {
    isolated_with(&[("RUST_MIN_STACK", &IMPOSSIBLE_STACK.to_string())], PATIENCE, || {
        assert!(thread::Builder::new().spawn(|| ()).is_err());
        assert_eq!([checked_loops(1), checked_loops(1)], [1, 1]);
    });
}

#[test]
fn loops_run_on_the_caller_after_the_program_failed_to_start_the_global_pool() {
    isolated(|| {
        let only_two = |worker: rayon::ThreadBuilder| match worker.index() {
            0 | 1 => thread::Builder::new().spawn(|| worker.run()).map(drop),
            _ => Err(std::io::ErrorKind::WouldBlock.into()),
        };
        assert!(rayon::ThreadPoolBuilder::new().spawn_handler(only_two).build_global().is_err());
        assert_eq!([checked_loops(1), checked_loops(1)], [1, 1]);
    });
}

#[test]
fn loops_finish_while_every_worker_is_blocked_and_spread_again_after() {
    static GATE: Mutex<()> = Mutex::new(());
    static ARRIVED: Barrier = Barrier::new(5);
    isolated(|| {
        let closed = GATE.lock().unwrap();
        rayon::spawn_broadcast(|_| {
            ARRIVED.wait();
            drop(GATE.lock());
        });
        ARRIVED.wait();
        assert!((0..100).all(|_| checked_loops(1) == 1));
        drop(closed);
        assert!(checked_loops(2) >= 2);
    });
}
