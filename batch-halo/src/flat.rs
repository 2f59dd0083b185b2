//! Slices and `Vec`s as row-major arrays.

use std::ops::Range;

use batch_runtime::{Error, ErrorKind};

use crate::element::{Element, read_all, write_all};
use crate::field::{Extent, Field, FieldMut};
use crate::group::{Fields, Item, Lent, Met, Visit, visit_list};
use crate::partition::{Region, volume};
use crate::staging::Remote;

/// Calls `copy` with each line of `cells`: its span in the array, the step between its cells, and its span in
/// the packed cells.
#[inline]
pub fn each_line<const N: usize>(
    extent: Extent<N>,
    cells: &Region<N>,
    mut copy: impl FnMut(Range<usize>, usize, Range<usize>),
) {
    let (shape, cells) = &extent.in_elements(cells);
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
    extent: Extent<N>,
    cells: &Region<N>,
    bytes: &mut [u8],
) {
    each_line(extent, cells, |line, step, packed| {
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
    extent: Extent<N>,
    cells: &Region<N>,
    bytes: &[u8],
) {
    each_line(extent, cells, |line, step, packed| {
        let bytes = &bytes[packed.start * T::BYTES..packed.end * T::BYTES];
        if step == 1 {
            read_all(&mut array[line], bytes)
        } else {
            read_all(array[line].iter_mut().step_by(step), bytes)
        }
    });
}

/// The elements that [`pack`] made these bytes of.
pub(super) fn elements<T: Element>(bytes: &[u8]) -> Vec<T> {
    bytes.chunks_exact(T::BYTES).map(T::read).collect()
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
             `domain.local_shape()`, or, if it is staggered or has further axes, give its shape with `shaped`"
            ),
        ))
    }
}

macro_rules! flat_arrays {
    ($([$($generics:tt)*] $array:ty;)*) => {$(
        impl<T: Element, const N: usize, $($generics)*> Field<N> for $array {
            type Element = T;
            type Gathered = Vec<T>;

            fn element_bytes(&self) -> usize {
                T::BYTES
            }

            fn extent(&self, local: [usize; N]) -> Result<Extent<N>, Error> {
                shape_of_len(self.len(), local).map(|shape| Extent { shape, depth: 1 })
            }

            fn pack(&self, extent: Extent<N>, cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error> {
                pack(self, extent, cells, bytes);
                Ok(())
            }

            fn gathered(&self, _: [usize; N], bytes: &[u8]) -> Vec<T> {
                elements(bytes)
            }
        }

        impl<T: Element, const N: usize, $($generics)*> FieldMut<N> for $array {
            fn unpack(&mut self, extent: Extent<N>, cells: &Region<N>, bytes: &[u8]) {
                unpack(self, extent, cells, bytes);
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

/// Gives a borrowed flat array its row-major shape, which its length does not tell when it is staggered or has
/// further axes after the grid's.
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

impl<A, T, const M: usize, const N: usize> Field<N> for Shaped<A, M>
where
    A: Field<1, Element = T, Gathered = Vec<T>> + Field<N, Element = T, Gathered = Vec<T>>,
{
    type Element = T;
    type Gathered = Vec<T>;

    fn element_bytes(&self) -> usize {
        Field::<N>::element_bytes(&self.array)
    }

    fn extent(&self, local: [usize; N]) -> Result<Extent<N>, Error> {
        let (Extent { shape: [rows], depth }, shape) = (Field::<1>::extent(&self.array, [0])?, self.shape);
        if has_len(shape, rows * depth) {
            return Extent::of(&shape, local);
        }
        let message = format!("a flat array of {} cells cannot have the shape {shape:?}", rows * depth);
        Err(Error::new(ErrorKind::Shape, message))
    }

    fn pack(&self, extent: Extent<N>, cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error> {
        Field::<N>::pack(&self.array, extent, cells, bytes)
    }

    fn gathered(&self, shape: [usize; N], bytes: &[u8]) -> Vec<T> {
        Field::<N>::gathered(&self.array, shape, bytes)
    }

    fn remote(&self) -> Option<&dyn Remote<N>> {
        Field::<N>::remote(&self.array)
    }
}

impl<A: FieldMut<N>, const M: usize, const N: usize> FieldMut<N> for Shaped<A, M>
where
    Self: Field<N>,
{
    fn unpack(&mut self, extent: Extent<N>, cells: &Region<N>, bytes: &[u8]) {
        self.array.unpack(extent, cells, bytes);
    }
}

impl<A, const M: usize, const N: usize> Lent<N> for Shaped<A, M>
where
    Self: FieldMut<N>,
{
    fn visit(&mut self, visit: Visit<'_, N>) -> Result<(), Error> {
        visit(Met::Array(self))
    }
}

impl<A, const M: usize, const N: usize> Item<N> for Shaped<A, M>
where
    Self: FieldMut<N>,
{
    fn visit_all(items: &mut [Self], visit: Visit<'_, N>) -> Result<(), Error> {
        visit_list(items, visit)
    }
}

impl<A, const M: usize, const N: usize> Fields<N> for Shaped<A, M>
where
    Self: FieldMut<N>,
{
    fn each(&mut self, visit: Visit<'_, N>) -> Result<(), Error> {
        self.visit(visit)
    }
}
