//! Proof that several threads are inside one loop at once.
//!
//! Nothing here allocates, locks or has a destructor, so it also serves under a counting allocator, in a forked child
//! and while a thread ends. It uses only `std`, since `tests/generated` compiles this file into its programs.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
/// A thread waits this long before it sleeps, since workers leave while their caller is asleep.
const ALERT: Duration = Duration::from_millis(2);
const SEATS: usize = 256;
const EMPTY: usize = 0;

/// Holds each thread that arrives until enough different ones have.
pub struct Meeting {
    expected: usize,
    /// The numbers of the threads that have arrived, as a hash set.
    seats: [AtomicUsize; SEATS],
    arrived: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl Meeting {
    /// Of at least this many threads.
    pub const fn of(expected: usize) -> Self {
        Self {
            expected,
            seats: [const { AtomicUsize::new(EMPTY) }; SEATS],
            arrived: AtomicUsize::new(0),
            is_cancelled: AtomicBool::new(false),
        }
    }

    /// Holds this thread until the meeting is over, and panics if that takes too long.
    pub fn arrive(&self) {
        self.take_a_seat();
        let is_over = self.is_over() || patiently(|| self.is_over());
        assert!(is_over, "{} of {} threads entered the loop", self.threads(), self.expected);
    }

    /// Lets every thread go on, for when one that they expect has panicked.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, SeqCst);
    }

    /// Whether all that are expected have arrived, or it was cancelled.
    pub fn is_over(&self) -> bool {
        self.threads() >= self.expected || self.is_cancelled.load(SeqCst)
    }

    /// How many different threads have arrived.
    pub fn threads(&self) -> usize {
        self.arrived.load(SeqCst)
    }

    fn take_a_seat(&self) {
        let number = thread_number();
        for step in 0..SEATS {
            match self.seats[(number + step) % SEATS].compare_exchange(EMPTY, number, SeqCst, SeqCst) {
                Ok(_) => {
                    self.arrived.fetch_add(1, SeqCst);
                    return;
                }
                Err(seated) if seated == number => return,
                Err(_) => {}
            }
        }
        panic!("a meeting has room for {SEATS} threads");
    }
}

/// Unlike a `ThreadId`, it fits an atomic.
fn thread_number() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(EMPTY + 1);
    thread_local!(static NUMBER: Cell<usize> = const { Cell::new(EMPTY) });
    if NUMBER.get() == EMPTY {
        NUMBER.set(NEXT.fetch_add(1, SeqCst));
    }
    NUMBER.get()
}

/// Whether `attempt`, repeated without a pause, succeeds before patience runs out.
pub fn eventually(mut attempt: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        if attempt() {
            return true;
        }
    }
    false
}

/// Waits for another thread to make the condition true, and panics if that takes too long.
#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    assert!(patiently(condition), "the condition stayed false for {PATIENCE:?}");
}

/// [`eventually`], but it leaves the core to others.
fn patiently(condition: impl Fn() -> bool) -> bool {
    let started = Instant::now();
    eventually(|| {
        let holds = condition();
        match (holds, started.elapsed() < ALERT) {
            (true, _) => {}
            (false, true) => thread::yield_now(),
            (false, false) => thread::sleep(Duration::from_micros(200)),
        }
        holds
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_counts_once_even_where_seats_collide() {
        let meeting = Meeting::of(1);
        // Numbers that differ by `SEATS` want the same seat.
        for threads in 1..=SEATS / 2 + 10 {
            thread::spawn(thread_number).join().unwrap();
            thread::scope(|scope| _ = scope.spawn(|| (meeting.arrive(), meeting.arrive())));
            assert_eq!(meeting.threads(), threads);
        }
    }

    #[test]
    fn a_thread_is_held_until_another_arrives_or_cancels() {
        for (release, threads) in [(Meeting::arrive as fn(&Meeting), 2), (Meeting::cancel, 1)] {
            let meeting = Meeting::of(2);
            thread::scope(|scope| {
                let first = scope.spawn(|| meeting.arrive());
                wait_until(|| meeting.threads() == 1);
                thread::sleep(5 * ALERT);
                assert!(!first.is_finished());
                release(&meeting);
            });
            assert_eq!((meeting.is_over(), meeting.threads()), (true, threads));
        }
    }
}
