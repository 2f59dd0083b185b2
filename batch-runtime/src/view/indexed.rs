//! An array that the loop reads at indices which are proved in bounds beforehand.
//!
//! ```text
//! x[i + 1]      becomes      x[Given(i + 1).or(view.index::<Here, 0>(point))]
//! ```
//!
//! The body keeps its own brackets. The view works the index out again and tells the compiler that it is in bounds.
//! Safety rests on the proof here.

use std::marker::PhantomData;

use super::lent::Lent;
use super::read::Read;
use crate::array::lengths::{Deeper, Lengths, Opaque, Outermost, Slice};
use crate::index::expression::Ranges;
use crate::index::listed::{self, AxisBounds, Indices, Listed, Prover};
use crate::nest::Point;

/// An array with the accesses `X`, of whose axes `L` is known.
pub struct Indexed<'a, A: ?Sized, L, X> {
    pub(crate) array: &'a A,
    pub(crate) known: PhantomData<fn() -> (L, X)>,
}

impl<A: ?Sized, L, X> Clone for Indexed<'_, A, L, X> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<A: ?Sized, L, X> Copy for Indexed<'_, A, L, X> {}
impl<A: ?Sized, L, X> super::lent::SharedView for Indexed<'_, A, L, X> {}

impl<'a, A: ?Sized + Outermost> Read<'a, A> {
    /// Lists the accesses to an array. As an inherent method, it is found before [`OtherRead`].
    #[inline(always)]
    pub fn __batch_accesses<X>(self) -> Indexed<'a, A, A::Lengths, X> {
        Indexed { array: self.get(), known: PhantomData }
    }
}

/// Anything else that is indexed keeps its checks.
pub trait OtherRead<'a, A: ?Sized> {
    /// Lists accesses that will not be proved.
    fn __batch_accesses<X>(self) -> Indexed<'a, A, Opaque, X>;
}

impl<'a, A: ?Sized> OtherRead<'a, A> for Read<'a, A> {
    #[inline(always)]
    fn __batch_accesses<X>(self) -> Indexed<'a, A, Opaque, X> {
        Indexed { array: self.get(), known: PhantomData }
    }
}

impl<'a, A: ?Sized, L: Lengths<A, Element: Slice>, X> Indexed<'a, A, L, X> {
    /// Takes in the axis of the elements. As an inherent method, it is found before [`super::NoRows`].
    #[inline(always)]
    pub fn __batch_rows(self) -> Indexed<'a, A, Deeper<L>, X> {
        Indexed { array: self.array, known: PhantomData }
    }
}

impl<A: ?Sized, L, X> super::NoRows for Indexed<'_, A, L, X> {}

/// Leaves alone an array whose elements are not `Vec`s.
pub trait NoRowToLoad {
    /// Does nothing.
    #[inline(always)]
    fn __batch_load_row<Path, const V: usize>(&self, _: Point<'_, V>) {}
}

impl<A: ?Sized, L, X> NoRowToLoad for Indexed<'_, A, L, X> {}

/// An array that is not ndarray's has no second argument for its elements.
pub trait NotRowMajor {
    /// No argument.
    #[inline(always)]
    fn __batch_row_major(&self) {}
}

impl<A: ?Sized, L, X> NotRowMajor for Indexed<'_, A, L, X> {}

/// Without that argument, an element is the one that the array's own brackets have found.
pub trait FoundElement<T: ?Sized> {
    /// Passes it on.
    #[inline(always)]
    fn __batch_element<'e, Path, const V: usize>(&self, found: &'e T, _: Point<'_, V>) -> &'e T {
        found
    }
}

impl<T: ?Sized> FoundElement<T> for Lent<'_, ()> {}
impl<T: ?Sized> FoundElement<T> for super::lent::Reader<'_, ()> {}

impl<A: ?Sized, L: Lengths<A>, X> Prover for Indexed<'_, A, L, X> {
    #[inline(always)]
    fn proves<Access: Listed>(&mut self, ranges: Ranges<'_>) -> Option<bool> {
        if L::RANK == 0 {
            return Some(true);
        }
        let reach = listed::reach::<Access::Indices>(ranges)?;
        Some(listed::is_in_bounds(self, reach, L::RANK.min(Access::Indices::LEN)))
    }
}

impl<A: ?Sized, L: Lengths<A>, X> AxisBounds for Indexed<'_, A, L, X> {
    #[inline(always)]
    fn even(&self) -> usize {
        L::EVEN_AXES
    }

    #[inline(always)]
    fn under(&self, outer: &[i64]) -> (i64, u64) {
        (0, L::len_under(self.array, outer))
    }
}
