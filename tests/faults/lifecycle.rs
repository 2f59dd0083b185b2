//! Loops at the very end of a pool's or a thread's life.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;

use test_support::{pool, wait_until};

use crate::checked::checked_loops;
use crate::isolation::isolated;

#[test]
fn a_pool_dropped_just_after_a_loop_ends_all_its_threads() {
    isolated(|| {
        for round in 0..60 {
            // This returns only when it has joined every thread.
            let came = rayon::ThreadPoolBuilder::new()
                .num_threads(3)
                .build_scoped(rayon::ThreadBuilder::run, |pool| {
                    pool.install(|| checked_loops(1 + round % 3))
                });
            assert!(came.unwrap() > round % 3);
        }
    });
}

#[test]
fn a_loop_goes_on_in_a_pool_that_has_been_dropped() {
    static CAME: AtomicUsize = AtomicUsize::new(0);
    isolated(|| {
        let (pool, (dropped, is_dropped)) = (pool(2), std::sync::mpsc::channel());
        pool.spawn(move || {
            is_dropped.recv().unwrap();
            CAME.store(checked_loops(2), SeqCst);
        });
        drop(pool);
        dropped.send(()).unwrap();
        wait_until(|| CAME.load(SeqCst) != 0);
        assert_eq!(CAME.load(SeqCst), 2);
    });
}

static FAREWELLS: AtomicUsize = AtomicUsize::new(0);

struct LoopsOnDrop;

impl Drop for LoopsOnDrop {
    fn drop(&mut self) {
        checked_loops(1);
        FAREWELLS.fetch_add(1, SeqCst);
    }
}

thread_local! {
    static EARLY: Cell<Option<LoopsOnDrop>> = const { Cell::new(None) };
    static LATE: Cell<Option<LoopsOnDrop>> = const { Cell::new(None) };
}

/// In whichever order destructors run, one of the two comes after the runtime's own.
fn loop_between_two_thread_locals() {
    EARLY.set(Some(LoopsOnDrop));
    assert!(checked_loops(2) >= 2);
    LATE.set(Some(LoopsOnDrop));
}

#[test]
fn a_thread_locals_destructor_can_loop() {
    isolated(|| {
        // Here it is the first loop of the thread, and of the process.
        thread::spawn(|| EARLY.set(Some(LoopsOnDrop))).join().unwrap();
        assert_eq!(FAREWELLS.load(SeqCst), 1);
        thread::spawn(loop_between_two_thread_locals).join().unwrap();
        assert_eq!(FAREWELLS.load(SeqCst), 3);
    });
}

#[test]
fn a_workers_thread_local_destructor_can_loop() {
    isolated(|| {
        pool(2).install(loop_between_two_thread_locals);
        wait_until(|| FAREWELLS.load(SeqCst) >= 2);
        assert_eq!(FAREWELLS.load(SeqCst), 2);
    });
}

#[test]
fn callers_may_end_while_workers_still_watch_for_them() {
    isolated(|| {
        for _ in 0..60 {
            assert!(thread::spawn(|| checked_loops(2)).join().unwrap() >= 2);
        }
    });
}
