//! An operand that is followed by an index, as in `weight[0]`.
//!
//! The index belongs to the element if that can take one. A number cannot, so an array of numbers is passed whole.

use std::ops::{Deref, Div, Index, Rem};

use super::operand::{Each, Scalar};
use crate::raw::operands::Elements;

/// Decides what is indexed. Method lookup on `(&&&&class)` tries the fewest dereferences first.
pub trait ClassifyIndexed {
    /// A [`Scalar`] or an [`Each`].
    type Class;
    /// Makes it.
    fn __batch_before_index(&self) -> Self::Class;
}

macro_rules! indexed_elements {
    ($($receiver:ty => $bound:path;)*) => {$(
        impl<'a, A: ?Sized + Elements<'a, Element: $bound>> ClassifyIndexed for $receiver {
            type Class = Each<'a, A, ()>;

            #[inline(always)]
            fn __batch_before_index(&self) -> Self::Class {
                Each(self.0, ())
            }
        }
    )*};
}

indexed_elements! {
    &&&Each<'a, A, ()> => Index<usize>;
    &&Each<'a, A, ()> => Deref;
}

// Generic code knows its numbers by such bounds. No small vector is both ordered and has a remainder.
impl<'a, A: ?Sized + Elements<'a, Element: Copy + PartialOrd + Div + Rem>> ClassifyIndexed
    for &Each<'a, A, ()>
{
    type Class = Scalar<'a, A>;

    #[inline(always)]
    fn __batch_before_index(&self) -> Scalar<'a, A> {
        Scalar(self.0)
    }
}

impl<A: ?Sized, F: Copy> ClassifyIndexed for Each<'_, A, F> {
    type Class = Self;

    #[inline(always)]
    fn __batch_before_index(&self) -> Self {
        Self(self.0, self.1)
    }
}

impl<T: ?Sized> ClassifyIndexed for Scalar<'_, T> {
    type Class = Self;

    #[inline(always)]
    fn __batch_before_index(&self) -> Self {
        Self(self.0)
    }
}
