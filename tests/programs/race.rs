//! Two iterations on two threads write a cell each. With the argument `race` it is one cell, which ThreadSanitizer
//! must report.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use batch::batch;

struct Unguarded(UnsafeCell<usize>);

// SAFETY: it is not safe; this is the planted fault.
unsafe impl Sync for Unguarded {}

impl Unguarded {
    fn set(&self, value: usize) {
        // SAFETY: likewise.
        unsafe { *self.0.get() = value };
    }
}

fn main() {
    let stride = usize::from(std::env::args().all(|argument| argument != "race"));
    let cells = [0, 0].map(|value| Unguarded(UnsafeCell::new(value)));
    // Relaxed, so that meeting does not order the writes.
    let written = AtomicUsize::new(0);
    batch!(
        min_batch = 1,
        for i in 0..2 {
            while written.load(Relaxed) < i {
                std::thread::yield_now();
            }
            cells[i * stride].set(i + 1);
            written.fetch_add(1, Relaxed);
            while written.load(Relaxed) < 2 {
                std::thread::yield_now();
            }
        }
    );
    println!("{:?}", cells.map(|cell| cell.0.into_inner()));
}
