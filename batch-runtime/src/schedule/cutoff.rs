//! The automatic cut-off: what a call site costs, and how many threads that repays.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::team::LINGER;

/// The least work, in nanoseconds, that repays handing a share to a worker that is awake.
const SHARE_NANOS: u64 = 700;
/// What each thread adds to the caller's posting and joining.
const THREAD_NANOS: u64 = 40;
/// The least work that repays waking a sleeper.
const WAKE_NANOS: u64 = 80_000;
/// What a measurement adds to the time that it reports.
const CLOCK_NANOS: u64 = 25;
/// Costs are kept in 1/1024 ns.
const FRACTION_BITS: u32 = 10;
const UNKNOWN: u64 = u64::MAX;

/// What one loop in the source has cost. Each expansion has one as a `static`.
pub struct Site {
    cost_of_iteration: AtomicU64,
}

impl Site {
    /// A site that has not been measured.
    #[expect(clippy::new_without_default, reason = "only statics are made")]
    pub const fn new() -> Self {
        Self { cost_of_iteration: AtomicU64::new(UNKNOWN) }
    }

    /// The site of a kernel that has no `static` of its own. A kernel that finds another in its place starts afresh.
    pub(crate) fn of_function(address: usize) -> &'static Self {
        static SITES: [(AtomicUsize, Site); 256] = [const { (AtomicUsize::new(0), Site::new()) }; 256];
        let (owner, site) = &SITES[((address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize];
        if owner.load(Relaxed) != address {
            owner.store(address, Relaxed);
            site.cost_of_iteration.store(UNKNOWN, Relaxed);
        }
        site
    }

    /// Whether this call is too cheap to share, and need not be measured. This is all that a short loop pays.
    #[inline(always)]
    pub(crate) fn stays_serial(&self, len: u64) -> bool {
        let cost = self.cost_of_iteration.load(Relaxed).saturating_mul(len);
        cost < (2 * SHARE_NANOS) << FRACTION_BITS && CREDIT.replace(CREDIT.get().saturating_sub(1)) > 0
    }

    /// The expected nanoseconds of `len` iterations on one thread.
    pub(crate) fn estimate(&self, len: u64) -> Option<u64> {
        let cost = self.cost_of_iteration.load(Relaxed);
        (cost != UNKNOWN).then(|| cost.saturating_mul(len) >> FRACTION_BITS)
    }

    /// Notes that `len` iterations kept `threads` threads busy for `nanos` in all.
    pub(crate) fn record(&self, len: u64, nanos: u64, threads: usize) {
        // A worker's time includes fetching the loop's description from the caller's cache.
        let nanos = nanos.saturating_sub(CLOCK_NANOS + (threads as u64 - 1) * SHARE_NANOS / 4);
        let cost = (nanos.saturating_mul(1 << FRACTION_BITS) / len).clamp(1, UNKNOWN - 1);
        let old = self.cost_of_iteration.load(Relaxed);
        // A very short call is mostly overhead, so it is no evidence that iterations have become dearer.
        let is_noise = cost > old && nanos < 8 * CLOCK_NANOS;
        // Other threads may be reading the site, so small changes are not worth its cache line.
        if !is_noise && cost.abs_diff(old) > old / 8 {
            self.cost_of_iteration.store(cost, Relaxed);
        }
    }
}

thread_local! {
    /// The calls that this thread may make before it measures one.
    static CREDIT: Cell<u32> = const { Cell::new(0) };
    static JITTER: Cell<u32> = const { Cell::new(1) };
    /// When the last loop that found the workers asleep ended, and the work of the unbroken stream before it.
    static STREAM: Cell<Option<(Instant, u64)>> = const { Cell::new(None) };
    /// Until when this thread keeps short loops to itself, because its workers are being descheduled.
    static CROWDED: Cell<Option<(Instant, u64)>> = const { Cell::new(None) };
}

/// Whether to measure this call. Long calls always are; short ones now and then, at random, so that sites
/// that are called in turn all get theirs.
pub(crate) fn should_measure(estimate: Option<u64>) -> bool {
    if estimate.is_none_or(|nanos| nanos > 20 * SHARE_NANOS) {
        return true;
    }
    if CREDIT.replace(CREDIT.get().saturating_sub(1)) > 0 {
        return false;
    }
    JITTER.set(JITTER.get().wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    CREDIT.set(16 + (JITTER.get() >> 27));
    true
}

/// The threads that this much work repays. Sharing among `t` takes `nanos / t + t * THREAD_NANOS`.
pub(crate) fn useful_threads(nanos: u64, available: usize) -> usize {
    let threads = available as u64;
    if nanos >= threads * SHARE_NANOS.max(threads * THREAD_NANOS) {
        return available;
    }
    (nanos / SHARE_NANOS).min((nanos / THREAD_NANOS).isqrt()).max(1) as usize
}

/// Whether to wake sleeping workers: for one long loop, or for a stream of short ones that will keep them awake.
pub(crate) fn repays_waking(nanos: u64) -> bool {
    if nanos >= WAKE_NANOS {
        return true;
    }
    let now = Instant::now();
    let earlier = STREAM.get().filter(|&(ended, _)| now < ended + LINGER).map_or(0, |(_, work)| work);
    let repays = earlier + nanos >= WAKE_NANOS;
    STREAM.set((!repays).then(|| (now + Duration::from_nanos(nanos), earlier + nanos)));
    repays
}

/// Notes how long the caller waited for its workers. A wait far longer than the whole loop means that a worker
/// lost its core, and on a busy machine that will happen again.
pub(crate) fn note_wait(waited: Duration, estimate: u64) {
    let nanos = waited.as_nanos() as u64;
    if nanos > 500_000 && nanos > estimate {
        let now = Instant::now();
        // One stall may be chance, so only a second one soon after keeps loops serial.
        let is_repeat = CROWDED.get().is_some_and(|(until, _)| now < until + 8 * waited);
        let pause = if is_repeat { (8 * waited).min(Duration::from_millis(100)) } else { Duration::ZERO };
        CROWDED.set(Some((now + pause, nanos)));
    }
}

/// Whether a stall like the recent ones would cost more than this loop could gain.
pub(crate) fn is_crowded(nanos: u64) -> bool {
    let Some((until, stall)) = CROWDED.get() else { return false };
    let now = Instant::now();
    if now > until + Duration::from_nanos(8 * stall) {
        CROWDED.set(None);
    }
    now < until && nanos < stall
}
