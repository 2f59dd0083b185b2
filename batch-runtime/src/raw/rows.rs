//! Arrays of arrays, entered without borrowing a row, so that threads can own columns; and their numbering.
//!
//! Contract: that of [`Row`]. The header of a row is only read, and different rows own different elements.

use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::{Range, RangeInclusive};
use std::ptr::{self, NonNull};

use super::cells::{Cells, Contiguous, Plain, Selects, element_of};
use crate::one_error::Once;

/// An array that is an element of another, with `N` axes.
///
/// # Safety
///
/// `element` only reads the row itself, and different indices lead to different elements, which the row owns.
pub unsafe trait Row<const N: usize> {
    /// The type of an element.
    type Element;
    /// Whether the elements lie outside the row itself.
    const IS_HEADER: bool = true;
    /// The length of one of its axes.
    ///
    /// # Safety
    ///
    /// The row is live and borrowed exclusively by the loop.
    unsafe fn len_of(row: *mut Self, axis: usize) -> usize;
    /// The element at an index. It panics if that is out of bounds.
    ///
    /// # Safety
    ///
    /// The row is live and borrowed exclusively by the loop, and there are `N` indices.
    unsafe fn element(row: *mut Self, name: &'static str, index: &[i64]) -> *mut Self::Element;
}

/// Loads a row's pointer and length, in a way that the compiler keeps and that costs nothing.
///
/// In `a[i][j]` the compiler cannot move those loads ahead of a check that may panic, so it repeats them for each `j`
/// and does not vectorise. Once an earlier load is certain, it reuses that.
#[inline(always)]
pub(crate) fn load_header<T>(row: &[T]) {
    // SAFETY: a slice does not wrap around the address space.
    unsafe { std::hint::assert_unchecked(row.as_ptr().addr() <= usize::MAX - size_of_val(row)) };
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
            $(const IS_HEADER: bool = { let _ = $n; false };)?

            #[inline(always)]
            unsafe fn len_of(row: *mut Self, _: usize) -> usize {
                // SAFETY: the caller's promise.
                unsafe { Self::slice(row) }.len()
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

/// An element of the cells `C`, which a loop can enter by `N` indices.
#[diagnostic::on_unimplemented(
    message = "`batch!` cannot share out the inside of a `{Self}` that is an element of another array",
    note = "name the array in the option `ordered(..)`, or make the parallel loop the one over the first index; inner \
            levels may be `Vec`s, arrays, boxed or `&mut` slices, and owned ndarray arrays, and the second also a \
            nalgebra matrix or a `batch::Array` indexed by `usize`"
)]
pub trait Entered<C, const N: usize> {
    /// The cells one level in.
    type Inside;
    /// Makes them.
    fn enter(rows: C) -> Self::Inside;
}

/// Lets a [`Row`] be entered.
macro_rules! entered {
    ([$($generics:tt)*] $type:ty, $rank:tt $(where $($bounds:tt)*)?) => {
        #[diagnostic::do_not_recommend]
        impl<C, T: Send, $($generics)*> $crate::raw::rows::Entered<C, $rank> for $type $(where $($bounds)*)? {
            type Inside = $crate::raw::rows::Inside<C, $rank>;

            #[inline(always)]
            fn enter(rows: C) -> Self::Inside {
                $crate::raw::rows::Inside(rows)
            }
        }
    };
}
#[cfg(any(feature = "ndarray", feature = "ndarray-0_16"))]
pub(super) use entered;

entered!([const N: usize] [T; N], 1);
entered!([] Box<[T]>, 1);
entered!([] &mut [T], 1);
entered!([] Vec<T>, 1);

/// Goes one level in.
#[inline(always)]
#[track_caller]
pub fn inside<const N: usize, C, K, Out>(rows: C) -> Out
where
    C: Cells<Index = usize, Element: Entered<C, N, Inside = K>>,
    K: Once<K, Out = Out>,
{
    K::pass(C::Element::enter(rows))
}

// SAFETY: different rows own different elements, which `Entered` requires to be `Send`.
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
    fn rank(&self) -> usize {
        self.0.rank() + N
    }

