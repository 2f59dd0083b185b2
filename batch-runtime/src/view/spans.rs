//! Whether a range lies within a slice. The answer only chooses between two copies of one loop.

use std::ops::Range;

/// An array that an inner loop reads at its counter.
pub struct Spanned<'a, A: ?Sized>(pub &'a A);

impl<T> Spanned<'_, [T]> {
    /// As an inherent method, it is found before that of [`NoSlice`].
    #[inline(always)]
    pub fn __batch_holds<I: Copy + TryInto<usize>>(self, span: &Range<I>) -> bool {
        span.end.try_into().is_ok_and(|end| end <= self.0.len())
    }
}

/// Any other array keeps its checks in both copies.
pub trait NoSlice: Sized {
    /// Leaves the choice to the slices.
    #[inline(always)]
    fn __batch_holds<R>(self, _: &R) -> bool {
        true
    }
}

impl<A: ?Sized> NoSlice for Spanned<'_, A> {}
