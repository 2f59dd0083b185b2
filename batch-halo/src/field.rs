//! What an exchange asks of an array, wherever it lives: its shape, and boxes of its cells as bytes.

use std::any::type_name;

use batch_runtime::Error;

use crate::element::Element;
use crate::partition::Region;

/// An array on a grid of `N` axes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array that a domain can exchange",
    note = "use a slice, a `Vec` or an ndarray array (feature `ndarray`) whose elements are `halo::Element`s"
)]
pub trait Field<const N: usize> {
    /// The type of one cell.
    type Element: Element;
    /// What gathering such arrays gives.
    type Gathered;

    /// The array's shape, given that of the local grid.
    fn shape(&self, local: [usize; N]) -> Result<[usize; N], Error>;

    /// Copies `cells`, which lie within `shape`, into `bytes` in row-major order.
    fn pack(&self, shape: [usize; N], cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error>;

    /// The global array with these cells, which are in row-major order.
    fn gathered(shape: [usize; N], cells: Vec<Self::Element>) -> Self::Gathered;
}

/// An array whose halos can be filled.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array whose halos a domain can fill",
    note = "use a mutable slice, `Vec` or ndarray array (feature `ndarray`) of `halo::Element`s"
)]
pub trait FieldMut<const N: usize>: Field<N> {
    /// The inverse of [`Field::pack`].
    fn unpack(&mut self, shape: [usize; N], cells: &Region<N>, bytes: &[u8]) -> Result<(), Error>;
}

macro_rules! through_pointers {
    ($($pointer:ty),*) => {$(
        impl<F: Field<N> + ?Sized, const N: usize> Field<N> for $pointer {
            type Element = F::Element;
            type Gathered = F::Gathered;

            fn shape(&self, local: [usize; N]) -> Result<[usize; N], Error> {
                F::shape(self, local)
            }

            fn pack(&self, shape: [usize; N], cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error> {
                F::pack(self, shape, cells, bytes)
            }

            fn gathered(shape: [usize; N], cells: Vec<F::Element>) -> F::Gathered {
                F::gathered(shape, cells)
            }
        }
    )*};
}

through_pointers!(&F, &mut F, Box<F>);

impl<F: FieldMut<N> + ?Sized, const N: usize> FieldMut<N> for &mut F {
    fn unpack(&mut self, shape: [usize; N], cells: &Region<N>, bytes: &[u8]) -> Result<(), Error> {
        F::unpack(self, shape, cells, bytes)
    }
}

impl<F: FieldMut<N> + ?Sized, const N: usize> FieldMut<N> for Box<F> {
    fn unpack(&mut self, shape: [usize; N], cells: &Region<N>, bytes: &[u8]) -> Result<(), Error> {
        F::unpack(self, shape, cells, bytes)
    }
}

/// A [`FieldMut`] without its types, so that one exchange can carry arrays of several.
pub trait AnyField<const N: usize> {
    /// The name of the element type, and its size in a message.
    fn element(&self) -> (&'static str, usize);
    /// As [`Field::shape`].
    fn any_shape(&self, local: [usize; N]) -> Result<[usize; N], Error>;
    /// As [`Field::pack`].
    fn any_pack(&self, shape: [usize; N], cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error>;
    /// As [`FieldMut::unpack`].
    fn any_unpack(&mut self, shape: [usize; N], cells: &Region<N>, bytes: &[u8]) -> Result<(), Error>;
}

impl<F: FieldMut<N>, const N: usize> AnyField<N> for F {
    fn element(&self) -> (&'static str, usize) {
        (type_name::<F::Element>(), F::Element::BYTES)
    }

    fn any_shape(&self, local: [usize; N]) -> Result<[usize; N], Error> {
        self.shape(local)
    }

    fn any_pack(&self, shape: [usize; N], cells: &Region<N>, bytes: &mut [u8]) -> Result<(), Error> {
        self.pack(shape, cells, bytes)
    }

    fn any_unpack(&mut self, shape: [usize; N], cells: &Region<N>, bytes: &[u8]) -> Result<(), Error> {
        self.unpack(shape, cells, bytes)
    }
}

/// What is done with each array of an exchange.
pub type Visit<'a, const N: usize> = &'a mut dyn FnMut(&mut dyn AnyField<N>) -> Result<(), Error>;

/// The arrays of one exchange.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array, or a group of arrays, whose halos a domain can fill",
    note = "pass `&mut array`, or several as `(&mut a, &mut b)`"
)]
pub trait Fields<const N: usize> {
    /// Visits each array, always in the same order, until one fails.
    fn each(&mut self, visit: Visit<'_, N>) -> Result<(), Error>;
}

impl<F: FieldMut<N> + ?Sized, const N: usize> Fields<N> for &mut F {
    fn each(&mut self, visit: Visit<'_, N>) -> Result<(), Error> {
        visit(self)
    }
}

impl<F: Fields<N>, const N: usize, const K: usize> Fields<N> for [F; K] {
    fn each(&mut self, visit: Visit<'_, N>) -> Result<(), Error> {
        self.iter_mut().try_for_each(|fields| fields.each(visit))
    }
}

impl<F: Fields<N>, const N: usize> Fields<N> for Vec<F> {
    fn each(&mut self, visit: Visit<'_, N>) -> Result<(), Error> {
        self.iter_mut().try_for_each(|fields| fields.each(visit))
    }
}

macro_rules! tuples {
    ($(($($member:ident $index:tt),*))*) => {$(
        impl<$($member: Fields<N>,)* const N: usize> Fields<N> for ($($member,)*) {
            fn each(&mut self, visit: Visit<'_, N>) -> Result<(), Error> {
                $(self.$index.each(visit)?;)*
                Ok(())
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
