//! Copies between host values and a GPU's buffers, converting the layout on the way where it differs.

use batch_runtime::Error;

use crate::backend::{Backend, Handle};
use crate::plain::Plain;
use crate::types::ScalarLayout;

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
    if let Some(bytes) = T::device_bytes(host).filter(|bytes| bytes.len() == host.len() * layout.size) {
        let mut chunks = bytes.chunks(CHUNK_BYTES).enumerate();
        return chunks.try_for_each(|(number, chunk)| backend.write(buffer, number * CHUNK_BYTES, chunk));
    }
    let mut bytes = Vec::new();
    for (number, chunk) in host.chunks(chunk_len(layout)).enumerate() {
        bytes.resize(chunk.len() * layout.size, 0);
        let mut too_wide = None;
        for (value, bytes) in chunk.iter().zip(bytes.chunks_exact_mut(layout.size)) {
            let mut places = layout.scalars.iter();
            value.give_scalars(&mut |bits| {
                let Some(&(offset, scalar)) = places.next() else { return };
                if !scalar.fits(bits) {
                    too_wide = Some((scalar, bits));
                }
                scalar.store(bits, &mut bytes[offset..]);
            });
        }
        if let Some((scalar, bits)) = too_wide {
            return Err(scalar.too_wide("an uploaded element", bits));
        }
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
        for (value, bytes) in chunk.iter_mut().zip(bytes.chunks_exact(layout.size)) {
            let mut scalars = layout.scalars.iter().map(|&(offset, scalar)| scalar.load(&bytes[offset..]));
            *value = T::take_scalars(&mut || scalars.next().unwrap_or(0));
        }
    }
    Ok(())
}
