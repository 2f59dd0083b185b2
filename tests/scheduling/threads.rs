//! Pools, and ways to see which threads run a loop.

use std::collections::HashSet;
use std::sync::Mutex;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

/// A test gives up on another thread after this long, so that a failure is no hang.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn in_pool<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Whether `attempt` succeeds before patience runs out.
pub fn eventually(mut attempt: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        if attempt() {
            return true;
        }
    }
    false
}

/// The threads that have checked in.
#[derive(Default)]
pub struct Attendance(Mutex<HashSet<ThreadId>>);

impl Attendance {
    pub fn check_in(&self) {
        self.0.lock().unwrap().insert(thread::current().id());
    }

    pub fn count(&self) -> usize {
        self.0.lock().unwrap().len()
    }

    /// Checks in, and waits until this many threads have.
    pub fn meet(&self, threads: usize) {
        self.check_in();
        let have_met = eventually(|| {
            let have_met = self.count() >= threads;
            if !have_met {
                thread::sleep(Duration::from_micros(200));
            }
            have_met
        });
        assert!(have_met, "{} of {threads} threads came", self.count());
    }
}
