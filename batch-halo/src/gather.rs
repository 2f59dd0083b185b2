//! Collecting an array on rank 0.

use std::any::type_name;
use std::array::from_fn;

use batch_runtime::Error;

use crate::collective::agree;
use crate::field::{Extent, Field};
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
    let kind = packed.as_ref().ok().map(|&(stagger, cell_bytes, _)| (stagger, cell_bytes));
    link.begin(Call::Gather, signature((kind, type_name::<F::Element>())))?;
    let (stagger, cell_bytes, mut bytes) = packed.map_err(|error| link.fail_here(&error))?;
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
    let mut whole = vec![0_u8; shape.iter().product::<usize>() * cell_bytes];
    for rank in 0..link.size {
        let owned = globally_owned(&partition.of_rank(rank), stagger);
        if rank != 0 {
            bytes.resize(volume(&owned) * cell_bytes, 0);
            for piece in bytes.chunks_mut(PIECE_BYTES) {
                piece.copy_from_slice(link.receive(rank, piece.len())?);
            }
        }
        flat::unpack(&mut whole, Extent { shape, depth: cell_bytes }, &owned, &bytes);
    }
    Ok(Some(array.gathered(shape, &whole)))
}

/// With the size of a cell.
fn pack_owned<F: Field<N> + ?Sized, const N: usize>(
    partition: &Partition<N>,
    array: &F,
) -> Result<(Stagger<N>, usize, Vec<u8>), Error> {
    let extent = array.extent(partition.local_shape())?;
    let stagger = partition.stagger(extent.shape)?;
    let (owned, cell_bytes) = (partition.owned(stagger), extent.depth * array.element_bytes());
    let mut bytes = vec![0; volume(&owned) * cell_bytes];
    array.pack(extent, &owned, &mut bytes)?;
    Ok((stagger, cell_bytes, bytes))
}

fn globally_owned<const N: usize>(partition: &Partition<N>, stagger: Stagger<N>) -> Region<N> {
    from_fn(|index| {
        let axis = partition.axes[index];
        let owned = axis.owned(stagger[index]);
        owned.start.wrapping_add_signed(axis.offset())..owned.end.wrapping_add_signed(axis.offset())
    })
}
