//! What an exchange asks of an array, wherever it lives: its shape, and boxes of its cells as bytes.

use std::any::type_name;
use std::array::from_fn;

use batch_runtime::{Error, ErrorKind};

use crate::partition::Region;
use crate::staging::Remote;

/// How an array lies on a grid of `N` axes.
#[derive(Clone, Copy, Debug)]
pub struct Extent<const N: usize> {
    /// Along the grid's axes.
    pub shape: [usize; N],
    /// The elements in a cell: the product of any further axes.
    pub depth: usize,
}

impl<const N: usize> Extent<N> {
    /// Of an array with these axes, on a local grid of the shape `local`.
    pub fn of(axes: &[usize], local: [usize; N]) -> Result<Self, Error> {
        let Some((&shape, further)) = axes.split_first_chunk() else {
            let message = format!(
                "an array of shape {axes:?} does not fit the local grid of {local:?}; give it {N} axes"
            );
            return Err(Error::new(ErrorKind::Shape, message));
        };
        Ok(Self { shape, depth: further.iter().product() })
    }

    /// The shape and a box of a row-major array, in elements: further axes only lengthen its rows.
    #[inline]
    pub fn in_elements(&self, cells: &Region<N>) -> ([usize; N], Region<N>) {
        let scale = |axis: usize| if axis + 1 == N { self.depth } else { 1 };
        let elements = from_fn(|axis| cells[axis].start * scale(axis)..cells[axis].end * scale(axis));
        (from_fn(|axis| self.shape[axis] * scale(axis)), elements)
    }
}

/// An array on a grid of `N` axes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array that a domain can exchange",
    note = "use a slice, a `Vec` or an ndarray array (feature `ndarray`) whose elements are `halo::Element`s"
)]
pub trait Field<const N: usize> {
    /// The type of one element.
    type Element;
    /// What gathering such arrays gives.
    type Gathered;

    /// The size of an element in a message.
    fn element_bytes(&self) -> usize;

    /// The array's extent, given the shape of the local grid.
    fn extent(&self, local: [usize; N]) -> Result<Extent<N>, Error>;

    /// Copies `cells`, which lie within `extent`, into `bytes` in row-major order.
    fn pack(&self, extent: Extent<N>, cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error>;

    /// The global array of this shape, from all of its cells as they are packed.
    fn gathered(&self, shape: [usize; N], bytes: &[u8]) -> Self::Gathered;

    /// The array, if the host cannot reach its memory. An exchange then neither packs nor unpacks it.
    fn remote(&self) -> Option<&dyn Remote<N>> {
        None
    }
}

/// An array whose halos can be filled.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array whose halos a domain can fill",
    note = "use a mutable slice, `Vec` or ndarray array (feature `ndarray`) of `halo::Element`s"
)]
pub trait FieldMut<const N: usize>: Field<N> {
    /// The inverse of [`Field::pack`].
    fn unpack(&mut self, extent: Extent<N>, cells: &Region<N>, bytes: &[u8]);
}

macro_rules! through_pointers {
    ($($pointer:ty),*) => {$(
        impl<F: Field<N> + ?Sized, const N: usize> Field<N> for $pointer {
            type Element = F::Element;
            type Gathered = F::Gathered;

            fn element_bytes(&self) -> usize {
                F::element_bytes(self)
            }

            fn extent(&self, local: [usize; N]) -> Result<Extent<N>, Error> {
                F::extent(self, local)
            }

            fn pack(&self, extent: Extent<N>, cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error> {
                F::pack(self, extent, cells, bytes)
            }

            fn gathered(&self, shape: [usize; N], bytes: &[u8]) -> F::Gathered {
                F::gathered(self, shape, bytes)
            }

            fn remote(&self) -> Option<&dyn Remote<N>> {
                F::remote(self)
            }
        }
    )*};
}

through_pointers!(&F, &mut F, Box<F>);

impl<F: FieldMut<N> + ?Sized, const N: usize> FieldMut<N> for &mut F {
    fn unpack(&mut self, extent: Extent<N>, cells: &Region<N>, bytes: &[u8]) {
        F::unpack(self, extent, cells, bytes);
    }
}

impl<F: FieldMut<N> + ?Sized, const N: usize> FieldMut<N> for Box<F> {
    fn unpack(&mut self, extent: Extent<N>, cells: &Region<N>, bytes: &[u8]) {
        F::unpack(self, extent, cells, bytes);
    }
}

/// A [`FieldMut`] without its types, so that one exchange can carry arrays of several.
pub trait AnyField<const N: usize> {
    /// The name of the element type, and its size in a message.
    fn element(&self) -> (&'static str, usize);
    /// As [`Field::extent`].
    fn any_extent(&self, local: [usize; N]) -> Result<Extent<N>, Error>;
    /// As [`Field::pack`].
    fn any_pack(&self, extent: Extent<N>, cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error>;
    /// As [`FieldMut::unpack`].
    fn any_unpack(&mut self, extent: Extent<N>, cells: &Region<N>, bytes: &[u8]);
    /// As [`Field::remote`].
    fn any_remote(&self) -> Option<&dyn Remote<N>>;
}

impl<F: FieldMut<N>, const N: usize> AnyField<N> for F {
    fn element(&self) -> (&'static str, usize) {
        (type_name::<F::Element>(), self.element_bytes())
    }

    fn any_extent(&self, local: [usize; N]) -> Result<Extent<N>, Error> {
        self.extent(local)
    }

    fn any_pack(&self, extent: Extent<N>, cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error> {
        self.pack(extent, cells, bytes)
    }

    fn any_unpack(&mut self, extent: Extent<N>, cells: &Region<N>, bytes: &[u8]) {
        self.unpack(extent, cells, bytes);
    }

    fn any_remote(&self) -> Option<&dyn Remote<N>> {
        self.remote()
    }
}
