//! Whether a loop that repays ready workers should get them as they are: asleep, short of cores, or in demand.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::cutoff::{CALLS_A_MEASUREMENT, LONG_NANOS};
use crate::team::LINGER;

/// The least work that repays waking a sleeper, where that is cheap and where it is dearest.
const CHEAP_WAKE_NANOS: u64 = 150_000;
const DEAR_WAKE_NANOS: u64 = 400_000;
/// In between, it is this many times what the call to wake one takes, since the sleeper starts later still.
const WORK_FOR_WAKE_TIME: u64 = 10;
/// A worker that keeps the caller waiting this long, or leaves this much work to it, has stalled.
const STALL_NANOS: u64 = 300_000;
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

/// The last stall, and the pause after it in which this thread keeps shorter loops to itself.
#[derive(Clone, Copy)]
struct Stall {
    nanos: u64,
    pause: Duration,
    pause_ends: Instant,
}

thread_local! {
    /// The least work that repays waking a sleeper. On a virtual machine it is several times that on real cores.
    static WAKE_NANOS: Cell<u64> = const { Cell::new(CHEAP_WAKE_NANOS) };
    /// When the last loop that found the workers asleep ended, and the work of the unbroken stream before it.
    static STREAM: Cell<Option<(Instant, u64)>> = const { Cell::new(None) };
    /// The work of the loops in a row that leased workers have not come to.
    static UNHELPED_NANOS: Cell<u64> = const { Cell::new(0) };
    static STALL: Cell<Option<Stall>> = const { Cell::new(None) };
}

/// Whether to wake sleeping workers: for one long loop, or for a stream of short ones that will keep them awake.
pub(crate) fn repays_waking(nanos: u64) -> bool {
    let least = WAKE_NANOS.get();
    if nanos >= least {
        return true;
    }
    // Only a wake-up shows that they have become cheaper.
    WAKE_NANOS.set((least - nanos / 64).max(CHEAP_WAKE_NANOS));
    let now = Instant::now();
    let earlier = STREAM.get().filter(|&(ended, _)| now < ended + LINGER).map_or(0, |(_, work)| work);
    let repays = earlier + nanos >= least;
    STREAM.set((!repays).then(|| (now + Duration::from_nanos(nanos), earlier + nanos)));
    repays
}

/// Notes how long the caller took to call a worker.
pub(crate) fn note_wake(took: Duration) {
    let least = (took.as_nanos() as u64).saturating_mul(WORK_FOR_WAKE_TIME).max(WAKE_NANOS.get() / 2);
    WAKE_NANOS.set(least.clamp(CHEAP_WAKE_NANOS, DEAR_WAKE_NANOS));
}

/// Notes how long the caller waited for its workers. A wait longer than the whole loop means that a worker
/// lost its core, and on a busy machine that will happen again.
pub(crate) fn note_wait(waited: Duration, estimate: u64) {
    let nanos = waited.as_nanos() as u64;
    if nanos > STALL_NANOS.max(estimate) {
        note_stall(nanos);
    }
}

/// Notes a measured loop. If a worker held its seat and did not come, it is running other jobs of the pool or
/// waits for a core. Either way, holding it between loops takes a core from someone who needs it.
pub(crate) fn note_attendance(nanos: u64, was_absent: bool) {
    let stands_for = if nanos < LONG_NANOS { nanos * u64::from(CALLS_A_MEASUREMENT) } else { nanos };
    let is_missed = was_absent && nanos < STALL_NANOS;
    let unhelped = if is_missed { UNHELPED_NANOS.get() + stands_for.min(STALL_NANOS / 2) } else { 0 };
    UNHELPED_NANOS.set(if unhelped < STALL_NANOS { unhelped } else { 0 });
    if unhelped >= STALL_NANOS {
        note_stall(unhelped);
    }
}

/// One stall may be chance, so only a second one soon after starts a pause. Each further one doubles it.
fn note_stall(nanos: u64) {
    let now = Instant::now();
    let pause = match STALL.get().filter(|last| last.is_recent(now)) {
        Some(last) => (2 * last.pause).max(Duration::from_nanos(8 * nanos)).min(LONGEST_PAUSE),
        None => Duration::ZERO,
    };
    STALL.set(Some(Stall { nanos, pause, pause_ends: now + pause }));
}

impl Stall {
    fn is_recent(&self, now: Instant) -> bool {
        now < self.pause_ends + self.pause.max(Duration::from_nanos(8 * self.nanos))
    }
}

/// Whether a stall like the recent ones would cost more than this loop could gain.
#[inline]
pub(crate) fn is_crowded(nanos: u64) -> bool {
    let Some(stall) = STALL.get() else { return false };
    let now = Instant::now();
    if !stall.is_recent(now) {
        STALL.set(None);
    }
    now < stall.pause_ends && nanos < stall.nanos
}
