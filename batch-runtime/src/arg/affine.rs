//! A slice that every iteration reads at `K` affine indices, such as `x[i * w + j]` in a grid, or `x[i + k]`.
//!
//! If they are in bounds for every iteration the kernel is told so, and drops its checks.

use std::hint::assert_unchecked;

use super::Arg;
use super::read::Read;
use crate::array::strided::for_each_axis;
use crate::schedule::cuts::Chunk;
use crate::schedule::plan::Needs;
use crate::space::{Counters, Extent, MAX_AXES, Space};

/// The stride of each of `D` counters, and the offset.
type Index<const D: usize> = ([i64; D], i64);

/// The slice, as an argument and as its view.
pub struct Affine<'a, T, const GROUP: usize, const D: usize, const K: usize> {
    slice: &'a [T],
    indices: [Index<D>; K],
    /// Those of the current iteration, where the indices are known to be in bounds.
    counters: Option<Counters>,
}

impl<'a, T> Read<'a, [T]> {
    /// Marks a slice as [`Affine`]. As an inherent method, it is found before [`NotAffine`].
    #[inline(always)]
    pub fn __batch_affine<const GROUP: usize, const D: usize, const K: usize>(
        self,
        indices: [Index<D>; K],
    ) -> Affine<'a, T, GROUP, D, K> {
        const { assert!(D <= MAX_AXES) };
        Affine { slice: self.get(), indices, counters: None }
    }
}

/// Leaves anything that is not a slice as it is.
pub trait NotAffine: Sized {
    /// Passes it on.
    #[inline(always)]
    fn __batch_affine<const GROUP: usize, const D: usize, const K: usize>(self, _: [Index<D>; K]) -> Self {
        self
    }

    /// Does nothing.
    #[inline(always)]
    fn __batch_confirm<const D: usize>(&self, _: usize, _: Index<D>) {}
}

impl<T: ?Sized> NotAffine for Read<'_, T> {}

impl<'a, T, const GROUP: usize, const D: usize, const K: usize> Affine<'a, T, GROUP, D, K> {
    /// The slice.
    #[inline(always)]
    pub fn get(&self) -> &'a [T] {
        self.slice
    }

    /// Tells the compiler that an index is in bounds, in terms of the variables that the body computes it from.
    #[inline(always)]
    #[track_caller]
    pub fn __batch_confirm(&self, at: usize, (strides, offset): Index<D>) {
        let Some(counters) = self.counters else { return };
        let (known, mut index) = (&self.indices[at], 0i64);
        let mut is_same = offset == known.1;
        for_each_axis!(axis < D => {
            is_same &= strides[axis] == known.0[axis];
            index = index.wrapping_add(strides[axis].wrapping_mul(counters[axis]));
        });
        assert!(is_same, "batch: a stride has changed since the loop began");
        // SAFETY: `prepare` found this index in bounds for every iteration.
        unsafe { assert_unchecked((index.wrapping_add(offset) as usize) < self.slice.len()) };
    }
}

/// The lowest and highest value of an index, unless they overflow.
#[inline]
fn reach<const D: usize>((strides, offset): &Index<D>, extent: &Extent) -> Option<(i128, i128)> {
    strides.iter().zip(&extent.axes).try_fold(
        (i128::from(*offset), i128::from(*offset)),
        |(low, high), (&stride, values)| {
            let (first, last) = values.ends();
            let (a, b) = (first.checked_mul(stride.into())?, last.checked_mul(stride.into())?);
            Some((low.checked_add(a.min(b))?, high.checked_add(a.max(b))?))
        },
    )
}

// SAFETY: it comes from a `Read`.
unsafe impl<'a, T, const GROUP: usize, const D: usize, const K: usize> Arg for Affine<'a, T, GROUP, D, K> {
    type Direct = &'a [T];
    type Side = [Index<D>; K];
    type View = Self;
    const IS_WIDE: bool = false;

    #[inline]
    fn prepare<S: Space>(&mut self, space: &S, needs: &mut Needs) {
        let (extent, len) = (Extent::of(space, GROUP), self.slice.len() as i128);
        let is_inside = |index| reach(index, &extent).is_some_and(|(low, high)| low >= 0 && high < len);
        needs.full_checks |= !(extent.rank == D && self.indices.iter().all(is_inside));
    }

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, _: &Chunk) -> (&'a [T], Self::Side) {
        (self.slice, self.indices)
    }

    #[inline(always)]
    fn view(slice: &'a [T], indices: Self::Side) -> Self {
        Self { slice, indices, counters: None }
    }

    #[inline(always)]
    unsafe fn enter<S: Space, const PROVEN: bool>(
        view: &mut Self,
        space: &S,
        cursor: &S::Cursor,
        _: u64,
        offset: u64,
    ) {
        view.counters = if PROVEN { Some(space.counters(GROUP, cursor, offset)) } else { None };
    }
}
