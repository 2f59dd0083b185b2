//! Running a plan: handing chunks to threads, and stopping them after a panic or an exit.
//!
//! Contract: each chunk is handed out once, and the caller outwaits every share that it posts. Nothing else posts.

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use crate::kernel::version::Version;
use crate::profile::{self, Alone};
use crate::reduce::toll::Division;
use crate::schedule::cutoff::{Frame, Site, Timing};
use crate::schedule::cuts::{Chunk, Cuts, divide};
use crate::schedule::earliest::Earliest;
use crate::schedule::options::{Options, Schedule};
use crate::schedule::plan::{Needs, Plan};
use crate::schedule::{trial, workers};
use crate::team::{Mailbox, Runner, Started, Team};

pub(crate) type Panic = Box<dyn Any + Send>;

/// The functions of a loop whose types are erased. Both get the pointer to its kernel.
pub(crate) struct Functions {
    /// Runs the chunks of a feed. It also gets the pointer to the results.
    pub(crate) work: unsafe fn(*const (), *const (), &mut Feed<'_>),
    /// Drops the items of iterations that will not run, where the loop owns its items.
    pub(crate) discard: Option<unsafe fn(*const (), Range<u64>)>,
}

/// What the profile says of a kernel that has no versions.
pub(super) const OWN_KERNEL: &str = "a kernel of your own";

/// A loop with its types erased: plain function pointers, and a pointer to the caller's stack.
pub(crate) struct Task<'a> {
    pub(crate) site: &'a Site,
    pub(crate) options: Options,
    pub(crate) needs: Needs,
    pub(crate) len: u64,
    pub(crate) version: Option<Version>,
    pub(crate) kernel: *mut (),
    pub(crate) functions: &'a Functions,
}

/// One wave of a loop, as its threads see it. They only read it, unless the loop stops early.
///
/// It is built in place and never copied: a copy would wait for stores to lines that a worker still holds.
#[repr(C)]
pub(crate) struct Job<'a> {
    kernel: *const (),
    /// The start of the earliest chunk that has panicked or left the loop. Later chunks need not run.
    stop: AtomicU64,
    functions: &'a Functions,
    results: *const (),
    plan: Plan<'a>,
    panic: Earliest<Panic>,
    /// The measurement of a dear loop, and when its threads finished, until its partials are joined.
    unsettled: Option<(Timing, Instant)>,
    next_dynamic: NextChunk,
}

#[repr(align(128))]
struct NextChunk(AtomicUsize);

impl<'a> Job<'a> {
    /// Plans the wave that begins at `start`.
    #[inline(never)]
    pub(crate) fn new(task: &Task<'a>, start: u64) -> Self {
        let plan = Plan::new(start, task.len, task.site, &task.options, &task.needs);
        if plan.is_measured && profile::is_on() {
            profile::note_vectors(task.site.label, task.version.map_or(OWN_KERNEL, Version::describe));
        }
        Self::following(plan, task.kernel, task.functions)
    }

    #[inline(always)]
    pub(crate) fn following(plan: Plan<'a>, kernel: *const (), functions: &'a Functions) -> Self {
        Self {
            kernel,
            stop: AtomicU64::new(u64::MAX),
            functions,
            results: ptr::null(),
            plan,
            panic: const { Earliest::new() },
            unsettled: None,
            next_dynamic: NextChunk(AtomicUsize::new(0)),
        }
    }

    #[inline]
    pub(crate) fn cuts(&self) -> &Cuts {
        &self.plan.cuts
    }

    #[inline]
    pub(crate) fn runs(&self) -> usize {
        self.plan.runs
    }

    #[inline]
    pub(crate) fn division(&self) -> Division {
        self.plan.division()
    }

    /// The chunks of a run.
    #[inline]
    pub(crate) fn chunks_of(&self, run: usize) -> Range<usize> {
        even_part(self.plan.cuts.chunks(), self.plan.runs, run)
    }

