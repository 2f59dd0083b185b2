//! A view as the kernel gets it.

use std::ops::Deref;

/// A view, lent to one iteration.
///
/// With a plain `&mut`, safe code could put another view in its place, or swap it with that of another array or
/// loop. What the runtime then assumed of it, from the proof made for the first, would be false.
pub struct Lent<'v, V>(pub(crate) &'v mut V);

impl<V> Deref for Lent<'_, V> {
    type Target = V;

    #[inline(always)]
    fn deref(&self) -> &V {
        self.0
    }
}
