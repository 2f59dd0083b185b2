//! The meeting of the current trial, and a count of its iterations.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex};

use crate::meeting::Meeting;

static MEETING: LazyLock<Mutex<Arc<Meeting>>> = LazyLock::new(|| Mutex::new(Arc::new(Meeting::of(1))));
static ITERATIONS: AtomicUsize = AtomicUsize::new(0);

/// Starts a trial that must have this many threads.
pub fn begin(threads: usize) {
    *MEETING.lock().unwrap() = Arc::new(Meeting::of(threads));
    ITERATIONS.store(0, SeqCst);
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