    /// Runs every chunk. When no thread is running any, it returns the earliest panic and the start of its chunk.
    ///
    /// # Safety
    ///
    /// It is called once. The task's functions may be called with its kernel and `results` on any thread, for
    /// each chunk once.
    pub(crate) unsafe fn run(&mut self, results: *const ()) -> Option<(u64, Panic)> {
        self.results = results;
        let loop_number = self.plan.team.as_mut().map_or(0, Team::next_loop);
        if self.plan.is_measured && self.plan.is_dear {
            trial::take_surplus();
        }
        let started = (self.plan.is_measured && self.plan.threads > 1).then(Instant::now);
        let own_nanos = match &self.plan.team {
            None => self.take_part(0),
            // SAFETY: the caller's promise.
            Some(team) => unsafe { self.share_with(team, loop_number) },
        };
        let panic = self.panic.take();
        if self.plan.is_measured && panic.is_none() {
            self.learn(self.timing(started, own_nanos));
        }
        if let Some(team) = self.plan.team.take() {
            team.put_back();
        }
        panic
    }

    /// Completes a measurement, once the partials are joined.
    #[inline]
    pub(crate) fn settle(&self) {
        #[cold]
        fn record(plan: &Plan<'_>, mut timing: Timing, joining: u64) {
            // Making a partial takes about twice as long as joining it.
            let surplus = trial::take_surplus().saturating_mul(timing.threads as u64) + 2 * joining;
            let (len, work) = (plan.cuts.len(), timing.busy_nanos.saturating_sub(surplus));
            timing.wall_nanos += joining;
            if plan.threads == 1 {
                plan.site.trial.note_alone(len, timing.wall_nanos);
            } else {
                // Workers that stay away are another matter, unless their partials were made all the same.
                if timing.threads > 1 || surplus > work / 8 {
                    plan.site.trial.note_shared(len, timing.wall_nanos, work);
                }
                timing.busy_nanos = work.max(timing.longest_nanos);
            }
            plan.site.record(len, plan.threads, timing);
        }

        if let Some((timing, finished)) = self.unsettled {
            record(&self.plan, timing, finished.elapsed().as_nanos() as u64);
        }
    }

    /// Returns what `take_part` does.
    ///
    /// # Safety
    ///
    /// As for `run`.
    #[inline(always)]
    unsafe fn share_with(&self, team: &Team, loop_number: u64) -> u64 {
        // Nothing below unwinds. If it did, workers would be left reading a dead stack frame.
        let abort_on_unwind = AbortOnDrop;
        for (index, mailbox) in team.mailboxes()[..self.plan.threads].iter().enumerate() {
            if self.plan.schedule == Schedule::Auto {
                let share = self.share_of(index);
                mailbox.set_unclaimed(share.start as u32..share.end as u32);
            }
            if index > 0 {
                mailbox.hint(self.kernel);
                // The last loop left the mailbox empty, and `join` below outlasts this share.
                mailbox.post(ptr::from_ref(self).cast(), loop_number);
            }
        }
        if let Some(took) = team.recruit::<PostedJob>(self.plan.threads) {
            workers::note_wake(took);
        }
        let own_nanos = self.take_part(0);
        let waited = team.join(self.plan.threads);
        std::mem::forget(abort_on_unwind);
        if !waited.is_zero() {
            workers::note_wait(waited, self.plan.estimate.unwrap_or(u64::MAX));
        }
        own_nanos
    }
}

/// One of `parts` even parts of `0..len`.
#[inline(always)]
fn even_part(len: usize, parts: usize, part: usize) -> Range<usize> {
    if len == parts {
        return part..part + 1;
    }
    let cut = |part| divide(len as u64 * part as u64, parts as u64) as usize;
    cut(part)..cut(part + 1)
}

struct AbortOnDrop;

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        std::process::abort();
    }
}

/// Starts to load the cache line at an address, which need not be valid.
#[inline(always)]
pub(super) fn prefetch(address: *const ()) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unused_unsafe, reason = "newer compilers take it as safe")]
    // SAFETY: a prefetch accesses no memory, and every x86-64 CPU has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast())
    };
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Runs the shares that [`Job::share_with`] posts.
struct PostedJob;

impl Runner for PostedJob {
    /// Read pointer by pointer from the caller's cache, each step would wait for the other core.
    #[inline(always)]
    fn prefetch(address: *const ()) {
        (0..3).for_each(|line| prefetch(address.wrapping_byte_add(64 * line)));
    }

