//! Arrays of any layout: ndarray's, and a user's own.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};
use std::ptr::NonNull;

use super::{Cells, Plain, out_of_bounds};
use crate::int::Int;
use crate::space::MAX_AXES;

/// One axis of an array.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stride {
    /// Its lowest index.
    pub(crate) first: i64,
    pub(crate) len: usize,
    /// The elements between neighbours.
    pub(crate) step: isize,
}

/// The elements of an array with a stride for each axis, indexed by `I`.
pub struct Strided<'a, T, I> {
    origin: *mut T,
    rank: usize,
    axes: [Stride; MAX_AXES],
    borrow: PhantomData<(&'a mut T, I)>,
}

impl<T: Send, I> Strided<'_, T, I> {
    /// # Safety
    ///
    /// `origin` is the element at the lowest indices. Every index within the axes leads from it to a different
    /// element, borrowed exclusively for this value's lifetime.
    #[inline]
    #[track_caller]
    pub(crate) unsafe fn new(origin: *mut T, strides: impl ExactSizeIterator<Item = Stride>) -> Self {
        let (rank, mut axes) = (strides.len(), [Stride::default(); MAX_AXES]);
        assert!(rank <= MAX_AXES, "batch: a written array has at most {MAX_AXES} axes, and this has {rank}");
        axes.iter_mut().zip(strides).for_each(|(axis, stride)| *axis = stride);
        Self { origin, rank, axes, borrow: PhantomData }
    }
}

impl Stride {
    /// How many elements an index lies from the lowest. It panics if the index is out of bounds.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn offset(&self, name: &'static str, index: i64) -> isize {
        let along = index.wrapping_sub(self.first) as u64;
        if along >= self.len as u64 {
            out_of_bounds(name, self.first..self.first + self.len as i64, index);
        }
        along as isize * self.step
    }
}

// SAFETY: the promise made to `new`.
unsafe impl<T, I: Int> Cells for Strided<'_, T, I> {
    type Element = T;
    type Index = I;

    #[inline(always)]
    unsafe fn alias(&self, _: Option<NonNull<u8>>) -> Self {
        Self { ..*self }
    }

    #[inline(always)]
    fn rank(&self) -> usize {
        self.rank
    }

    #[inline(always)]
    fn even_axes(&self) -> usize {
        self.rank
    }

    #[inline(always)]
    unsafe fn axis_under(&self, _: &'static str, outer: &[i64]) -> (i64, u64) {
        (self.axes[outer.len()].first, self.axes[outer.len()].len as u64)
    }

    #[inline(always)]
    #[track_caller]
    unsafe fn element(&self, name: &'static str, index: &[i64]) -> *mut T {
        let mut offset = 0;
        for_each_axis!(axis < index.len() => offset += self.axes[axis].offset(name, index[axis]));
        // SAFETY: every index is in bounds.
        unsafe { self.origin.offset(offset) }
    }
}

/// Repeats a statement for each axis below a constant rank. A loop would be unrolled too late for the compiler to
/// move its checks out of the user's loop.
macro_rules! for_each_axis {
    ($axis:ident < $rank:expr => $body:expr) => {
        $crate::array::strided::for_each_axis!(@ $axis, $rank, $body, 0 1 2 3 4 5)
    };
    (@ $axis:ident, $rank:expr, $body:expr, $($at:literal)*) => {
        $(let $axis: usize = $at;
        if $axis < $rank {
            $body;
        })*
    };
}
pub(crate) use for_each_axis;

// SAFETY: elements are numbered in row-major order.
unsafe impl<'a, T, I: Int> Plain for Strided<'a, T, I> {
    type Part = Line<'a, T>;

    #[inline(always)]
    fn indices(&self) -> Range<i64> {
        self.axes[0].first..self.axes[0].first + self.axes[0].len as i64
    }

    fn count(&self) -> usize {
        self.axes[..self.rank].iter().map(|axis| axis.len).product()
    }

    #[inline]
    fn number(&self, index: &[i64]) -> usize {
        self.axes
            .iter()
            .zip(index)
            .fold(0, |number, (axis, at)| number * axis.len + (at - axis.first) as usize)
    }

    #[inline(always)]
    unsafe fn part(&self, indices: Range<i64>) -> Line<'a, T> {
        let Stride { first, step, .. } = self.axes[0];
        let origin = self.origin.wrapping_offset(((indices.start - first) as isize).wrapping_mul(step));
        Line { origin, len: (indices.end - indices.start) as usize, step, borrow: PhantomData }
    }

    #[inline(always)]
    fn part_len(part: &Self::Part) -> usize {
        part.len
    }
}

/// Evenly spaced elements, borrowed exclusively.
pub struct Line<'a, T> {
    origin: *mut T,
    len: usize,
    step: isize,
    borrow: PhantomData<&'a mut T>,
}

impl<T> Line<'_, T> {
    #[inline(always)]
    fn element(&self, index: usize) -> *mut T {
        assert!(index < self.len);
        self.origin.wrapping_offset(index as isize * self.step)
    }
}

impl<T> Index<usize> for Line<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        // SAFETY: the element belongs to this line.
        unsafe { &*self.element(index) }
    }
}

impl<T> IndexMut<usize> for Line<'_, T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        // SAFETY: the element belongs to this line, which is borrowed exclusively.
        unsafe { &mut *self.element(index) }
    }
}
