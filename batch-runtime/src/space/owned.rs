//! Arrays and `Vec`s by value as spaces: each element is moved out once.

use std::cell::UnsafeCell;
use std::mem::{self, ManuallyDrop};
use std::{array, vec};

use super::{Flat, IntoSpace};

/// The elements of a `Vec`. Dropping this frees the buffer alone; the loop drops the elements.
pub struct Moved<T> {
    /// Has length zero, and the elements in its spare capacity.
    buffer: Vec<T>,
    count: usize,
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
}

#[diagnostic::do_not_recommend]
impl<T: Send> IntoSpace for Vec<T> {
    type Space = Moved<T>;

    #[inline]
    fn into_space(mut self) -> Moved<T> {
        let count = self.len();
        // SAFETY: shortening a `Vec` only makes it forget its elements.
        unsafe { self.set_len(0) };
        Moved { buffer: self, count }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Send> IntoSpace for Box<[T]> {
    type Space = Moved<T>;

    #[inline]
    fn into_space(self) -> Moved<T> {
        self.into_vec().into_space()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Send> IntoSpace for vec::IntoIter<T> {
    type Space = Moved<T>;

    #[inline]
    fn into_space(self) -> Moved<T> {
        // The standard library reuses the buffer.
        self.collect::<Vec<T>>().into_space()
    }
}

/// The elements of an array.
pub struct MovedArray<T, const N: usize> {
    elements: [UnsafeCell<ManuallyDrop<Option<T>>>; N],
    count: usize,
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

#[diagnostic::do_not_recommend]
impl<T: Send, const N: usize> IntoSpace for array::IntoIter<T, N> {
    type Space = MovedArray<T, N>;

    #[inline]
    fn into_space(mut self) -> Self::Space {
        let count = self.len();
        MovedArray { elements: array::from_fn(|_| UnsafeCell::new(ManuallyDrop::new(self.next()))), count }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Send, const N: usize> IntoSpace for [T; N] {
    type Space = MovedArray<T, N>;

    #[inline]
    fn into_space(self) -> Self::Space {
        self.into_iter().into_space()
    }
}

/// Buffers any iterator, so that it can be the header of a `batch!` loop.
///
/// The iterator runs to its end on the calling thread first, and its items are held in one allocation.
///
/// ```
/// # use batch::batch;
/// let mut stock = std::collections::BTreeMap::from([("bolts", 3), ("nuts", 4)]);
/// batch!(for count in batch::items(stock.values_mut()) { *count *= 10; });
/// assert_eq!(stock["nuts"], 40);
/// ```
pub fn items<I: IntoIterator>(iter: I) -> vec::IntoIter<I::Item> {
    Vec::from_iter(iter).into_iter()
}
