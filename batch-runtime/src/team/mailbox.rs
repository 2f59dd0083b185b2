//! The protocol between a caller and one worker.
//!
//! ```text
//!            post (caller)            start (worker)
//!   EMPTY ----------------> POSTED -----------------> RUNNING
//!     ^  <----------------                               |
//!     |   take back (caller)            finish (worker)  |
//!     +--------------------------------------------------+
//! ```
//!
//! One compare-and-swap decides who leaves `POSTED`, so a share runs once. `post` releases the caller's stack
//! to `start`, and `finish` releases the worker's writes to `is_empty`.
//!
//! The *seat* says whether a worker watches the mailbox. It decides only who gets woken, never who runs what.
//! The caller posts, then reads the seat; a leaving worker vacates the seat, then reads the mailbox. Each has
//! a fence in between, so at least one sees the other, and no share waits beside an unnoticed empty seat.

use std::ops::Range;
use std::ptr;

use super::sync::Ordering::{Acquire, Relaxed, Release, SeqCst};
use super::sync::{AtomicPtr, AtomicU8, AtomicU64, Padded, fence};

const EMPTY: u8 = 0;
const POSTED: u8 = 1;
const RUNNING: u8 = 2;

const VACANT: u8 = 0;
const WANTED: u8 = 1;
const TAKEN: u8 = 2;

/// What a worker does with the addresses in its mailbox. Here they are only passed on.
pub(crate) trait Runner: 'static {
    /// Starts to load the few cache lines from `address` on, which need not be valid.
    fn prefetch(address: *const ());
    /// Runs the share of the mailbox with this index, and returns the nanoseconds that it took, if they are
    /// wanted. It never unwinds.
    fn run(share: Started, index: usize) -> u64;
}

/// A share that this thread has taken from `POSTED` to `RUNNING`. Only [`Mailbox::serve`] makes one.
pub(crate) struct Started(*const ());

impl Started {
    /// The address that was posted.
    #[inline(always)]
    pub(crate) fn address(self) -> *const () {
        self.0
    }
}

pub(crate) struct Mailbox {
    letter: Padded<Letter>,
    /// Apart from the letter, since the caller reads it for every loop and it seldom changes.
    seat: Padded<AtomicU8>,
}

struct Letter {
    state: AtomicU8,
    /// The caller writes these two while the state is `EMPTY`.
    share: AtomicPtr<()>,
    loop_number: AtomicU64,
    /// Something else on the caller's stack that the share will read. It is only ever prefetched.
    hint: AtomicPtr<()>,
    /// The chunks of this share that nobody has claimed: the start of their range in the high half, and its end
    /// in the low. Any thread of the loop narrows it, and it is empty between loops.
    unclaimed: AtomicU64,
    /// The worker writes it while the state is `RUNNING`.
    busy_nanos: AtomicU64,
}

/// The caller's side.
impl Mailbox {
    pub(super) fn new() -> Self {
        let letter = Letter {
            state: AtomicU8::new(EMPTY),
            share: AtomicPtr::new(ptr::null_mut()),
            loop_number: AtomicU64::new(0),
            hint: AtomicPtr::new(ptr::null_mut()),
            unclaimed: AtomicU64::new(0),
            busy_nanos: AtomicU64::new(0),
        };
        Self { letter: Padded(letter), seat: Padded(AtomicU8::new(VACANT)) }
    }

    /// Names memory that the next share will read, so that the worker need not wait to learn its address.
    #[inline]
    pub(crate) fn hint(&self, address: *const ()) {
        self.letter.0.hint.store(address.cast_mut(), Relaxed);
    }

    /// Offers a share. These are plain stores, so that the posts to many mailboxes overlap.
    ///
    /// Safety rests on `raw::job` being the only caller: the mailbox must be empty, and `share` a job that lives
    /// until it is empty again.
    #[inline]
    pub(crate) fn post(&self, share: *const (), loop_number: u64) {
        let letter = &self.letter.0;
        letter.share.store(share.cast_mut(), Relaxed);
        letter.loop_number.store(loop_number, Relaxed);
        letter.busy_nanos.store(0, Relaxed);
        letter.state.store(POSTED, Release);
    }

