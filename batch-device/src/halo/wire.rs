//! `Plain` values in a message: their scalars one after another, as wide as on the host, whatever holds the array.

use crate::plain::Plain;
use crate::types::{Scalar, ScalarLayout, Type};

fn width(scalar: Scalar) -> usize {
    if scalar.is_narrowed() { 8 } else { scalar.width().div_ceil(8) as usize }
}

/// How the values of one type are written.
pub struct Wire {
    /// The bytes of one value. There is at least one.
    pub size: usize,
    /// Of each scalar. A primitive type leaves it empty, so that its exchange allocates nothing.
    widths: Vec<usize>,
}

impl Wire {
    #[inline]
    pub fn of<T: Plain>() -> Self {
        let ty = T::device_type();
        if let Type::Scalar(scalar) = ty {
            return Self { size: width(scalar), widths: Vec::new() };
        }
        let widths: Vec<usize> =
            ScalarLayout::of(&ty).scalars.iter().map(|&(_, scalar)| width(scalar)).collect();
        Self { size: widths.iter().sum::<usize>().max(1), widths }
    }

    /// Gives where the next scalar of a value starts, and its width.
    #[inline]
    fn places(&self) -> impl FnMut() -> (usize, usize) {
        let (mut widths, mut end) = (self.widths.iter(), 0);
        move || {
            let width = widths.next().map_or(self.size, |&width| width);
            end += width;
            (end - width, width)
        }
    }

    #[inline]
    pub fn write<'a, T: Plain>(&self, values: impl Iterator<Item = &'a T>, bytes: &mut [u8]) {
        for (value, bytes) in values.zip(bytes.chunks_exact_mut(self.size)) {
            let mut next = self.places();
            value.give_scalars(&mut |bits| match next() {
                (at, 4) => bytes[at..at + 4].copy_from_slice(&(bits as u32).to_le_bytes()),
                (at, 8) => bytes[at..at + 8].copy_from_slice(&bits.to_le_bytes()),
                (at, width) => bytes[at..at + width].copy_from_slice(&bits.to_le_bytes()[..width]),
            });
        }
    }

    #[inline]
    pub fn read<T: Plain>(&self, bytes: &[u8]) -> impl Iterator<Item = T> {
        bytes.chunks_exact(self.size).map(|bytes| {
            let mut next = self.places();
            T::take_scalars(&mut || {
                let mut raw = [0; 8];
                match next() {
                    (at, 4) => raw[..4].copy_from_slice(&bytes[at..at + 4]),
                    (at, 8) => raw.copy_from_slice(&bytes[at..at + 8]),
                    (at, width) => raw[..width].copy_from_slice(&bytes[at..at + width]),
                }
                u64::from_le_bytes(raw)
            })
        })
    }
}
