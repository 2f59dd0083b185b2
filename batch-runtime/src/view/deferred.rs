//! Shared places that the body uses only under a condition. One behind a lazy pointer is reached only there.

use crate::types::{Inferred, No, Yes};

/// A place that was reached before the loop.
pub struct Eager<'a, T: ?Sized>(&'a T);

/// The way to a place.
pub struct Lazy<F>(F);

impl Inferred<No> {
    /// Takes the way now.
    #[inline(always)]
    pub fn defer<'a, T: ?Sized>(&self, way: impl FnOnce() -> &'a T) -> Eager<'a, T> {
        Eager(way())
    }
}

impl Inferred<Yes> {
    /// Keeps the way.
    #[inline(always)]
    pub fn defer<'a, T: ?Sized + 'a, F: Fn() -> &'a T>(&self, way: F) -> Lazy<F> {
        Lazy(way)
    }
}

impl<'a, T: ?Sized> Eager<'a, T> {
    /// What the loop shares.
    #[inline(always)]
    pub fn place(&self) -> &'a T {
        self.0
    }
}

impl<F> Lazy<F> {
    /// What the loop shares.
    #[inline(always)]
    pub fn place(&self) -> &Self {
        self
    }
}

/// What the loop shares, at a use.
pub struct Forced<'a, T: ?Sized>(pub &'a T);

impl<R, F: Fn() -> R> Forced<'_, Lazy<F>> {
    /// Takes the way. As an inherent method, it is found before [`AlreadyForced`].
    #[inline(always)]
    pub fn __batch_force(self) -> R {
        (self.0.0)()
    }
}

/// Passes any other reference on.
pub trait AlreadyForced<'a, T: ?Sized> {
    /// That reference.
    fn __batch_force(self) -> &'a T;
}

impl<'a, T: ?Sized> AlreadyForced<'a, T> for Forced<'a, T> {
    #[inline(always)]
    fn __batch_force(self) -> &'a T {
        self.0
    }
}

/// What was looked up before the loop, now that the body has got to it.
#[inline(always)]
#[track_caller]
pub fn reached<T>(name: &str, found: Option<T>) -> T {
    match found {
        Some(found) => found,
        None => absent(name),
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn absent(name: &str) -> ! {
    panic!("index out of bounds: an index in `{name}` is outside its array, or cannot be computed")
}

/// A field of an element that may not exist.
#[inline(always)]
pub fn on_demand<'a, T: ?Sized>(name: &'static str, field: Option<&'a T>) -> Lazy<impl Fn() -> &'a T> {
    Lazy(move || reached(name, field))
}

/// The cells of an array in an element that may not exist.
pub struct Perhaps<C>(pub Option<C>);
