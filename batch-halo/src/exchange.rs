//! One exchange of halos, in steps between which other work can run.
//!
//! Each neighbour, across faces, edges and corners, gets one message with its share of every array. All are in
//! flight at once, which sending axis by axis would not allow.

use std::array::from_fn;
use std::sync::Arc;

use batch_runtime::Error;

use crate::collective::agree;
use crate::domain::Domain;
use crate::field::{AnyField, Extent};
use crate::group::{Fields, Met};
use crate::message::{Call, extend, signature};
use crate::partition::{Partition, Region, Side, volume};
use crate::shared::{Flow, Member, Shared, State};
use crate::staging::{Stage, Way, in_use, stage_of};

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
        let State { link, members, stages, .. } = &mut *shared.lock();
        members.clear();
        let (mut digest, mut names, mut listed) = (0, 0, 0);
        let checked = arrays.each(&mut |met| {
            let array = match met {
                Met::Array(array) => array,
                Met::List(len) => {
                    (names, listed) = (names + 1, len);
                    return Ok(());
                }
            };
            names += usize::from(listed == 0);
            let (name, is_listed) = (names - 1, listed > 0);
            listed = listed.saturating_sub(1);
            let extent = array.any_extent(shared.partition.local_shape())?;
            let stagger = shared.partition.stagger(extent.shape)?;
            let (element, element_bytes) = array.element();
            digest = signature((digest, stagger, extent.depth, element, element_bytes));
            let stage = array.any_remote().map(|remote| stage_of(stages, remote));
            members.push(Member { extent, stagger, element_bytes, name, is_listed, stage });
            Ok(())
        });
        link.begin(Call::Update, digest)?;
        checked.map_err(|error| link.fail_here(&error))?;
        Ok(Self { shared: Arc::clone(shared), signature: digest, is_finished: false })
    }

    /// Whether any cell goes to another rank.
    pub(super) fn has_neighbours(&self) -> bool {
        !self.shared.neighbours.is_empty()
    }

    /// Calls `visit` for each array that the name at this position stands for, with whether it is one of a slice.
    ///
    /// No cell of the box is sent, so it may be written after [`Self::start`]. It reaches the array's end wherever
    /// nothing is sent, and may be empty, with ranges that run backwards.
    pub(super) fn each_unsent(&self, name: usize, visit: &mut dyn FnMut(Extent<N>, Region<N>, bool)) {
        for member in self.shared.lock().members.iter().filter(|member| member.name == name) {
            let unsent = from_fn(|axis| self.shared.partition.axes[axis].unsent(member.stagger[axis]));
            visit(member.extent, unsent, member.is_listed);
        }
    }

    /// Packs the cells that other ranks need, and starts to send them.
    pub fn start(&self, arrays: &mut impl Fields<N>) -> Result<(), Error> {
        self.send(arrays)
    }

    fn send(&self, arrays: &mut dyn Fields<N>) -> Result<(), Error> {
        let Shared { partition, neighbours, .. } = &*self.shared;
        self.shared.attempt(|State { link, members, stages, .. }| {
            link.healthy()?;
            if self.prepare_stages(members, stages, Flow::Sent)? {
                self.copy_staged(arrays, members, stages, Flow::Sent)?;
                in_use(stages).try_for_each(|stage| stage.buffer.download(&mut stage.bytes))?;
            }
            for neighbour in neighbours {
                link.send(neighbour.rank, |message| {
                    each_member(arrays, members, |array, member| {
                        member.boxes(partition, neighbour, Flow::Sent).try_for_each(|(cells, len)| {
                            let bytes = extend(message, len * member.element_bytes);
                            match member.stage {
                                Some(stage) => bytes.copy_from_slice(stages[stage].next(bytes.len())),
                                None => array.any_pack(member.extent, &cells, bytes)?,
                            }
                            Ok(())
                        })
                    })
                })?;
            }
            Ok(())
        })
    }

    /// Gives each stage the size of what flows through it. False if nothing flows through any.
    fn prepare_stages(&self, members: &[Member<N>], stages: &mut [Stage], flow: Flow) -> Result<bool, Error> {
        let Shared { partition, neighbours, .. } = &*self.shared;
        for (at, stage) in stages.iter_mut().enumerate() {
            let (mut len, mut element_bytes) = (0, 0);
            for member in members.iter().filter(|member| member.stage == Some(at)) {
                len +=
                    neighbours.iter().map(|neighbour| member.len(partition, neighbour, flow)).sum::<usize>();
                element_bytes = member.element_bytes;
            }
            stage.bytes.resize(len * element_bytes, 0);
            if len > 0 {
                stage.buffer.prepare(len, true)?;
            }
        }
        Ok(in_use(stages).count() > 0)
    }

    /// Copies between the remote arrays and their buffers, in the order of the messages.
    fn copy_staged(
        &self,
        arrays: &mut dyn Fields<N>,
        members: &[Member<N>],
        stages: &mut [Stage],
        flow: Flow,
    ) -> Result<(), Error> {
        let way = if matches!(flow, Flow::Sent) { Way::Out } else { Way::In };
        for neighbour in &self.shared.neighbours {
            each_member(arrays, members, |array, member| {
                let (Some(stage), Some(remote)) = (member.stage, array.any_remote()) else { return Ok(()) };
                let Stage { buffer, cursor, .. } = &mut stages[stage];
                member.boxes(&self.shared.partition, neighbour, flow).try_for_each(|(cells, len)| {
                    *cursor += len;
                    remote.copy(member.extent, &cells, &**buffer, *cursor - len, way)
                })
            })?;
        }
        Ok(())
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
        let finished = self.receive(arrays);
        self.is_finished = true;
        finished
    }

    fn receive(&self, arrays: &mut dyn Fields<N>) -> Result<(), Error> {
        let Shared { partition, neighbours, .. } = &*self.shared;
        self.shared.attempt(|State { link, members, agreed, scratch, stages }| {
            link.healthy()?;
            link.wait(|link| link.have_answered(neighbours.iter().map(|neighbour| neighbour.rank)))?;
            let is_staged = self.prepare_stages(members, stages, Flow::Received)?;
            for neighbour in neighbours {
                let bytes = |member: &Member<N>| {
                    member.len(partition, neighbour, Flow::Received) * member.element_bytes
                };
                let mut message = link.receive(neighbour.rank, members.iter().map(bytes).sum())?;
                each_member(arrays, members, |array, member| {
                    for (cells, len) in member.boxes(partition, neighbour, Flow::Received) {
                        let (packed, rest) = message.split_at(len * member.element_bytes);
                        message = rest;
                        match member.stage {
                            Some(stage) => stages[stage].next(packed.len()).copy_from_slice(packed),
                            None => array.any_unpack(member.extent, &cells, packed),
                        }
                    }
                    Ok(())
                })?;
            }
            if is_staged {
                in_use(stages).try_for_each(|stage| stage.buffer.upload(&stage.bytes))?;
                self.copy_staged(arrays, members, stages, Flow::Received)?;
            }
            each_member(arrays, members, |array, member| {
                wrap_locally(partition, array, member, scratch, stages)
            })?;
            link.flush()?;
            // A mismatch shows only between neighbours. Arrays seen for the first time are worth a round of
            // all ranks, so that each gets the error from this very call.
            if !agreed.contains(&self.signature) {
                agree(link)?;
                agreed.push(self.signature);
            }
            Ok(())
        })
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
    arrays: &mut dyn Fields<N>,
    members: &[Member<N>],
    mut visit: impl FnMut(&mut dyn AnyField<N>, &Member<N>) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut members = members.iter();
    arrays.each(&mut |met| match met {
        Met::Array(array) => visit(array, members.next().expect("an exchange keeps its arrays")),
        Met::List(_) => Ok(()),
    })
}

