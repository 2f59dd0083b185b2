//! Reading through a pointer that must stay on its thread: an `Rc`, or the guard of a `RefCell`.
//!
//! Where the body only looks through one, the caller follows it, and the loop shares what it points to.

use std::cell::{Ref, RefMut};
use std::ops::Deref;
use std::rc::Rc;

/// A shared place, which may be such a pointer.
pub struct Pointer<'a, P: ?Sized>(pub &'a P);

/// What a pointer `P` leads to.
pub struct Followed<'a, P, T: ?Sized> {
    pointer: &'a P,
    target: SharedPointer<'a, T, [(); 0]>,
}

/// A pointer that threads can share. It has no other trait and no size, so generic code cannot take it for the one that
/// it replaces.
pub struct SharedPointer<'a, T: ?Sized, Tail: ?Sized = [()]>(&'a T, Tail);

impl<T: ?Sized> Deref for SharedPointer<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.0
    }
}

macro_rules! pointers {
    ($(<$($life:lifetime),*> $pointer:ty;)*) => {$(
        impl<'a, $($life,)* T: ?Sized> Pointer<'a, $pointer> {
            /// Follows it. As an inherent method, it is found before [`NoPointer`].
            #[inline(always)]
            pub fn __batch_follow(self) -> Followed<'a, $pointer, T> {
                Followed { pointer: self.0, target: SharedPointer(self.0, []) }
            }
        }

        impl<$($life,)* T: ?Sized> StaysOnItsThread for $pointer {}
    )*};
}

pointers! {
    <> Rc<T>; <'r> &'r Rc<T>; <'r> &'r mut Rc<T>;
    <'g> Ref<'g, T>; <'r, 'g> &'r Ref<'g, T>; <'r, 'g> &'r mut Ref<'g, T>;
    <'g> RefMut<'g, T>; <'r, 'g> &'r RefMut<'g, T>; <'r, 'g> &'r mut RefMut<'g, T>;
}

impl<P: ?Sized + Sync> Pointer<'_, P> {
    /// For a `*` or a `&`, which mean the place itself. This one is tried first, so it also takes a place whose type
    /// is not yet inferred.
    #[inline(always)]
    pub fn __batch_follow_once(self) -> Self {
        self
    }
}

/// Follows a place that is itself such a pointer.
pub trait FollowsOnce<'a, P: Deref> {
    /// Tried second.
    fn __batch_follow_once(self) -> Followed<'a, P, P::Target>;
}

macro_rules! follows_once {
    ($($pointer:ty),*) => {$(
        impl<'a, 'g, T: ?Sized> FollowsOnce<'a, $pointer> for Pointer<'a, $pointer> {
            #[inline(always)]
            fn __batch_follow_once(self) -> Followed<'a, $pointer, T> {
                self.__batch_follow()
            }
        }
    )*};
}

follows_once!(Rc<T>, Ref<'g, T>, RefMut<'g, T>);

/// Leaves any other place as it is.
pub trait NoPointer {
    /// For an index or a method, which go through any number of references.
    fn __batch_follow(&self) -> Self;
    /// Tried last.
    fn __batch_follow_once(&self) -> Self;
}

impl<P: ?Sized> NoPointer for Pointer<'_, P> {
    #[inline(always)]
    fn __batch_follow(&self) -> Self {
        Self(self.0)
    }

    #[inline(always)]
    fn __batch_follow_once(&self) -> Self {
        Self(self.0)
    }
}

#[allow(missing_docs, reason = "they are the methods of `Followed`")]
impl<'a, P: ?Sized> Pointer<'a, P> {
    #[inline(always)]
    pub fn target(&self) -> &'a P {
        self.0
    }

    #[inline(always)]
    pub fn stand_in(&self) -> &'a P {
        self.0
    }

    pub fn pointer_or<'d, D>(&self, decoy: &'d D) -> &'d D {
        decoy
    }

    pub fn reference_or<'d, D>(&self, decoy: &'d D) -> &'d D {
        decoy
    }
}

impl<'a, P, T: ?Sized> Followed<'a, P, T> {
    /// What the loop shares.
    #[inline(always)]
    pub fn target(&self) -> &'a T {
        self.target.0
    }

    /// What it shares if the body needs a pointer, to dereference or to lend.
    #[inline(always)]
    pub fn stand_in(&self) -> &SharedPointer<'a, T> {
        &self.target
    }

    /// The pointer, for dead code that proves that the body calls no method of the pointer itself.
    pub fn pointer_or<D>(&self, _: &D) -> &'a P {
        self.pointer
    }

    /// Likewise, for the methods of a reference to it.
    pub fn reference_or<D>(&self, _: &D) -> &&'a P {
        &self.pointer
    }
}

/// The pointers that are followed. That dead code gives them its own methods, with which a user's would be ambiguous.
pub trait StaysOnItsThread {}

/// What those methods return.
pub struct OfTarget;

/// The result of a call that has found one of them.
#[diagnostic::on_unimplemented(
    message = "this method takes the `Rc` itself, which cannot be shared between threads",
    note = "replace the `Rc` by an `Arc`"
)]
pub trait IsOfTarget {}

#[diagnostic::do_not_recommend]
impl IsOfTarget for OfTarget {}

/// Refuses an inherent method whose `self` is the pointer.
pub fn of_target(_: impl IsOfTarget) {}
