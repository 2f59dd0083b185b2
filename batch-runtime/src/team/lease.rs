//! A rayon worker's time at a mailbox: it is recruited, serves, lingers, and goes back to the pool.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use super::sync::Ordering::Relaxed;
use super::sync::{IS_MODEL, Instant, rayon_core, spin_loop};
use super::{Mailbox, Roster, Runner};

/// How long a worker watches its mailbox after a share. Waking a sleeper takes about a third of this.
pub(crate) const LINGER: Duration = Duration::from_micros(150);
/// How often a watching worker lets other jobs of the pool through.
const YIELD_EVERY: Duration = Duration::from_micros(30);
/// How often a worker without work offers its core to the system. The thread that waits for it may be the caller.
const GIVE_WAY_EVERY: Duration = Duration::from_micros(10);
/// A lease ends after this long even in a stream of loops, in case it holds up a job beneath it.
const LONGEST_LEASE: Duration = Duration::from_millis(50);
const SPINS_BETWEEN_CLOCK_READS: u32 = if IS_MODEL { 1 } else { 64 };

/// Fills `wanted` seats. Each recruit calls two more, so the caller pays for one wake-up however many it needs.
/// Unless it `lingers`, a worker leaves after one share.
pub(super) fn recruit<R: Runner>(roster: &Arc<Roster>, wanted: usize, lingers: bool) {
    if wanted == 0 {
        return;
    }
    let roster = Arc::clone(roster);
    rayon_core::spawn(move || {
        let others = wanted - 1;
        recruit::<R>(&roster, others / 2, lingers);
        recruit::<R>(&roster, others - others / 2, lingers);
        lease::<R>(&roster, lingers);
    });
}

fn lease<R: Runner>(roster: &Arc<Roster>, lingers: bool) {
    // Each thread looks first at a seat of its own, so that a share comes back to the cache that holds its data.
    let seats = roster.mailboxes.len();
    let preferred = rayon_core::current_thread_index().unwrap_or(0) % seats;
    let Some(index) = (preferred..seats).chain(0..preferred).find(|&at| roster.mailboxes[at].take_seat())
    else {
        return;
    };
    let mailbox = &roster.mailboxes[index];
    let last_loop = roster.own_last_loop();
    let mut watch = Watch::new(if is_outermost_job() && lingers { LONGEST_LEASE } else { Duration::ZERO });
    while let Some(loop_number) = watch.next_share(mailbox) {
        // A thread takes part in a loop once: it may hold a lock in its first share, and `local` promises it.
        if last_loop.is_some_and(|last| last.load(Relaxed) == loop_number) {
            return mailbox.decline();
        }
        mailbox
            .serve::<R>(index, |number| last_loop.into_iter().for_each(|last| last.store(number, Relaxed)));
    }
    if mailbox.leave() {
        recruit::<R>(roster, 1, true);
    }
}

/// Whether this job seems to run straight from the worker's main loop, and not inside another job's wait,
/// which lingering would hold up. Rayon does not say, so this compares stack depths; a wrong guess costs time only.
fn is_outermost_job() -> bool {
    thread_local!(static SHALLOWEST: Cell<usize> = const { Cell::new(0) });
    let marker = 0u8;
    let here = std::hint::black_box(&raw const marker).addr();
    SHALLOWEST.set(SHALLOWEST.get().max(here));
    IS_MODEL || SHALLOWEST.get() == here
}

/// The clocks of one lease.
struct Watch {
    ends: Instant,
    next_yield: Instant,
    has_looked: bool,
}

impl Watch {
    fn new(length: Duration) -> Self {
        let now = Instant::now();
        // A yield any sooner would take back the calls to other workers, who are still waking.
        Self { ends: now + length, next_yield: now + LINGER, has_looked: false }
    }

    /// Waits for a share and returns its loop's number, or `None` when it is time to leave.
    fn next_share(&mut self, mailbox: &Mailbox) -> Option<u64> {
        if !std::mem::replace(&mut self.has_looked, true)
            && let Some(loop_number) = mailbox.waiting()
        {
            return Some(loop_number);
        }
        let mut now = Instant::now();
        let (leave_at, mut give_way_at) = (self.ends.min(now + LINGER), now + GIVE_WAY_EVERY);
        while now < leave_at {
            if now >= self.next_yield {
                rayon_core::yield_now();
                self.next_yield = now + YIELD_EVERY;
            }
            if now >= give_way_at {
                std::thread::yield_now();
                give_way_at = now + GIVE_WAY_EVERY;
            }
            for _ in 0..SPINS_BETWEEN_CLOCK_READS {
                if let Some(loop_number) = mailbox.waiting() {
                    return Some(loop_number);
                }
                spin_loop();
            }
            now = Instant::now();
        }
        None
    }
}
