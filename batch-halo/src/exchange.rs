//! One exchange of halos, in steps between which other work can run.
//!
//! Each neighbour, across faces, edges and corners, gets one message with its share of every array. All are in
//! flight at once, which sending axis by axis would not allow.

use std::array::from_fn;
use std::sync::Arc;

use batch_runtime::Error;

use crate::collective::{agree, extend};
use crate::domain::Domain;
use crate::field::{AnyField, Fields};
use crate::message::{Call, signature};
use crate::partition::{Axis, Partition, Region, Side, volume};
use crate::shared::{Member, Shared, State};

/// An exchange under way: [`begin`](Self::begin), [`start`](Self::start), [`progress`](Self::progress) any
/// number of times, [`finish`](Self::finish), always with the same arrays.
///
/// It does not borrow its domain, which a loop's body may therefore read. Dropping it unfinished fails the
/// domain on every rank.
pub struct Exchange<const N: usize> {
    shared: Arc<Shared<N>>,
    signature: u64,
    is_finished: bool,
}

impl<const N: usize> Exchange<N> {
    /// Checks the shapes of `arrays`. Their cells are not read yet.
    pub fn begin(domain: &mut Domain<N>, arrays: &mut impl Fields<N>) -> Result<Self, Error> {
        let shared = &domain.shared;
        let State { link, members, .. } = &mut *shared.lock();
        members.clear();
        let mut digest = 0;
        let checked = arrays.each(&mut |array| {
            let shape = array.any_shape(shared.partition.local_shape())?;
            let stagger = shared.partition.stagger(shape)?;
            let (element, element_bytes) = array.element();
            digest = signature((digest, stagger, element));
            members.push(Member { shape, stagger, element_bytes });
            Ok(())
        });
        link.begin(Call::Update, digest)?;
        checked.map_err(|error| link.fail_here(&error))?;
        Ok(Self { shared: Arc::clone(shared), signature: digest, is_finished: false })
    }

    /// The shape of the array at this position among those given to [`Self::begin`].
    pub fn shape(&self, array: usize) -> [usize; N] {
        self.shared.lock().members[array].shape
    }

    /// A box of that array of which no cell is sent, so that it may be written after [`Self::start`]. It
    /// reaches the array's end wherever nothing is sent, and may be empty, with ranges that run backwards.
    pub fn unsent(&self, array: usize) -> Region<N> {
        let stagger = self.shared.lock().members[array].stagger;
        from_fn(|axis| self.shared.partition.axes[axis].unsent(stagger[axis]))
    }

    /// Packs the cells that other ranks need, and starts to send them.
    pub fn start(&self, arrays: &mut impl Fields<N>) -> Result<(), Error> {
        let Shared { partition, neighbours, .. } = &*self.shared;
        self.shared.attempt(|State { link, members, .. }| {
            link.healthy()?;
            for neighbour in neighbours {
                link.send(neighbour.rank, |message| {
                    each_member(arrays, members, |array, member| {
                        for direction in &neighbour.directions {
                            let (cells, bytes) = member.cells(partition, direction, Axis::sent);
                            if bytes > 0 {
                                array.any_pack(member.shape, &cells, extend(message, bytes))?;
                            }
                        }
                        Ok(())
                    })
                })?;
            }
            Ok(())
        })
    }

    /// Moves messages along without waiting. True once there is nothing more to move, which includes a
    /// failure: [`Self::finish`] reports that.
    pub fn progress(&self) -> bool {
        let ranks = self.shared.neighbours.iter().map(|neighbour| neighbour.rank);
        let moved =
            self.shared.attempt(|State { link, .. }| link.healthy().and_then(|()| link.progress(ranks)));
        moved.unwrap_or(true)
    }

    /// Waits for the other ranks' cells, and fills the halos.
    pub fn finish(mut self, arrays: &mut impl Fields<N>) -> Result<(), Error> {
        let Shared { partition, neighbours, .. } = &*self.shared;
        let finished = self.shared.attempt(|State { link, members, agreed, scratch }| {
            link.healthy()?;
            link.wait(|link| link.have_answered(neighbours.iter().map(|neighbour| neighbour.rank)))?;
            for neighbour in neighbours {
                let boxes = |member: Member<N>| {
                    let directions = neighbour.directions.iter().rev();
                    directions.map(move |direction| member.cells(partition, direction, Axis::received))
                };
                let len = members.iter().copied().flat_map(boxes).map(|(_, bytes)| bytes).sum();
                let mut message = link.receive(neighbour.rank, len)?;
                each_member(arrays, members, |array, member| {
                    boxes(*member).filter(|(_, bytes)| *bytes > 0).try_for_each(|(cells, bytes)| {
                        let (packed, rest) = message.split_at(bytes);
                        message = rest;
                        array.any_unpack(member.shape, &cells, packed)
                    })
                })?;
            }
            each_member(arrays, members, |array, member| wrap_locally(partition, array, member, scratch))?;
            link.flush()?;
            // A mismatch shows only between neighbours. Arrays seen for the first time are worth a round of
            // all ranks, so that each gets the error from this very call.
            if !agreed.contains(&self.signature) {
                agree(link)?;
                agreed.push(self.signature);
            }
            Ok(())
        });
        self.is_finished = true;
        finished
    }

    /// Gives up over a fault on this rank, and returns the error that every rank will see.
    pub fn fail(&self, error: &Error) -> Error {
        self.shared.lock().link.fail_here(error)
    }
}

impl<const N: usize> Drop for Exchange<N> {
    fn drop(&mut self) {
        if !self.is_finished {
            self.shared.lock().link.abandon();
        }
    }
}

fn each_member<const N: usize>(
    arrays: &mut impl Fields<N>,
    members: &[Member<N>],
    mut visit: impl FnMut(&mut dyn AnyField<N>, &Member<N>) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut members = members.iter();
    arrays.each(&mut |array| visit(array, members.next().expect("an exchange keeps its arrays")))
}

/// Fills the halos of periodic axes that are not split. Copying whole layers, after the messages, carries the
/// edges and corners along.
fn wrap_locally<const N: usize>(
    partition: &Partition<N>,
    array: &mut dyn AnyField<N>,
    member: &Member<N>,
    scratch: &mut Vec<u8>,
) -> Result<(), Error> {
    for (index, axis) in partition.axes.iter().enumerate().filter(|(_, axis)| axis.wraps_locally()) {
        for (from, to) in [(Side::Low, Side::High), (Side::High, Side::Low)] {
            let mut layer = member.shape.map(|len| 0..len);
            layer[index] = axis.sent(from, member.stagger[index]);
            scratch.resize(volume(&layer) * member.element_bytes, 0);
            if !scratch.is_empty() {
                array.any_pack(member.shape, &layer, scratch)?;
                layer[index] = axis.received(to, member.stagger[index]);
                array.any_unpack(member.shape, &layer, scratch)?;
            }
        }
    }
    Ok(())
}
