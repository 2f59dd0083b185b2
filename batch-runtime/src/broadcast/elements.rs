//! The types that stand for their elements: slices, a user's arrays, and ndarray's.

use std::slice;

use super::collect::Flat;
use super::shape::{Layout, MAX_RANK};
use crate::array::user::{self, Array};

/// The lengths and steps of an array's axes.
pub trait Axes {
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
impl Axes for usize {
    const IS_FLAT: bool = true;

    #[inline(always)]
    fn axes(&self) -> (&[usize], &[isize]) {
        (slice::from_ref(self), &[1])
    }
}

/// Axes that have been copied out of an array.
pub struct Copied {
    pub(super) shape: [usize; MAX_RANK],
    pub(super) steps: [isize; MAX_RANK],
    pub(super) rank: usize,
    stretches: bool,
}

impl Copied {
    #[inline]
    pub(super) fn new(axes: impl Iterator<Item = (usize, isize)>) -> Self {
        let mut copied = Self { shape: [0; MAX_RANK], steps: [0; MAX_RANK], rank: 0, stretches: false };
        for axis in axes {
            (copied.shape[copied.rank], copied.steps[copied.rank]) = axis;
            copied.rank += 1;
        }
        copied
    }
}

impl Axes for Copied {
    #[inline(always)]
    fn stretches(&self) -> bool {
        self.stretches
    }

    #[inline(always)]
    fn axes(&self) -> (&[usize], &[isize]) {
        (&self.shape[..self.rank], &self.steps[..self.rank])
    }
}

/// An array that stands for its elements.
///
/// # Safety
///
/// Every index within the axes leads from the pointer to an element that is borrowed for `'a`. The axes may be
/// used on any thread.
pub unsafe trait Elements<'a> {
    /// The type of an element.
    type Element: 'a;
    /// What describes its axes.
    type Axes: Axes;
    /// What it makes of a new array.
    type Kind: Default;
    /// The element at the lowest indices, and the axes.
    fn elements(&'a self) -> (*const Self::Element, Self::Axes);
}

/// An array that can be a destination.
///
/// # Safety
///
/// As for [`Elements`], with an exclusive borrow, and different indices lead to different elements.
#[diagnostic::on_unimplemented(
    message = "the destination of `broadcast!` is a `{Self}`, whose elements cannot be written",
    note = "borrow it mutably, as with `view_mut()`"
)]
pub unsafe trait ElementsMut<'a>: Elements<'a> {
    /// The element at the lowest indices, and the axes.
    fn elements_mut(&'a mut self) -> (*mut Self::Element, Self::Axes);
}

macro_rules! slices {
    ($($type:ty),*) => {$(
        // SAFETY: it is a slice.
        unsafe impl<'a, T: 'a> Elements<'a> for $type {
            type Element = T;
            type Axes = usize;
            type Kind = Flat;

            #[inline(always)]
            fn elements(&self) -> (*const T, usize) {
                (self.as_ptr(), self.len())
            }
        }

        // SAFETY: likewise.
        unsafe impl<'a, T: 'a> ElementsMut<'a> for $type {
            #[inline(always)]
            fn elements_mut(&mut self) -> (*mut T, usize) {
                let len = self.len();
                (self.as_mut_ptr(), len)
            }
        }
    )*};
}

slices!([T], Vec<T>);

#[track_caller]
fn user_axes<A: Array>(layout: &user::Layout, len: usize) -> Copied {
    let axes = layout.axes_within::<A>(len).iter().map(|axis| (axis.len, axis.step));
    Copied { stretches: A::STRETCHES, ..Copied::new(axes) }
}

// SAFETY: the layout is checked to lead to elements of `data`.
unsafe impl<'a, A: Array<Element: 'a>> Elements<'a> for A {
    type Element = A::Element;
    type Axes = Copied;
    type Kind = Flat;

    #[inline]
    #[track_caller]
    fn elements(&self) -> (*const A::Element, Copied) {
        let (layout, data) = (user::Layout::of(self), self.data());
        (data.as_ptr().wrapping_add(layout.origin), user_axes::<A>(&layout, data.len()))
    }
}

// SAFETY: and to different ones.
#[diagnostic::do_not_recommend]
unsafe impl<'a, A: Array<Element: 'a>> ElementsMut<'a> for A {
    #[inline]
    #[track_caller]
    fn elements_mut(&mut self) -> (*mut A::Element, Copied) {
        let (layout, data) = (user::Layout::of(self), self.data_mut());
        let axes = user_axes::<A>(&layout, data.len());
        (data.as_mut_ptr().wrapping_add(layout.origin), axes)
    }
}

#[cfg(feature = "ndarray")]
mod ndarray_elements {
    use ndarray::{ArrayBase, ArrayRef, Data, DataMut, Dimension};

    use super::{Axes, Elements, ElementsMut};
    use crate::broadcast::collect::Dimensioned;

    impl Axes for (&[usize], &[isize]) {
        #[inline(always)]
        fn stretches(&self) -> bool {
            true
        }

        #[inline(always)]
        fn axes(&self) -> (&[usize], &[isize]) {
            *self
        }
    }

    macro_rules! elements {
        ($type:ty $(, $data:ident)?) => {
            // SAFETY: these are ndarray's own shape and strides.
            unsafe impl<'a, T: 'a, D: Dimension $(, $data: Data<Elem = T>)?> Elements<'a> for $type {
                type Element = T;
                type Axes = (&'a [usize], &'a [isize]);
                type Kind = Dimensioned<D>;

                #[inline]
                fn elements(&'a self) -> (*const T, Self::Axes) {
                    (self.as_ptr(), (self.shape(), self.strides()))
                }
            }

            // SAFETY: an array that can be written has its elements to itself, and none of them twice.
            #[diagnostic::do_not_recommend]
            unsafe impl<'a, T: 'a, D: Dimension $(, $data: DataMut<Elem = T>)?> ElementsMut<'a> for $type {
                #[inline]
                fn elements_mut(&'a mut self) -> (*mut T, Self::Axes) {
                    // A shared array copies its elements here, so its strides are read afterwards.
                    let origin = self.view_mut().as_mut_ptr();
                    (origin, Self::elements(self).1)
                }
            }
        };
    }

    elements!(ArrayBase<S, D>, S);
    elements!(ArrayRef<T, D>);
}
