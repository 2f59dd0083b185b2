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
pub struct Lent<'a, T>(pub &'a T);

fn on_host<T: Any>(value: &T) -> Argument<'_> {
    Argument { type_id: TypeId::of::<T>(), ty: <()>::device_type, content: Content::Host(value) }
}

pub trait LentCapture<'a, T> {
    fn lend(&self, _: Slot<T>) -> Argument<'a>;
}

impl<'a, T: Capture> LentCapture<'a, T> for &&&&Lent<'a, T> {
    fn lend(&self, _: Slot<T>) -> Argument<'a> {
        self.0.argument()
    }
}

/// A collection has no fields to take, so it gets the error of any other capture.
pub trait LentCollection<'a, T> {
    fn lend(&self, _: Slot<T>) -> Argument<'a>
    where
        T: Capture,
    {
        unreachable()
    }
}

impl<'a, T: IntoIterator> LentCollection<'a, T> for &&&Lent<'a, T> {}

pub trait LentText<'a, T> {
    fn lend(&self, _: Slot<T>) -> Argument<'a>
    where
        T: Capture,
    {
        unreachable()
    }
}

impl<'a, T: AsRef<str>> LentText<'a, T> for &&Lent<'a, T> {}

pub trait LentPointer<'a, T> {
    fn lend(&self, _: Slot<T>) -> Argument<'a>;
}

impl<'a, T: std::ops::Deref<Target: Any + Sized>> LentPointer<'a, T> for &Lent<'a, T> {
    fn lend(&self, _: Slot<T>) -> Argument<'a> {
        on_host(&**self.0)
    }
}

pub trait LentStruct<'a, T> {
    fn lend(&self, _: Slot<T>) -> Argument<'a>;
}

impl<'a, T: Any> LentStruct<'a, T> for Lent<'a, T> {
    fn lend(&self, _: Slot<T>) -> Argument<'a> {
        on_host(self.0)
    }
}
