//! The methods and iterators of nalgebra's matrices that a loop understands. `raw::nalgebra` has the pointers.

use nalgebra::iter::{ColumnIter, ColumnIterMut, RowIter, RowIterMut};
use nalgebra::{Dim, IsContiguous, Matrix, RawStorage, RawStorageMut};

use super::accessors::{Has, Requests};
use super::names::{Inherent, calls};
use crate::array::request::Request;
use crate::nest::number::{Measurable, Query};
use crate::raw::cells::Contiguous;
use crate::raw::items::SliceItems;
use crate::raw::nalgebra::Lines;
use crate::raw::rows::Entered;
use crate::raw::tabled::Tabled;
use crate::space::IntoSpace;
use crate::space::receiver::{Kind, SpecialReceiver};

impl<T, R, C, S> Inherent for Matrix<T, R, C, S> {}

impl<T, R, C, S> Has<calls::get> for Matrix<T, R, C, S> {}
impl<T, R, C, S> Has<calls::get_mut> for Matrix<T, R, C, S> {}
impl<T, R, C, S> Has<calls::swap> for Matrix<T, R, C, S> {}

macro_rules! parts {
    ($($($name:ident)+ => |$whole:ident, $arguments:pat_param| -> $type:ty $part:block)*) => {$($(
        impl<T, R, C, S> Has<calls::$name> for Matrix<T, R, C, S> {}

        impl<T, R, C, S> Requests<calls::$name, $type> for Matrix<T, R, C, S> {
            #[inline(always)]
            #[track_caller]
            fn request($whole: Request, $arguments: $type) -> Request $part
        }
    )+)*};
}

parts! {
    row row_mut => |whole, (row,)| -> (usize,) { whole.at(0, row) }
    column column_mut => |whole, (column,)| -> (usize,) { whole.at(1, column) }
    rows rows_mut => |whole, (first, count)| -> (usize, usize) { whole.along(0, first..first.saturating_add(count), 1) }
    columns columns_mut => |whole, (first, count)| -> (usize, usize) {
        whole.along(1, first..first.saturating_add(count), 1)
    }
    view view_mut => |whole, ((row, column), (rows, columns))| -> ((usize, usize), (usize, usize)) {
        whole.along(0, row..row.saturating_add(rows), 1).along(1, column..column.saturating_add(columns), 1)
    }
}

macro_rules! lines {
    ($($iterator:ident $storage:ident $bound:ident;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: $bound, R: Dim, C: Dim, S: $storage<T, R, C>> IntoSpace for $iterator<'_, T, R, C, S> {
            type Space = Lines<T, <Self as Iterator>::Item>;

            #[inline]
            fn into_space(self) -> Self::Space {
                self.into()
            }
        }
    )*};
}

lines! {
    RowIter RawStorage Sync;
    RowIterMut RawStorageMut Send;
    ColumnIter RawStorage Sync;
    ColumnIterMut RawStorageMut Send;
}

/// Answers `iter` and `iter_mut` for a matrix whose elements are one slice.
pub struct AsSlice;

/// A reference to such a matrix.
pub trait MatrixReceiver {
    /// That to its slice.
    type Slice;
    /// Makes it.
    fn slice(self) -> Self::Slice;
}

impl AsSlice {
    /// The stand-in of a receiver.
    #[inline(always)]
    pub fn stand_in<M: MatrixReceiver>(self, matrix: M) -> M::Slice {
        matrix.slice()
    }
}

macro_rules! elements {
    ($storage:ident $bound:ident $as_slice:ident $(, $mutable:tt)?) => {
        impl<'a, T, R: Dim, C: Dim, S: $storage<T, R, C> + IsContiguous> MatrixReceiver
            for &'a $($mutable)? Matrix<T, R, C, S>
        {
            type Slice = &'a $($mutable)? [T];

            #[inline(always)]
            fn slice(self) -> Self::Slice {
                self.$as_slice()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, T: $bound, R: Dim, C: Dim, S: $storage<T, R, C> + IsContiguous> IntoSpace
            for &'a $($mutable)? Matrix<T, R, C, S>
        {
            type Space = SliceItems<&'a $($mutable)? [T]>;

            #[inline]
            fn into_space(self) -> Self::Space {
                self.$as_slice().into_space()
            }
        }
    };
}

elements!(RawStorage Sync as_slice);
elements!(RawStorageMut Send as_mut_slice, mut);

impl<T, R, C, S: IsContiguous> SpecialReceiver for &Kind<Matrix<T, R, C, S>> {
    type Maker = AsSlice;

    #[inline(always)]
    fn __batch_stand_in(&self) -> AsSlice {
        AsSlice
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: Send + 'a, R: Dim, C: Dim, S: RawStorageMut<T, R, C>, const N: usize>
    Entered<Contiguous<'a, Self>, N> for Matrix<T, R, C, S>
{
    type Inside = Tabled<'a, T, N>;

    #[track_caller]
    fn enter(rows: Contiguous<'a, Self>) -> Self::Inside {
        Tabled::new(rows)
    }
}

impl<T, R, C, S> Measurable for Matrix<T, R, C, S> {
    #[inline(always)]
    fn answers(&self, question: Query) -> bool {
        !matches!(question, Query::Element(_))
    }
}
