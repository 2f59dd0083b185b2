//! Running a plan: handing chunks to threads, and stopping them after a panic or an exit.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::cutoff;
use super::cuts::{Chunk, Cuts};
use super::options::Schedule;
use super::plan::Plan;
use crate::team::{Mailbox, Share};

pub(crate) type Panic = Box<dyn Any + Send>;

/// A loop with its types erased: plain function pointers, and pointers to the caller's stack.
#[derive(Clone, Copy)]
pub(crate) struct Task {
    pub(crate) kernel: *const (),
    pub(crate) results: *const (),
    /// Runs the chunks of a feed. It gets `kernel` and `results`.
    pub(crate) work: unsafe fn(*const (), *const (), &mut Feed<'_>),
    /// Drops the items of iterations that will not run, where the loop owns its items. It gets `kernel`.
    pub(crate) discard: Option<unsafe fn(*const (), Range<u64>)>,
}

/// The value from the earliest chunk that has offered one.
pub(crate) struct Earliest<T>(Mutex<Option<(u64, T)>>);

impl<T> Earliest<T> {
    pub(crate) fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// Keeps the value if it is the earliest so far, and returns the one that loses.
    pub(crate) fn offer(&self, position: u64, value: T) -> Option<T> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match *kept {
            Some((earlier, _)) if earlier <= position => Some(value),
            _ => kept.replace((position, value)).map(|(_, loser)| loser),
        }
    }

    pub(crate) fn into_inner(self) -> Option<(u64, T)> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One wave of a loop, as its threads see it. They only read it, unless the loop stops early.
#[repr(C)]
struct Job<'a> {
    /// First, so that a pointer to it is a pointer to the job.
    share: Share,
    task: Task,
    cuts: Cuts,
    mailboxes: &'a [Mailbox],
    threads: usize,
    schedule: Schedule,
    is_measured: bool,
    /// The iterations after which a thread first looks at `stop`.
    first_piece: u64,
    /// The start of the earliest chunk that has panicked or left the loop. Later chunks need not run.
    stop: AtomicU64,
    panic: Earliest<Panic>,
    next_dynamic: NextChunk,
}

#[repr(align(128))]
struct NextChunk(AtomicUsize);

/// How a wave ended.
pub(crate) struct Ending {
    /// The earliest panic, and the start of its chunk.
    pub(crate) panic: Option<(u64, Panic)>,
    /// The time that all threads were busy, if it was measured.
    pub(crate) busy_nanos: u64,
    /// How many threads that time comes from.
    pub(crate) threads: usize,
}

/// Runs every chunk of a plan, and returns when no thread is running any.
///
/// # Safety
///
/// The task's functions may be called with its pointers on any thread, for each chunk of the plan once.
pub(crate) unsafe fn run(plan: &mut Plan, task: Task, is_measured: bool) -> Ending {
    let (threads, len) = (plan.threads, plan.cuts.len());
    let loop_number = plan.team.as_mut().map_or(0, |team| team.next_loop());
    let job = Job {
        share: Share { run: run_share },
        task,
        cuts: plan.cuts.clone(),
        mailboxes: plan.team.as_ref().map_or(&[], |team| &team.mailboxes()[..threads]),
        threads,
        // With one chunk each there is nothing to claim.
        schedule: if threads == 1 || plan.cuts.chunks() == threads { Schedule::Even } else { plan.schedule },
        is_measured,
        first_piece: if threads == 1 { u64::MAX } else { first_piece(len, plan.estimate) },
        stop: AtomicU64::new(u64::MAX),
        panic: Earliest::new(),
        next_dynamic: NextChunk(AtomicUsize::new(0)),
    };
    let own_nanos = match &plan.team {
        None => job.take_part(0),
        Some(team) => {
            // Nothing below unwinds. If it did, workers would be left reading a dead stack frame.
            let abort_on_unwind = AbortOnDrop;
            for (index, mailbox) in job.mailboxes.iter().enumerate() {
                if job.schedule == Schedule::Auto {
                    mailbox.set_unclaimed(job.share_of(index).len() as u32);
                }
                if index > 0 {
                    // SAFETY: the last loop left the mailbox empty, and `join` below outlasts this share.
                    unsafe { mailbox.post((&raw const job).cast(), loop_number) };
                }
            }
            team.recruit(threads);
            let own = job.take_part(0);
            let waited = team.join(threads);
            std::mem::forget(abort_on_unwind);
            cutoff::note_wait(waited, plan.estimate.unwrap_or(u64::MAX));
            own
        }
    };
    let workers = job.mailboxes.iter().skip(1).take_while(|_| is_measured).map(Mailbox::busy_nanos);
    let (busy_nanos, threads) = workers
        .fold((own_nanos, 1), |(total, threads), nanos| (total + nanos, threads + usize::from(nanos > 0)));
    let panic = job.panic.into_inner();
    if let Some(team) = plan.team.take() {
        team.put_back();
    }
    Ending { panic, busy_nanos, threads }
}

/// About 100 µs of iterations, or few while their cost is unknown.
fn first_piece(len: u64, estimate: Option<u64>) -> u64 {
    match estimate {
        Some(nanos) if nanos <= 100_000 => len,
        Some(nanos) => (len / (nanos / 100_000)).max(16),
        None => 16,
    }
}

struct AbortOnDrop;

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        std::process::abort();
    }
}

