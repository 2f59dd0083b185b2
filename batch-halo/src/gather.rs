//! Collecting an array on rank 0.

use std::any::type_name;
use std::array::from_fn;

use batch_runtime::Error;

use crate::collective::agree;
use crate::element::Element;
use crate::field::Field;
use crate::flat;
use crate::link::Link;
use crate::message::{Call, signature};
use crate::partition::{Partition, Region, Stagger, volume};

/// Message buffers last as long as the domain, so whole arrays pass through them in pieces.
const PIECE_BYTES: usize = 256 * 1024;

pub(super) fn gather<F: Field<N> + ?Sized, const N: usize>(
    link: &mut Link,
    partition: &Partition<N>,
    array: &F,
) -> Result<Option<F::Gathered>, Error> {
    let packed = pack_owned(partition, array);
    let stagger = packed.as_ref().ok().map(|(stagger, _)| *stagger);
    link.begin(Call::Gather, signature((stagger, type_name::<F::Element>())))?;
    let (stagger, mut bytes) = packed.map_err(|error| link.fail_here(&error))?;
    agree(link)?;
    if link.rank != 0 {
        for piece in bytes.chunks(PIECE_BYTES) {
            link.send(0, |message| {
                message.extend_from_slice(piece);
                Ok(())
            })?;
            link.flush()?;
        }
        return Ok(None);
    }

    let shape = from_fn(|axis| partition.axes[axis].global_len(stagger[axis]));
    let filler = bytes.get(..F::Element::BYTES).map(F::Element::read);
    let mut cells = filler.map_or(Vec::new(), |filler| vec![filler; shape.iter().product()]);
    for rank in 0..link.size {
        let owned = globally_owned(&partition.of_rank(rank), stagger);
        if rank != 0 {
            bytes.resize(volume(&owned) * F::Element::BYTES, 0);
            for piece in bytes.chunks_mut(PIECE_BYTES) {
                piece.copy_from_slice(link.receive(rank, piece.len())?);
            }
        }
        flat::unpack(&mut cells, shape, &owned, &bytes);
    }
    Ok(Some(F::gathered(shape, cells)))
}

fn pack_owned<F: Field<N> + ?Sized, const N: usize>(
    partition: &Partition<N>,
    array: &F,
) -> Result<(Stagger<N>, Vec<u8>), Error> {
    let shape = array.shape(partition.local_shape())?;
    let stagger = partition.stagger(shape)?;
    let owned = partition.owned(stagger);
    let mut bytes = vec![0; volume(&owned) * F::Element::BYTES];
    array.pack(shape, &owned, &mut bytes)?;
    Ok((stagger, bytes))
}

fn globally_owned<const N: usize>(partition: &Partition<N>, stagger: Stagger<N>) -> Region<N> {
    from_fn(|index| {
        let axis = partition.axes[index];
        let owned = axis.owned(stagger[index]);
        owned.start.wrapping_add_signed(axis.offset())..owned.end.wrapping_add_signed(axis.offset())
    })
}
