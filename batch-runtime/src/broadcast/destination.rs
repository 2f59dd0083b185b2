//! Destinations: an array is written element by element, and a scalar is reduced into.
//!
//! The macro writes the same code for both. In the kernel the destination's name stands for the element, or for
//! the partial result, which takes the operators of a reduction.

use std::marker::PhantomData;
use std::ops::DerefMut;
use std::slice;

use super::Operands;
use super::elements::{Axes, Elements, ElementsMut};
use super::partial::{Finish, NotReduced};
use super::shape::Layout;
use super::walk::Spot;
use crate::arg::{Arg, Lent};
use crate::index::listed::Checks;
use crate::nest::{Measured, Variables};
use crate::reduce::arithmetic::Accumulator;
use crate::reduce::extreme::{Best, Extreme, Ties};
use crate::schedule::cuts::Chunk;
use crate::space::Space;
use crate::space::receiver::Kind;

/// Tells an array from a scalar. Method lookup on `(&&&&&Kind::of(..))` tries the fewest dereferences first.
pub trait ClassifyDestination<'a, T: ?Sized> {
    /// An [`ArrayTarget`] or a [`ScalarTarget`].
    type Class;
    /// Makes it.
    fn __batch_destination(&self, place: &'a mut T) -> Self::Class;
}

/// A destination that is an array.
pub struct ArrayTarget<'a, A: ?Sized>(&'a mut A);

/// A destination that is not.
pub struct ScalarTarget<'a, T>(&'a mut T);

macro_rules! arrays {
    ($($receiver:ty => $array:ident $(, $outer:ident -> $inner:ident)*;)*) => {$(
        impl<'a, T: ?Sized + 'a $(, $inner: ?Sized + 'a)*> ClassifyDestination<'a, T> for $receiver
        where
            $($outer: DerefMut<Target = $inner>,)*
            $array: Elements<'a>,
        {
            type Class = ArrayTarget<'a, $array>;

            #[inline(always)]
            fn __batch_destination(&self, place: &'a mut T) -> Self::Class {
                $(let place = <$outer as DerefMut>::deref_mut(place);)*
                ArrayTarget(place)
            }
        }
    )*};
}

arrays! {
    &&&&Kind<T> => T;
    &&&Kind<T> => U, T -> U;
    &&Kind<T> => V, T -> U, U -> V;
    &Kind<T> => W, T -> U, U -> V, V -> W;
}

impl<'a, T: 'a> ClassifyDestination<'a, T> for Kind<T> {
    type Class = ScalarTarget<'a, T>;

    #[inline(always)]
    fn __batch_destination(&self, place: &'a mut T) -> Self::Class {
        ScalarTarget(place)
    }
}

/// An element that any thread may write.
#[diagnostic::on_unimplemented(
    message = "`broadcast!` would make elements of type `{Self}`, which cannot go to another thread",
    note = "use elements that are `Send`: `Arc` in place of `Rc`"
)]
pub trait SentElement: Send {}

#[diagnostic::do_not_recommend]
impl<T: Send> SentElement for T {}

type Argument<'a, A> = Written<'a, <A as Elements<'a>>::Element, <A as Elements<'a>>::Axes>;

impl<'a, A: ?Sized + Elements<'a>> ArrayTarget<'a, A> {
    /// The argument, where the expression is no reduction.
    #[inline(always)]
    #[track_caller]
    pub fn array(self, name: &'static str) -> Argument<'a, A>
    where
        A: ElementsMut<'a>,
        A::Element: SentElement,
    {
        let (origin, axes) = self.0.elements_mut();
        // SAFETY: the promise of `ElementsMut`.
        unsafe { Written::new(name, origin, axes) }
    }

    /// The argument, and what stands in for the variable of a reduction.
    #[inline(always)]
    #[track_caller]
    pub fn split(self, name: &'static str) -> (Argument<'a, A>, NotReduced<A::Element>)
    where
        A: ElementsMut<'a>,
        A::Element: SentElement,
    {
        (self.array(name), NotReduced(PhantomData))
    }
}

/// Has no implementation: it carries the error for a scalar destination that is no reduction.
#[diagnostic::on_unimplemented(
    message = "the destination is a `{Self}`, which `broadcast!` takes as a scalar, and this is no reduction",
    note = "reduce with `+=`, `-=`, `*=`, `&=`, `|=`, `^=`, `s = s + ..`, `m = m.min(..)` or `m = m.max(..)`; \
            for the elements of a `[T; N]`, write `a[..]`"
)]
pub trait NeverScalar {}

impl<'a, T> ScalarTarget<'a, T> {
    /// Does not compile.
    pub fn array(self, _: &'static str) -> Written<'a, T, usize>
    where
        T: NeverScalar,
    {
        unreachable!("no type has the trait")
    }

    /// The argument, which is empty, and the variable.
    #[inline(always)]
    pub fn split(self, _: &'static str) -> (Reduced, Self) {
        (Reduced, self)
    }

    /// The type to reduce.
    #[inline(always)]
    pub fn accumulator(&self) -> Accumulator<T> {
        Accumulator::of(self.0)
    }

    /// The incoming value.
    #[inline(always)]
    pub fn incoming(&self) -> &T {
        self.0
    }

    /// Ends a sum or its kin.
    #[inline(always)]
    pub fn finish(self, partial: impl Finish<T>) {
        partial.finish_into(self.0);
    }

    /// Ends a minimum or a maximum.
    #[inline(always)]
    pub fn replace<F: Fn(T, T) -> T, L: Ties<T>>(self, reducer: Extreme<T, F, L>, best: Best<T, L>) {
        *self.0 = reducer.finish(best);
    }
}

/// A scalar destination, as an argument and as its view.
pub struct Reduced;

impl Lent<'_, Reduced> {
    /// What the destination's name stands for.
    #[inline(always)]
    pub fn open<'p, P>(&mut self, partial: &'p mut P) -> &'p mut P {
        partial
    }

    /// The same, in a minimum or a maximum.
    #[inline(always)]
    pub fn open_best<'p, T, L>(&mut self, partial: &'p mut Best<T, L>) -> &'p mut T {
        &mut partial.value
    }
}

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
unsafe impl<'a, T, X: Axes> Arg for Written<'a, T, X> {
    type Direct = &'a mut [T];
    type Side = (*mut T, Option<isize>, usize);
    type View = CurrentMut<'a, T>;
    const IS_WIDE: bool = crate::array::is_number::<T>();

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
unsafe impl<T, X: Axes> Operands for Written<'_, T, X> {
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