/// # Safety
///
/// `share` points to a live [`Job`], and this thread has claimed the share of mailbox `index`.
unsafe fn run_share(share: *const Share, index: usize) -> u64 {
    // SAFETY: the caller's promise. The pointer was made from the whole job.
    unsafe { &*share.cast::<Job<'_>>() }.take_part(index)
}

impl Job<'_> {
    /// The chunks that a thread starts with under `auto` and `even`.
    fn share_of(&self, thread: usize) -> Range<usize> {
        let chunks = self.cuts.chunks();
        if chunks == self.threads {
            return thread..thread + 1;
        }
        let cut = |thread| (chunks as u64 * thread as u64 / self.threads as u64) as usize;
        cut(thread)..cut(thread + 1)
    }

    /// Runs chunks until this thread can get no more, and returns the nanoseconds if they are wanted.
    fn take_part(&self, thread: usize) -> u64 {
        let started = self.is_measured.then(Instant::now);
        let mut feed = Feed::new(self, thread);
        let Task { kernel, results, work, .. } = self.task;
        // SAFETY: `run`'s caller allows this, and feeds hand out each chunk once.
        while let Err(panic) = catch_unwind(AssertUnwindSafe(|| unsafe { work(kernel, results, &mut feed) }))
        {
            // The feed goes on: earlier chunks must still run, and later ones may have items to drop.
            feed.stop_here();
            let loser = self.panic.offer(feed.chunk_start, panic);
            if let Err(from_drop) = catch_unwind(AssertUnwindSafe(|| drop(loser))) {
                std::mem::forget(from_drop);
            }
        }
        started.map_or(0, |started| started.elapsed().as_nanos() as u64)
    }
}

/// The chunks that one thread runs.
pub struct Feed<'a> {
    job: &'a Job<'a>,
    thread: usize,
    /// Under `even` and `stride`, what is left of the share in hand.
    fixed: Range<usize>,
    /// Under `auto`, how many shares from its own onwards this thread has emptied.
    emptied: usize,
    /// The next mailbox that the caller tries to take back.
    next_back: usize,
    chunk_start: u64,
}

impl<'a> Feed<'a> {
    fn new(job: &'a Job<'a>, thread: usize) -> Self {
        let next_back = if thread == 0 { 1 } else { job.threads };
        let mut feed = Self { job, thread, fixed: 0..0, emptied: 0, next_back, chunk_start: u64::MAX };
        feed.adopt(thread);
        feed
    }

    fn adopt(&mut self, thread: usize) {
        self.fixed = match self.job.schedule {
            Schedule::Even => self.job.share_of(thread),
            Schedule::Stride => thread..self.job.cuts.chunks(),
            Schedule::Auto | Schedule::Dynamic => 0..0,
        };
    }

    /// The next chunk that still has to run.
    pub(crate) fn next(&mut self) -> Option<Chunk> {
        loop {
            let chunk = self.job.cuts.chunk(self.next_index()?);
            self.chunk_start = chunk.start;
            if chunk.start == chunk.end {
                continue;
            }
            if chunk.start < self.job.stop.load(Relaxed) {
                return Some(chunk);
            }
            if let Some(discard) = self.job.task.discard {
                // SAFETY: this feed has claimed the chunk, and it will not run.
                unsafe { discard(self.job.task.kernel, chunk.start..chunk.end) };
            }
        }
    }

    fn next_index(&mut self) -> Option<usize> {
        let job = self.job;
        loop {
            let index = match job.schedule {
                Schedule::Even => self.fixed.next(),
                Schedule::Stride => self.fixed.next().inspect(|index| self.fixed.start = index + job.threads),
                Schedule::Auto => self.claim(),
                Schedule::Dynamic => {
                    Some(job.next_dynamic.0.fetch_add(1, Relaxed)).filter(|&index| index < job.cuts.chunks())
                }
            };
            if index.is_some() {
                return index;
            }
            let thread = (self.next_back..job.threads).find(|&thread| job.mailboxes[thread].take_back());
            self.next_back = thread.map_or(job.threads, |thread| thread + 1);
            self.adopt(thread?);
        }
    }

    /// Claims from this thread's share, then from the next ones. The caller visits every share. A worker visits
    /// as many as the length of the chunks repays, so that short loops on many cores cause little traffic.
    fn claim(&mut self) -> Option<usize> {
        let job = self.job;
        let chunks_each = job.cuts.chunks() / job.threads;
        let reach = if self.thread == 0 || chunks_each >= 8 { job.threads } else { 4 * chunks_each };
        while self.emptied < reach.min(job.threads) {
            let owner = (self.thread + self.emptied) % job.threads;
            if let Some(unclaimed) = job.mailboxes[owner].claim() {
                return Some(job.share_of(owner).end - unclaimed as usize);
            }
            self.emptied += 1;
        }
        None
    }

    /// Tells all threads that chunks after the current one need not run.
    pub(crate) fn stop_here(&self) {
        self.job.stop.fetch_min(self.chunk_start, Relaxed);
    }

    pub(crate) fn stop(&self) -> &'a AtomicU64 {
        &self.job.stop
    }

    pub(crate) fn first_piece(&self) -> u64 {
        self.job.first_piece
    }

    pub(crate) fn cuts(&self) -> &'a Cuts {
        &self.job.cuts
    }
}
