//! The arrays and scalars of a broadcast, as arguments that move from element to element.
//!
//! Contract: that of [`Operands`]. A layout describes exactly the elements that its operand has borrowed.

use std::marker::PhantomData;
use std::slice;

use super::arg::Arg;
use super::space::Space;
use crate::array::collect::VecKind;
use crate::array::is_number;
use crate::array::placement::Placement;
use crate::array::shape::Layout;
use crate::array::spacing::{Copied, Spacing, user_axes};
use crate::array::user::Array;
use crate::array::walk::Spot;
use crate::index::listed::Checks;
use crate::nest::{Measured, Variables};
use crate::schedule::cuts::Chunk;
use crate::view::lent::Lent;
use crate::view::read::Read;

/// The arguments of a broadcast: one, or a tuple. Each has a number, in the order that `layouts` visits them.
///
/// # Safety
///
/// A layout describes the elements that `seek` leads to, and `IS_FLAT` is true only if all have one axis of step 1.
pub unsafe trait Operands: Arg {
    /// Whether every array is a slice.
    const IS_FLAT: bool = true;

    /// Visits each operand, with its layout if it is an array.
    #[inline(always)]
    fn layouts<'s>(&'s self, visit: &mut impl FnMut(Option<Layout<'s>>)) {
        visit(None);
    }

    /// Tells each operand in turn whether the walk is dense and, if so, the offset at which it starts.
    ///
    /// # Safety
    ///
    /// The answers are those of the walk that the loop then takes, over shapes that fit.
    #[inline(always)]
    unsafe fn settle(&mut self, dense_from: &mut impl FnMut() -> Option<isize>) {
        dense_from();
    }

    /// Moves the view to an element. `number` is that of the first operand, and is moved past the last.
    ///
    /// # Safety
    ///
    /// The spot is of that walk, within the view's chunk.
    #[inline(always)]
    unsafe fn seek<S: Spot>(_view: &mut Self::View, _spot: &S, number: &mut usize) {
        *number += 1;
    }
}

macro_rules! tuples {
    ([$($operand:ident $at:tt)*] $($rest:tt)*) => {
        // SAFETY: it passes every call on to each of its members, in order.
        #[allow(unused_variables)]
        unsafe impl<$($operand: Operands),*> Operands for ($($operand,)*) {
            const IS_FLAT: bool = true $(&& $operand::IS_FLAT)*;

            #[inline(always)]
            fn layouts<'s>(&'s self, visit: &mut impl FnMut(Option<Layout<'s>>)) {
                $(self.$at.layouts(visit);)*
            }

            #[inline(always)]
            unsafe fn settle(&mut self, dense_from: &mut impl FnMut() -> Option<isize>) {
                // SAFETY: the caller's promise.
                $(unsafe { self.$at.settle(dense_from) };)*
            }

            #[inline(always)]
            unsafe fn seek<S: Spot>(view: &mut Self::View, spot: &S, number: &mut usize) {
                // SAFETY: the caller's promise.
                $(unsafe { $operand::seek(&mut view.$at, spot, number) };)*
            }
        }

        tuples!(@ [$($operand $at)*] $($rest)*);
    };
    (@ [$($done:tt)*] $operand:ident $at:tt $($rest:tt)*) => {
        tuples!([$($done)* $operand $at] $($rest)*);
    };
    (@ $done:tt) => {};
}

tuples!([] A0 0 A1 1 A2 2 A3 3 A4 4 A5 5 A6 6 A7 7 A8 8 A9 9 A10 10 A11 11 A12 12 A13 13 A14 14 A15 15);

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
    type Axes: Spacing;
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
            type Kind = VecKind;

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

// SAFETY: the layout is checked to lead to elements of `data`.
unsafe impl<'a, A: Array<Element: 'a>> Elements<'a> for A {
    type Element = A::Element;
    type Axes = Copied;
    type Kind = VecKind;

    #[inline]
    #[track_caller]
    fn elements(&self) -> (*const A::Element, Copied) {
        let (layout, data) = (Placement::of(self), self.data());
        (data.as_ptr().wrapping_add(layout.origin), user_axes::<A>(&layout, data.len()))
    }
}

// SAFETY: and to different ones.
#[diagnostic::do_not_recommend]
unsafe impl<'a, A: Array<Element: 'a>> ElementsMut<'a> for A {
    #[inline]
    #[track_caller]
    fn elements_mut(&mut self) -> (*mut A::Element, Copied) {
        let (layout, data) = (Placement::of(self), self.data_mut());
        let axes = user_axes::<A>(&layout, data.len());
        (data.as_mut_ptr().wrapping_add(layout.origin), axes)
    }
}

/// The way from an element to a part of it. It holds nothing, so it can go to any thread.
pub trait Path<'a, T>: Copy + Sync {
    /// That part.
    type Part: ?Sized + 'a;
    /// Follows it.
    fn follow(self, element: &'a T) -> &'a Self::Part;
}

