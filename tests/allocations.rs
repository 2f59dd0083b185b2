//! Loops and scalar reductions allocate nothing while the workers are awake.
//!
//! The allocator counts for the whole process, so this is the only test of its binary.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread::{self, ThreadId};

use batch::batch;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, SeqCst);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations_in(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.load(SeqCst);
    work();
    ALLOCATIONS.load(SeqCst) - before
}

/// Keeps the caller inside a loop until a worker is in it too.
struct Company {
    caller: ThreadId,
    has_come: AtomicBool,
}

impl Company {
    fn wait(&self) {
        self.has_come.fetch_or(thread::current().id() != self.caller, SeqCst);
        while !self.has_come.load(SeqCst) {
            thread::yield_now();
        }
    }
}

/// Checks that a loop can be called many times in a row, with a worker in each call, without allocating.
///
/// Waking a worker may allocate, and one falls asleep whenever the system holds the caller up. So one clean
/// stretch is enough; an allocation by the loop itself would be in all of them.
#[track_caller]
fn check(mut call: impl FnMut(&Company)) {
    let company = Company { caller: thread::current().id(), has_come: AtomicBool::new(false) };
    let mut stretch = || {
        for _ in 0..STRETCH {
            company.has_come.store(false, SeqCst);
            call(&company);
        }
    };
    assert!((0..2000).any(|_| allocations_in(&mut stretch) == 0));
}

const STRETCH: usize = 4;

#[test]
fn loops_and_scalar_reductions_do_not_allocate() {
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global().unwrap();
    assert!(allocations_in(|| drop(std::hint::black_box(Box::new(0)))) > 0);

    let (n, x, mut y, mut rows) = (256, vec![1.5; 256], vec![0.0; 256], vec![vec![0.0; 256]; 2]);
    let start = Vec::from_iter((0..=n).step_by(4));
    let (mut sum, mut count, mut best, mut at) = (0.0, 0u64, 0.0, 0);
    check(|company| {
        batch!(
            min_batch = 1,
            for i in 0..n {
                company.wait();
                y[i] += 2.0 * x[i];
            }
        )
    });
    check(|company| {
        batch!(
            min_batch = 1,
            for v in &x {
                company.wait();
                sum += v;
                count += 1;
            }
        )
    });
    check(|company| {
        batch!(
            min_batch = 1,
            schedule = dynamic,
            for i in 0..n {
                company.wait();
                if y[i] > best {
                    best = y[i];
                    at = i;
                }
            }
        )
    });
    check(|company| {
        batch!(
            min_batch = 1,
            for i in 0..n {
                company.wait();
                rows[1][i] = rows[0][i] + x[i];
            }
        )
    });
    check(|company| {
        batch!(
            min_batch = 1,
            for row in 0..n / 4 {
                company.wait();
                y[start[row]..start[row + 1]].fill(1.0);
            }
        )
    });
    assert_eq!((sum, at), (1.5 * count as f64, 0));

    // A loop that stays on its caller has nobody to wake.
    let alone = || {
        batch!(
            threads = 1,
            for i in 0..n {
                y[i] += x[i];
                sum += y[i];
            }
        )
    };
    assert_eq!(allocations_in(alone), 0);
}