    /// Marks the vacant seats of posted mailboxes as wanted, and counts them.
    #[inline]
    pub(super) fn advertise(mailboxes: &[Self]) -> usize {
        fence(SeqCst);
        mailboxes.iter().filter(|mailbox| mailbox.change_seat(VACANT, WANTED)).count()
    }

    /// Withdraws the share if no worker has started it.
    #[inline]
    pub(crate) fn take_back(&self) -> bool {
        let state = &self.letter.0.state;
        state.load(Relaxed) == POSTED && state.compare_exchange(POSTED, EMPTY, Relaxed, Relaxed).is_ok()
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.letter.0.state.load(Acquire) == EMPTY
    }

    #[inline]
    pub(super) fn is_watched(&self) -> bool {
        self.seat.0.load(Relaxed) == TAKEN
    }

    /// How long the worker took over the last share.
    pub(crate) fn busy_nanos(&self) -> u64 {
        self.letter.0.busy_nanos.load(Relaxed)
    }

    #[inline]
    pub(crate) fn set_unclaimed(&self, chunks: Range<u32>) {
        self.letter.0.unclaimed.store(u64::from(chunks.start) << 32 | u64::from(chunks.end), Relaxed);
    }

    /// Claims the first or the last chunk, from any thread of the loop.
    #[inline]
    pub(crate) fn claim(&self, takes_last: bool) -> Option<u32> {
        let unpack = |packed: u64| (packed >> 32) as u32..packed as u32;
        let narrow = |packed: u64| {
            (!unpack(packed).is_empty()).then(|| if takes_last { packed - 1 } else { packed + (1 << 32) })
        };
        let before = unpack(self.letter.0.unclaimed.fetch_update(Relaxed, Relaxed, narrow).ok()?);
        Some(if takes_last { before.end - 1 } else { before.start })
    }

    #[inline]
    fn change_seat(&self, from: u8, to: u8) -> bool {
        let seat = &self.seat.0;
        seat.load(Relaxed) == from && seat.compare_exchange(from, to, Relaxed, Relaxed).is_ok()
    }
}

/// The worker's side.
impl Mailbox {
    pub(super) fn take_seat(&self) -> bool {
        self.change_seat(WANTED, TAKEN)
    }

    /// The number of the loop whose share is waiting, if one is.
    #[inline]
    pub(super) fn waiting(&self) -> Option<u64> {
        let letter = &self.letter.0;
        (letter.state.load(Acquire) == POSTED).then(|| letter.loop_number.load(Relaxed))
    }

    /// Runs the posted share, unless the caller takes it back first. `starting` gets the loop's number.
    pub(super) fn serve<R: Runner>(&self, index: usize, starting: impl FnOnce(u64)) {
        let letter = &self.letter.0;
        R::prefetch(letter.share.load(Relaxed));
        R::prefetch(letter.hint.load(Relaxed));
        if letter.state.compare_exchange(POSTED, RUNNING, Acquire, Relaxed).is_err() {
            return;
        }
        starting(letter.loop_number.load(Relaxed));
        let busy_nanos = R::run(Started(letter.share.load(Relaxed)), index);
        letter.busy_nanos.store(busy_nanos, Relaxed);
        // From here on the caller may return, so its stack is not touched again.
        letter.state.store(EMPTY, Release);
    }

    /// Gives up the seat. Returns true if a share waits whose caller may think that the seat is still taken:
    /// the seat is then wanted, and the worker must see that it gets filled.
    pub(super) fn leave(&self) -> bool {
        self.seat.0.store(VACANT, Relaxed);
        fence(SeqCst);
        self.letter.0.state.load(Relaxed) == POSTED && self.change_seat(VACANT, WANTED)
    }

    /// Gives up the seat, and leaves any waiting share for the caller to take back.
    pub(super) fn decline(&self) {
        self.seat.0.store(VACANT, Relaxed);
    }
}
