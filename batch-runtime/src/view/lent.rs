//! A view as the kernel gets it. Safety rests on only the runtime making one.

use std::marker::PhantomData;
use std::ops::Deref;

use crate::nest::point::Brand;

/// A view, lent to one iteration.
///
/// With a plain `&mut`, safe code could put another view in its place, or swap it with that of another array or
/// loop. What the runtime then assumed of it, from the proof made for the first, would be false. Its lifetime
/// is that of the iteration's points, and of no others.
pub struct Lent<'v, V>(pub(crate) &'v mut V, Brand<'v>);

impl<'v, V> Lent<'v, V> {
    #[inline(always)]
    pub(crate) fn new(view: &'v mut V) -> Self {
        Self(view, PhantomData)
    }
}

impl<V> Deref for Lent<'_, V> {
    type Target = V;

    #[inline(always)]
    fn deref(&self) -> &V {
        self.0
    }
}

/// The views of a group of iterations. Only those that are read can be opened.
pub struct Sealed<'v, 'a, V>(pub(crate) &'a V, Brand<'v>);

/// A view that all iterations share, for the lanes of a group.
pub struct Reader<'v, V>(V, Brand<'v>);

/// A view that is only read. It is not exported.
pub trait SharedView: Copy {}

impl SharedView for () {}

impl<'v, 'a, V> Sealed<'v, 'a, V> {
    #[inline(always)]
    pub(crate) fn new(view: &'a V) -> Self {
        Self(view, PhantomData)
    }

    /// A copy of it, which the compiler keeps in registers.
    #[inline(always)]
    pub fn reader(&self) -> Reader<'v, V>
    where
        V: SharedView,
    {
        Reader(*self.0, PhantomData)
    }
}

impl<'v, V: SharedView> Lent<'v, V> {
    /// Likewise.
    #[inline(always)]
    pub fn reader(&self) -> Reader<'v, V> {
        Reader(*self.0, PhantomData)
    }
}

impl<V> Deref for Reader<'_, V> {
    type Target = V;

    #[inline(always)]
    fn deref(&self) -> &V {
        &self.0
    }
}
