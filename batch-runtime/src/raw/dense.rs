//! The elements of an ndarray array that is read, as one slice.
//!
//! The array's own brackets follow a pointer and strides about which the compiler knows nothing, so it tests them for
//! each row. In the standard layout, a proved access takes the same element from a slice that is a parameter.
//!
//! Contract: that of [`Arg`]. An element is taken only where `checks` found the layout standard and the index in bounds.

use std::marker::PhantomData;

use super::arg::Arg;
use super::space::Space;
use crate::index::expression::Ranges;
use crate::index::extent::{MAX_AXES, for_each_axis};
use crate::index::listed::{self, Accesses, AxisBounds, Checks, Indices, Listed, Member, Prover};
use crate::nest::{Measured, Point, Variables};
use crate::schedule::cuts::Chunk;
use crate::view::lent::{Lent, Reader, SharedView};

/// An array of `N` axes with the accesses `X`, or its view.
pub struct RowMajor<'a, T, X, const N: usize> {
    /// All its elements, unless it has another layout.
    elements: Option<&'a [T]>,
    shape: [usize; N],
    accesses: PhantomData<fn() -> X>,
}

impl<T: Sync, X, const N: usize> RowMajor<'_, T, X, N> {
    /// # Safety
    ///
    /// The `N` axes lead from `origin` to elements that are shared for this value's lifetime.
    #[inline(always)]
    pub(super) unsafe fn of(origin: *const T, lengths: &[usize], steps: &[isize]) -> Self {
        let (mut shape, mut count, mut is_standard) = ([0; N], 1usize, true);
        for axis in (0..N).rev() {
            shape[axis] = lengths[axis];
            is_standard &= (steps[axis] as usize == count) | (shape[axis] == 1);
            count = count.wrapping_mul(shape[axis]);
        }
        // SAFETY: with these strides, the array's elements are the `count` from its first.
        let elements = is_standard.then(|| unsafe { std::slice::from_raw_parts(origin, count) });
        Self { elements, shape, accesses: PhantomData }
    }
}

impl<T, X, const N: usize> Clone for RowMajor<'_, T, X, N> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, X, const N: usize> Copy for RowMajor<'_, T, X, N> {}

impl<T, X, const N: usize> SharedView for RowMajor<'_, T, X, N> {}

macro_rules! elements {
    ($($holder:ident)*) => {$(
        impl<'v, 'a, T, X, const N: usize> $holder<'v, RowMajor<'a, T, X, N>> {
            /// The element of the access at `Path`, which the array's own brackets have `found`.
            #[inline(always)]
            pub fn __batch_element<'e, Path, const V: usize>(&self, found: &'e T, point: Point<'v, V>) -> &'e T
            where
                X: Member<Path>,
                'a: 'e,
            {
                let is_known = point.has_usual_layouts() && <X::Found as Listed>::Indices::LEN >= N;
                let (true, Some(index)) = (is_known, point.proved::<X::Found>()) else { return found };
                // SAFETY: without them, `checks` has asked for more.
                let elements = unsafe { self.elements.unwrap_unchecked() };
                let mut at = 0usize;
                for_each_axis!(axis < N => at = at.wrapping_mul(self.shape[axis]).wrapping_add(index[axis] as usize));
                // SAFETY: `checks` found that these are all the elements, and this access within the shape.
                unsafe { elements.get_unchecked(at) }
            }
        }
    )*};
}

elements!(Lent Reader);

impl<T, X, const N: usize> Prover for RowMajor<'_, T, X, N> {
    #[inline(always)]
    fn proves<Access: Listed>(&mut self, ranges: Ranges<'_>) -> Option<bool> {
        let reach = listed::reach::<Access::Indices>(ranges)?;
        Some(listed::is_in_bounds(self, reach, N.min(Access::Indices::LEN)))
    }
}

impl<T, X, const N: usize> AxisBounds for RowMajor<'_, T, X, N> {
    #[inline(always)]
    fn even(&self) -> usize {
        N
    }

    #[inline(always)]
    fn under(&self, outer: &[i64]) -> (i64, u64) {
        (0, self.shape[outer.len()] as u64)
    }
}

// SAFETY: the elements are `Sync`, and are shared for the whole loop.
unsafe impl<'a, T, X: Accesses, const N: usize> Arg for RowMajor<'a, T, X, N> {
    type Direct = &'a [T];
    type Side = [usize; N];
    type View = Self;
    const HAS_DOUBT: bool = X::HAS_DOUBT;
    const HAS_STRIDES: bool = true;
    const ENTERS_FREELY: bool = true;

    #[inline(always)]
    fn checks<I: Variables, const V: usize>(&mut self, nest: &Measured<I, V>) -> Checks {
        const { assert!(N <= MAX_AXES) };
        let layout = if self.elements.is_some() { Checks::Unlisted } else { Checks::Strides };
        nest.checks::<X>(self).max(layout)
    }

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, _: &Chunk) -> (&'a [T], [usize; N]) {
        (self.elements.unwrap_or(&[]), self.shape)
    }

    #[inline(always)]
    fn view(elements: &'a [T], shape: [usize; N]) -> Self {
        Self { elements: Some(elements), shape, accesses: PhantomData }
    }
}
