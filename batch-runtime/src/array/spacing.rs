//! The axes of a broadcast's operand. Safety rests on their being handed on unchanged.

use std::slice;

use super::placement::Placement;
use super::shape::{Layout, MAX_RANK};
use super::user::Array;

/// The lengths and steps of an array's axes.
pub trait Spacing {
    /// Whether there is one axis, of step 1.
    const IS_FLAT: bool = false;
    /// See [`Layout::stretches`].
    #[inline(always)]
    fn stretches(&self) -> bool {
        false
    }
    /// The lengths and the steps.
    fn axes(&self) -> (&[usize], &[isize]);

    /// The layout of an operand with these axes.
    #[inline(always)]
    fn layout(&self, name: &'static str, is_destination: bool) -> Layout<'_> {
        let (shape, steps) = self.axes();
        Layout { name, shape, steps, stretches: self.stretches() && !is_destination, is_destination }
    }
}

/// The length of a slice.
impl Spacing for usize {
    const IS_FLAT: bool = true;

    #[inline(always)]
    fn axes(&self) -> (&[usize], &[isize]) {
        (slice::from_ref(self), &[1])
    }
}

/// Axes that have been copied out of an array.
pub struct Copied {
    pub(crate) shape: [usize; MAX_RANK],
    pub(crate) steps: [isize; MAX_RANK],
    pub(crate) rank: usize,
    stretches: bool,
}

impl Copied {
    #[inline]
    pub(crate) fn new(axes: impl Iterator<Item = (usize, isize)>) -> Self {
        let mut copied = Self { shape: [0; MAX_RANK], steps: [0; MAX_RANK], rank: 0, stretches: false };
        for axis in axes {
            (copied.shape[copied.rank], copied.steps[copied.rank]) = axis;
            copied.rank += 1;
        }
        copied
    }
}

impl Spacing for Copied {
    #[inline(always)]
    fn stretches(&self) -> bool {
        self.stretches
    }

    #[inline(always)]
    fn axes(&self) -> (&[usize], &[isize]) {
        (&self.shape[..self.rank], &self.steps[..self.rank])
    }
}

#[track_caller]
pub(crate) fn user_axes<A: Array>(layout: &Placement, len: usize) -> Copied {
    let axes = layout.axes_within::<A>(len).iter().map(|axis| (axis.len, axis.step));
    Copied { stretches: A::STRETCHES, ..Copied::new(axes) }
}

/// The shape and the strides of one of ndarray's arrays.
impl Spacing for (&[usize], &[isize]) {
    #[inline(always)]
    fn stretches(&self) -> bool {
        true
    }

    #[inline(always)]
    fn axes(&self) -> (&[usize], &[isize]) {
        *self
    }
}
