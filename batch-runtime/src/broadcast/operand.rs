//! Operands that are read: an array stands for its element, and anything else for itself.
//!
//! ```text
//! p.mass      (&&&&&(&&&&&Place(&p)).classify().field(|p| &p.mass)).classify().finish(..)
//! ```
//!
//! The path becomes an array at the first place that is one, and the fields after that are the element's.

use std::marker::PhantomData;
use std::ops::Deref;

use super::Operands;
use super::collect::NoArray;
use super::elements::{Axes, Elements};
use super::shape::Layout;
use super::walk::Spot;
use crate::arg::Arg;
use crate::arg::read::Read;
use crate::index::listed::Checks;
use crate::nest::{Measured, Variables};
use crate::schedule::cuts::Chunk;
use crate::space::Space;

/// A place that has yet to be classified.
pub struct Place<'a, T: ?Sized>(pub &'a T);

/// A place that is no array.
pub struct Scalar<'a, T: ?Sized>(&'a T);

/// An array, and the way from its element to the operand.
pub struct Each<'a, A: ?Sized, F>(&'a A, F);

/// Tells an array from a scalar. Method lookup on `(&&&&&place)` tries the fewest dereferences first.
pub trait Classify {
    /// A [`Scalar`] or an [`Each`].
    type Class;
    /// Makes it.
    fn __batch_classify(&self) -> Self::Class;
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

macro_rules! arrays {
    ($($receiver:ty => $array:ident $(, $outer:ident -> $inner:ident)*;)*) => {$(
        impl<'a, T: ?Sized $(, $inner: ?Sized + 'a)*> Classify for $receiver
        where
            $($outer: Deref<Target = $inner>,)*
            $array: Elements<'a>,
        {
            type Class = Each<'a, $array, ()>;

            #[inline(always)]
            fn __batch_classify(&self) -> Self::Class {
                let array = self.0;
                $(let array = <$outer as Deref>::deref(array);)*
                Each(array, ())
            }
        }
    )*};
}

arrays! {
    &&&&Place<'a, T> => T;
    &&&Place<'a, T> => U, T -> U;
    &&Place<'a, T> => V, T -> U, U -> V;
    &Place<'a, T> => W, T -> U, U -> V, V -> W;
}

impl<'a, T: ?Sized> Classify for Place<'a, T> {
    type Class = Scalar<'a, T>;

    #[inline(always)]
    fn __batch_classify(&self) -> Scalar<'a, T> {
        Scalar(self.0)
    }
}

impl<'a, A: ?Sized, F: Copy> Classify for Each<'a, A, F> {
    type Class = Self;

    #[inline(always)]
    fn __batch_classify(&self) -> Self {
        Self(self.0, self.1)
    }
}

impl<'a, T: ?Sized> Scalar<'a, T> {
    /// Goes on to a field.
    #[inline(always)]
    pub fn field<U: ?Sized>(self, field: impl FnOnce(&'a T) -> &'a U) -> Place<'a, U> {
        Place(field(self.0))
    }

    /// Makes the argument. `share` checks that it is `Sync`.
    #[inline(always)]
    pub fn finish(
        self,
        _name: &'static str,
        share: impl FnOnce(&'a T) -> Read<'a, T>,
    ) -> (Read<'a, T>, NoArray) {
        (share(self.0), NoArray)
    }
}

/// An element that every thread may read.
#[diagnostic::on_unimplemented(
    message = "the elements of this operand are of type `{Self}`, which cannot be shared between threads",
    note = "use elements that are `Sync`: `Arc` in place of `Rc`, an atomic or a plain value in place of `Cell`"
)]
pub trait SharedElement: Sync {}

#[diagnostic::do_not_recommend]
impl<T: Sync> SharedElement for T {}

impl<'a, A: ?Sized + Elements<'a>, P: Path<'a, A::Element>> Each<'a, A, P> {
    /// Goes on to a field of the element.
    #[inline(always)]
    pub fn field<U: ?Sized + 'a, F: Fn(&'a P::Part) -> &'a U>(self, field: F) -> Each<'a, A, (P, F)> {
        Each(self.0, (self.1, field))
    }

    /// Makes the argument.
    #[inline(always)]
    #[track_caller]
    pub fn finish(
        self,
        name: &'static str,
        _: impl FnOnce(&'a ()) -> Read<'a, ()>,
    ) -> (ReadEach<'a, A::Element, A::Axes, P>, A::Kind)
    where
        A::Element: SharedElement,
    {
        let (origin, axes) = self.0.elements();
        (
            ReadEach { name, origin, axes, path: self.1, is_dense: false, borrow: PhantomData },
            A::Kind::default(),
        )
    }
}

// SAFETY: a scalar has no layout.
unsafe impl<T: ?Sized> Operands for Read<'_, T> {}

impl<T: ?Sized> Read<'_, T> {
    /// The operand, given what its name means in the kernel. A constant is left for the compiler to fold.
    #[inline(always)]
    pub fn or_constant<'n>(&self, named: &'n T) -> &'n T {
        named
    }
}

/// An array that is read, as an argument.
pub struct ReadEach<'a, T, X, P> {
    name: &'static str,
    origin: *const T,
    axes: X,
    path: P,
    is_dense: bool,
    borrow: PhantomData<&'a T>,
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

// SAFETY: `finish` requires the elements to be `Sync`, and they are only read.
unsafe impl<'a, T, X: Axes, P: Path<'a, T>> Arg for ReadEach<'a, T, X, P> {
    type Direct = ();
    type Side = Current<'a, T, P>;
    type View = Current<'a, T, P>;
    const IS_WIDE: bool = crate::array::is_number::<T>();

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
unsafe impl<'a, T, X: Axes, P: Path<'a, T>> Operands for ReadEach<'a, T, X, P> {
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
