//! Proof that a loop is shared: its first thread waits for a second.

use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

/// How long the first thread waits before the trial fails.
const PATIENCE: Duration = Duration::from_secs(60);

struct Meeting {
    must_wait: bool,
    first: Option<ThreadId>,
    arrivals: usize,
    is_released: bool,
}

static MEETING: Mutex<Meeting> =
    Mutex::new(Meeting { must_wait: false, first: None, arrivals: 0, is_released: false });
static RELEASED: Condvar = Condvar::new();

pub fn begin(must_wait: bool) {
    *MEETING.lock().unwrap() = Meeting { must_wait, first: None, arrivals: 0, is_released: false };
}

/// Every iteration calls this.
pub fn meet() {
    let (mut meeting, thread) = (MEETING.lock().unwrap(), thread::current().id());
    meeting.arrivals += 1;
    if *meeting.first.get_or_insert(thread) != thread {
        meeting.is_released = true;
        RELEASED.notify_all();
    }
    let is_alone = |meeting: &mut Meeting| meeting.must_wait && !meeting.is_released;
    RELEASED.wait_timeout_while(meeting, PATIENCE, is_alone).unwrap().0.must_wait = false;
}

/// For a thread that panics, perhaps before it has met the first.
pub fn release() {
    MEETING.lock().unwrap().is_released = true;
    RELEASED.notify_all();
}

pub fn arrivals() -> usize {
    MEETING.lock().unwrap().arrivals
}

pub fn was_released() -> bool {
    MEETING.lock().unwrap().is_released
}
