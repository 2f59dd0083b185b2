//! Loops that check their own result, and ways to see threads and drops.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicIsize, Ordering::SeqCst};
use std::thread::{self, ThreadId};
use std::time::Duration;

use batch::batch;

pub fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// Waits without a limit, since the parent process has one.
pub fn wait_until(condition: impl Fn() -> bool) {
    while !condition() {
        thread::sleep(Duration::from_micros(100));
    }
}

/// The threads that have entered a loop.
#[derive(Default)]
pub struct Meeting(Mutex<HashSet<ThreadId>>);

impl Meeting {
    pub fn wait_for(&self, threads: usize) {
        self.0.lock().unwrap().insert(thread::current().id());
        wait_until(|| self.size() >= threads);
    }

    pub fn size(&self) -> usize {
        self.0.lock().unwrap().len()
    }
}

/// Runs and checks loops that are offered to every thread, and that go on once `at_least` have come.
/// Returns how many came.
pub fn checked_loops(at_least: usize) -> usize {
    let (meeting, mut squares, mut sum) = (Meeting::default(), [0; 64], 0);
    batch!(
        min_batch = 1,
        for i in 0..64 {
            meeting.wait_for(at_least);
            squares[i] = i * i;
            sum += i;
        }
    );
    assert_eq!((squares, sum), (std::array::from_fn(|i| i * i), 63 * 32));

    // Segments keep a buffer in a thread-local.
    let (starts, mut rows) = ([0, 1, 4, 4, 6], [9; 6]);
    batch!(
        min_batch = 1,
        for row in 0..4 {
            rows[starts[row]..starts[row + 1]].fill(row);
        }
    );
    assert_eq!(rows, [0, 1, 1, 1, 3, 3]);

    let mut doubled = [1; 64];
    batch::run(&mut doubled, &2, |factor, share| share.iter_mut().for_each(|value| *value *= factor));
    assert_eq!(doubled, [2; 64]);
    meeting.size()
}

static LIVE: AtomicIsize = AtomicIsize::new(0);

/// A value that counts how many of its kind exist, and may panic when it is dropped.
pub struct Tracked {
    pub number: usize,
    pub is_armed: bool,
}

impl Tracked {
    pub fn new(number: usize, is_armed: bool) -> Self {
        LIVE.fetch_add(1, SeqCst);
        Self { number, is_armed }
    }

    pub fn live() -> isize {
        LIVE.load(SeqCst)
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        LIVE.fetch_sub(1, SeqCst);
        if self.is_armed {
            throw(self.number);
        }
    }
}

/// Panics with a number, and prints nothing.
pub fn throw(number: usize) -> ! {
    std::panic::resume_unwind(Box::new(number))
}

/// The result of some work, or the number that it threw.
pub fn caught<R>(work: impl FnOnce() -> R) -> Result<R, usize> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .map_err(|payload| *payload.downcast().expect("the payload is the one that was thrown"))
}