    #[inline(always)]
    fn even_axes(&self) -> usize {
        let is_even = self.0.even_axes() == self.0.rank() && !<C::Element as Row<N>>::IS_HEADER;
        if is_even { self.rank() } else { self.0.even_axes() }
    }

    #[inline(always)]
    unsafe fn axis_under(&self, name: &'static str, outer: &[i64]) -> (i64, u64) {
        let Some((to_row, within)) = outer.split_at_checked(self.0.rank()) else {
            // SAFETY: the caller's promise.
            return unsafe { self.0.axis_under(name, outer) };
        };
        // SAFETY: likewise, and these are as many indices as lead to a row.
        let row = unsafe { self.0.element(name, to_row) };
        // SAFETY: the row is an element of an array that the loop has borrowed.
        (0, unsafe { Row::len_of(row, within.len()) } as u64)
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

// SAFETY: its rows are slices.
unsafe impl<C: Cells<Element: SliceRow>> Selects<Range<usize>> for Inside<C, 1> {}
// SAFETY: likewise.
unsafe impl<C: Cells<Element: SliceRow>> Selects<RangeInclusive<usize>> for Inside<C, 1> {}

/// Cells whose elements have numbers from zero up.
///
/// # Safety
///
/// Given the table of the same cells, `number_in` gives different elements different numbers.
#[diagnostic::on_unimplemented(
    message = "`scatter` cannot number the elements of this array",
    note = "it takes one array of any rank, or `Vec`s, arrays and slices inside each other"
)]
pub unsafe trait Numbered: Cells {
    /// Where each row starts.
    type Table: Sync;

    /// The table, and the number of elements. It is called before any element is borrowed.
    fn table(&self) -> (Self::Table, usize);
    /// The number of the element at an index that is in bounds.
    fn number_in(&self, table: &Self::Table, index: &[i64]) -> usize;
}

// SAFETY: the promise of `Plain`.
#[diagnostic::do_not_recommend]
unsafe impl<C: Plain> Numbered for C {
    type Table = ();

    fn table(&self) -> ((), usize) {
        ((), self.count())
    }

    #[inline(always)]
    fn number_in(&self, (): &(), index: &[i64]) -> usize {
        self.number(index)
    }
}

/// Cells that lie in slices.
pub trait InSlices: Numbered {
    /// Visits the slices, in the order of their elements' numbers. It is called before any element is borrowed.
    fn each_slice(&self, visit: &mut dyn FnMut(*mut [Self::Element]));

    /// Visits each element in that order.
    fn each(&self, mut visit: impl FnMut(*mut Self::Element)) {
        self.each_slice(&mut |slice| {
            (0..slice.len()).for_each(|at| visit(slice.cast::<Self::Element>().wrapping_add(at)))
        });
    }
}

impl<T> InSlices for Contiguous<'_, T> {
    fn each_slice(&self, visit: &mut dyn FnMut(*mut [T])) {
        visit(self.slice.as_ptr());
    }
}

impl<C: InSlices<Element: SliceRow>> InSlices for Inside<C, 1> {
    fn each_slice(&self, visit: &mut dyn FnMut(*mut [Self::Element])) {
        // SAFETY: the row is an element of an array that the loop has borrowed.
        self.0.each(|row| visit(unsafe { SliceRow::slice(row) }));
    }
}

// SAFETY: each row's numbers start after those of the rows before it, and no row changes its length.
#[diagnostic::do_not_recommend]
unsafe impl<C: InSlices<Element: SliceRow>> Numbered for Inside<C, 1> {
    type Table = (C::Table, Vec<usize>);

    fn table(&self) -> (Self::Table, usize) {
        let (rows, mut starts, mut count) = (self.0.table().0, Vec::new(), 0usize);
        self.each_slice(&mut |row| {
            starts.push(count);
            count = count.checked_add(row.len()).expect("`scatter` takes at most `usize::MAX` elements");
        });
        ((rows, starts), count)
    }

    #[inline(always)]
    fn number_in(&self, (rows, starts): &Self::Table, index: &[i64]) -> usize {
        let (row, column) = index.split_at(index.len() - 1);
        starts[self.0.number_in(rows, row)] + column[0] as usize
    }
}
