//! Whether a loop that repays workers which are awake should get them as they are: asleep, or short of cores.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::team::LINGER;

/// The least work that repays waking a sleeper, where that is cheap and where it is dearest.
const CHEAP_WAKE_NANOS: u64 = 50_000;
const DEAR_WAKE_NANOS: u64 = 300_000;
/// In between, it is this many times what the call to wake one takes, since the sleeper starts later still.
const WORK_FOR_WAKE_TIME: u64 = 10;

thread_local! {
    /// The least work that repays waking a sleeper. On a virtual machine it is several times that on real cores.
    static WAKE_NANOS: Cell<u64> = const { Cell::new(CHEAP_WAKE_NANOS) };
    /// When the last loop that found the workers asleep ended, and the work of the unbroken stream before it.
    static STREAM: Cell<Option<(Instant, u64)>> = const { Cell::new(None) };
    /// Until when this thread keeps short loops to itself, because its workers are being descheduled.
    static CROWDED: Cell<Option<(Instant, u64)>> = const { Cell::new(None) };
}

/// Whether to wake sleeping workers: for one long loop, or for a stream of short ones that will keep them awake.
pub(super) fn repays_waking(nanos: u64) -> bool {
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
pub(super) fn note_wake(took: Duration) {
    let least = (took.as_nanos() as u64).saturating_mul(WORK_FOR_WAKE_TIME).max(WAKE_NANOS.get() / 2);
    WAKE_NANOS.set(least.clamp(CHEAP_WAKE_NANOS, DEAR_WAKE_NANOS));
}

/// Notes how long the caller waited for its workers. A wait far longer than the whole loop means that a worker
/// lost its core, and on a busy machine that will happen again.
pub(super) fn note_wait(waited: Duration, estimate: u64) {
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
#[inline]
pub(super) fn is_crowded(nanos: u64) -> bool {
    let Some((until, stall)) = CROWDED.get() else { return false };
    let now = Instant::now();
    if now > until + Duration::from_nanos(8 * stall) {
        CROWDED.set(None);
    }
    now < until && nanos < stall
}