    fn run(share: Started, index: usize) -> u64 {
        // SAFETY: only `share_with` posts. It posts its job, and waits until the mailbox is empty, which it is
        // not before this returns.
        unsafe { &*share.address().cast::<Job<'_>>() }.take_part(index)
    }
}

impl Job<'_> {
    #[inline]
    fn mailboxes(&self) -> &[Mailbox] {
        self.plan.team.as_ref().map_or(&[], |team| &team.mailboxes()[..self.plan.threads])
    }

    /// The runs that a thread starts with under `auto` and `even`.
    fn share_of(&self, thread: usize) -> Range<usize> {
        even_part(self.plan.runs, self.plan.threads, thread)
    }

    /// What the threads took, once all have finished.
    #[cold]
    fn timing(&self, started: Option<Instant>, own_nanos: u64) -> Timing {
        let wall_nanos = started.map_or(own_nanos, |started| started.elapsed().as_nanos() as u64);
        let mut timing = Timing { wall_nanos, busy_nanos: own_nanos, longest_nanos: own_nanos, threads: 1 };
        for nanos in self.mailboxes().iter().skip(1).map(Mailbox::busy_nanos).filter(|&nanos| nanos > 0) {
            timing.busy_nanos += nanos;
            timing.longest_nanos = timing.longest_nanos.max(nanos);
            timing.threads += 1;
        }
        timing
    }

    #[cold]
    fn learn(&mut self, timing: Timing) {
        if profile::is_on() {
            let why = if self.plan.threads > 1 { Alone::Late } else { self.plan.if_alone };
            let threads = if timing.threads > 1 { Ok(timing.threads) } else { Err(why) };
            profile::note_call(self.plan.site.label, timing.wall_nanos, threads);
        }
        if self.plan.is_dear {
            self.unsettled = Some((timing, Instant::now()));
        } else {
            self.plan.site.record(self.plan.cuts.len(), self.plan.threads, timing);
        }
        if let Some(team) = &self.plan.team {
            workers::note_attendance(timing.wall_nanos, timing.threads == 1 && team.is_awake());
        }
    }

    /// Runs chunks until this thread can get no more, and returns the nanoseconds if they are wanted.
    #[inline(always)]
    fn take_part(&self, thread: usize) -> u64 {
        let started = self.plan.is_measured.then(Instant::now);
        // A short loop cannot afford to fetch the site's cache line.
        match if self.plan.is_measured { self.plan.site.frame } else { None } {
            Some(frame) => self.run_chunks_under(frame, thread),
            None => self.run_chunks(thread),
        }
        started.map_or(0, |started| started.elapsed().as_nanos() as u64)
    }

    /// The frame is not trusted to call back once, nor to return.
    #[inline(never)]
    fn run_chunks_under(&self, frame: Frame, thread: usize) {
        let mut pending = Some(thread);
        let mut run = || pending.take().into_iter().for_each(|thread| self.run_chunks(thread));
        std::mem::forget(catch_unwind(AssertUnwindSafe(|| frame(&mut run))));
        run();
    }

    #[inline(always)]
    fn run_chunks(&self, thread: usize) {
        let mut feed = Feed::new(self, thread);
        let (work, kernel, results) = (self.functions.work, self.kernel, self.results);
        // SAFETY: `run`'s caller allows this, and feeds hand out each chunk once.
        while let Err(panic) = catch_unwind(AssertUnwindSafe(|| unsafe { work(kernel, results, &mut feed) }))
        {
            // The feed goes on: earlier chunks must still run, and later ones may have items to drop.
            feed.stop_here();
            self.panic.offer(feed.chunk_start, panic);
        }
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
    /// The run in hand, and what is left of its chunks.
    run: usize,
    chunks: Range<usize>,
    chunk_start: u64,
    /// The run of the last chunk that this thread was given, and where that chunk ends.
    last: (usize, u64),
    /// That run, if the current chunk starts there.
    follows: Option<usize>,
}

impl<'a> Feed<'a> {
    fn new(job: &'a Job<'a>, thread: usize) -> Self {
        let next_back = if thread == 0 { 1 } else { job.plan.threads };
        let mut feed = Self {
            job,
            thread,
            fixed: 0..0,
            emptied: 0,
            next_back,
            run: 0,
            chunks: 0..0,
            chunk_start: u64::MAX,
            // The first runs may be empty, so the first partial goes to whichever follows them.
            last: (0, job.plan.cuts.end() - job.plan.cuts.len()),
            follows: None,
        };
        feed.adopt(thread);
        feed
    }

