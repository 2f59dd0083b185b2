//! Ranks that are MPI processes.

use std::{fmt, mem, thread};

use batch_runtime::Error;
use mpi::collective::SystemOperation;
use mpi::point_to_point::Status;
use mpi::traits::{Communicator, CommunicatorCollectives, Equivalence, Source};

use super::mpi_request::{Entered, Guarded, Transfer};
use super::{Transport, check_peer};

/// The exit code of a job that a panic ends: the one that Rust gives a process.
const PANIC_EXIT_CODE: i32 = 101;

/// The transport between the processes of an MPI communicator. Needs the feature `mpi`.
///
/// Like freeing a communicator, dropping it waits until every rank has done so; drop it before the `Universe`.
/// If a panic drops it, it aborts the job, as the others may be waiting in MPI calls of their own.
///
/// ```no_run
/// use batch::halo::{Domain, Layout, Mpi, mpi};
///
/// let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap();
/// let domain = Domain::new(Mpi::new(&universe.world())?, Layout::local([128, 128, 128]))?;
/// println!("rank {} of {}", domain.rank(), domain.size());
/// # Ok::<(), batch::Error>(())
/// ```
pub struct Mpi {
    guarded: Guarded,
    rank: usize,
    traffic: Traffic,
}

struct Traffic {
    peers: Vec<Peer>,
    sending: Vec<(usize, Transfer)>,
    sent: i64,
    received: i64,
}

/// A receive as long as the longest message so far is always posted, so that a large message need not wait for a poll.
/// MPI would abort over a longer one. So the sender announces that with an empty message, and the receiver probes for
/// its length, as it does for the first.
#[derive(Default)]
struct Peer {
    /// The buffer of the last completed send.
    spare: Vec<u8>,
    /// The longest message that has gone to it, and that has come from it.
    longest_sent: usize,
    longest_received: usize,
    /// `None` while the next message has to be probed for.
    receiving: Option<Transfer>,
    /// Whether that receive is for a message that was probed, and so for no announcement.
    is_probed: bool,
}

impl Mpi {
    /// A transport over a private copy of `communicator`. All of its ranks call this together.
    ///
    /// # Errors
    ///
    /// Unless MPI is running with `Threading::Funneled` or above, and this thread may call it; or if
    /// `communicator` is an inter-communicator.
    pub fn new(communicator: &impl Communicator) -> Result<Self, Error> {
        let guarded = Guarded::duplicate(communicator)?;
        let peers: Vec<_> = (0..communicator.size()).map(|_| Peer::default()).collect();
        let traffic = Traffic { sending: Vec::with_capacity(peers.len()), peers, sent: 0, received: 0 };
        Ok(Self { guarded, rank: communicator.rank() as usize, traffic })
    }

    /// Receives until no rank has a message in flight, since MPI may hand a stray one to a later communicator.
    fn drain(&mut self) -> Result<(), Error> {
        let Self { guarded, rank, traffic } = self;
        let mpi = guarded.enter()?;
        if traffic.sent + traffic.received == 0 {
            // No domain has said goodbye for us, and the others may be waiting to build theirs.
            (0..traffic.peers.len())
                .filter(|to| to != rank)
                .try_for_each(|to| traffic.send(&mpi, to, &[]))?;
        }
        let mut outcome = Ok(());
        let mut in_flight: i64 = 1;
        while in_flight != 0 && outcome.is_ok() {
            let balance = traffic.sent - traffic.received;
            // The sum must not block: a rank that has yet to join it may be waiting for us to receive.
            mpi::request::scope(|scope| {
                let add = SystemOperation::sum();
                let mut sum =
                    mpi.communicator.immediate_all_reduce_into(scope, &balance, &mut in_flight, add);
                loop {
                    outcome = outcome.clone().and_then(|()| traffic.discard_arrivals(&mpi));
                    let Err(pending) = sum.test() else { break };
                    sum = pending;
                    thread::yield_now();
                }
            });
        }
        outcome?;
        while !traffic.progress(&mpi)? {}
        traffic
            .peers
            .iter_mut()
            .filter_map(|peer| peer.receiving.take())
            .try_for_each(|posted| posted.cancel(&mpi))
    }
}

