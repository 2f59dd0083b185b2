//! Proof that several threads are inside one loop at once.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Meeting {
    expected: usize,
    arrived: Mutex<HashSet<ThreadId>>,
    complete: Condvar,
}

impl Meeting {
    pub fn of(expected: usize) -> Self {
        Self { expected, arrived: Mutex::default(), complete: Condvar::new() }
    }

    /// Of every thread in the current pool.
    pub fn of_pool() -> Self {
        Self::of(rayon::current_num_threads())
    }

    /// Holds this thread until all that are expected have arrived.
    pub fn arrive(&self) {
        let mut arrived = self.arrived.lock().unwrap();
        arrived.insert(thread::current().id());
        self.complete.notify_all();
        let is_short = |arrived: &mut HashSet<_>| arrived.len() < self.expected;
        let (arrived, wait) = self.complete.wait_timeout_while(arrived, PATIENCE, is_short).unwrap();
        assert!(!wait.timed_out(), "{} of {} threads entered the loop", arrived.len(), self.expected);
    }

    pub fn threads(&self) -> usize {
        self.arrived.lock().unwrap().len()
    }
}
