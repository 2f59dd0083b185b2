//! `a.len()` or `a.shape()` of a written array. It is asked before the loop, and must not keep the array borrowed.

use std::ops::Deref;

use crate::index::extent::MAX_AXES;

/// What the call returned.
pub struct Answer<T>(pub T);

/// A copy of a borrowed shape.
#[derive(Clone, Copy, PartialEq)]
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

/// What a call returned before the loop, and after it.
pub struct Answers<'a, T>(pub &'a T, pub &'a T);

impl<T: PartialEq> Answers<'_, T> {
    /// Panics unless they are the same, as a method of the user's may look at the elements.
    #[inline(always)]
    #[track_caller]
    pub fn __batch_confirm(self, call: &str) {
        if self.0 != self.1 {
            super::conflict::changed(call);
        }
    }
}

/// Answers that cannot be compared.
pub trait OtherAnswers: Sized {
    /// Does nothing.
    #[inline(always)]
    fn __batch_confirm(self, _call: &str) {}
}

impl<T> OtherAnswers for Answers<'_, T> {}
