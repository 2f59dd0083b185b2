//! Ranks that are threads of one process.

use std::collections::VecDeque;
use std::panic::resume_unwind;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::{fmt, thread};

use batch_runtime::Error;

use super::{Transport, check_peer};

/// The transport between ranks that are threads of one process. It needs no MPI.
///
/// ```
/// use batch::halo::{Domain, InProcess, Layout};
///
/// let alone = Domain::new(InProcess::single(), Layout::global([10]))?;
/// assert_eq!(alone.local_shape(), [10]);
///
/// let shapes = InProcess::run(2, |transport| Domain::new(transport, Layout::global([10])).unwrap().local_shape());
/// assert_eq!(shapes, [[6], [6]]);
/// # Ok::<(), batch::Error>(())
/// ```
pub struct InProcess {
    rank: usize,
    network: Arc<Network>,
}

struct Network {
    size: usize,
    /// One for each sender and receiver.
    channels: Vec<Mutex<Channel>>,
    /// The rank whose panic may have caused those of others.
    first_to_panic: OnceLock<usize>,
}

#[derive(Default)]
struct Channel {
    bytes: VecDeque<u8>,
    lengths: VecDeque<usize>,
    is_closed: bool,
}

/// A rank is at most one exchange ahead of its neighbour. With room for that from the start, whether a step
/// allocates does not depend on timing.
const MESSAGES_IN_FLIGHT: usize = 2;

impl InProcess {
    /// The transport of a rank that has no others.
    pub fn single() -> Self {
        Self { rank: 0, network: Network::new(1) }
    }

    /// Runs `rank` on each of `ranks` new threads, and returns the results in the order of the ranks.
    ///
    /// # Panics
    ///
    /// If `ranks` is 0. If a rank panics, this does too, with the same payload, once all have ended.
    pub fn run<R: Send>(ranks: usize, rank: impl Fn(Self) -> R + Sync) -> Vec<R> {
        assert!(ranks > 0, "`InProcess::run` needs at least one rank");
        let network = Network::new(ranks);
        let mut outcomes: Vec<_> = thread::scope(|scope| {
            // All exist before any starts, so that if a thread cannot be spawned the rest are dropped and closed.
            let transports: Vec<_> =
                (0..ranks).map(|rank| Self { rank, network: Arc::clone(&network) }).collect();
            let spawn = |transport: Self| {
                let thread = thread::Builder::new().name(format!("rank {}", transport.rank));
                let lookout = Lookout { rank: transport.rank, network: &network };
                let run = || {
                    let _lookout = lookout;
                    rank(transport)
                };
                thread.spawn_scoped(scope, run).expect("cannot spawn a thread for each rank")
            };
            let threads: Vec<_> = transports.into_iter().map(spawn).collect();
            threads.into_iter().map(|thread| thread.join()).collect()
        });
        if let Some(&first) = network.first_to_panic.get().filter(|&&first| outcomes[first].is_err()) {
            outcomes.swap(0, first);
        }
        outcomes.into_iter().map(|outcome| outcome.unwrap_or_else(|payload| resume_unwind(payload))).collect()
    }

    /// Called before anything by which other ranks could learn of this one's panic.
    fn note_panic(&self) {
        if thread::panicking() {
            self.network.first_to_panic.get_or_init(|| self.rank);
        }
    }
}

/// Closes a rank's channels when its thread panics, even if its domain is kept elsewhere and not dropped.
struct Lookout<'a> {
    rank: usize,
    network: &'a Network,
}

impl Drop for Lookout<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.network.first_to_panic.get_or_init(|| self.rank);
            self.network.close(self.rank);
        }
    }
}

impl Network {
    fn close(&self, from: usize) {
        (0..self.size).for_each(|to| self.channel(from, to).is_closed = true);
    }

    fn new(size: usize) -> Arc<Self> {
        let channels = (0..size * size).map(|_| Mutex::default()).collect();
        Arc::new(Self { size, channels, first_to_panic: OnceLock::new() })
    }

    fn channel(&self, from: usize, to: usize) -> MutexGuard<'_, Channel> {
        self.channels[from * self.size + to].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Transport for InProcess {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.network.size
    }

    fn send(&mut self, to: usize, message: &[u8]) -> Result<(), Error> {
        check_peer(to, self.size())?;
        self.note_panic();
        let Channel { bytes, lengths, .. } = &mut *self.network.channel(self.rank, to);
        bytes.reserve((MESSAGES_IN_FLIGHT * message.len()).saturating_sub(bytes.len()));
        lengths.reserve(MESSAGES_IN_FLIGHT.saturating_sub(lengths.len()));
        bytes.extend(message);
        lengths.push_back(message.len());
        Ok(())
    }

    fn receive(&mut self, from: usize, message: &mut Vec<u8>) -> Result<bool, Error> {
        check_peer(from, self.size())?;
        let Channel { bytes, lengths, is_closed } = &mut *self.network.channel(from, self.rank);
        // A sender that is gone is heard as an endless run of empty messages.
        let Some(len) = lengths.pop_front().or(is_closed.then_some(0)) else { return Ok(false) };
        let (front, back) = bytes.as_slices();
        let in_front = len.min(front.len());
        message.clear();
        message.reserve(len);
        message.extend_from_slice(&front[..in_front]);
        message.extend_from_slice(&back[..len - in_front]);
        bytes.drain(..len);
        Ok(true)
    }

    fn progress(&mut self) -> Result<bool, Error> {
        Ok(true)
    }
}

impl Drop for InProcess {
    fn drop(&mut self) {
        self.note_panic();
        self.network.close(self.rank);
    }
}

impl fmt::Debug for InProcess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InProcess").field("rank", &self.rank).field("size", &self.size()).finish()
    }
}
