//! The arrays that a loop can write: how they are found, and where their elements lie.

pub mod apart;
mod key;
pub mod lengths;
#[cfg(feature = "ndarray")]
mod ndarray;
pub mod nested;
pub mod numbered;
pub mod strided;
pub mod user;

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::{Index, Range};
use std::ptr::{self, NonNull};

use crate::int::Int;
pub(crate) use key::select;
pub use key::{Key, Selects};

/// Finds, by auto-dereferencing, the first type that can be indexed, just as `y[i]` does.
///
/// Going straight to a slice would bypass the `IndexMut` of a type that also dereferences to one.
pub trait FindIndexed<I> {
    /// Borrows that type.
    #[inline(always)]
    fn __batch_indexed(&mut self) -> Indexed<'_, Self, I> {
        Indexed(self, PhantomData)
    }
}

impl<I, T: ?Sized + Index<I>> FindIndexed<I> for T {}

/// An array, and an index type that inference has yet to choose.
pub struct Indexed<'a, A: ?Sized, I>(&'a mut A, PhantomData<I>);

/// An array whose elements a loop can hand to different threads.
#[diagnostic::on_unimplemented(
    message = "`batch!` cannot hand the elements of a `{Self}` to different threads",
    label = "written by the loop",
    note = "it writes slices, arrays, `Vec`s, ndarray arrays (with the feature `ndarray`) and types that implement \
            `batch::Array`, whose elements are `Send`; or take a slice of the data before the loop"
)]
pub trait Storage<'a> {
    /// One type that indexes it.
    type Key;
    /// Its elements.
    type Cells;
    /// Gives the elements up, for as long as the borrow lasts.
    fn cells(&'a mut self) -> Self::Cells;
}

/// The elements of a written array.
#[inline(always)]
#[track_caller]
pub fn cells<'a, A: ?Sized + Storage<'a, Key = I, Cells = C>, I, C>(array: Indexed<'a, A, I>) -> C {
    array.0.cells()
}

