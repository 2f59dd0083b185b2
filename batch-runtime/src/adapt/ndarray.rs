//! ndarray's arrays in headers, in reads, in broadcasts and under `accumulate`. `raw::ndarray` has the pointers.
//!
//! It is compiled once for each version of ndarray.
//!
//! Some of its iterators cannot be split at any position, so a stand-in answers the method that a header calls on the
//! array.

use super::version::{
    Array, ArrayBase, Axis, Data, DataMut, Dim, DimMax, Dimension, Ix2, NdIndex, RawData, RemoveAxis,
    ShapeBuilder, SliceInfoElem, iter,
};

use super::pointers::ndarray::{ArrayItems, Borrow, Dimensioned, Produced, Slabs, StandIn, Subviews};
use super::pointers::with_array_ref;
use crate::adapt::accessors::{Has, Requests};
use crate::adapt::names::calls;
use crate::array::collect::{Collects, Join, NoArray, VecKind};
use crate::array::lengths::{Lengths, Outermost};
use crate::array::request::Request;
use crate::nest::number::{Measurable, Query};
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
with_array_ref!(receivers!(super::version::ArrayRef<T, D>););

macro_rules! methods {
    ($borrow:ty, $bound:ident: $iter:ident $indexed:ident $axis:ident $outer:ident $rows:ident $columns:ident, $lanes:ident) => {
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
        impl<'a, T: $bound, D: Dimension> StandIn<$borrow, D> {
            #[inline]
            pub fn $rows(self) -> iter::$lanes<'a, T, D::Smaller> {
                self.lanes(true)
            }

            #[inline]
            pub fn $columns(self) -> iter::$lanes<'a, T, D::Smaller> {
                self.lanes(false)
            }
        }
    };
}

methods!(&'a T, Sync: iter indexed_iter axis_iter outer_iter rows columns, Lanes);
methods!(&'a mut T, Send: iter_mut indexed_iter_mut axis_iter_mut outer_iter_mut rows_mut columns_mut, LanesMut);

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

dimensions!([S: RawData] ArrayBase<S, Dim<[usize; N]>>;);
with_array_ref!(dimensions!([T] super::version::ArrayRef<T, Dim<[usize; N]>>;););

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

macro_rules! level {
    ([$($generics:tt)*] $type:ty, $element:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*, D: Dimension> Level for $type {
            type Element = $element;
            type Like<U> = Array<U, D>;
            type RowLike<U> = Array<U, D>;

            fn mirror<U>(&self, make: impl FnMut(&$element) -> U) -> Array<U, D> {
                self.map(make)
            }

            fn mirror_row<U>(&self, make: impl FnMut(&$element) -> U) -> Array<U, D> {
                self.map(make)
            }

            fn elements(&mut self) -> impl Iterator<Item = &mut $element> {
                self.iter_mut()
            }

            fn at(&mut self, mut position: usize) -> &mut $element {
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
            fn sample(&self) -> Option<(usize, &$element)> {
                Some((self.len(), self.first()?))
            }
        }
    };
}

level!([S: DataMut] ArrayBase<S, D>, S::Elem);
with_array_ref!(level!([T] super::version::ArrayRef<T, D>, T););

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

with_array_ref! {
    impl<T, D> Measurable for super::version::ArrayRef<T, D> {
        #[inline(always)]
        fn answers(&self, question: Query) -> bool {
            !matches!(question, Query::Element(_))
        }
    }
}

macro_rules! producers {
    ($($producer:ident $bound:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: $bound, D: Dimension> IntoSpace for iter::$producer<'_, T, D> {
            type Space = Produced<Self>;

            #[inline]
            fn into_space(self) -> Self::Space {
                Produced::new(self)
            }
        }
    )*};
}

producers! {
    Lanes Sync; LanesMut Send; ExactChunks Sync; ExactChunksMut Send;
    AxisIter Sync; AxisIterMut Send; Windows Sync; AxisWindows Sync;
}

macro_rules! chunks {
    ($($iterator:ident $bound:ident $borrow:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, T: $bound, D: Dimension> IntoSpace for iter::$iterator<'a, T, D> {
            type Space = Slabs<$borrow, D>;

            #[inline]
            fn into_space(self) -> Self::Space {
                self.into()
            }
        }
    )*};
}

chunks!(AxisChunksIter Sync &'a T; AxisChunksIterMut Send &'a mut T;);

/// The part that the elements of an `s![..]` select. Negative indices count from the end.
#[inline]
#[track_caller]
fn sliced(mut part: Request, elements: &[SliceInfoElem]) -> Request {
    let (rank, given) = (part.lengths().len(), elements.iter().filter(|each| !each.is_new_axis()).count());
    assert!(rank == given, "batch: a slice with {given} axes is taken of an array with {rank}");
    let (mut axis, mut in_view) = (0, 0);
    for element in elements {
        let len = part.lengths().get(axis).copied().unwrap_or(0);
        let absolute = |index: isize| if index < 0 { len.wrapping_add_signed(index) } else { index as usize };
        match *element {
            SliceInfoElem::Index(index) => part = part.at(axis, absolute(index)),
            SliceInfoElem::Slice { start, end, step } => {
                part = part.along(axis, absolute(start)..end.map_or(len, absolute), step);
            }
            SliceInfoElem::NewAxis => part.new_axes |= 1 << in_view,
        }
        (axis, in_view) =
            (axis + usize::from(!element.is_new_axis()), in_view + usize::from(!element.is_index()));
    }
    part
}

macro_rules! accessors {
    (for [$($element:tt)*] $any:ty, $matrix:ty) => {
        impl<$($element)*, D> Has<calls::get> for $any {}
        impl<$($element)*, D> Has<calls::get_mut> for $any {}
        impl<$($element)*, D> Has<calls::swap> for $any {}
        accessors!(@both [$($element)*] [] $matrix, row row_mut => |whole, (row,)| -> (usize,) { whole.at(0, row) });
        accessors!(@both [$($element)*] [] $matrix, column column_mut => |whole, (at,)| -> (usize,) { whole.at(1, at) });
        accessors!(@both [$($element)*, D] [] $any, index_axis index_axis_mut => |whole, (axis, at)| -> (Axis, usize) {
            whole.at(axis.index(), at)
        });
        accessors!(@both [$($element)*, D] [I: AsRef<[SliceInfoElem]>] $any, slice slice_mut => |whole, (info,)| -> (I,) {
            sliced(whole, info.as_ref())
        });
    };
    (@both $generics:tt $more:tt $array:ty, $shared:ident $exclusive:ident => $($request:tt)*) => {
        accessors!(@one $generics $more $array, $shared $($request)*);
        accessors!(@one $generics $more $array, $exclusive $($request)*);
    };
    (@one [$($generics:tt)*] [$($more:tt)*] $array:ty, $name:ident |$whole:ident, $arguments:pat_param| -> $type:ty $part:block) => {
        impl<$($generics)*> Has<calls::$name> for $array {}

        impl<$($generics)*, $($more)*> Requests<calls::$name, $type> for $array {
            #[inline(always)]
            #[track_caller]
            fn request($whole: Request, $arguments: $type) -> Request $part
        }
    };
}

accessors!(for [S: RawData] ArrayBase<S, D>, ArrayBase<S, Ix2>);
with_array_ref!(accessors!(for [T] super::version::ArrayRef<T, D>, super::version::ArrayRef<T, Ix2>););
