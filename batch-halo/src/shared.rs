//! What a domain shares with its exchange in progress, and keeps from one call to the next.

use std::array::from_fn;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use batch_runtime::Error;

use crate::link::Link;
use crate::partition::{Axis, Neighbour, Partition, Region, Side, Stagger, volume};

pub(super) struct Shared<const N: usize> {
    pub partition: Partition<N>,
    pub neighbours: Vec<Neighbour<N>>,
    state: Mutex<State<N>>,
}

pub(super) struct State<const N: usize> {
    pub link: Link,
    /// The arrays of the current exchange.
    pub members: Vec<Member<N>>,
    /// Signatures of the exchanges that all ranks have completed together.
    pub agreed: Vec<u64>,
    pub scratch: Vec<u8>,
}

impl<const N: usize> Shared<N> {
    pub fn new(partition: Partition<N>, mut link: Link) -> Self {
        let neighbours = partition.neighbours();
        neighbours.iter().for_each(|neighbour| link.add_contact(neighbour.rank));
        let state = State { link, members: Vec::new(), agreed: Vec::new(), scratch: Vec::new() };
        Self { partition, neighbours, state: Mutex::new(state) }
    }

    pub fn lock(&self) -> MutexGuard<'_, State<N>> {
        // After a panic the link has failed, and nothing else is read.
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs part of a call, and tells the other ranks if it fails or panics.
    pub fn attempt<R>(&self, part: impl FnOnce(&mut State<N>) -> Result<R, Error>) -> Result<R, Error> {
        let mut attempt = Attempt { state: self.lock(), has_returned: false };
        let result = part(&mut attempt.state);
        attempt.has_returned = true;
        result.map_err(|error| attempt.state.link.fail(error))
    }
}

struct Attempt<'a, const N: usize> {
    state: MutexGuard<'a, State<N>>,
    has_returned: bool,
}

impl<const N: usize> Drop for Attempt<'_, N> {
    fn drop(&mut self) {
        if !self.has_returned {
            self.state.link.abandon();
        }
    }
}

/// One array of an exchange, as it was found at the beginning.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member<const N: usize> {
    pub shape: [usize; N],
    pub stagger: Stagger<N>,
    pub element_bytes: usize,
}

impl<const N: usize> Member<N> {
    /// The box that is sent or received in a direction, and its size in bytes.
    pub fn cells(
        &self,
        partition: &Partition<N>,
        direction: &[Side; N],
        along: fn(&Axis, Side, isize) -> Range<usize>,
    ) -> (Region<N>, usize) {
        let cells = from_fn(|axis| along(&partition.axes[axis], direction[axis], self.stagger[axis]));
        let bytes = volume(&cells) * self.element_bytes;
        (cells, bytes)
    }
}
