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