    fn adopt(&mut self, thread: usize) {
        self.fixed = match self.job.plan.schedule {
            Schedule::Even => self.job.share_of(thread),
            Schedule::Stride => thread..self.job.plan.runs,
            Schedule::Auto | Schedule::Dynamic => 0..0,
        };
    }

    /// The next chunk that still has to run.
    pub(crate) fn next(&mut self) -> Option<Chunk> {
        loop {
            if self.chunks.is_empty() {
                self.run = self.next_run()?;
                self.chunks = self.job.chunks_of(self.run);
            }
            let chunk = self.job.plan.cuts.chunk(self.chunks.start);
            self.chunks.start += 1;
            self.chunk_start = chunk.start;
            if chunk.start == chunk.end {
                continue;
            }
            if chunk.start < self.job.stop.load(Relaxed) {
                let (run, end) = std::mem::replace(&mut self.last, (self.run, chunk.end));
                self.follows = (end == chunk.start).then_some(run);
                return Some(chunk);
            }
            if let Some(discard) = self.job.functions.discard {
                // SAFETY: this feed has claimed the chunk, and it will not run.
                unsafe { discard(self.job.kernel, chunk.start..chunk.end) };
            }
        }
    }

    fn next_run(&mut self) -> Option<usize> {
        let job = self.job;
        loop {
            let index = match job.plan.schedule {
                Schedule::Even => self.fixed.next(),
                Schedule::Stride => {
                    self.fixed.next().inspect(|index| self.fixed.start = index + job.plan.threads)
                }
                Schedule::Auto => self.claim(),
                Schedule::Dynamic => {
                    Some(job.next_dynamic.0.fetch_add(1, Relaxed)).filter(|&index| index < job.plan.runs)
                }
            };
            if index.is_some() {
                return index;
            }
            let thread =
                (self.next_back..job.plan.threads).find(|&thread| job.mailboxes()[thread].take_back());
            self.next_back = thread.map_or(job.plan.threads, |thread| thread + 1);
            self.adopt(thread?);
        }
    }

    /// Claims from this thread's share, then from the next ones. The caller visits every share. A worker visits
    /// as many as the length of the chunks repays, so that short loops on many cores cause little traffic.
    fn claim(&mut self) -> Option<usize> {
        let job = self.job;
        let chunks_each = divide(job.plan.runs as u64, job.plan.threads as u64) as usize;
        let reach = if self.thread == 0 || chunks_each >= 8 { job.plan.threads } else { 4 * chunks_each };
        while self.emptied < reach.min(job.plan.threads) {
            let ahead = self.thread + self.emptied;
            let owner = if ahead < job.plan.threads { ahead } else { ahead - job.plan.threads };
            if let Some(index) = job.mailboxes()[owner].claim(self.emptied > 0 && job.plan.steals_from_end) {
                return Some(index as usize);
            }
            self.emptied += 1;
        }
        None
    }

    /// Tells all threads that chunks after the current one need not run.
    pub(crate) fn stop_here(&self) {
        self.job.stop.fetch_min(self.chunk_start, Relaxed);
    }

    /// The run of the current chunk.
    #[inline]
    pub(crate) fn run(&self) -> usize {
        self.run
    }

    /// The run that ends where the current chunk starts, if no other thread has any of it.
    #[inline]
    pub(crate) fn follows(&self) -> Option<usize> {
        self.follows
    }

    #[inline]
    pub(crate) fn stop(&self) -> &'a AtomicU64 {
        &self.job.stop
    }

    /// The iterations after which a thread first looks at `stop`: about 100 µs, or few while their cost is unknown.
    #[inline]
    pub(crate) fn first_piece(&self) -> u64 {
        match self.job.plan.estimate {
            _ if self.job.plan.threads == 1 => u64::MAX,
            Some(nanos) if nanos <= 100_000 => u64::MAX,
            Some(nanos) => (self.job.plan.cuts.len() / (nanos / 100_000)).max(16),
            None => 16,
        }
    }

    #[inline]
    pub(crate) fn cuts(&self) -> &'a Cuts {
        &self.job.plan.cuts
    }
}
