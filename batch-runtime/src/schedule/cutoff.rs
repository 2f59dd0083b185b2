//! The automatic cut-off: what a call site costs, and how many threads that repays.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use super::audit::Audit;
use super::nesting::is_deep;
use super::trial::Trial;
use crate::profile::{self, Alone, Label};

/// The least work, in nanoseconds, that repays handing a share to a worker that is awake.
pub(super) const SHARE_NANOS: u64 = 350;
/// What each thread adds to the caller's posting and joining.
const THREAD_NANOS: u64 = 40;
/// What a measurement adds to the time that it reports.
const CLOCK_NANOS: u64 = 25;
/// Beside a call this long, measuring it costs nothing and sharing it always pays.
pub(super) const LONG_NANOS: u64 = 50_000;
/// Of other calls, one in about this many is measured.
pub(super) const CALLS_A_MEASUREMENT: u32 = 32;
/// For this many measured calls, a site that was found uneven gets small chunks.
const UNEVEN_CALLS: u32 = 32;
/// Costs are kept in 1/1024 ns.
const FRACTION_BITS: u32 = 10;
const UNKNOWN: u64 = u64::MAX;

/// What one loop in the source has cost. Each expansion has one as a `static`.
///
/// Its numbers only steer, so callers on several threads may overwrite each other's.
pub struct Site {
    /// The most iterations that are too cheap to share. It follows from the other two.
    short_len: AtomicU64,
    cost_of_iteration: AtomicU64,
    /// One after a call whose even shares took uneven times. A second makes it `UNEVEN_CALLS`, and it counts down.
    unevenness: AtomicU32,
    pub(super) audit: Audit,
    pub(crate) trial: Trial,
    pub(crate) frame: Option<Frame>,
    pub(crate) label: Label,
}

/// A function of the user's crate that calls its argument. It shows in backtraces and call graphs, where the symbols
/// of all kernels are alike.
pub type Frame = fn(&mut dyn FnMut());

/// What a measured call took.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    /// From the first post to the last join.
    pub(crate) wall_nanos: u64,
    /// The time that all threads were busy.
    pub(crate) busy_nanos: u64,
    /// The time of the busiest.
    pub(crate) longest_nanos: u64,
    /// How many threads took part.
    pub(crate) threads: usize,
}

impl Site {
    /// A site that has not been measured.
    #[expect(clippy::new_without_default, reason = "only statics are made")]
    pub const fn new() -> Self {
        Self {
            short_len: AtomicU64::new(0),
            cost_of_iteration: AtomicU64::new(UNKNOWN),
            unevenness: AtomicU32::new(0),
            audit: Audit::new(),
            trial: Trial::new(),
            frame: None,
            label: Label::NONE,
        }
    }

    /// The same, for a loop of the user's, whose threads may run under a frame.
    pub const fn of_loop(label: Label, frame: Option<Frame>) -> Self {
        Self { label, frame, ..Self::new() }
    }