impl<'a, T: 'a> Path<'a, T> for () {
    type Part = T;

    #[inline(always)]
    fn follow(self, element: &'a T) -> &'a T {
        element
    }
}

impl<'a, T, P: Path<'a, T>, U: ?Sized + 'a, F: Fn(&'a P::Part) -> &'a U + Copy + Sync> Path<'a, T>
    for (P, F)
{
    type Part = U;

    #[inline(always)]
    fn follow(self, element: &'a T) -> &'a U {
        (self.1)(self.0.follow(element))
    }
}

// SAFETY: a scalar has no layout.
unsafe impl<T: ?Sized> Operands for Read<'_, T> {}

/// An array that is read, as an argument.
pub struct ReadEach<'a, T, X, P> {
    name: &'static str,
    origin: *const T,
    axes: X,
    path: P,
    is_dense: bool,
    borrow: PhantomData<&'a T>,
}

impl<'a, T: Sync + 'a, X, P> ReadEach<'a, T, X, P> {
    #[inline(always)]
    #[track_caller]
    pub(crate) fn new<A: ?Sized + Elements<'a, Element = T, Axes = X>>(
        name: &'static str,
        array: &'a A,
        path: P,
    ) -> Self {
        let (origin, axes) = array.elements();
        Self { name, origin, axes, path, is_dense: false, borrow: PhantomData }
    }
}

/// Its current element.
pub struct Current<'a, T, P> {
    origin: *const T,
    path: P,
    is_dense: bool,
    /// `None` outside a broadcast.
    offset: Option<isize>,
    borrow: PhantomData<&'a T>,
}

impl<'a, T, P: Path<'a, T>> Current<'a, T, P> {
    /// The operand.
    #[inline(always)]
    pub fn get(&self) -> &'a P::Part {
        let offset = self.offset.expect("only a broadcast has a current element");
        // SAFETY: `seek` was given the offset of an element.
        let element = unsafe { self.origin.offset(offset) };
        // SAFETY: the array is borrowed for `'a`.
        self.path.follow(unsafe { &*element })
    }

    /// The operand, whose name turned out not to be a constant's.
    #[inline(always)]
    pub fn or_constant<N: ?Sized>(&self, _named: &N) -> &'a P::Part {
        self.get()
    }
}

// SAFETY: `new` requires the elements to be `Sync`, and they are only read.
unsafe impl<'a, T, X: Spacing, P: Path<'a, T>> Arg for ReadEach<'a, T, X, P> {
    type Direct = ();
    type Side = Current<'a, T, P>;
    type View = Current<'a, T, P>;
    const IS_WIDE: bool = is_number::<T>();

    #[inline(always)]
    fn checks<N: Variables, const V: usize>(&mut self, _: &Measured<N, V>) -> Checks {
        if self.is_dense { Checks::Unlisted } else { Checks::All }
    }

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, _: &Chunk) -> ((), Self::Side) {
        (
            (),
            Current {
                origin: self.origin,
                path: self.path,
                is_dense: false,
                offset: None,
                borrow: PhantomData,
            },
        )
    }

    #[inline(always)]
    fn view((): (), current: Self::Side) -> Self::View {
        current
    }

    #[inline(always)]
    unsafe fn enter<S: Space, const PROVEN: bool>(
        view: &mut Self::View,
        _: &S,
        _: &S::Cursor,
        _: u64,
        _: u64,
    ) {
        view.is_dense = PROVEN;
    }
}

// SAFETY: the origin and the axes come from one call of `elements`.
unsafe impl<'a, T, X: Spacing, P: Path<'a, T>> Operands for ReadEach<'a, T, X, P> {
    const IS_FLAT: bool = X::IS_FLAT;

    #[inline(always)]
    fn layouts<'s>(&'s self, visit: &mut impl FnMut(Option<Layout<'s>>)) {
        visit(Some(self.axes.layout(self.name, false)));
    }

    #[inline(always)]
    unsafe fn settle(&mut self, dense_from: &mut impl FnMut() -> Option<isize>) {
        self.is_dense = dense_from().is_some();
    }

    #[inline(always)]
    unsafe fn seek<S: Spot>(view: &mut Self::View, spot: &S, number: &mut usize) {
        view.offset = Some(spot.offset(*number, view.is_dense));
        *number += 1;
    }
}

/// A scalar destination, as an argument and as its view.
pub struct Reduced;

// SAFETY: it holds nothing.
unsafe impl Arg for Reduced {
    type Direct = ();
    type Side = ();
    type View = Self;

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, _: &Chunk) -> ((), ()) {
        ((), ())
    }

    #[inline(always)]
    fn view((): (), (): ()) -> Self {
        Self
    }
}

// SAFETY: it has no layout.
unsafe impl Operands for Reduced {}

