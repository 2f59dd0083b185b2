//! What the protocol uses of rayon, on loom's threads.

use std::cell::{Cell, RefCell};

use loom::thread::JoinHandle;

type Spawned = Box<dyn FnOnce()>;

/// Where a spawned job runs.
#[derive(Clone, Copy)]
pub enum Pool {
    /// On another thread.
    Idle,
    /// A worker's own jobs wait until it has finished the one in hand.
    Busy,
    /// Nowhere, as in a forked child.
    Gone,
}

// All threads of a model share one real thread, and so these.
thread_local! {
    static POOL: Cell<Pool> = const { Cell::new(Pool::Idle) };
    static STARTED: Cell<usize> = const { Cell::new(0) };
    static RUNNING: RefCell<Vec<JoinHandle<()>>> = const { RefCell::new(Vec::new()) };
}

loom::thread_local! {
    static INDEX: Cell<Option<usize>> = Cell::new(None);
    static OWN_JOBS: RefCell<Vec<Spawned>> = RefCell::new(Vec::new());
}

impl Pool {
    pub fn install(self) {
        POOL.set(self);
        STARTED.set(0);
    }
}

/// Waits until every job has ended.
pub fn drain() {
    while let Some(worker) = RUNNING.with_borrow_mut(Vec::pop) {
        worker.join().expect("a lease does not panic");
    }
}

pub fn spawn(job: impl FnOnce() + Send + 'static) {
    match (POOL.get(), current_thread_index()) {
        (Pool::Gone, _) => {}
        (Pool::Busy, Some(_)) => OWN_JOBS.with(|jobs| jobs.borrow_mut().push(Box::new(job))),
        _ => {
            let index = STARTED.replace(STARTED.get() + 1);
            let worker = loom::thread::spawn(move || {
                INDEX.with(|own| own.set(Some(index)));
                job();
                while let Some(job) = OWN_JOBS.with(|jobs| jobs.borrow_mut().pop()) {
                    job();
                }
            });
            RUNNING.with_borrow_mut(|running| running.push(worker));
        }
    }
}

pub fn current_thread_index() -> Option<usize> {
    INDEX.with(Cell::get)
}

/// The models have no other work to let through.
pub fn yield_now() {}
