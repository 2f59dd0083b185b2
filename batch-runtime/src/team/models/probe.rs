//! A loop whose memory loom watches, run by the real scheduler.

#![allow(unsafe_code, reason = "it stands in for a kernel")]

use std::cell::RefCell;

use loom::cell::UnsafeCell;
use loom::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::pool;
use crate::raw::job::{Feed, Functions, Job};
use crate::schedule::options::Schedule;
use crate::schedule::{cutoff::Site, cuts::Cuts, plan::Plan};
use crate::team::Team;

/// The thread of an iteration: a worker's index, or `None` for the caller.
pub type Thread = Option<usize>;

/// What a loop did.
pub struct Trace {
    /// For each iteration, its thread, if it ran.
    pub ran: Vec<Option<Thread>>,
    /// The threads that took a share, once for each time.
    pub joined: Vec<Thread>,
    /// The iteration whose panic came back.
    pub panicked: Option<usize>,
}

impl Trace {
    pub fn ran_on_worker(&self, iteration: usize) -> bool {
        matches!(self.ran[iteration], Some(Some(_)))
    }

    pub fn assert_complete(&self) {
        assert!(self.ran.iter().all(Option::is_some), "an iteration did not run: {:?}", self.ran);
        assert_eq!(self.panicked, None);
    }
}

struct Watched<'a> {
    /// Stands for the caller's stack: written before the loop and after it, and read by every share.
    stack: UnsafeCell<()>,
    ran: Vec<UnsafeCell<Option<Thread>>>,
    /// The model's own notes, which loom does not see.
    joined: RefCell<Vec<Thread>>,
    /// Lets loom switch threads between iterations. Being relaxed, it orders nothing.
    turns: AtomicUsize,
    body: &'a dyn Fn(usize),
}

/// Runs `len` iterations, each a chunk, on this thread's team.
pub fn run(threads: usize, len: usize, schedule: Schedule, body: &dyn Fn(usize)) -> Trace {
    let probe = Watched {
        stack: UnsafeCell::new(()),
        ran: (0..len).map(|_| UnsafeCell::new(None)).collect(),
        joined: RefCell::default(),
        turns: AtomicUsize::new(0),
        body,
    };
    let cuts = Cuts::new(0..len as u64, len as u64, None, len);
    let schedule = if len == threads { Schedule::Even } else { schedule };
    let (site, team) = (&Site::new(), Team::take(threads));
    let plan = Plan {
        runs: len,
        is_fixed: false,
        is_dear: false,
        site,
        cuts,
        schedule,
        threads,
        team,
        estimate: None,
        is_measured: false,
        if_alone: crate::profile::Alone::Late,
        steals_from_end: true,
    };
    let mut job = Job::following(plan, (&raw const probe).cast(), &Functions { work, discard: None });
    // SAFETY: the probe outlives the call, and loom runs one thread at a time.
    let panic = unsafe { job.run(std::ptr::null()) };
    probe.stack.with_mut(|_| ());
    // SAFETY: loom fails the model if a write is not ordered before this.
    let ran = probe.ran.iter().map(|cell| cell.with(|thread| unsafe { *thread })).collect();
    let panicked = panic.map(|(_, payload)| *payload.downcast().expect("only the body may panic"));
    Trace { ran, joined: probe.joined.into_inner(), panicked }
}

unsafe fn work(probe: *const (), _: *const (), feed: &mut Feed<'_>) {
    // SAFETY: this is the pointer that `run` made.
    let probe = unsafe { &*probe.cast::<Watched<'_>>() };
    let thread = pool::current_thread_index();
    probe.stack.with(|_| ());
    probe.joined.borrow_mut().push(thread);
    probe.turns.fetch_add(1, Relaxed);
    while let Some(chunk) = feed.next() {
        let iteration = chunk.start as usize;
        // SAFETY: loom fails the model if another access is not ordered with this one.
        let earlier = probe.ran[iteration].with_mut(|ran| unsafe { ran.replace(Some(thread)) });
        assert_eq!(earlier, None, "an iteration ran twice");
        probe.turns.fetch_add(1, Relaxed);
        (probe.body)(iteration);
    }
    probe.stack.with(|_| ());
}
