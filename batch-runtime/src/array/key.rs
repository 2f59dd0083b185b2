//! What stands between brackets, and the elements that it selects.

use std::ops::{Range, RangeInclusive};
use std::ptr;

use super::{Cells, Contiguous, nested};
use crate::int::Int;

mod sealed {
    pub trait Sealed {}
    impl<I: super::Int> Sealed for I {}
    impl Sealed for super::Range<usize> {}
    impl Sealed for super::RangeInclusive<usize> {}
}

/// What may stand between brackets: one index of type `I`, or a range.
#[diagnostic::on_unimplemented(
    message = "`batch!` cannot tell which elements an index of type `{Self}` covers",
    note = "use `{I}` or a range with both ends; write the indices of several axes out, as in `a[[i, j]]`"
)]
pub trait Key<I>: Sized + sealed::Sealed {
    /// The same kind of index, into a part.
    type Shifted;
    /// What it selects from elements of type `T`.
    type Output<T>: ?Sized;
    /// Whether it is a range, which may be empty.
    const IS_RANGE: bool = true;

    /// The first index, and the number of elements.
    fn span(&self) -> (i64, u64);
    /// The index for these elements of a part.
    fn shifted(start: usize, len: usize) -> Self::Shifted;
    /// The selection that starts at `first`.
    fn select<T>(first: *mut T, len: usize) -> *mut Self::Output<T>;
}

#[diagnostic::do_not_recommend]
impl<I: Int> Key<I> for I {
    type Shifted = usize;
    type Output<T> = T;
    const IS_RANGE: bool = false;

    #[inline(always)]
    fn span(&self) -> (i64, u64) {
        (self.to_i64(), 1)
    }

    #[inline(always)]
    fn shifted(start: usize, _: usize) -> usize {
        start
    }

    #[inline(always)]
    fn select<T>(first: *mut T, _: usize) -> *mut T {
        first
    }
}

macro_rules! range_keys {
    ($($type:ty => |$range:ident| $ends:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Key<usize> for $type {
            type Shifted = Range<usize>;
            type Output<T> = [T];

            #[inline(always)]
            #[track_caller]
            fn span(&self) -> (i64, u64) {
                let $range = self;
                let (start, end): (usize, usize) = $ends;
                assert!(start <= end, "slice index starts at {start} but ends at {end}");
                (start as i64, (end - start) as u64)
            }

            #[inline(always)]
            fn shifted(start: usize, len: usize) -> Range<usize> {
                start..start + len
            }

            #[inline(always)]
            fn select<T>(first: *mut T, len: usize) -> *mut [T] {
                ptr::slice_from_raw_parts_mut(first, len)
            }
        }
    )*};
}

range_keys! {
    Range<usize> => |range| (range.start, range.end);
    RangeInclusive<usize> => |range| (*range.start(), range.end().saturating_add(1));
}

/// Cells that a key of type `K` can select from: any for one index, and slices for a range.
///
/// # Safety
///
/// If `K` is a range, consecutive indices on the last axis lead to adjacent elements.
#[diagnostic::on_unimplemented(message = "only slices, arrays and `Vec`s take a range between brackets")]
pub unsafe trait Selects<K> {}

// SAFETY: an integer is no range.
unsafe impl<C: Cells<Index = I>, I: Int> Selects<I> for C {}

macro_rules! selects_ranges {
    ($($range:ty),*) => {$(
        // SAFETY: it is a slice.
        unsafe impl<T> Selects<$range> for Contiguous<'_, T> {}
        // SAFETY: its rows are slices.
        unsafe impl<C: Cells<Element: nested::SliceRow>> Selects<$range>
            for nested::Inside<C, 1> {}
    )*};
}

selects_ranges!(Range<usize>, RangeInclusive<usize>);

/// The `len` elements from `index` along the last axis. It panics if one is out of bounds.
///
/// # Safety
///
/// As for [`Cells::element`].
#[inline(always)]
#[track_caller]
pub(crate) unsafe fn select<C: Cells + Selects<K>, K: Key<C::Index>>(
    cells: &C,
    name: &'static str,
    index: &mut [i64],
    len: u64,
) -> *mut K::Output<C::Element> {
    let last_axis = index.len() - 1;
    let start = index[last_axis];
    if K::IS_RANGE && (len != 0 || start != 0) {
        index[last_axis] = start.saturating_add(len.min(i64::MAX as u64) as i64).wrapping_sub(1);
        // SAFETY: the caller's promise. This checks the end of the range.
        unsafe { cells.element(name, index) };
        index[last_axis] = start;
    }
    if K::IS_RANGE && len == 0 {
        return K::select(ptr::dangling_mut(), 0);
    }
    // SAFETY: the caller's promise.
    K::select(unsafe { cells.element(name, index) }, len as usize)
}
