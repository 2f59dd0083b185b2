//! Operands that are read: an array stands for its element, and anything else for itself.
//!
//! ```text
//! p.mass      (&&&&&(&&&&&Place(&p)).classify().field(|p| &p.mass)).classify().finish(..)
//! ```
//!
//! The path becomes an array at the first place that is one, and the fields after that are the element's.

use std::ops::Deref;

use crate::array::collect::NoArray;
use crate::raw::operands::{Elements, Path, ReadEach};
use crate::view::read::Read;

/// A place that has yet to be classified.
pub struct Place<'a, T: ?Sized>(pub &'a T);

/// A place that is no array.
pub struct Scalar<'a, T: ?Sized>(pub(super) &'a T);

/// An array, and the way from its element to the operand.
pub struct Each<'a, A: ?Sized, F>(pub(super) &'a A, pub(super) F);

/// Tells an array from a scalar. Method lookup on `(&&&&&place)` tries the fewest dereferences first.
pub trait Classify {
    /// A [`Scalar`] or an [`Each`].
    type Class;
    /// Makes it.
    fn __batch_classify(&self) -> Self::Class;
}

macro_rules! arrays {
    ($($receiver:ty => $array:ident $(, $outer:ident -> $inner:ident)*;)*) => {$(
        impl<'a, T: ?Sized $(, $inner: ?Sized + 'a)*> Classify for $receiver
        where
            $($outer: Deref<Target = $inner>,)*
            $array: Elements<'a>,
        {
            type Class = Each<'a, $array, ()>;

            #[inline(always)]
            fn __batch_classify(&self) -> Self::Class {
                let array = self.0;
                $(let array = <$outer as Deref>::deref(array);)*
                Each(array, ())
            }
        }
    )*};
}

arrays! {
    &&&&Place<'a, T> => T;
    &&&Place<'a, T> => U, T -> U;
    &&Place<'a, T> => V, T -> U, U -> V;
    &Place<'a, T> => W, T -> U, U -> V, V -> W;
}

impl<'a, T: ?Sized> Classify for Place<'a, T> {
    type Class = Scalar<'a, T>;

    #[inline(always)]
    fn __batch_classify(&self) -> Scalar<'a, T> {
        Scalar(self.0)
    }
}

impl<'a, A: ?Sized, F: Copy> Classify for Each<'a, A, F> {
    type Class = Self;

    #[inline(always)]
    fn __batch_classify(&self) -> Self {
        Self(self.0, self.1)
    }
}

impl<'a, T: ?Sized> Scalar<'a, T> {
    /// Goes on to a field.
    #[inline(always)]
    pub fn field<U: ?Sized>(self, field: impl FnOnce(&'a T) -> &'a U) -> Place<'a, U> {
        Place(field(self.0))
    }

    /// Makes the argument. `share` checks that it is `Sync`.
    #[inline(always)]
    pub fn finish(
        self,
        _name: &'static str,
        share: impl FnOnce(&'a T) -> Read<'a, T>,
    ) -> (Read<'a, T>, NoArray) {
        (share(self.0), NoArray)
    }
}

/// An element that every thread may read.
#[diagnostic::on_unimplemented(
    message = "the elements of this operand are of type `{Self}`, which cannot be shared between threads",
    note = "use elements that are `Sync`: `Arc` in place of `Rc`, an atomic or a plain value in place of `Cell`; \
            a type parameter needs a bound, as in `T: Sync`"
)]
pub trait SharedElement: Sync {}

#[diagnostic::do_not_recommend]
impl<T: Sync> SharedElement for T {}

impl<'a, A: ?Sized + Elements<'a>, P: Path<'a, A::Element>> Each<'a, A, P> {
    /// Goes on to a field of the element.
    #[inline(always)]
    pub fn field<U: ?Sized + 'a, F: Fn(&'a P::Part) -> &'a U>(self, field: F) -> Each<'a, A, (P, F)> {
        Each(self.0, (self.1, field))
    }

    /// Makes the argument.
    #[inline(always)]
    #[track_caller]
    pub fn finish(
        self,
        name: &'static str,
        _: impl FnOnce(&'a ()) -> Read<'a, ()>,
    ) -> (ReadEach<'a, A::Element, A::Axes, P>, A::Kind)
    where
        A::Element: SharedElement,
    {
        (ReadEach::new(name, self.0, self.1), A::Kind::default())
    }
}

impl<T: ?Sized> Read<'_, T> {
    /// The operand, given what its name means in the kernel. A constant is left for the compiler to fold.
    #[inline(always)]
    pub fn or_constant<'n>(&self, named: &'n T) -> &'n T {
        named
    }
}
