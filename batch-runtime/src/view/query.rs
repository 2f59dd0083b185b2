//! `a.shape()` of a written array, which is asked before the loop and must not keep the array borrowed.

use std::ops::Deref;

use crate::index::extent::MAX_AXES;

/// What the call returned.
pub struct Answer<T>(pub T);

/// A copy of a borrowed shape.
#[derive(Clone, Copy)]
pub struct ShapeCopy {
    lengths: [usize; MAX_AXES],
    rank: usize,
}

impl Deref for ShapeCopy {
    type Target = [usize];

    #[inline(always)]
    fn deref(&self) -> &[usize] {
        &self.lengths[..self.rank]
    }
}

impl Answer<&[usize]> {
    /// Copies a borrowed shape. As an inherent method, it is found before [`OtherAnswer`].
    #[inline]
    #[track_caller]
    pub fn __batch_detach(self) -> ShapeCopy {
        let (mut lengths, rank) = ([0; MAX_AXES], self.0.len());
        assert!(rank <= MAX_AXES, "batch: a written array has at most {MAX_AXES} axes, and this has {rank}");
        lengths[..rank].copy_from_slice(self.0);
        ShapeCopy { lengths, rank }
    }
}

/// Leaves any other answer as it is.
pub trait OtherAnswer<T> {
    /// Unwraps it.
    fn __batch_detach(self) -> T;
}

impl<T> OtherAnswer<T> for Answer<T> {
    #[inline(always)]
    fn __batch_detach(self) -> T {
        self.0
    }
}
