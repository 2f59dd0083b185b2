//! Arguments that every iteration reads.
//!
//! Safety rests on a [`Read`] referring only to what is `Sync`: it comes from `new`, or is part of one that does.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// A shared reference, as an argument.
pub struct Read<'a, T: ?Sized>(pub(crate) &'a T);

impl<T: ?Sized> Clone for Read<'_, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Read<'_, T> {}
impl<T: ?Sized> super::lent::SharedView for Read<'_, T> {}

impl<'a, T: ?Sized> Read<'a, T> {
    /// The one place where a hoisted value is checked to be `Sync`.
    #[inline(always)]
    pub fn new(value: &'a T) -> Self
    where
        T: Sync,
    {
        Self(value)
    }
}

impl<'a, T: ?Sized> Read<'a, T> {
    /// The reference.
    #[inline(always)]
    pub fn get(&self) -> &'a T {
        self.0
    }
}

/// Hoists a place that is only indexed as its elements, where it is a slice in all but name. The pointer and the
/// length are then arguments themselves. Method lookup on `(&&&read)` tries this first, and then a
/// reference to anything else, which is hoisted as that thing, so that its fields are known not to change.
pub trait AsElements {
    /// A [`Read`] of it.
    type Elements;
    /// Any other type is hoisted as it is.
    fn __batch_elements(&self) -> Self::Elements;
}

/// The fallback of [`AsElements`].
pub trait AsItself {
    /// The same [`Read`].
    type Itself;
    /// Passes it on.
    fn __batch_elements(&self) -> Self::Itself;
}

impl<'a, T: ?Sized> AsItself for Read<'a, T> {
    type Itself = Self;

    #[inline(always)]
    fn __batch_elements(&self) -> Self {
        Self(self.0)
    }
}

impl<'x, T: ?Sized> AsElements for &Read<'_, &'x T> {
    type Elements = Read<'x, T>;

    #[inline(always)]
    fn __batch_elements(&self) -> Self::Elements {
        Read(*self.0)
    }
}

impl<'a, T: ?Sized> AsElements for &Read<'a, &mut T> {
    type Elements = Read<'a, T>;

    #[inline(always)]
    fn __batch_elements(&self) -> Self::Elements {
        Read(&**self.0)
    }
}

macro_rules! as_elements {
    ($($container:ty => $elements:ty $(, const $n:ident)?;)*) => {$(
        as_elements!(@ 'a, $container, $elements $(, $n)?);
        as_elements!(@ 'x, &'x $container, $elements $(, $n)?);
        as_elements!(@ 'a, &mut $container, $elements $(, $n)?);
    )*};
    (@ $life:lifetime, $place:ty, $elements:ty $(, $n:ident)?) => {
        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a, 'x, T $(, const $n: usize)?> AsElements for &&Read<'a, $place> {
            type Elements = Read<$life, $elements>;

            #[inline(always)]
            fn __batch_elements(&self) -> Self::Elements {
                Read(self.0)
            }
        }
    };
}

as_elements!([T] => [T]; Vec<T> => [T]; Box<[T]> => [T]; [T; N] => [T; N], const N;);

/// A type of another crate that is indexed just as a slice is.
pub trait Sliced {
    /// The type of an element.
    type Element: Sync;
    /// That slice.
    fn as_slice(&self) -> &[Self::Element];
}

impl<'a, A: Sliced<Element: 'a>> AsElements for &&Read<'a, A> {
    type Elements = Read<'a, [A::Element]>;

    #[inline(always)]
    fn __batch_elements(&self) -> Self::Elements {
        Read(self.0.as_slice())
    }
}

/// Wraps the receiver of a method call, so that a method which needs `&mut` gets an error that teaches.
///
/// The expansion leaves `M` open until the call has been checked, so that rustc accepts the mutable borrow, and
/// then sets it to a type whose missing trait carries the message.
pub struct Unchanged<'a, T: ?Sized, M>(&'a T, PhantomData<M>);

/// Has no implementation that can return, so nothing is ever changed through [`Unchanged`].
pub trait Changeable {
    /// Diverges.
    fn never() -> !;
}

/// Wraps a receiver.
#[inline(always)]
pub fn unchanged<T: ?Sized, M>(receiver: &T, message: PhantomData<M>) -> Unchanged<'_, T, M> {
    Unchanged(receiver, message)
}

impl<T: ?Sized, M> Deref for Unchanged<'_, T, M> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.0
    }
}

impl<T: ?Sized, M: Changeable> DerefMut for Unchanged<'_, T, M> {
    fn deref_mut(&mut self) -> &mut T {
        M::never()
    }
}