/// An array destination, as an argument.
pub struct Written<'a, T, X> {
    name: &'static str,
    origin: *mut T,
    axes: X,
    /// In a dense walk, the offset of its first element. A chunk's elements are then a slice.
    dense_from: Option<isize>,
    borrow: PhantomData<&'a mut T>,
}

impl<T, X> Written<'_, T, X> {
    /// # Safety
    ///
    /// As for what [`ElementsMut`] returns, and the elements are `Send`.
    #[inline(always)]
    pub(super) unsafe fn new(name: &'static str, origin: *mut T, axes: X) -> Self {
        Self { name, origin, axes, dense_from: None, borrow: PhantomData }
    }
}

impl<'a, T: Send + 'a, X> Written<'a, T, X> {
    #[inline(always)]
    #[track_caller]
    pub(crate) fn of<A: ?Sized + ElementsMut<'a, Element = T, Axes = X>>(
        name: &'static str,
        array: &'a mut A,
    ) -> Self {
        let (origin, axes) = array.elements_mut();
        // SAFETY: the promise of `ElementsMut`.
        unsafe { Self::new(name, origin, axes) }
    }
}

/// Its current element.
pub struct CurrentMut<'a, T> {
    /// The chunk's slice and its first position, in a dense walk.
    part: *mut T,
    part_start: usize,
    /// The element at the lowest indices. In a dense walk it is derived from `part`.
    origin: *mut T,
    is_dense: bool,
    /// `None` outside a broadcast.
    element: Option<*mut T>,
    borrow: PhantomData<&'a mut T>,
}

impl<T> Lent<'_, CurrentMut<'_, T>> {
    /// What the destination's name stands for.
    #[inline(always)]
    pub fn open<P>(&mut self, _partial: &mut P) -> &mut T {
        let element = self.element.expect("only a broadcast has a current element");
        // SAFETY: `seek` found an element of this chunk, which no other spot leads to.
        unsafe { &mut *element }
    }

    /// The same, in a minimum or a maximum.
    #[inline(always)]
    pub fn open_best(&mut self, partial: &mut ()) -> &mut T {
        self.open(partial)
    }
}

// SAFETY: the elements are `Send`, and each position of a walk has its own.
unsafe impl<'a, T, X: Spacing> Arg for Written<'a, T, X> {
    type Direct = &'a mut [T];
    type Side = (*mut T, Option<isize>, usize);
    type View = CurrentMut<'a, T>;
    const IS_WIDE: bool = is_number::<T>();

    #[inline(always)]
    fn checks<N: Variables, const V: usize>(&mut self, _: &Measured<N, V>) -> Checks {
        if self.dense_from.is_some() { Checks::Unlisted } else { Checks::All }
    }

    #[inline(always)]
    unsafe fn lend<S: Space>(&self, _: &S, chunk: &Chunk) -> (Self::Direct, Self::Side) {
        let (start, len) = (chunk.start as usize, (chunk.end - chunk.start) as usize);
        let part_offset = self.dense_from.map(|first| first + start as isize);
        let part = match part_offset {
            // SAFETY: in a dense walk, a chunk's elements are adjacent and in order.
            Some(offset) => unsafe { slice::from_raw_parts_mut(self.origin.wrapping_offset(offset), len) },
            None => &mut [],
        };
        (part, (self.origin, part_offset, start))
    }

    #[inline(always)]
    fn view(part: Self::Direct, (origin, part_offset, part_start): Self::Side) -> Self::View {
        let part = part.as_mut_ptr();
        let origin = part_offset.map_or(origin, |offset| part.wrapping_offset(-offset));
        CurrentMut { part, part_start, origin, is_dense: false, element: None, borrow: PhantomData }
    }

    #[inline(always)]
    unsafe fn enter<S: Space, const PROVEN: bool>(
        view: &mut Self::View,
        _: &S,
        _: &S::Cursor,
        _: u64,
        _: u64,
    ) {
        view.is_dense = PROVEN;
    }
}

// SAFETY: the promise made to `new`.
unsafe impl<T, X: Spacing> Operands for Written<'_, T, X> {
    const IS_FLAT: bool = X::IS_FLAT;

    #[inline(always)]
    fn layouts<'s>(&'s self, visit: &mut impl FnMut(Option<Layout<'s>>)) {
        visit(Some(self.axes.layout(self.name, true)));
    }

    #[inline(always)]
    unsafe fn settle(&mut self, dense_from: &mut impl FnMut() -> Option<isize>) {
        self.dense_from = dense_from();
    }

    #[inline(always)]
    unsafe fn seek<S: Spot>(view: &mut Self::View, spot: &S, number: &mut usize) {
        view.element = Some(match view.is_dense || S::IS_FLAT {
            // SAFETY: the walk is dense, and the spot is within the chunk, whose elements are the part.
            true => unsafe { view.part.add(spot.position() - view.part_start) },
            false => view.origin.wrapping_offset(spot.offset(*number, false)),
        });
        *number += 1;
    }
}
