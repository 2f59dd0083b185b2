//! Copies between host values and a GPU's buffers, converting the layout on the way where it differs.

use batch_runtime::Error;

use crate::backend::{Backend, Handle};
use crate::plain::Plain;
use crate::types::{Scalar, ScalarLayout, Type};

/// Bounds the memory that a transfer needs on the side.
pub const CHUNK_BYTES: usize = 16 << 20;

fn chunk_len(layout: &ScalarLayout) -> usize {
    (CHUNK_BYTES / layout.size).max(1)
}

pub fn upload<T: Plain>(
    backend: &dyn Backend,
    buffer: &Handle,
    layout: &ScalarLayout,
    host: &[T],
) -> Result<(), Error> {
    let is_whole = |bytes: &&[u8]| bytes.len() == host.len() * layout.size;
    if let Some(bytes) = T::device_bytes(host).filter(is_whole)
        && layout.takes_any_bytes()
    {
        let mut chunks = bytes.chunks(CHUNK_BYTES).enumerate();
        return chunks.try_for_each(|(number, chunk)| backend.write(buffer, number * CHUNK_BYTES, chunk));
    }
    let mut bytes = Vec::new();
    for (number, chunk) in host.chunks(chunk_len(layout)).enumerate() {
        bytes.resize(chunk.len() * layout.size, 0);
        match T::device_type() {
            Type::Scalar(scalar) if layout.scalars == [(0, scalar)] => {
                encode(chunk, &[(0, scalar)], scalar.size(), &mut bytes)
            }
            _ => encode(chunk, &layout.scalars, layout.size, &mut bytes),
        }?;
        backend.write(buffer, number * chunk_len(layout) * layout.size, &bytes)?;
    }
    Ok(())
}

pub fn download<T: Plain>(
    backend: &dyn Backend,
    buffer: &Handle,
    layout: &ScalarLayout,
    host: &mut [T],
) -> Result<(), Error> {
    let len = host.len() * layout.size;
    if let Some(bytes) = T::device_bytes_mut(host).filter(|bytes| bytes.len() == len) {
        let mut chunks = bytes.chunks_mut(CHUNK_BYTES).enumerate();
        return chunks.try_for_each(|(number, chunk)| backend.read(buffer, number * CHUNK_BYTES, chunk));
    }
    let mut bytes = Vec::new();
    for (number, chunk) in host.chunks_mut(chunk_len(layout)).enumerate() {
        bytes.resize(chunk.len() * layout.size, 0);
        backend.read(buffer, number * chunk_len(layout) * layout.size, &mut bytes)?;
        match T::device_type() {
            Type::Scalar(scalar) => decode(&bytes, &[(0, scalar)], scalar.size(), chunk),
            _ => decode(&bytes, &layout.scalars, layout.size, chunk),
        }
    }
    Ok(())
}

/// Inlined, so that the layout of a primitive is a constant.
#[inline(always)]
fn encode<T: Plain>(
    values: &[T],
    places: &[(usize, Scalar)],
    size: usize,
    bytes: &mut [u8],
) -> Result<(), Error> {
    let mut too_wide = None;
    for (value, bytes) in values.iter().zip(bytes.chunks_exact_mut(size)) {
        let mut places = places.iter();
        value.give_scalars(&mut |bits| {
            let Some(&(offset, scalar)) = places.next() else { return };
            if !scalar.fits(bits) {
                too_wide = Some((scalar, bits));
            }
            scalar.store(bits, &mut bytes[offset..]);
        });
    }
    too_wide.map_or(Ok(()), |(scalar, bits)| Err(scalar.too_wide("an uploaded element", bits)))
}

#[inline(always)]
fn decode<T: Plain>(bytes: &[u8], places: &[(usize, Scalar)], size: usize, values: &mut [T]) {
    for (value, bytes) in values.iter_mut().zip(bytes.chunks_exact(size)) {
        let mut scalars = places.iter().map(|&(offset, scalar)| scalar.load(&bytes[offset..]));
        *value = T::take_scalars(&mut || scalars.next().unwrap_or(0));
    }
}
