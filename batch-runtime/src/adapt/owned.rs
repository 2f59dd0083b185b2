//! Arrays and `Vec`s by value as spaces: each element is moved out once.

use std::{array, vec};

use crate::raw::items::{Moved, MovedArray};
use crate::space::IntoSpace;

#[diagnostic::do_not_recommend]
impl<T: Send> IntoSpace for Vec<T> {
    type Space = Moved<T>;

    #[inline]
    fn into_space(self) -> Moved<T> {
        Moved::new(self)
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

#[diagnostic::do_not_recommend]
impl<T: Send, const N: usize> IntoSpace for array::IntoIter<T, N> {
    type Space = MovedArray<T, N>;

    #[inline]
    fn into_space(self) -> Self::Space {
        MovedArray::new(self)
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
