//! The current trial: its meeting, its counts of iterations and panics, and its time limit.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;
use std::{process, thread};

use crate::meeting::Meeting;

/// Time is counted in ticks, so that a process that is starved of the CPU is not taken to hang.
const TICK: Duration = Duration::from_millis(10);
const TICKS_OF_A_HANG: usize = 1000;
/// How long a loop that may stay serial waits for a second thread.
const TICKS_FOR_COMPANY: usize = 4;
/// Far more than a trial has iterations.
const ENDLESS_PANICS: usize = 20_000;

static MEETING: LazyLock<Mutex<Arc<Meeting>>> = LazyLock::new(|| Mutex::new(Arc::new(Meeting::of(1))));
static ITERATIONS: AtomicUsize = AtomicUsize::new(0);
static PANICS: AtomicUsize = AtomicUsize::new(0);
static TICKS: AtomicUsize = AtomicUsize::new(0);
static MAY_STAY_SERIAL: AtomicBool = AtomicBool::new(false);
static IS_QUIET: AtomicBool = AtomicBool::new(false);

/// Starts counting panics and time.
pub fn watch() {
    panic::set_hook(Box::new(|_| {
        if IS_QUIET.load(SeqCst) {
            return;
        }
        if PANICS.fetch_add(1, SeqCst) == ENDLESS_PANICS {
            give_up("hangs: it panics without end");
        }
        // A thread may panic before it has met the first.
        meeting().cancel();
    }));
    thread::spawn(|| {
        loop {
            thread::sleep(TICK);
            // Held, so that the next trial cannot begin in between.
            let meeting = MEETING.lock().unwrap();
            match TICKS.fetch_add(1, SeqCst) {
                TICKS_FOR_COMPANY if MAY_STAY_SERIAL.load(SeqCst) => meeting.cancel(),
                TICKS_OF_A_HANG if meeting.is_over() => give_up("hangs"),
                TICKS_OF_A_HANG => give_up("hangs, or stays on one thread"),
                _ => {}
            }
        }
    });
}

/// Ends the process, since nothing else stops a loop that hangs.
pub fn give_up(reason: &str) -> ! {
    eprintln!("{reason}");
    process::exit(1)
}

/// Starts a trial that waits for this many threads.
pub fn begin(threads: usize, may_stay_serial: bool) {
    let mut meeting = MEETING.lock().unwrap();
    *meeting = Arc::new(Meeting::of(threads));
    MAY_STAY_SERIAL.store(may_stay_serial, SeqCst);
    [&ITERATIONS, &PANICS, &TICKS].iter().for_each(|count| count.store(0, SeqCst));
}

pub fn meeting() -> Arc<Meeting> {
    Arc::clone(&MEETING.lock().unwrap())
}

/// Every iteration calls this.
pub fn meet() {
    ITERATIONS.fetch_add(1, SeqCst);
    meeting().arrive();
}

pub fn iterations() -> usize {
    ITERATIONS.load(SeqCst)
}

pub fn has_called_hook() -> bool {
    PANICS.load(SeqCst) > 0
}

/// Runs code that prepares a loop, whose panic is not the loop's.
pub fn quietly(prepare: impl FnOnce()) {
    IS_QUIET.store(true, SeqCst);
    let _ = panic::catch_unwind(AssertUnwindSafe(prepare));
    IS_QUIET.store(false, SeqCst);
}
