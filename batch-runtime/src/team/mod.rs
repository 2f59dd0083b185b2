//! The threads that help a caller: a team of mailboxes, served by workers leased from rayon's pool.
//!
//! The caller posts a share to each mailbox, does its own, and takes back what nobody has started. It waits
//! only for a worker that is running one of its shares, and runs nothing else meanwhile. So a loop finishes
//! whatever the pool is doing, and even when the pool's threads are gone.
//!
//! There is no `unsafe` here, but workers read the caller's stack: safety rests on `mailbox` and on [`Team::join`].

mod lease;
mod mailbox;
#[cfg(all(test, loom))]
mod models;
mod pauses;
pub mod pool;
pub(crate) mod stack;
mod sync;

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use lease::LINGER;
pub(crate) use mailbox::{Mailbox, Runner, Started};
use pauses::Pauses;
use sync::{AtomicU64, Instant, Ordering::Relaxed, Padded, rayon_core, spin_loop};

/// What a caller shares with its workers. Mailbox 0 is the caller's own, and no worker serves it.
struct Roster {
    mailboxes: Box<[Mailbox]>,
    /// For each thread of the pool, the last loop that it took part in. Only that thread touches its entry.
    last_loop: Box<[Padded<AtomicU64>]>,
}

impl Roster {
    /// The current thread's entry of `last_loop`, if it belongs to the pool.
    fn own_last_loop(&self) -> Option<&AtomicU64> {
        self.last_loop.get(rayon_core::current_thread_index()?).map(|entry| &entry.0)
    }
}

/// One caller's mailboxes.
pub(crate) struct Team {
    roster: Arc<Roster>,
    loops: u64,
    pauses: Pauses,
}

thread_local! {
    /// The teams of this thread that no loop is using. Nested loops take one each.
    static IDLE_TEAMS: RefCell<Vec<Team>> = const { RefCell::new(Vec::new()) };
}

impl Team {
    /// Takes one of this thread's teams, unless the thread is being torn down.
    #[inline]
    pub(crate) fn take(pool_size: usize) -> Option<Self> {
        let idle = IDLE_TEAMS.try_with(|teams| teams.borrow_mut().pop()).ok()?;
        Some(idle.filter(|team| team.mailboxes().len() == pool_size).unwrap_or_else(|| Self::new(pool_size)))
    }

    #[cold]
    fn new(pool_size: usize) -> Self {
        let mailboxes = (0..pool_size).map(|_| Mailbox::new()).collect();
        let last_loop = (0..pool_size).map(|_| Padded(AtomicU64::new(0))).collect();
        Self { roster: Arc::new(Roster { mailboxes, last_loop }), loops: 0, pauses: Pauses::default() }
    }

    /// Keeps the team for this thread's next loop.
    #[inline]
    pub(crate) fn put_back(self) {
        self.pauses.note_end();
        let _ = IDLE_TEAMS.try_with(|teams| teams.borrow_mut().push(self));
    }

    #[inline]
    pub(crate) fn mailboxes(&self) -> &[Mailbox] {
        &self.roster.mailboxes
    }

    /// Whether a worker is watching, so that a share costs no wake-up.
    #[inline]
    pub(crate) fn is_awake(&self) -> bool {
        self.mailboxes().get(1).is_some_and(Mailbox::is_watched)
    }

    /// Starts a loop: returns the number by which workers tell it from the last.
    #[inline]
    pub(crate) fn next_loop(&mut self) -> u64 {
        self.loops += 1;
        if let Some(last_loop) = self.roster.own_last_loop() {
            last_loop.store(self.loops, Relaxed);
        }
        self.loops
    }

    /// Leases a worker for each of the first `threads` mailboxes that has none. Call it after posting.
    /// Returns how long that took, if any was missing.
    #[inline]
    pub(crate) fn recruit<R: Runner>(&self, threads: usize) -> Option<Duration> {
        let wanted = Mailbox::advertise(&self.mailboxes()[1..threads]);
        (wanted > 0 && !pool::is_inherited()).then(|| {
            let started = Instant::now();
            lease::recruit::<R>(&self.roster, wanted, !self.pauses.is_rare(self.loops, started));
            started.elapsed()
        })
    }

    /// Waits until no worker is running a share, and returns how long that took, if it was long.
    #[inline]
    pub(crate) fn join(&self, threads: usize) -> Duration {
        let mut backoff = Backoff::default();
        for mailbox in &self.mailboxes()[1..threads] {
            while !mailbox.is_empty() {
                backoff.wait();
            }
        }
        backoff.since.map_or(Duration::ZERO, |since| since.elapsed())
    }
}

/// Spins while the wait is short, then sleeps in slices that are small beside the time already spent.
#[derive(Default)]
struct Backoff {
    spins: u32,
    since: Option<Instant>,
}

impl Backoff {
    const SPINS_BETWEEN_CLOCK_READS: u32 = 128;
    const SPIN_TIME: Duration = Duration::from_micros(200);
    const YIELD_TIME: Duration = Duration::from_millis(2);

    fn wait(&mut self) {
        self.spins += 1;
        if self.spins < Self::SPINS_BETWEEN_CLOCK_READS {
            return spin_loop();
        }
        match self.since.get_or_insert_with(Instant::now).elapsed() {
            waited if waited < Self::SPIN_TIME => self.spins = 0,
            waited if waited < Self::YIELD_TIME => std::thread::yield_now(),
            waited => std::thread::sleep((waited / 64).min(Duration::from_millis(1))),
        }
    }
}
