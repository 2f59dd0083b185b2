//! Spaces over memory: the elements, chunks and windows of a slice, and the elements of an owned array or `Vec`.
//!
//! Contract: that of [`Flat`]. An element is lent exclusively, or moved out, for one position only.

use std::array;
use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::mem;
use std::ptr::{self, NonNull};

use super::space::{Flat, Spaced, drop_each};
use crate::array::is_number;
use crate::index::int::literal_or;

/// A shared or exclusive reference to a slice, which can be cut into parts of the same kind.
///
/// # Safety
///
/// Its parts may be made and used on any thread.
pub unsafe trait Borrowed: Sized {
    /// The type of an element.
    type Element;
    /// A reference to one element.
    type One;
    /// Gives up the borrow.
    fn into_raw(self) -> NonNull<[Self::Element]>;
    /// # Safety
    ///
    /// `part` lies within the borrow, and no other exclusive part overlaps it.
    unsafe fn part(part: *mut [Self::Element]) -> Self;
    /// # Safety
    ///
    /// As for `part`.
    unsafe fn one(element: *mut Self::Element) -> Self::One;
}

macro_rules! borrowed {
    ($bound:ident $($mutable:tt)?) => {
        // SAFETY: the bound is the one under which this kind of reference is `Send`.
        #[diagnostic::do_not_recommend]
        unsafe impl<'a, T: $bound> Borrowed for &'a $($mutable)? [T] {
            type Element = T;
            type One = &'a $($mutable)? T;

            #[inline(always)]
            fn into_raw(self) -> NonNull<[T]> {
                NonNull::from(self)
            }

            #[inline(always)]
            unsafe fn part(part: *mut [T]) -> Self {
                // SAFETY: the caller's promise.
                unsafe { &$($mutable)? *part }
            }

            #[inline(always)]
            unsafe fn one(element: *mut T) -> Self::One {
                // SAFETY: the caller's promise.
                unsafe { &$($mutable)? *element }
            }
        }
    };
}

borrowed!(Sync);
borrowed!(Send mut);

/// The elements of a slice.
pub struct SliceItems<B: Borrowed> {
    slice: NonNull<[B::Element]>,
    borrow: PhantomData<B>,
}

impl<B: Borrowed> SliceItems<B> {
    #[inline(always)]
    pub(crate) fn new(slice: B) -> Self {
        Self { slice: slice.into_raw(), borrow: PhantomData }
    }

    /// # Safety
    ///
    /// The part lies within the slice, and no other exclusive part overlaps it.
    #[inline(always)]
    pub(crate) unsafe fn part(&self, start: usize, len: usize) -> B {
        // SAFETY: `start` is within the slice.
        let first = unsafe { self.slice.cast::<B::Element>().add(start) };
        // SAFETY: the caller's promise.
        unsafe { B::part(ptr::slice_from_raw_parts_mut(first.as_ptr(), len)) }
    }
}

// SAFETY: `Borrowed` lets elements go to any thread.
unsafe impl<B: Borrowed> Flat for SliceItems<B> {
    type Item = B::One;
    const REPEATS: bool = true;
    const IS_WIDE: bool = is_number::<B::Element>();

    #[inline(always)]
    fn count(&self) -> u128 {
        self.slice.len() as u128
    }

    #[inline(always)]
    unsafe fn at(&self, position: u64) -> B::One {
        // SAFETY: the position is within the slice.
        let element = unsafe { self.slice.cast::<B::Element>().add(position as usize) };
        // SAFETY: each position is asked for once.
        unsafe { B::one(element.as_ptr()) }
    }
}

/// The chunks of a slice. `SIZE` is the size where it is a literal.
pub struct Chunks<B: Borrowed, const SIZE: i64, const EXACT: bool, const FROM_END: bool> {
    elements: SliceItems<B>,
    size: usize,
    count: usize,
}

/// What the `chunks` family of methods becomes.
#[inline]
#[track_caller]
pub fn chunks<B: Borrowed, const SIZE: i64, const EXACT: bool, const FROM_END: bool>(
    elements: SliceItems<B>,
    size: usize,
) -> Chunks<B, SIZE, EXACT, FROM_END> {
    let size = literal_or(SIZE, size as i64) as usize;
    assert!(size != 0, "chunk size must be non-zero");
    let len = elements.slice.len();
    Chunks { elements, size, count: if EXACT { len / size } else { len.div_ceil(size) } }
}

