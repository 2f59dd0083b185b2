//! Whether a method in a header is the one that its name suggests.
//!
//! In dead code, the macro calls it with a decoy of the same name in scope. Method lookup meets the decoy just before
//! the standard method, so if it finds anything else, that is the user's own.

#![allow(missing_docs, reason = "a decoy has nothing but its name")]

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use super::IntoSpace;
use super::receiver::Kind;
use crate::types::{Inferred, No, TypeOf, Yes, diverge};

/// What a decoy returns.
pub struct Decoy;

#[diagnostic::on_unimplemented(
    message = "this method is not the standard one of its name, so `batch!` cannot split its items between threads",
    label = "this returns a `{Self}`",
    note = "bind the result of the call to a variable, and loop over that"
)]
pub trait IsDecoy {}

#[diagnostic::do_not_recommend]
impl IsDecoy for Decoy {}

/// An argument of whatever type the method takes.
pub fn any<T>() -> T {
    diverge()
}

/// The argument of `zip`.
pub fn no_items() -> std::iter::Empty<()> {
    std::iter::empty()
}

/// Requires that lookup has found the decoy.
pub fn found(_: impl IsDecoy) {}

impl TypeOf<Decoy> {
    /// As an inherent method, it is found before that of [`OwnResult`].
    pub fn __batch_is_own(self) -> No {
        No
    }
}

/// What a method of the user's returns.
pub trait OwnResult: Sized {
    fn __batch_is_own(self) -> Yes {
        Yes
    }
}

impl<T> OwnResult for TypeOf<T> {}

/// What is asked in place of a receiver that has its own method, and need not be a slice.
type Spare = &'static mut [()];

impl No {
    pub fn unless_own<R>(&self, receiver: R) -> R {
        receiver
    }
}

impl Yes {
    pub fn unless_own<R>(&self, _: R) -> Ahead<Spare> {
        Ahead(PhantomData)
    }
}

impl Inferred<No> {
    /// Cuts a slice in place.
    #[inline(always)]
    pub fn cut<R, S, I>(
        self,
        receiver: R,
        size: usize,
        standard: impl FnOnce(R, usize) -> S,
        _own: impl FnOnce(R, usize) -> I,
    ) -> S {
        standard(receiver, size)
    }
}

impl Inferred<Yes> {
    /// Calls the user's method, and buffers its items.
    pub fn cut<R, N, S, I: IntoIterator>(
        self,
        receiver: R,
        size: N,
        _standard: impl FnOnce(Spare, usize) -> S,
        own: impl FnOnce(R, N) -> I,
    ) -> <Vec<I::Item> as IntoSpace>::Space
    where
        Vec<I::Item>: IntoSpace,
    {
        Vec::from_iter(own(receiver, size)).into_space()
    }
}

/// One step of lookup ahead of a receiver, where a decoy can stand even if that is a slice itself.
pub struct Ahead<R: ?Sized>(PhantomData<R>);

impl<R: ?Sized> Ahead<R> {
    pub fn this(_: &R) -> Self {
        Self(PhantomData)
    }
}

impl<R: ?Sized> Deref for Ahead<R> {
    type Target = R;

    fn deref(&self) -> &R {
        diverge()
    }
}

impl<R: ?Sized> DerefMut for Ahead<R> {
    fn deref_mut(&mut self) -> &mut R {
        diverge()
    }
}

/// A step at which lookup finds a slice's methods.
pub trait SliceStep {}

impl<T> SliceStep for [T] {}
impl<T> SliceStep for &[T] {}
impl<T> SliceStep for &mut [T] {}

macro_rules! decoys {
    ($name:ident, $receiver:ty, $($method:ident($($argument:ty)?))*) => {
        pub trait $name {
            $(fn $method(self: $receiver $(, _: $argument)?) -> super::Decoy {
                super::Decoy
            })*
        }
    };
}

macro_rules! cuts {
    ($receiver:ty) => {
        cuts!($receiver, __BatchPointer __BatchArray);
        impl<P: std::ops::Deref<Target: super::SliceStep> + ?Sized> __BatchPointer for P {}
        impl<T, const N: usize> __BatchArray for [T; N] {}
    };
    ($receiver:ty, $($name:ident)*) => {$(
        decoys!($name, $receiver, chunks(usize) chunks_mut(usize) chunks_exact(usize) chunks_exact_mut(usize)
            rchunks(usize) rchunks_mut(usize) rchunks_exact(usize) rchunks_exact_mut(usize) windows(usize));
    )*};
}

/// For `chunks` and its kin. A decoy may hide a method that takes `self` in another way, so there are two kinds.
pub mod shared {
    cuts!(&Self);
}

/// See [`shared`].
pub mod exclusive {
    cuts!(&mut Self);
}

/// For `take` and its kin, on what is no iterator.
pub mod adaptors {
    use std::iter::Empty;

    decoys!(__BatchAdaptor, &mut Self, rev() copied() cloned() enumerate() skip(()) take(()) step_by(()) zip(Empty<()>)
        map(fn(())) filter(fn(()) -> bool) filter_map(fn(()) -> Option<()>) flat_map(fn(()) -> Option<()>));
    impl<T> __BatchAdaptor for T {}
}

/// On an iterator no decoy can stand before the standard method, which is known by its result instead.
pub mod iterators {
    pub use std::iter::Iterator as _;
    use std::iter::*;

    use super::{Decoy, IsDecoy, Kind, diverge};

    /// Found first by method lookup.
    pub trait __BatchIterator<T> {
        fn __batch_if_iterator(&self) -> T {
            diverge()
        }

        fn __batch_unless_iterator(&self) -> Decoy {
            Decoy
        }
    }

    /// Found second.
    pub trait __BatchOther<T> {
        fn __batch_if_iterator(&self) -> Empty<&'static ()> {
            empty()
        }

        fn __batch_if_reversible(&self) -> Empty<()> {
            empty()
        }

        fn __batch_unless_iterator(&self) -> T {
            diverge()
        }
    }

    /// `batch!` can also reverse a grid or a `Source` that iterates only forwards, on which the standard `rev` is an error.
    pub trait __BatchReversible<T> {
        fn __batch_if_reversible(&self) -> T {
            diverge()
        }
    }

    impl<T: Iterator> __BatchIterator<T> for &Kind<T> {}
    impl<T: DoubleEndedIterator> __BatchReversible<T> for &Kind<T> {}
    impl<T> __BatchOther<T> for Kind<T> {}

    macro_rules! standard {
        ($($adaptor:ident<$($parameter:ident $(: $bound:ident)?),*>)*) => {$(
            #[diagnostic::do_not_recommend]
            impl<$($parameter $(: $bound)?),*> IsDecoy for $adaptor<$($parameter),*> {}
        )*};
    }

    standard!(Rev<I> Copied<I> Cloned<I> Enumerate<I> Skip<I> Take<I> StepBy<I> Zip<I, J> Map<I, F> Filter<I, F>
        FilterMap<I, F> FlatMap<I, U: IntoIterator, F>);
}
