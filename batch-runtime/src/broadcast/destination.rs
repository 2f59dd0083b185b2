//! Destinations: an array is written element by element, and a scalar is reduced into.
//!
//! The macro writes the same code for both. In the kernel the destination's name stands for the element, or for
//! the partial result, which takes the operators of a reduction.

use std::marker::PhantomData;
use std::ops::DerefMut;

use super::partial::{Finish, NotReduced};
use crate::kernel::SentElement;
use crate::raw::operands::{Elements, ElementsMut, Reduced, Written};
use crate::reduce::extreme::{Best, Extreme, Ties};
use crate::reduce::kind::Accumulator;
use crate::space::receiver::Kind;
use crate::view::lent::Lent;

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
        Written::of(name, self.0)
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
