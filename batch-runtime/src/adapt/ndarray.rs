//! ndarray's arrays in headers, in reads, in broadcasts and under `accumulate`. `raw::ndarray` has the pointers.
//!
//! Its iterators cannot be split at any position, so a stand-in answers the method that a header calls on the array.

use ndarray::{
    Array, ArrayBase, ArrayRef, Axis, Data, DataMut, Dim, DimMax, Dimension, Ix2, NdIndex, RawData,
    RemoveAxis, ShapeBuilder,
};

use crate::array::collect::{Collects, Dimensioned, Join, NoArray, VecKind};
use crate::array::lengths::{Lengths, Outermost};
use crate::array::spacing::Spacing;
use crate::nest::number::{Measurable, Query};
use crate::raw::ndarray::{ArrayItems, Borrow, StandIn, Subviews};
use crate::raw::space::Space;
use crate::reduce::levels::{Level, Locates, Mirror};
use crate::space::IntoSpace;
use crate::space::counter::Counts;
use crate::space::receiver::{Kind, SpecialReceiver};

/// A reference to one of ndarray's arrays.
pub trait ArrayReceiver {
    /// Its stand-in.
    type StandIn;
    /// Makes it.
    fn stand_in(self) -> Self::StandIn;
}

/// Makes stand-ins.
pub struct Maker;

impl Maker {
    /// The stand-in of a receiver.
    #[inline(always)]
    pub fn stand_in<R: ArrayReceiver>(self, receiver: R) -> R::StandIn {
        receiver.stand_in()
    }
}

macro_rules! receivers {
    ($type:ty $(, $data:ident)?) => {
        impl<T, D $(, $data: Data<Elem = T>)?> SpecialReceiver for &Kind<$type> {
            type Maker = Maker;

            #[inline(always)]
            fn __batch_stand_in(&self) -> Maker {
                Maker
            }
        }

        impl<'a, T: Sync + 'a, D: Dimension $(, $data: Data<Elem = T>)?> ArrayReceiver for &'a $type {
            type StandIn = StandIn<&'a T, D>;

            #[inline]
            fn stand_in(self) -> Self::StandIn {
                StandIn::shared(self.view())
            }
        }

        impl<T, D $(, $data: Data<Elem = T>)?> SpecialReceiver for &Kind<&mut $type> {
            type Maker = Maker;

            #[inline(always)]
            fn __batch_stand_in(&self) -> Maker {
                Maker
            }
        }

        impl<'a, T: Sync + 'a, D: Dimension $(, $data: Data<Elem = T>)?> ArrayReceiver for &'a &mut $type {
            type StandIn = StandIn<&'a T, D>;

            #[inline]
            fn stand_in(self) -> Self::StandIn {
                (&**self).stand_in()
            }
        }

        impl<'a, T: Send + 'a, D: Dimension $(, $data: DataMut<Elem = T>)?> ArrayReceiver for &'a mut $type {
            type StandIn = StandIn<&'a mut T, D>;

            #[inline]
            fn stand_in(self) -> Self::StandIn {
                StandIn::exclusive(self.view_mut())
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, T: Sync + 'a, D: Dimension $(, $data: Data<Elem = T>)?> IntoSpace for &'a $type {
            type Space = ArrayItems<&'a T, D, false>;

            #[inline]
            fn into_space(self) -> Self::Space {
                self.stand_in().elements()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, T: Send + 'a, D: Dimension $(, $data: DataMut<Elem = T>)?> IntoSpace for &'a mut $type {
            type Space = ArrayItems<&'a mut T, D, false>;

            #[inline]
            fn into_space(self) -> Self::Space {
                self.stand_in().elements()
            }
        }
    };
}

receivers!(ArrayBase<S, D>, S);
receivers!(ArrayRef<T, D>);

macro_rules! methods {
    ($borrow:ty, $bound:ident: $iter:ident $indexed:ident $axis:ident $outer:ident $rows:ident $columns:ident) => {
        #[allow(missing_docs, reason = "they are ndarray's methods")]
        impl<'a, T: $bound, D: Dimension> StandIn<$borrow, D> {
            #[inline]
            pub fn $iter(self) -> ArrayItems<$borrow, D, false> {
                self.elements()
            }

            #[inline]
            pub fn $indexed(self) -> ArrayItems<$borrow, D, true> {
                self.elements()
            }

            #[inline]
            #[track_caller]
            pub fn $axis(self, axis: Axis) -> Subviews<$borrow, D> {
                self.subviews(axis)
            }

            #[inline]
            #[track_caller]
            pub fn $outer(self) -> Subviews<$borrow, D> {
                self.$axis(Axis(0))
            }
        }

        #[allow(missing_docs, reason = "they are ndarray's methods")]
        impl<'a, T: $bound> StandIn<$borrow, Ix2> {
            #[inline]
            pub fn $rows(self) -> Subviews<$borrow, Ix2> {
                self.$axis(Axis(0))
            }

            #[inline]
            pub fn $columns(self) -> Subviews<$borrow, Ix2> {
                self.$axis(Axis(1))
            }
        }
    };
}