fn length(status: Status) -> usize {
    status.count(u8::equivalent_datatype()) as usize
}

impl Traffic {
    fn send(&mut self, mpi: &Entered<'_>, to: usize, message: &[u8]) -> Result<(), Error> {
        check_peer(to, self.peers.len())?;
        let longest = self.peers[to].longest_sent;
        if longest > 0 && !(1..=longest).contains(&message.len()) {
            self.sending.push((to, Transfer::send(mpi, to as i32, Vec::new())?));
        }
        let mut bytes = mem::take(&mut self.peers[to].spare);
        bytes.clear();
        bytes.extend_from_slice(message);
        self.sending.push((to, Transfer::send(mpi, to as i32, bytes)?));
        self.peers[to].longest_sent = longest.max(message.len());
        self.sent += 1;
        Ok(())
    }

    fn receive(&mut self, mpi: &Entered<'_>, from: usize, message: &mut Vec<u8>) -> Result<bool, Error> {
        check_peer(from, self.peers.len())?;
        let peer = &mut self.peers[from];
        let (mut bytes, len) = loop {
            let transfer = match &mut peer.receiving {
                Some(transfer) => transfer,
                None => {
                    let sender = mpi.communicator.process_at_rank(from as i32);
                    let Some(status) = sender.immediate_probe() else { return Ok(false) };
                    let room = peer.longest_received.max(length(status));
                    (peer.longest_received, peer.is_probed) = (room, true);
                    peer.receiving.insert(Transfer::receive(mpi, from as i32, vec![0; room])?)
                }
            };
            let Some((bytes, status)) = transfer.take(mpi)? else { return Ok(false) };
            peer.receiving = None;
            if mem::take(&mut peer.is_probed) || length(status) > 0 {
                break (bytes, length(status));
            }
        };
        if len == bytes.len() {
            mem::swap(message, &mut bytes);
            bytes.resize(len, 0);
        } else {
            message.clear();
            message.extend_from_slice(&bytes[..len]);
        }
        if !bytes.is_empty() {
            peer.receiving = Some(Transfer::receive(mpi, from as i32, bytes)?);
        }
        self.received += 1;
        Ok(true)
    }

    fn progress(&mut self, mpi: &Entered<'_>) -> Result<bool, Error> {
        for index in (0..self.sending.len()).rev() {
            if let Some((bytes, _)) = self.sending[index].1.take(mpi)? {
                let (to, _) = self.sending.swap_remove(index);
                if bytes.capacity() > self.peers[to].spare.capacity() {
                    self.peers[to].spare = bytes;
                }
            }
        }
        Ok(self.sending.is_empty())
    }

    fn discard_arrivals(&mut self, mpi: &Entered<'_>) -> Result<(), Error> {
        let mut discarded = Vec::new();
        for from in 0..self.peers.len() {
            while self.receive(mpi, from, &mut discarded)? {}
        }
        self.progress(mpi).map(drop)
    }
}

impl Transport for Mpi {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.traffic.peers.len()
    }

    fn send(&mut self, to: usize, message: &[u8]) -> Result<(), Error> {
        self.traffic.send(&self.guarded.enter()?, to, message)
    }

    fn receive(&mut self, from: usize, message: &mut Vec<u8>) -> Result<bool, Error> {
        self.traffic.receive(&self.guarded.enter()?, from, message)
    }

    fn progress(&mut self) -> Result<bool, Error> {
        self.traffic.progress(&self.guarded.enter()?)
    }
}

impl Drop for Mpi {
    fn drop(&mut self) {
        match self.guarded.enter() {
            Ok(mpi) if thread::panicking() => mpi.communicator.abort(PANIC_EXIT_CODE),
            // Nothing can be reported from here, and what is still in flight is leaked.
            Ok(_) => drop(self.drain()),
            Err(_) if mpi::environment::is_finalized() => {}
            // This thread can tell the others nothing, and they would wait for ever. The launcher ends them.
            Err(error) => {
                eprintln!("cannot close an MPI transport: {error}");
                std::process::exit(PANIC_EXIT_CODE);
            }
        }
    }
}

impl fmt::Debug for Mpi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mpi").field("rank", &self.rank).field("size", &self.size()).finish()
    }
}
