//! nalgebra's matrices as written arrays and operands, and their rows, columns and parts as views.
//!
//! Contract: those of [`Cells`](super::cells::Cells), [`Flat`] and [`Elements`]. They hold because a storage that can
//! be written has its elements to itself, and none of them twice.

use std::marker::PhantomData;
use std::ptr;

use nalgebra::{
    Const, Dim, Dyn, Matrix, MatrixView, MatrixViewMut, RawStorage, RawStorageMut, ViewStorage,
    ViewStorageMut,
};

use super::cells::Strided;
use super::operands::{Elements, ElementsMut};
use super::parts::{FromPart, Part};
use super::space::Flat;
use crate::array::Storage;
use crate::array::collect::VecKind;
use crate::array::placement::Stride;
use crate::array::spacing::Copied;

/// The length and the step of its rows' axis, and of its columns'.
#[inline(always)]
fn axes<T, R: Dim, C: Dim, S: RawStorage<T, R, C>>(matrix: &Matrix<T, R, C, S>) -> [(usize, isize); 2] {
    let ((rows, columns), (down, across)) = (matrix.shape(), matrix.strides());
    [(rows, down as isize), (columns, across as isize)]
}

#[diagnostic::do_not_recommend]
impl<'a, T: Send + 'a, R: Dim, C: Dim, S: RawStorageMut<T, R, C>> Storage<'a> for Matrix<T, R, C, S> {
    type Key = usize;
    type Cells = Strided<'a, T, usize>;

    #[inline]
    fn cells(&'a mut self) -> Self::Cells {
        self.cells_of_rank(1)
    }

    /// One index counts down each column in turn, which is evenly spaced in all but some views.
    #[inline]
    fn cells_of_rank(&'a mut self, rank: usize) -> Self::Cells {
        let both @ [(rows, down), (columns, across)] = axes(self);
        let axes: &[_] = match rank {
            1 if rows == 1 => &[(columns, across)],
            1 if rows == 0 || columns <= 1 || across == down * rows as isize => &[(rows * columns, down)],
            _ => &both,
        };
        // SAFETY: these lead to each of its elements once, and it is borrowed exclusively.
        unsafe {
            Strided::new(self.data.ptr_mut(), axes.iter().map(|&(len, step)| Stride { first: 0, len, step }))
        }
    }
}

/// The rows or the columns of a matrix, as views `V`.
pub struct Lines<T, V> {
    /// The first one's first element, its shape and its strides.
    first: (*mut T, (usize, usize), (usize, usize)),
    step: usize,
    count: usize,
    view: PhantomData<V>,
}

macro_rules! views {
    ($view:ident $storage:ident $bound:ident $writes:literal, |$first:ident| $origin:expr) => {
        impl<'a, T, R: Dim, C: Dim, A: Dim, B: Dim> FromPart<Part<'a, T, $writes>>
            for $view<'a, T, R, C, A, B>
        {
            #[inline]
            fn from_part(Part { origin, request, steps, .. }: Part<'a, T, $writes>) -> Self {
                let shape = (R::from_usize(request.picks[0].count), C::from_usize(request.picks[1].count));
                let step =
                    |axis: usize| usize::try_from(steps[axis]).expect("a matrix has no negative stride");
                assert!(request.lengths().len() == 2, "batch: a view of a matrix has two axes");
                assert!(origin.is_some() || shape.0.value() == 0 || shape.1.value() == 0);
                let strides = (A::from_usize(step(0)), B::from_usize(step(1)));
                // SAFETY: these are the part's elements, which are borrowed in this way for `'a`.
                Matrix::from_data(unsafe {
                    $storage::from_raw_parts(origin.unwrap_or(ptr::dangling_mut()), shape, strides)
                })
            }
        }

        impl<'a, T, R: Dim, C: Dim, A: Dim, B: Dim> Lines<T, $view<'a, T, R, C, A, B>> {
            /// # Safety
            ///
            /// It is nalgebra's own iterator over the rows of a matrix if `are_rows`, and otherwise over its columns.
            #[inline]
            unsafe fn new(mut lines: impl Iterator<Item = $view<'a, T, R, C, A, B>>, are_rows: bool) -> Self {
                let count = lines.size_hint().0;
                #[allow(unused_mut, reason = "a shared view needs none")]
                let first = lines.next().map(|mut $first| ($origin, $first.shape(), $first.strides()));
                let first @ (_, _, (down, across)) = first.unwrap_or((ptr::dangling_mut(), (0, 0), (0, 0)));
                Self { first, step: if are_rows { down } else { across }, count, view: PhantomData }
            }
        }

        // SAFETY: the bound is the one under which such a view may go to any thread.
        unsafe impl<'a, T: $bound, R: Dim, C: Dim, A: Dim, B: Dim> Flat
            for Lines<T, $view<'a, T, R, C, A, B>>
        {
            type Item = $view<'a, T, R, C, A, B>;
            const REPEATS: bool = true;

            #[inline(always)]
            fn count(&self) -> u128 {
                self.count as u128
            }

            #[inline(always)]
            unsafe fn at(&self, position: u64) -> Self::Item {
                let (origin, (rows, columns), (down, across)) = self.first;
                let origin = origin.wrapping_add(position as usize * self.step);
                let (shape, strides) = (
                    (R::from_usize(rows), C::from_usize(columns)),
                    (A::from_usize(down), B::from_usize(across)),
                );
                // SAFETY: it is the view that the iterator had yet to give at this position, which is asked for once.
                Matrix::from_data(unsafe { $storage::from_raw_parts(origin, shape, strides) })
            }
        }
    };
}

