//! ndarray's arrays as arrays that a loop writes.

use ndarray::{Array, ArrayBase, ArrayRef, ArrayViewMut, DataMut, Dim, Dimension};

use super::Storage;
use super::nested::Row;
use super::strided::{Stride, Strided, for_each_axis};

#[inline(always)]
fn strides<'a>(shape: &'a [usize], steps: &'a [isize]) -> impl ExactSizeIterator<Item = Stride> + 'a {
    shape.iter().zip(steps).map(|(&len, &step)| Stride { first: 0, len, step })
}

macro_rules! storage {
    ($type:ty $(, $data:ident)?) => {
        #[diagnostic::do_not_recommend]
        impl<'a, T: Send + 'a, D: Dimension $(, $data: DataMut<Elem = T>)?> Storage<'a> for $type {
            type Key = D;
            type Cells = Strided<'a, T, usize>;

            #[inline]
            #[track_caller]
            fn cells(&'a mut self) -> Self::Cells {
                // A shared array copies its elements here, so its strides are read afterwards.
                let mut view = self.view_mut();
                let origin = view.as_mut_ptr();
                // SAFETY: a mutable view borrows its elements exclusively, and none of them twice.
                unsafe { Strided::new(origin, strides(view.shape(), view.strides())) }
            }
        }
    };
}

storage!(ArrayBase<S, D>, S);
storage!(ArrayRef<T, D>);

macro_rules! row {
    ($type:ty) => {
        // SAFETY: an owned array or a mutable view has its elements to itself, and none of them twice.
        #[diagnostic::do_not_recommend]
        unsafe impl<T, const N: usize> Row<N> for $type
        where
            Dim<[usize; N]>: Dimension,
        {
            type Element = T;
            type Known = ();

            #[inline(always)]
            unsafe fn len_of(row: *mut Self, axis: usize) -> usize {
                // SAFETY: the row is live, and nobody writes to its header.
                unsafe { &*row }.shape()[axis]
            }

            #[inline(always)]
            #[track_caller]
            unsafe fn element(row: *mut Self, name: &'static str, index: &[i64]) -> *mut T {
                // SAFETY: the row is live, and nobody writes to its header.
                let row = unsafe { &*row };
                let mut offset = 0;
                for_each_axis!(axis < N => {
                    let stride = Stride { first: 0, len: row.shape()[axis], step: row.strides()[axis] };
                    offset += stride.offset(name, index[axis]);
                });
                // The header holds a raw pointer with write access, of which this is a copy.
                row.as_ptr().cast_mut().wrapping_offset(offset)
            }
        }
    };
}

row!(Array<T, Dim<[usize; N]>>);
row!(ArrayViewMut<'_, T, Dim<[usize; N]>>);