    /// The site of a kernel that has no `static` of its own. A kernel that finds another in its place starts afresh.
    pub(crate) fn of_function(address: usize) -> &'static Self {
        static SITES: [(AtomicUsize, Site); 256] = [const { (AtomicUsize::new(0), Site::new()) }; 256];
        let (owner, site) = &SITES[((address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize];
        if owner.load(Relaxed) != address {
            owner.store(address, Relaxed);
            site.short_len.store(0, Relaxed);
            site.cost_of_iteration.store(UNKNOWN, Relaxed);
            site.audit.forget();
        }
        site
    }

    /// Whether this call is too cheap to share. With [`Stopwatch`], this is all that a short loop pays.
    #[inline(always)]
    pub(crate) fn is_short(&self, len: u64) -> bool {
        len <= self.short_len.load(Relaxed)
    }

    /// The expected nanoseconds of `len` iterations on one thread.
    #[inline]
    pub(crate) fn estimate(&self, len: u64) -> Option<u64> {
        let cost = self.cost_of_iteration.load(Relaxed);
        (cost != UNKNOWN).then(|| cost.saturating_mul(len) >> FRACTION_BITS)
    }

    #[inline]
    pub(super) fn is_uneven(&self) -> bool {
        self.unevenness.load(Relaxed) > 1
    }

    fn note_balance(&self, timing: Timing) {
        let mean = timing.busy_nanos / timing.threads as u64;
        let is_uneven = timing.longest_nanos - mean > (mean / 6).max(SHARE_NANOS / 2);
        match (self.unevenness.load(Relaxed), is_uneven) {
            (0, false) => {}
            (0, true) => self.unevenness.store(1, Relaxed),
            (1, true) => self.unevenness.store(UNEVEN_CALLS, Relaxed),
            (calls, _) => self.unevenness.store(calls - 1, Relaxed),
        }
    }

    /// Learns from a call of `len` iterations that was offered to `offered` threads.
    #[cold]
    pub(crate) fn record(&self, len: u64, offered: usize, timing: Timing) {
        let per_iteration =
            |nanos: u64| (nanos.saturating_mul(1 << FRACTION_BITS) / len).clamp(1, UNKNOWN - 1);
        // A worker's time includes fetching the loop's description from the caller's cache. Less than the clock
        // can resolve must not pass for nothing, or no length would be too long to run alone.
        let overhead = CLOCK_NANOS * timing.threads as u64 + SHARE_NANOS / 4 * (timing.threads as u64 - 1);
        let nanos = timing.busy_nanos.saturating_sub(overhead).max(CLOCK_NANOS);
        let (cost, old) = (per_iteration(nanos), self.cost_of_iteration.load(Relaxed));
        if nanos < LONG_NANOS && offered == 1 {
            self.audit.note_alone(cost, nanos);
        } else if nanos < LONG_NANOS && timing.threads > 1 {
            // The last worker read the clock twice within this time.
            self.audit.note_shared(per_iteration(timing.wall_nanos.saturating_sub(2 * CLOCK_NANOS)), offered);
            self.note_balance(timing);
        }
        // A very short call is mostly overhead, so it is no evidence that iterations have become dearer.
        let is_noise = cost > old && nanos < 8 * CLOCK_NANOS;
        let cost = if is_noise { old } else { cost };
        store_if_changed(&self.cost_of_iteration, cost);
        store_if_changed(&self.short_len, (self.audit.least_to_share() << FRACTION_BITS) / cost);
    }
}

/// Other threads may be reading the site, so small changes are not worth its cache line.
fn store_if_changed(target: &AtomicU64, value: u64) {
    let old = target.load(Relaxed);
    if value.abs_diff(old) > old / 8 {
        target.store(value, Relaxed);
    }
}

thread_local! {
    /// The short calls that this thread may make before it measures one.
    static CREDIT: Cell<u32> = const { Cell::new(0) };
    static JITTER: Cell<u32> = const { Cell::new(1) };
}

/// Whether to measure this call, which is not a long one. Those are measured now and then, at random, so that
/// sites that are called in turn all get theirs.
#[inline(always)]
pub(super) fn is_due() -> bool {
    // `LocalKey::set` is not always inlined.
    let is_spent = CREDIT.with(|credit| credit.replace(credit.get().wrapping_sub(1)) == 0);
    if is_spent {
        renew_credit();
    }
    is_spent
}

#[cold]
fn renew_credit() {
    JITTER.set(JITTER.get().wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    let calls = CALLS_A_MEASUREMENT / 2 + (JITTER.get() >> 24) % CALLS_A_MEASUREMENT;
    CREDIT.set(if profile::is_on() { 0 } else { calls });
}

/// Measures a short call, if it is due.
pub(crate) struct Stopwatch(Option<Instant>);

impl Stopwatch {
    #[inline(always)]
    pub(crate) fn start(site: &Site, vectors: impl FnOnce() -> &'static str) -> Self {
        #[cold]
        fn now(site: &Site, vectors: &'static str) -> Instant {
            if profile::is_on() {
                profile::note_vectors(site.label, vectors);
            }
            Instant::now()
        }

        Self(is_due().then(|| now(site, vectors())))
    }

    #[inline(always)]
    pub(crate) fn stop(self, site: &Site, len: u64) {
        #[cold]
        fn record(started: Instant, site: &Site, len: u64) {
            let nanos = started.elapsed().as_nanos() as u64;
            if profile::is_on() {
                profile::note_call(
                    site.label,
                    nanos,
                    Err(if is_deep(len) { Alone::Deep } else { Alone::Short }),
                );
            }
            site.record(
                len,
                1,
                Timing { wall_nanos: nanos, busy_nanos: nanos, longest_nanos: nanos, threads: 1 },
            );
        }

        if let Some(started) = self.0 {
            record(started, site, len);
        }
    }
}

/// The threads that this much work repays. Sharing among `t` takes `nanos / t + t * THREAD_NANOS`.
#[inline]
pub(super) fn useful_threads(nanos: u64, available: usize) -> usize {
    let threads = available as u64;
    if nanos >= threads * SHARE_NANOS.max(threads * THREAD_NANOS) {
        return available;
    }
    (nanos / SHARE_NANOS).min((nanos / THREAD_NANOS).isqrt()).max(1) as usize
}