/// Fills the halos of periodic axes that are not split. Copying whole layers, after the messages, carries the
/// edges and corners along.
fn wrap_locally<const N: usize>(
    partition: &Partition<N>,
    array: &mut dyn AnyField<N>,
    member: &Member<N>,
    scratch: &mut Vec<u8>,
    stages: &mut [Stage],
) -> Result<(), Error> {
    for (index, axis) in partition.axes.iter().enumerate().filter(|(_, axis)| axis.wraps_locally()) {
        for (from, to) in [(Side::Low, Side::High), (Side::High, Side::Low)] {
            let [mut source, mut halo] = [(); 2].map(|()| member.extent.shape.map(|len| 0..len));
            source[index] = axis.sent(from, member.stagger[index]);
            halo[index] = axis.received(to, member.stagger[index]);
            let len = volume(&source) * member.extent.depth;
            if len == 0 {
                continue;
            }
            if let (Some(stage), Some(remote)) = (member.stage, array.any_remote()) {
                let buffer = &mut *stages[stage].buffer;
                buffer.prepare(len, false)?;
                remote.copy(member.extent, &source, buffer, 0, Way::Out)?;
                remote.copy(member.extent, &halo, buffer, 0, Way::In)?;
            } else {
                scratch.resize(len * member.element_bytes, 0);
                array.any_pack(member.extent, &source, scratch)?;
                array.any_unpack(member.extent, &halo, scratch);
            }
        }
    }
    Ok(())
}
