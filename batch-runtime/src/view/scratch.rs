//! `local(v)`: scratch that starts as a clone of the outer variable, or of what that borrows.

use std::borrow::BorrowMut;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// The outer variable.
pub struct Outer<'a, T>(pub &'a T);

/// What the outer variable borrows.
pub struct Referent<'a, T: ?Sized>(&'a T);

impl<'a, T: ?Sized> Outer<'a, &mut T> {
    /// What each thread clones.
    #[inline(always)]
    pub fn __batch_model(self) -> Referent<'a, T> {
        Referent(self.0)
    }

    /// What makes that from an exclusive borrow.
    #[inline(always)]
    pub fn __batch_modeller(self) -> fn(&mut T) -> Referent<'_, T> {
        |referent| Referent(referent)
    }
}

/// Found second by method lookup.
pub trait OwnModel<T>: Sized {
    /// The variable itself.
    #[inline(always)]
    fn __batch_model(self) -> Self {
        self
    }

    /// Likewise.
    #[inline(always)]
    fn __batch_modeller(self) -> fn(&mut T) -> Outer<'_, T> {
        |variable| Outer(variable)
    }
}

impl<T> OwnModel<T> for Outer<'_, T> {}

/// A type of which each thread can have a clone.
#[diagnostic::on_unimplemented(
    message = "`local` cannot clone a `{Self}` for each thread",
    note = "derive `Clone` for it, or say how to make one: `local(name = value)`"
)]
pub trait Template: ToOwned {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized + ToOwned> Template for T {}

/// A thread's clone of a variable.
pub struct OwnScratch<T>(T);

/// A thread's clone of what a variable borrows.
pub struct BorrowedScratch<T: ?Sized + ToOwned>(T::Owned, PhantomData<T>);

impl<T> Outer<'_, T> {
    /// Makes a thread's clone.
    #[inline]
    pub fn make(&self) -> OwnScratch<T>
    where
        T: Template<Owned = T>,
    {
        OwnScratch(self.0.to_owned())
    }
}

impl<T: ?Sized> Referent<'_, T> {
    /// Makes a thread's clone.
    #[inline]
    pub fn make(&self) -> BorrowedScratch<T>
    where
        T: Template,
    {
        BorrowedScratch(self.0.to_owned(), PhantomData)
    }
}

impl<T> OwnScratch<T> {
    /// A pointer to what an iteration knows by the variable's name.
    #[inline(always)]
    pub fn open(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T: ?Sized + ToOwned<Owned: BorrowMut<T>>> BorrowedScratch<T> {
    /// Likewise. The name has the type of the variable, so the body passes it on in the same way.
    #[inline(always)]
    pub fn open(&mut self) -> Reference<'_, T> {
        Reference(self.0.borrow_mut())
    }
}

/// A pointer to a `&mut T`.
pub struct Reference<'a, T: ?Sized>(&'a mut T);

impl<'a, T: ?Sized> Deref for Reference<'a, T> {
    type Target = &'a mut T;

    #[inline(always)]
    fn deref(&self) -> &&'a mut T {
        &self.0
    }
}

impl<T: ?Sized> DerefMut for Reference<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