/// An accumulated array itself.
#[inline(always)]
pub fn whole<'a, A: ?Sized + Storage<'a, Key = I>, I>(array: Indexed<'a, A, I>) -> &'a mut A {
    array.0
}

/// Exclusive access to the elements of an array, by raw pointer.
///
/// # Safety
///
/// It may be used from any thread, and its elements may be written there. Different indices of one rank lead
/// to elements that do not overlap.
pub unsafe trait Cells {
    /// The type of an element.
    type Element;
    /// The integer type of its indices.
    type Index: Int;
    /// Whether the elements are those of the outermost slice.
    const IS_ROOT: bool = false;
    /// Whether the outermost slice holds only the headers of rows, which the loop never changes.
    const ROOT_IS_FROZEN: bool = false;

    /// The bytes of the outermost slice.
    #[inline(always)]
    fn root(&self) -> *mut [MaybeUninit<u8>] {
        &mut []
    }

    /// A copy that reaches the outermost slice through `root`, if one is given.
    ///
    /// # Safety
    ///
    /// `root` points to the same slice, and the copy is used under the same rules as `self`.
    unsafe fn alias(&self, root: Option<NonNull<u8>>) -> Self;

    /// How many indices lead to an element.
    fn rank(&self) -> usize;
    /// How many axes, from the first, have the same bounds under all indices.
    fn even_axes(&self) -> usize;
    /// The lowest index and the length of the axis that follows these indices. It panics if one is out of bounds.
    ///
    /// # Safety
    ///
    /// There are fewer than `rank` indices, and no reference to anything but whole elements is live.
    unsafe fn axis_under(&self, name: &'static str, outer: &[i64]) -> (i64, u64);
    /// The element at `rank` indices. It panics if one is out of bounds.
    ///
    /// # Safety
    ///
    /// There are `rank` indices, and no reference to anything but whole elements is live.
    unsafe fn element(&self, name: &'static str, index: &[i64]) -> *mut Self::Element;
}

/// Cells that are not nested, so that they can be numbered and, with rank one, cut into parts.
///
/// # Safety
///
/// `number` gives different elements different numbers.
pub unsafe trait Plain: Cells {
    /// Consecutive elements of an array of rank one, indexed from zero.
    type Part;

    /// The indices of the first axis.
    fn indices(&self) -> Range<i64>;
    /// The number of elements.
    fn count(&self) -> usize;
    /// The number of the element at an index that is in bounds, below `count`.
    fn number(&self, index: &[i64]) -> usize;
    /// # Safety
    ///
    /// The rank is one, the indices are in bounds, and nothing else uses these elements while the part is used.
    unsafe fn part(&self, indices: Range<i64>) -> Self::Part;
    /// The length of a part.
    fn part_len(part: &Self::Part) -> usize;
}

/// The elements of a slice.
pub struct Contiguous<'a, T> {
    slice: NonNull<[T]>,
    borrow: PhantomData<&'a mut [T]>,
}

macro_rules! contiguous {
    ($($type:ty $(, const $n:ident)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, T: Send + 'a $(, const $n: usize)?> Storage<'a> for $type {
            type Key = usize;
            type Cells = Contiguous<'a, T>;

            #[inline(always)]
            fn cells(&'a mut self) -> Contiguous<'a, T> {
                Contiguous { slice: NonNull::from(&mut self[..]), borrow: PhantomData }
            }
        }
    )*};
}

contiguous!([T]; Vec<T>; [T; N], const N;);

// SAFETY: it is made only from an exclusive borrow of `Send` elements.
unsafe impl<T> Cells for Contiguous<'_, T> {
    type Element = T;
    type Index = usize;
    const IS_ROOT: bool = true;

    #[inline(always)]
    fn root(&self) -> *mut [MaybeUninit<u8>] {
        ptr::slice_from_raw_parts_mut(self.slice.as_ptr().cast(), self.slice.len() * size_of::<T>())
    }

    #[inline(always)]
    unsafe fn alias(&self, root: Option<NonNull<u8>>) -> Self {
        let slice =
            root.map_or(self.slice, |root| NonNull::slice_from_raw_parts(root.cast(), self.slice.len()));
        Self { slice, borrow: PhantomData }
    }

    #[inline(always)]
    fn rank(&self) -> usize {
        1
    }

    #[inline(always)]
    fn even_axes(&self) -> usize {
        1
    }

    #[inline(always)]
    unsafe fn axis_under(&self, _: &'static str, _: &[i64]) -> (i64, u64) {
        (0, self.slice.len() as u64)
    }

    #[inline(always)]
    #[track_caller]
    unsafe fn element(&self, name: &'static str, index: &[i64]) -> *mut T {
        // SAFETY: the slice is live.
        unsafe { element_of(self.slice.as_ptr(), name, index[0]) }
    }
}

/// # Safety
///
/// The slice lies in one allocation.
#[inline(always)]
#[track_caller]
unsafe fn element_of<T>(slice: *mut [T], name: &'static str, index: i64) -> *mut T {
    if index as u64 >= slice.len() as u64 {
        out_of_bounds(name, 0..slice.len() as i64, index);
    }
    // SAFETY: the index is within the slice.
    unsafe { slice.cast::<T>().add(index as usize) }
}

// SAFETY: an element's number is its index.
unsafe impl<'a, T> Plain for Contiguous<'a, T> {
    type Part = &'a mut [T];

    #[inline(always)]
    fn indices(&self) -> Range<i64> {
        // Only a slice of zero-sized elements can be longer.
        let len =
            if size_of::<T>() == 0 { self.slice.len().min(isize::MAX as usize) } else { self.slice.len() };
        0..len as i64
    }

    fn count(&self) -> usize {
        self.slice.len()
    }

    #[inline(always)]
    fn number(&self, index: &[i64]) -> usize {
        index[0] as usize
    }

    #[inline(always)]
    unsafe fn part(&self, indices: Range<i64>) -> &'a mut [T] {
        let first = self.slice.cast::<T>().as_ptr().wrapping_add(indices.start as usize);
        // SAFETY: the caller's promise.
        unsafe { &mut *ptr::slice_from_raw_parts_mut(first, (indices.end - indices.start) as usize) }
    }

    #[inline(always)]
    fn part_len(part: &Self::Part) -> usize {
        part.len()
    }
}

/// Whether a type seems to be one number, and not a struct of which a loop may use only some fields.
pub(crate) const fn is_number<T>() -> bool {
    size_of::<T>() == align_of::<T>()
}

#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn out_of_bounds(name: &str, indices: Range<i64>, index: i64) -> ! {
    match indices.start {
        0 => panic!("index out of bounds: the len is {} but the index is {index}, in `{name}`", indices.end),
        _ => panic!("index out of bounds: the indices are {indices:?} but the index is {index}, in `{name}`"),
    }
}
