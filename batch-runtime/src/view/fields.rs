//! The fields of one element, borrowed together and kept as offsets.
//!
//! There is no `unsafe` here, but `raw::fields` follows these offsets. Safety rests on a layout being made only from
//! borrows that all last as long as that of the element, and lie within it.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::ops::Deref;

use crate::index::listed::{Here, Second};

/// A list of offsets: `(last, (.., ()))`.
pub trait FieldOffsets: Copy + PartialEq {
    /// Whether no `Deref` may lie on the way to a field.
    const IS_DIRECT: bool;
    /// The layout where no element is looked at.
    const UNKNOWN: Self;
}

/// The offset of a field of type `F`.
pub struct Offset<F, const IS_WRITTEN: bool>(usize, PhantomData<fn(F) -> F>);

/// Stands in a layout for a type that implements `Deref`.
#[derive(Clone, Copy, PartialEq)]
pub struct Indirect<Rest>(Rest);

impl<F, const IS_WRITTEN: bool> Copy for Offset<F, IS_WRITTEN> {}

impl<F, const IS_WRITTEN: bool> Clone for Offset<F, IS_WRITTEN> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, const IS_WRITTEN: bool> PartialEq for Offset<F, IS_WRITTEN> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl FieldOffsets for () {
    const IS_DIRECT: bool = true;
    const UNKNOWN: Self = ();
}

impl<Rest: FieldOffsets> FieldOffsets for Indirect<Rest> {
    const IS_DIRECT: bool = false;
    const UNKNOWN: Self = Self(Rest::UNKNOWN);
}

impl<F, const IS_WRITTEN: bool, Rest: FieldOffsets> FieldOffsets for (Offset<F, IS_WRITTEN>, Rest) {
    const IS_DIRECT: bool = Rest::IS_DIRECT;
    const UNKNOWN: Self = (Offset(0, PhantomData), Rest::UNKNOWN);
}

/// A layout that has a field at the end of a path. It cannot be named outside this crate.
pub trait FieldAt<Path> {
    /// The field's type.
    type Field;
    /// Whether it was borrowed mutably.
    const IS_WRITTEN: bool;
    /// Its distance from the start of the element.
    fn offset(&self) -> usize;
}

impl<F, const IS_WRITTEN: bool, Rest> FieldAt<Here> for (Offset<F, IS_WRITTEN>, Rest) {
    type Field = F;
    const IS_WRITTEN: bool = IS_WRITTEN;

    #[inline(always)]
    fn offset(&self) -> usize {
        self.0.0
    }
}

impl<Last, Rest: FieldAt<Path>, Path> FieldAt<Second<Path>> for (Last, Rest) {
    type Field = Rest::Field;
    const IS_WRITTEN: bool = Rest::IS_WRITTEN;

    #[inline(always)]
    fn offset(&self) -> usize {
        self.1.offset()
    }
}

/// The fields that have been borrowed so far, of an element that is borrowed for exactly `'e`.
pub struct Parts<'e, P> {
    start: usize,
    size: usize,
    layout: P,
    borrow: PhantomData<fn(&'e ()) -> &'e ()>,
}

impl Parts<'_, ()> {
    #[inline(always)]
    pub(crate) fn within(start: usize, size: usize) -> Self {
        Self { start, size, layout: (), borrow: PhantomData }
    }
}

impl<'e, P> Parts<'e, P> {
    /// Adds a field that the loop writes.
    #[inline(always)]
    pub fn written<F: Send>(self, field: &'e mut F) -> Parts<'e, (Offset<F, true>, P)> {
        self.with(field)
    }

    /// Adds a field that it only reads.
    #[inline(always)]
    pub fn shared<F: Sync>(self, field: &'e F) -> Parts<'e, (Offset<F, false>, P)> {
        self.with(field)
    }

    #[inline(always)]
    fn with<F, const IS_WRITTEN: bool>(self, field: &F) -> Parts<'e, (Offset<F, IS_WRITTEN>, P)> {
        let Self { start, size, layout, borrow } = self;
        let offset = std::ptr::from_ref(field).addr().wrapping_sub(start);
        let is_inside = crate::index::fits(offset as u64, size_of::<F>() as u64, size as u64);
        assert!(is_inside, "batch: a field lies outside its element");
        Parts { start, size, layout: (Offset(offset, PhantomData), layout), borrow }
    }

    #[inline(always)]
    pub(crate) fn layout(self) -> P {
        self.layout
    }
}

/// A type whose fields are about to be borrowed.
pub struct Holder<T: ?Sized>(PhantomData<T>);

/// Asks for the type of a value.
#[inline(always)]
pub fn holder<T: ?Sized>(_: &T) -> Holder<T> {
    Holder(PhantomData)
}

impl<T: ?Sized + Deref> Holder<T> {
    /// Marks the layout, so that the closure which calls this never runs. As an inherent method, it is found before
    /// [`OwnFields`]. Its result has no values, so rustc does not check the borrows that follow, which would overlap.
    pub fn __batch_enter<'e, P>(self, _: Parts<'e, P>) -> (Parts<'e, Indirect<P>>, Infallible) {
        unreachable!("an indirect layout is not measured")
    }
}

/// A type that has no `Deref` holds its fields itself.
pub trait OwnFields: Sized {
    /// Leaves the layout as it is.
    #[inline(always)]
    fn __batch_enter<'e, P>(self, parts: Parts<'e, P>) -> (Parts<'e, P>, ()) {
        (parts, ())
    }
}

impl<T: ?Sized> OwnFields for Holder<T> {}
