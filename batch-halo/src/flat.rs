//! Slices and `Vec`s as row-major arrays.

use std::ops::Range;

use batch_runtime::{Error, ErrorKind};

use crate::element::{Element, read_all, write_all};
use crate::field::{Field, FieldMut, Fields, Visit};
use crate::partition::{Region, volume};

/// Calls `copy` with each line of `cells`: its span in the array, the step between its cells, and its span in
/// the packed cells.
#[inline]
fn each_line<const N: usize>(
    shape: [usize; N],
    cells: &Region<N>,
    mut copy: impl FnMut(Range<usize>, usize, Range<usize>),
) {
    if volume(cells) == 0 {
        return;
    }
    let from_last =
        |back: usize| N.checked_sub(back).map_or((1, 0..1), |axis| (shape[axis], cells[axis].clone()));
    let [(_, planes), (rows_in_plane, rows), (row_len, columns)] = [3, 2, 1].map(from_last);
    let mut packed = 0;
    let mut line = |start: usize, step: usize, len: usize| {
        copy(start..start + (len - 1) * step + 1, step, packed..packed + len);
        packed += len;
    };
    for plane in planes {
        let start = |row: usize| (plane * rows_in_plane + row) * row_len + columns.start;
        if columns.len() == 1 {
            line(start(rows.start), row_len, rows.len());
        } else {
            rows.clone().for_each(|row| line(start(row), 1, columns.len()));
        }
    }
}

pub(super) fn pack<T: Element, const N: usize>(
    array: &[T],
    shape: [usize; N],
    cells: &Region<N>,
    bytes: &mut [u8],
) {
    each_line(shape, cells, |line, step, packed| {
        let bytes = &mut bytes[packed.start * T::BYTES..packed.end * T::BYTES];
        if step == 1 {
            write_all(&array[line], bytes)
        } else {
            write_all(array[line].iter().step_by(step), bytes)
        }
    });
}

pub(super) fn unpack<T: Element, const N: usize>(
    array: &mut [T],
    shape: [usize; N],
    cells: &Region<N>,
    bytes: &[u8],
) {
    each_line(shape, cells, |line, step, packed| {
        let bytes = &bytes[packed.start * T::BYTES..packed.end * T::BYTES];
        if step == 1 {
            read_all(&mut array[line], bytes)
        } else {
            read_all(array[line].iter_mut().step_by(step), bytes)
        }
    });
}

fn has_len<const N: usize>(shape: [usize; N], len: usize) -> bool {
    shape.iter().try_fold(1usize, |cells, &extent| cells.checked_mul(extent)) == Some(len)
}

fn shape_of_len<const N: usize>(len: usize, local: [usize; N]) -> Result<[usize; N], Error> {
    if N == 1 {
        Ok([len; N])
    } else if has_len(local, len) {
        Ok(local)
    } else {
        Err(Error::new(
            ErrorKind::Shape,
            format!(
                "a flat array of {len} cells does not fit the local grid of {local:?}; size it from \
             `domain.local_shape()`, or, if it is staggered, give its shape with `shaped`"
            ),
        ))
    }
}

macro_rules! flat_arrays {
    ($([$($generics:tt)*] $array:ty;)*) => {$(
        impl<T: Element, const N: usize, $($generics)*> Field<N> for $array {
            type Element = T;
            type Gathered = Vec<T>;

            fn shape(&self, local: [usize; N]) -> Result<[usize; N], Error> {
                shape_of_len(self.len(), local)
            }

            fn pack(&self, shape: [usize; N], cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error> {
                pack(self, shape, cells, bytes);
                Ok(())
            }

            fn gathered(_: [usize; N], cells: Vec<T>) -> Vec<T> {
                cells
            }
        }

        impl<T: Element, const N: usize, $($generics)*> FieldMut<N> for $array {
            fn unpack(&mut self, shape: [usize; N], cells: &Region<N>, bytes: &[u8]) -> Result<(), Error> {
                unpack(self, shape, cells, bytes);
                Ok(())
            }
        }
    )*};
}

flat_arrays! {
    [] [T];
    [] Vec<T>;
    [const K: usize] [T; K];
}

/// A flat array together with its shape. See [`shaped`].
#[derive(Clone, Copy, Debug)]
pub struct Shaped<A, const N: usize> {
    array: A,
    shape: [usize; N],
}

/// Gives a borrowed flat array its row-major shape, which its length does not tell when it is staggered.
///
/// ```
/// use batch::halo::{Domain, InProcess, Layout, shaped};
///
/// let mut domain = Domain::new(InProcess::single(), Layout::local([4, 3]).periodic([true, false]))?;
/// let mut vx = vec![0, 0, 0, 1, 1, 1, 2, 2, 2, 0, 0, 0, 0, 0, 0];
/// domain.update(shaped(&mut vx, [5, 3]))?;
/// assert_eq!(vx, [2, 2, 2, 1, 1, 1, 2, 2, 2, 1, 1, 1, 2, 2, 2]);
/// # Ok::<(), batch::Error>(())
/// ```
pub fn shaped<A, const N: usize>(array: A, shape: [usize; N]) -> Shaped<A, N> {
    Shaped { array, shape }
}

impl<A, T: Element, const N: usize> Field<N> for Shaped<A, N>
where
    A: Field<1, Element = T, Gathered = Vec<T>> + Field<N, Element = T>,
{
    type Element = T;
    type Gathered = Vec<T>;

    fn shape(&self, _: [usize; N]) -> Result<[usize; N], Error> {
        let ([len], shape) = (Field::<1>::shape(&self.array, [0])?, self.shape);
        if has_len(shape, len) {
            return Ok(shape);
        }
        Err(Error::new(
            ErrorKind::Shape,
            format!("a flat array of {len} cells cannot have the shape {shape:?}"),
        ))
    }

    fn pack(&self, shape: [usize; N], cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error> {
        Field::<N>::pack(&self.array, shape, cells, bytes)
    }

    fn gathered(_: [usize; N], cells: Vec<T>) -> Vec<T> {
        cells
    }
}

impl<A: FieldMut<N>, const N: usize> FieldMut<N> for Shaped<A, N>
where
    Self: Field<N>,
{
    fn unpack(&mut self, shape: [usize; N], cells: &Region<N>, bytes: &[u8]) -> Result<(), Error> {
        self.array.unpack(shape, cells, bytes)
    }
}

impl<A, const N: usize> Fields<N> for Shaped<A, N>
where
    Self: FieldMut<N>,
{
    fn each(&mut self, visit: Visit<'_, N>) -> Result<(), Error> {
        visit(self)
    }
}
