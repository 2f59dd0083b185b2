//! An array that the loop reads at indices which are proved in bounds beforehand.
//!
//! ```text
//! x[i + 1]      becomes      x[Given(i + 1).or(view.index::<Here, 0>(point))]
//! ```
//!
//! The body keeps its own brackets. The view works the index out again and tells the compiler that it is in bounds.

use std::marker::PhantomData;

use super::read::Read;
use super::{Arg, Lent};
use crate::array::lengths::{Deeper, Lengths, Opaque, Outermost, Slice};
use crate::array::nested::load_header;
use crate::index::expression::Ranges;
use crate::index::listed::{self, Accesses, Axes, Checks, Indices, Listed, Member, Prover};
use crate::nest::{Measured, Point, Variables};
use crate::schedule::cuts::Chunk;
use crate::space::Space;

/// An array with the accesses `X`, of whose axes `L` is known.
pub struct Indexed<'a, A: ?Sized, L, X> {
    array: &'a A,
    known: PhantomData<fn() -> (L, X)>,
}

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

impl<'v, 'a, A: ?Sized, L: Lengths<A>, X> Lent<'v, Indexed<'a, A, L, X>> {
    /// The array.
    #[inline(always)]
    pub fn get(&self) -> &'a A {
        self.array
    }

    /// The index on one axis of the access at `Path`, if it is proved.
    #[inline(always)]
    pub fn index<Path, const AXIS: usize, const V: usize>(&self, point: Point<'v, V>) -> Option<i64>
    where
        X: Member<Path>,
    {
        if AXIS >= L::RANK.min(<X::Found as Listed>::Indices::LEN) {
            return None;
        }
        let index = point.proved::<X::Found>()?;
        let len = L::len_under(self.array, &index[..AXIS]);
        // SAFETY: `checks` found this access in bounds over the ranges of the nest that the point is in.
        unsafe { std::hint::assert_unchecked((index[AXIS] as u64) < len) };
        Some(index[AXIS])
    }
}

impl<'v, T, L: Lengths<[Vec<T>]>, X> Lent<'v, Indexed<'_, [Vec<T>], L, X>> {
    /// Loads the header of the row that an access starts with. See [`load_header`].
    #[inline(always)]
    pub fn __batch_load_row<Path, const V: usize>(&self, point: Point<'v, V>)
    where
        X: Member<Path>,
    {
        if let Some(row) = self.index::<Path, 0, V>(point) {
            load_header(&self.array[row as usize][..]);
        }
    }
}

/// Leaves alone an array whose elements are not `Vec`s.
pub trait NoRowToLoad {
    /// Does nothing.
    #[inline(always)]
    fn __batch_load_row<Path, const V: usize>(&self, _: Point<'_, V>) {}
}

impl<A: ?Sized, L, X> NoRowToLoad for Indexed<'_, A, L, X> {}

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

impl<A: ?Sized, L: Lengths<A>, X> Axes for Indexed<'_, A, L, X> {
    #[inline(always)]
    fn even(&self) -> usize {
        L::EVEN_AXES
    }

    #[inline(always)]
    fn under(&self, outer: &[i64]) -> (i64, u64) {
        (0, L::len_under(self.array, outer))
    }
}

// SAFETY: it comes from a `Read`.
unsafe impl<'a, A: ?Sized, L: Lengths<A>, X: Accesses> Arg for Indexed<'a, A, L, X> {
    type Direct = &'a A;
    type Side = ();
    type View = Self;
    const IS_WIDE: bool = L::IS_WIDE;
    const HAS_DOUBT: bool = X::HAS_DOUBT && L::RANK != 0;

    #[inline(always)]
    fn checks<N: Variables, const V: usize>(&mut self, nest: &Measured<N, V>) -> Checks {
        nest.checks::<X>(self)
    }

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, _: &Chunk) -> (&'a A, ()) {
        (self.array, ())
    }

    #[inline(always)]
    fn view(array: &'a A, (): ()) -> Self {
        Self { array, known: PhantomData }
    }
}