views!(MatrixView ViewStorage Sync false, |first| first.data.ptr().cast_mut());
views!(MatrixViewMut ViewStorageMut Send true, |first| first.data.ptr_mut());

macro_rules! lines {
    ($($iterator:ident $storage:ident $view:ident<$rows:ty, $columns:ty> $are_rows:literal;)*) => {$(
        impl<'a, T, R: Dim, C: Dim, S: $storage<T, R, C>> From<nalgebra::iter::$iterator<'a, T, R, C, S>>
            for Lines<T, $view<'a, T, $rows, $columns, S::RStride, S::CStride>>
        {
            #[inline]
            fn from(lines: nalgebra::iter::$iterator<'a, T, R, C, S>) -> Self {
                // SAFETY: it is that iterator.
                unsafe { Self::new(lines, $are_rows) }
            }
        }
    )*};
}

lines! {
    RowIter RawStorage MatrixView<Const<1>, C> true;
    RowIterMut RawStorageMut MatrixViewMut<Const<1>, C> true;
    ColumnIter RawStorage MatrixView<R, Const<1>> false;
    ColumnIterMut RawStorageMut MatrixViewMut<R, Const<1>> false;
}

/// A column vector has one axis, so that it fits a slice.
#[inline]
fn operand_axes<T, R: Dim, C: Dim, S: RawStorage<T, R, C>>(matrix: &Matrix<T, R, C, S>) -> Copied {
    Copied::new(axes(matrix).into_iter().take(if C::try_to_usize() == Some(1) { 1 } else { 2 }))
}

/// A matrix of fixed size, such as a `Vector3`, stays a scalar of a broadcast.
macro_rules! elements {
    ([$($generics:tt)*] $rows:ty, $columns:ty) => {
        // SAFETY: these are nalgebra's own shape and strides.
        unsafe impl<'a, T: 'a, S: RawStorage<T, $rows, $columns>, $($generics)*> Elements<'a>
            for Matrix<T, $rows, $columns, S>
        {
            type Element = T;
            type Axes = Copied;
            type Kind = VecKind;

            #[inline]
            fn elements(&'a self) -> (*const T, Copied) {
                (self.data.ptr(), operand_axes(self))
            }
        }

        // SAFETY: a storage that can be written has its elements to itself, and none of them twice.
        #[diagnostic::do_not_recommend]
        unsafe impl<'a, T: 'a, S: RawStorageMut<T, $rows, $columns>, $($generics)*> ElementsMut<'a>
            for Matrix<T, $rows, $columns, S>
        {
            #[inline]
            fn elements_mut(&'a mut self) -> (*mut T, Copied) {
                let axes = operand_axes(self);
                (self.data.ptr_mut(), axes)
            }
        }
    };
}

elements!([C: Dim] Dyn, C);
elements!([const R: usize] Const<R>, Dyn);