methods!(&'a T, Sync: iter indexed_iter axis_iter outer_iter rows columns);
methods!(&'a mut T, Send: iter_mut indexed_iter_mut axis_iter_mut outer_iter_mut rows_mut columns_mut);

#[diagnostic::do_not_recommend]
impl<B: Borrow, D: Dimension> Counts<D::Pattern> for ArrayItems<B, D, true> {}

#[diagnostic::do_not_recommend]
impl<B: Borrow, D: RemoveAxis> IntoSpace for Subviews<B, D> {
    type Space = Self;

    #[inline(always)]
    fn into_space(self) -> Self {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<B: Borrow, D: Dimension, const INDEXED: bool> IntoSpace for ArrayItems<B, D, INDEXED>
where
    Self: Space,
{
    type Space = Self;

    #[inline(always)]
    fn into_space(self) -> Self {
        self
    }
}

/// The axes of an array that is read. Safety rests on their lengths.
pub struct Dimensions;

macro_rules! dimensions {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<$($generics)*, const N: usize> Outermost for $type where Dim<[usize; N]>: Dimension {
            type Lengths = Dimensions;
        }

        impl<$($generics)*, const N: usize> Lengths<$type> for Dimensions where Dim<[usize; N]>: Dimension {
            type Element = ();
            const RANK: usize = N;
            const IS_WIDE: bool = false;

            #[inline(always)]
            fn len_under(array: &$type, outer: &[i64]) -> u64 {
                array.shape()[outer.len()] as u64
            }
        }
    )*};
}

dimensions!([S: RawData] ArrayBase<S, Dim<[usize; N]>>; [T] ArrayRef<T, Dim<[usize; N]>>;);

impl<D: Dimension> Join<NoArray> for Dimensioned<D> {
    type Joined = Self;
}

impl<D: Dimension> Join<VecKind> for Dimensioned<D> {
    type Joined = Self;
}

impl<D: Dimension> Join<Dimensioned<D>> for VecKind {
    type Joined = Dimensioned<D>;
}

impl<D: Dimension + DimMax<E>, E: Dimension> Join<Dimensioned<E>> for Dimensioned<D> {
    type Joined = Dimensioned<<D as DimMax<E>>::Output>;
}

#[diagnostic::do_not_recommend]
impl<D: Dimension> Collects for Dimensioned<D> {
    type Array<T> = Array<T, D>;
    const HAS_LAYOUT: bool = true;

    #[track_caller]
    fn shaped<T>(elements: Vec<T>, shape: &[usize], is_column_major: bool) -> Array<T, D> {
        assert!(
            D::NDIM.is_none_or(|rank| rank == shape.len()),
            "broadcast: the result has shape {shape:?}, with more axes than any ndarray operand; give it a destination"
        );
        let mut dimension = D::zeros(shape.len());
        dimension.slice_mut().copy_from_slice(shape);
        Array::from_shape_vec(dimension.set_f(is_column_major), elements)
            .expect("the elements fill the shape")
    }
}

impl Spacing for (&[usize], &[isize]) {
    #[inline(always)]
    fn stretches(&self) -> bool {
        true
    }

    #[inline(always)]
    fn axes(&self) -> (&[usize], &[isize]) {
        *self
    }
}

macro_rules! level {
    ($type:ty $(, $data:ident)?) => {
        #[diagnostic::do_not_recommend]
        impl<T, D: Dimension $(, $data: DataMut<Elem = T>)?> Level for $type {
            type Element = T;
            type Like<U> = Array<U, D>;
            type RowLike<U> = Array<U, D>;

            fn mirror<U>(&self, make: impl FnMut(&T) -> U) -> Array<U, D> {
                self.map(make)
            }

            fn mirror_row<U>(&self, make: impl FnMut(&T) -> U) -> Array<U, D> {
                self.map(make)
            }

            fn elements(&mut self) -> impl Iterator<Item = &mut T> {
                self.iter_mut()
            }

            fn at(&mut self, mut position: usize) -> &mut T {
                let mut index = self.raw_dim();
                for axis in (1..index.ndim()).rev() {
                    (index[axis], position) = (position % index[axis], position / index[axis]);
                }
                if index.ndim() != 0 {
                    index[0] = position;
                }
                &mut self[index]
            }

            #[inline]
            fn sample(&self) -> Option<(usize, &T)> {
                Some((self.len(), self.first()?))
            }
        }
    };
}

level!(ArrayBase<S, D>, S);
level!(ArrayRef<T, D>);

impl<U, D> Mirror for Array<U, D> {
    type Contents = Self;

    #[inline(always)]
    fn contents(&mut self) -> &mut Self {
        self
    }
}

/// Positions are in row-major order.
impl<T, D: Dimension, K: NdIndex<D>> Locates<K> for Array<T, D> {
    #[inline(always)]
    #[track_caller]
    fn locate(&self, key: K) -> (usize, &T) {
        let (shape, mut strides, mut stride) = (self.raw_dim(), self.raw_dim(), 1);
        for axis in (0..shape.ndim()).rev() {
            (strides[axis], stride) = (stride, stride * shape[axis]);
        }
        // Nothing else takes every kind of key apart. Indexing panics where this fails.
        let position = key.index_checked(&shape, &strides);
        (position.unwrap_or(0) as usize, &self[key])
    }
}

impl<S: RawData, D> Measurable for ArrayBase<S, D> {
    #[inline(always)]
    fn answers(&self, question: Query) -> bool {
        !matches!(question, Query::Element(_))
    }
}

impl<T, D> Measurable for ArrayRef<T, D> {
    #[inline(always)]
    fn answers(&self, question: Query) -> bool {
        !matches!(question, Query::Element(_))
    }
}
