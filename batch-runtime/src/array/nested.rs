//! Arrays of arrays, entered without borrowing a row, so that threads can own columns.

use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr::{self, NonNull};

use super::{Cells, element_of};
use crate::one_error::Once;

/// An array that is an element of another, with `N` axes.
///
/// # Safety
///
/// `element` only reads the row itself, and different indices lead to different elements, which the row owns.
#[diagnostic::on_unimplemented(
    message = "`batch!` cannot share out the inside of a `{Self}` that is an element of another array",
    note = "inner levels may be `Vec`s, arrays, boxed or `&mut` slices, and owned ndarray arrays; \
            or make the parallel loop the one over the first index"
)]
pub unsafe trait Row<const N: usize> {
    /// The type of an element.
    type Element;
    /// For [`Once`].
    type Known;
    /// Whether the elements lie outside the row itself.
    const IS_HEADER: bool = true;
    /// See [`load_header`].
    ///
    /// # Safety
    ///
    /// The row is live and borrowed exclusively by the loop.
    #[inline(always)]
    unsafe fn load(_row: *mut Self) {}
    /// The element at an index. It panics if that is out of bounds.
    ///
    /// # Safety
    ///
    /// The row is live and borrowed exclusively by the loop, and there are `N` indices.
    unsafe fn element(row: *mut Self, name: &'static str, index: &[i64]) -> *mut Self::Element;
}

/// Loads a slice's pointer and length, in a way that the compiler keeps and that costs nothing.
///
/// # Safety
///
/// The slice is live.
#[inline(always)]
pub(crate) unsafe fn load_header<T>(row: *const [T]) {
    // SAFETY: a live slice does not wrap around the address space.
    unsafe { std::hint::assert_unchecked(row.addr() <= usize::MAX - row.len() * size_of::<T>()) };
}

/// A row whose elements are adjacent. It cannot be named outside this crate.
pub trait SliceRow: Row<1> {
    /// Its elements.
    ///
    /// # Safety
    ///
    /// The row is live and borrowed exclusively by the loop.
    unsafe fn slice(row: *mut Self) -> *mut [Self::Element];
}

macro_rules! rows {
    ($($type:ty $(, const $n:ident)? => |$row:ident| $slice:expr;)*) => {$(
        impl<T $(, const $n: usize)?> SliceRow for $type {
            #[inline(always)]
            #[allow(unused_unsafe, reason = "an array needs none")]
            unsafe fn slice($row: *mut Self) -> *mut [T] {
                // SAFETY: the row is live, and nobody writes to the row itself.
                unsafe { $slice }
            }
        }

        // SAFETY: the slice's pointer is read, and no reference to its elements is made.
        #[diagnostic::do_not_recommend]
        unsafe impl<T $(, const $n: usize)?> Row<1> for $type {
            type Element = T;
            type Known = ();
            $(const IS_HEADER: bool = { let _ = $n; false };)?

            #[inline(always)]
            unsafe fn load(row: *mut Self) {
                // SAFETY: the caller's promise.
                let slice = unsafe { Self::slice(row) };
                // SAFETY: the slice is live.
                unsafe { load_header(slice) };
            }

            #[inline(always)]
            #[track_caller]
            unsafe fn element(row: *mut Self, name: &'static str, index: &[i64]) -> *mut T {
                // SAFETY: the caller's promise.
                let slice = unsafe { Self::slice(row) };
                // SAFETY: the slice is live.
                unsafe { element_of(slice, name, index[0]) }
            }
        }
    )*};
}

rows! {
    [T; N], const N => |row| row;
    Box<[T]> => |row| &raw mut **row;
    &mut [T] => |row| &raw mut **row;
    Vec<T> => |row| {
        // Several threads are here at once, so each asks a copy of the header for the pointer.
        let mut header = ManuallyDrop::new(row.read());
        ptr::slice_from_raw_parts_mut(header.as_mut_ptr(), header.len())
    };
}

/// The elements of the rows of `C`, which have `N` axes.
pub struct Inside<C, const N: usize>(pub(super) C);

/// Goes one level in.
#[inline(always)]
pub fn inside<const N: usize, C, K, Out>(rows: C) -> Out
where
    C: Cells<Index = usize, Element: Row<N, Element: Send, Known = K>>,
    K: Once<Inside<C, N>, Out = Out>,
{
    K::pass(Inside(rows))
}

// SAFETY: different rows own different elements, which `inside` requires to be `Send`.
unsafe impl<C: Cells<Element: Row<N>>, const N: usize> Cells for Inside<C, N> {
    type Element = <C::Element as Row<N>>::Element;
    type Index = usize;
    const ROOT_IS_FROZEN: bool = C::ROOT_IS_FROZEN || (C::IS_ROOT && <C::Element as Row<N>>::IS_HEADER);

    #[inline(always)]
    fn root(&self) -> *mut [MaybeUninit<u8>] {
        self.0.root()
    }

    #[inline(always)]
    unsafe fn alias(&self, root: Option<NonNull<u8>>) -> Self {
        // SAFETY: the caller's promise.
        Self(unsafe { self.0.alias(root) })
    }

    #[inline(always)]
    unsafe fn load_row(&self, row: usize) {
        if C::IS_ROOT {
            // SAFETY: the caller's promise.
            unsafe { Row::load(self.root().cast::<C::Element>().wrapping_add(row)) };
        }
    }

    #[inline(always)]
    fn rank(&self) -> usize {
        self.0.rank() + N
    }

    #[inline(always)]
    fn axis(&self, axis: usize) -> Option<(i64, u64)> {
        if axis < self.0.rank() { self.0.axis(axis) } else { None }
    }

    #[inline(always)]
    #[track_caller]
    unsafe fn element(&self, name: &'static str, index: &[i64]) -> *mut Self::Element {
        let (outer, inner) = index.split_at(index.len() - N);
        // SAFETY: the caller's promise.
        let row = unsafe { self.0.element(name, outer) };
        // SAFETY: the row is an element of an array that the loop has borrowed.
        unsafe { Row::element(row, name, inner) }
    }
}
