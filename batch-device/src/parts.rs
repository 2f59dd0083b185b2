//! Structs that stay on the host, such as one of device arrays. The fields that a `#[function]` names go to the
//! device as further arguments.

use std::any::{Any, TypeId};

use crate::capture::{Argument, Capture, Content, Scalars};
use crate::inference::{Slot, unreachable};
use crate::plain::Plain;

/// Reaches some fields deep into a struct.
#[derive(Clone, Copy)]
pub struct Getter {
    /// As in `.grid.dx`.
    pub path: &'static str,
    /// `None` for a struct of another type.
    pub get: fn(&dyn Any) -> Option<Part<'_>>,
}

/// An argument, and its scalars if it is a value.
pub struct Part<'a> {
    pub(crate) argument: Argument<'a>,
    pub(crate) scalars: Vec<u64>,
}

impl<'a> Part<'a> {
    /// For a field that may not be borrowed, as in a packed struct.
    pub fn copied<T: Plain>(value: T) -> Self {
        let argument =
            Argument { type_id: TypeId::of::<T>(), ty: T::device_type, content: Content::Value(&()) };
        Self { argument, scalars: value.scalars() }
    }

    pub fn borrowed(argument: Argument<'a>) -> Self {
        match argument.content {
            Content::Value(value) => Self { argument, scalars: value.scalars() },
            _ => Self { argument, scalars: Vec::new() },
        }
    }
}

impl Getter {
    pub(crate) fn apply<'a>(&self, whole: &Argument<'a>) -> Option<Part<'a>> {
        if let Content::Host(host) = whole.content { (self.get)(host) } else { None }
    }
}

/// What is only passed to functions. Of the traits below, the first that applies to `&&&&&Lent` decides.
/// `BORROWED` tells whether every use is under a `&`.
pub struct Lent<'a, T, const BORROWED: bool>(pub &'a T);

fn on_host<T: Any>(value: &T) -> Argument<'_> {
    Argument { type_id: TypeId::of::<T>(), ty: <()>::device_type, content: Content::Host(value) }
}

pub trait LentCapture<'a, T> {
    fn lend(&self, _: Slot<T>) -> Argument<'a>;
}

impl<'a, T: Capture, const BORROWED: bool> LentCapture<'a, T> for &&&&Lent<'a, T, BORROWED> {
    fn lend(&self, _: Slot<T>) -> Argument<'a> {
        self.0.argument()
    }
}

macro_rules! refused {
    ($($(#[$why:meta])* $name:ident [$($generics:tt)*] $lent:ty;)*) => {$(
        $(#[$why])*
        pub trait $name<'a, T> {
            fn lend(&self, _: Slot<T>) -> Argument<'a>
            where
                T: Capture,
            {
                unreachable()
            }
        }

        impl<'a, $($generics)*> $name<'a, T> for $lent {}
    )*};
}

// These apply only to give the error of any other capture.
refused! {
    /// A collection has no fields to take.
    LentCollection [T: IntoIterator, const BORROWED: bool] &&&Lent<'a, T, BORROWED>;
    /// Nor has text.
    LentText [T: AsRef<str>, const BORROWED: bool] &&Lent<'a, T, BORROWED>;
    /// A function takes fields only through a reference.
    LentValue [T] Lent<'a, T, false>;
}

pub trait LentPointer<'a, T> {
    fn lend(&self, _: Slot<T>) -> Argument<'a>;
}

impl<'a, T: std::ops::Deref<Target: Any + Sized>, const BORROWED: bool> LentPointer<'a, T>
    for &Lent<'a, T, BORROWED>
{
    fn lend(&self, _: Slot<T>) -> Argument<'a> {
        on_host(&**self.0)
    }
}

pub trait LentStruct<'a, T> {
    fn lend(&self, _: Slot<T>) -> Argument<'a>;
}

impl<'a, T: Any> LentStruct<'a, T> for Lent<'a, T, true> {
    fn lend(&self, _: Slot<T>) -> Argument<'a> {
        on_host(self.0)
    }
}