// SAFETY: `Borrowed` lets parts go to any thread.
unsafe impl<B: Borrowed, const SIZE: i64, const EXACT: bool, const FROM_END: bool> Flat
    for Chunks<B, SIZE, EXACT, FROM_END>
{
    type Item = B;
    const REPEATS: bool = true;

    #[inline(always)]
    fn count(&self) -> u128 {
        self.count as u128
    }

    #[inline(always)]
    unsafe fn at(&self, position: u64) -> B {
        let size = literal_or(SIZE, self.size as i64) as usize;
        let before = position as usize * size;
        let rest = self.elements.slice.len() - before;
        let len = if EXACT { size } else { size.min(rest) };
        // SAFETY: chunks below `count` are within the slice and disjoint, and each is asked for once.
        unsafe { self.elements.part(if FROM_END { rest - len } else { before }, len) }
    }
}

/// The overlapping windows of a slice. `SIZE` is the size where it is a literal.
pub struct Windows<'a, T, const SIZE: i64> {
    slice: &'a [T],
    size: usize,
}

/// What `windows` becomes.
#[inline]
#[track_caller]
pub fn windows<T, const SIZE: i64>(slice: &[T], size: usize) -> Windows<'_, T, SIZE> {
    let size = literal_or(SIZE, size as i64) as usize;
    assert!(size != 0, "window size must be non-zero");
    Windows { slice, size }
}

// SAFETY: the elements are `Sync`.
unsafe impl<'a, T: Sync, const SIZE: i64> Flat for Windows<'a, T, SIZE> {
    type Item = &'a [T];
    const REPEATS: bool = true;

    #[inline(always)]
    fn count(&self) -> u128 {
        self.slice.len().saturating_sub(self.size - 1) as u128
    }

    #[inline(always)]
    unsafe fn at(&self, position: u64) -> &'a [T] {
        let (start, size) = (position as usize, literal_or(SIZE, self.size as i64) as usize);
        // SAFETY: a window below `count` ends within the slice.
        unsafe { self.slice.get_unchecked(start..start + size) }
    }
}

/// The elements of a `Vec`.
pub struct Moved<T> {
    /// Has length zero, and the elements in its spare capacity.
    buffer: Vec<T>,
    count: usize,
    held: Spaced,
}

impl<T> Moved<T> {
    #[inline]
    pub(crate) fn new(mut buffer: Vec<T>) -> Self {
        let count = buffer.len();
        // SAFETY: shortening a `Vec` only makes it forget its elements.
        unsafe { buffer.set_len(0) };
        Self { buffer, count, held: Spaced::below(count as u64) }
    }
}

impl<T> Drop for Moved<T> {
    #[inline]
    fn drop(&mut self) {
        if mem::needs_drop::<T>() {
            let elements = self.held.iter().map(|at| self.buffer.as_ptr().wrapping_add(at as usize));
            // SAFETY: held elements are distinct, within the buffer, and have not been moved out.
            drop_each(elements.map(|element| unsafe { element.read() }));
        }
    }
}

// SAFETY: the elements are `Send`, and the buffer is only read.
unsafe impl<T: Send> Flat for Moved<T> {
    type Item = T;
    const OWNS_ITEMS: bool = mem::needs_drop::<T>();

    #[inline(always)]
    fn count(&self) -> u128 {
        self.count as u128
    }

    #[inline(always)]
    unsafe fn at(&self, position: u64) -> T {
        // SAFETY: the position is within the buffer, and its element has not been moved out.
        unsafe { self.buffer.as_ptr().wrapping_add(position as usize).read() }
    }

    #[inline(always)]
    fn held(&mut self) -> Option<&mut Spaced> {
        Some(&mut self.held)
    }
}

/// The elements of an array. Those that are not moved out are dropped with it.
pub struct MovedArray<T, const N: usize> {
    elements: [UnsafeCell<Option<T>>; N],
    count: usize,
}

impl<T, const N: usize> MovedArray<T, N> {
    #[inline]
    pub(crate) fn new(mut rest: array::IntoIter<T, N>) -> Self {
        let count = rest.len();
        Self { elements: array::from_fn(|_| UnsafeCell::new(rest.next())), count }
    }
}

// SAFETY: the elements are `Send`, and each thread touches only those that it moves out.
unsafe impl<T: Send, const N: usize> Flat for MovedArray<T, N> {
    type Item = T;
    const OWNS_ITEMS: bool = mem::needs_drop::<T>();

    #[inline(always)]
    fn count(&self) -> u128 {
        self.count as u128
    }

    #[inline(always)]
    unsafe fn at(&self, position: u64) -> T {
        // SAFETY: each position is asked for once, so no other reference to it exists.
        let element = unsafe { &mut *self.elements[position as usize].get() };
        element.take().expect("each element is moved out once")
    }
}
