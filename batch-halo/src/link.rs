//! One rank's end of the conversation: numbered calls, checked messages, and waiting that cannot hang.
//!
//! A rank only ever waits for its contacts: its neighbours, and its parent and children in the tree of the
//! collectives. One that fails or leaves says so to each of them, behind whatever it has sent before. A contact
//! that reads this fails in turn, so the news reaches every rank that would otherwise wait.

use std::thread;
use std::time::{Duration, Instant};

use batch_runtime::{Error, ErrorKind};

use crate::collective;
use crate::message::{Call, Header};
use crate::transport::Transport;

/// After this long a waiting rank sleeps between polls, as one that far behind may need the core.
const BUSY_WAIT: Duration = Duration::from_millis(20);
const NAP: Duration = Duration::from_micros(100);

/// The oldest message from one rank that has not been taken yet.
#[derive(Default)]
struct Inbox {
    message: Vec<u8>,
    is_full: bool,
}

pub(super) struct Link {
    transport: Box<dyn Transport>,
    pub rank: usize,
    pub size: usize,
    contacts: Vec<usize>,
    inboxes: Vec<Inbox>,
    outbox: Vec<u8>,
    current: Header,
    failure: Option<Error>,
}

impl Link {
    pub fn new(transport: Box<dyn Transport>) -> Result<Self, Error> {
        let (rank, size) = (transport.rank(), transport.size());
        if rank >= size {
            let message = format!("the transport claims to be rank {rank} of {size}; ranks count from 0");
            return Err(Error::new(ErrorKind::Communication, message));
        }
        Ok(Self {
            transport,
            rank,
            size,
            contacts: collective::parent(rank).into_iter().chain(collective::children(rank, size)).collect(),
            inboxes: (0..size).map(|_| Inbox::default()).collect(),
            outbox: Vec::new(),
            current: Header { sequence: 0, call: Call::New, signature: 0 },
            failure: None,
        })
    }

    pub fn add_contact(&mut self, peer: usize) {
        if !self.contacts.contains(&peer) {
            self.contacts.push(peer);
        }
    }

    /// Opens the next call. Every rank must do so with the same arguments.
    pub fn begin(&mut self, call: Call, signature: u64) -> Result<(), Error> {
        self.current = Header { sequence: self.current.sequence + 1, call, signature };
        self.healthy()
    }

    /// A link that has failed stays failed.
    pub fn healthy(&self) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// Starts to send what `fill` appends to the message.
    pub fn send(
        &mut self,
        to: usize,
        fill: impl FnOnce(&mut Vec<u8>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.outbox.resize(Header::BYTES, 0);
        self.current.write(&mut self.outbox);
        fill(&mut self.outbox)?;
        self.transport.send(to, &self.outbox)
    }

    /// Moves messages along. True once this call's sends are done and each of `peers` has answered.
    pub fn progress(&mut self, peers: impl Iterator<Item = usize>) -> Result<bool, Error> {
        Ok(self.transport.progress()? & self.have_answered(peers)?)
    }

    /// Polls every one of `peers`, so that all their transfers keep moving.
    pub fn have_answered(&mut self, mut peers: impl Iterator<Item = usize>) -> Result<bool, Error> {
        peers.try_fold(true, |all, peer| Ok(all & self.poll(peer)?))
    }

    /// Waits for the next message from `peer`, which must hold `len` bytes.
    pub fn receive(&mut self, peer: usize, len: usize) -> Result<&[u8], Error> {
        self.wait(|link| link.poll(peer))?;
        let inbox = &mut self.inboxes[peer];
        inbox.is_full = false;
        if Header::read(&inbox.message) != self.current || inbox.message.len() != Header::BYTES + len {
            return Err(self.current.conflict(self.rank, peer, &inbox.message));
        }
        Ok(&inbox.message[Header::BYTES..])
    }

    /// Waits until what was sent needs no more help from this rank.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.wait(|link| link.transport.progress())
    }

    pub fn wait(&mut self, mut is_done: impl FnMut(&mut Self) -> Result<bool, Error>) -> Result<(), Error> {
        let mut since = None;
        while !is_done(self)? {
            self.transport.progress()?;
            if since.get_or_insert_with(Instant::now).elapsed() < BUSY_WAIT {
                thread::yield_now();
                continue;
            }
            // Ranks that make different calls may each be waiting for a third.
            for contact in 0..self.contacts.len() {
                self.poll(self.contacts[contact])?;
            }
            thread::sleep(NAP);
        }
        Ok(())
    }

    /// Whether a message from `peer` is there. One that belongs to a later call is judged in that call.
    fn poll(&mut self, peer: usize) -> Result<bool, Error> {
        let inbox = &mut self.inboxes[peer];
        inbox.is_full = inbox.is_full || self.transport.receive(peer, &mut inbox.message)?;
        if inbox.is_full {
            let header = Header::read(&inbox.message);
            if header.sequence <= self.current.sequence && header != self.current {
                return Err(self.current.conflict(self.rank, peer, &inbox.message));
            }
        }
        Ok(inbox.is_full)
    }

    /// Ends the conversation, tells the contacts why, and returns the first reason that there was.
    pub fn fail(&mut self, error: Error) -> Error {
        if self.failure.is_none() {
            let call = if error.kind() == ErrorKind::Shape { Call::FailShape } else { Call::Fail };
            self.current.call = call;
            self.tell_contacts(&error.to_string());
        }
        self.failure.get_or_insert(error).clone()
    }

    /// As [`Self::fail`], for a fault of this rank's own making, which the others could not place.
    pub fn fail_here(&mut self, error: &Error) -> Error {
        self.fail(Error::new(error.kind(), format!("on rank {}, {error}", self.rank)))
    }

    /// As [`Self::fail`], for a rank that stops short without an error to show.
    pub fn abandon(&mut self) {
        let what = if thread::panicking() { "panicked" } else { "abandoned an exchange" };
        self.fail(Error::new(ErrorKind::Communication, format!("rank {} {what}", self.rank)));
    }

    fn tell_contacts(&mut self, reason: &str) {
        // A contact that cannot be reached must not keep the news from the rest.
        for contact in 0..self.contacts.len() {
            let _ = self.send(self.contacts[contact], |message| {
                message.extend_from_slice(reason.as_bytes());
                Ok(())
            });
        }
        let _ = self.transport.progress();
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if self.begin(Call::Leave, 0).is_ok() {
            if thread::panicking() { self.abandon() } else { self.tell_contacts("") }
        }
    }
}
