//! What a domain shares with its exchange in progress, and keeps from one call to the next.

use std::array::from_fn;
use std::sync::{Mutex, MutexGuard, PoisonError};

use batch_runtime::Error;

use crate::field::Extent;
use crate::link::Link;
use crate::partition::{Neighbour, Partition, Region, Stagger, volume};
use crate::staging::Stage;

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
    pub stages: Vec<Stage>,
}

impl<const N: usize> Shared<N> {
    pub fn new(partition: Partition<N>, mut link: Link) -> Self {
        let neighbours = partition.neighbours();
        neighbours.iter().for_each(|neighbour| link.add_contact(neighbour.rank));
        let state =
            State { link, members: Vec::new(), agreed: Vec::new(), scratch: Vec::new(), stages: Vec::new() };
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
    pub extent: Extent<N>,
    pub stagger: Stagger<N>,
    pub element_bytes: usize,
    /// The position of its name among those that the caller gave.
    pub name: usize,
    /// Whether that names a slice of arrays.
    pub is_listed: bool,
    /// The stage that its cells go through, if it is remote.
    pub stage: Option<usize>,
}

/// Whether cells go to a neighbour or come from it.
#[derive(Clone, Copy)]
pub(super) enum Flow {
    Sent,
    Received,
}

impl<const N: usize> Member<N> {
    /// The boxes of a message that are not empty, each with its number of elements.
    pub fn boxes<'a>(
        &'a self,
        partition: &'a Partition<N>,
        neighbour: &'a Neighbour<N>,
        flow: Flow,
    ) -> impl Iterator<Item = (Region<N>, usize)> {
        let count = neighbour.directions.len();
        let cells = move |at: usize| -> Region<N> {
            from_fn(|axis| match flow {
                Flow::Sent => partition.axes[axis].sent(neighbour.directions[at][axis], self.stagger[axis]),
                Flow::Received => partition.axes[axis]
                    .received(neighbour.directions[count - 1 - at][axis], self.stagger[axis]),
            })
        };
        let sized = (0..count).map(cells).map(|cells| (volume(&cells) * self.extent.depth, cells));
        sized.filter(|(len, _)| *len > 0).map(|(len, cells)| (cells, len))
    }

    /// How many elements those have.
    pub fn len(&self, partition: &Partition<N>, neighbour: &Neighbour<N>, flow: Flow) -> usize {
        self.boxes(partition, neighbour, flow).map(|(_, len)| len).sum()
    }
}
