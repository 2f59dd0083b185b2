//! The choice of a reducer by type.
//!
//! The macro cannot see types, so it writes `(&&Accumulator::of(&s)).kind()` and method lookup picks the kind.

#![allow(clippy::extra_unused_type_parameters, reason = "all kinds answer the same calls")]

use std::marker::PhantomData;
use std::num::Saturating;
use std::ops::Deref;

use super::arithmetic::{Fold, Operator, Seeded, Standard};
use super::best::BestBy;
use super::extreme::{Extreme, InOrder, PrimitiveLanes};
use super::picks::Picks;
use super::primitive::{And, Operation, Or, Primitive, Product, Sum, Xor};
use super::saturating::{Bounded, Effects, Scale, Slide};
use crate::one_error::Once;

/// The type of a variable that is reduced into.
pub struct Accumulator<T>(PhantomData<fn() -> T>);

impl<T> Accumulator<T> {
    /// That of this variable.
    #[inline(always)]
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }

    /// That of the place in an array which `path` leads to. It is not called.
    #[inline(always)]
    pub fn within<A: ?Sized>(_: &A, _path: impl FnOnce(&A) -> &T) -> Self {
        Self(PhantomData)
    }

    /// A reduction by a function that is called `min` or `max`, and may be anything.
    #[inline(always)]
    pub fn picks<F: Fn(T, T) -> T>(&self, pick: F) -> Picks<T, F> {
        Picks::new(pick)
    }
}

/// The reducers of a primitive type.
pub struct OfPrimitive<T>(PhantomData<T>);
/// The reducers of any other type.
pub struct OfOther<T>(PhantomData<T>);

/// The reducers of a `Saturating` integer: its own sums and products, and otherwise those of any type.
pub struct OfSaturating<T>(OfOther<T>);

/// Found first by method lookup.
pub trait PrimitiveKind<T> {
    /// The kind.
    #[inline(always)]
    fn __batch_kind(&self) -> OfPrimitive<T> {
        OfPrimitive(PhantomData)
    }
}

/// Found second.
pub trait SaturatingKind<T> {
    /// The kind.
    #[inline(always)]
    fn __batch_kind(&self) -> OfSaturating<T> {
        OfSaturating(OfOther(PhantomData))
    }
}

/// Found last.
pub trait OtherKind<T> {
    /// The kind.
    #[inline(always)]
    fn __batch_kind(&self) -> OfOther<T> {
        OfOther(PhantomData)
    }
}

impl<T: Primitive> PrimitiveKind<T> for &Accumulator<T> {}
impl<T> SaturatingKind<Saturating<T>> for &&Accumulator<Saturating<T>> where Saturating<T>: Bounded {}
impl<T> OtherKind<T> for Accumulator<T> {}

impl<T: Primitive> OfPrimitive<T> {
    /// A reduction by operation `O`. `Apply` is how the user spelt it.
    #[inline(always)]
    pub fn fold<O: Operation<T>, Apply: Standard<T>, Undo>(
        self,
        _: PhantomData<(O, Apply, Undo)>,
    ) -> Fold<T, O> {
        Fold::default()
    }

    /// A reduction that may see the incoming value many times, such as `max`.
    #[inline(always)]
    pub fn extreme<F: Fn(T, T) -> T>(self, incoming: &T, pick: F) -> Extreme<T, F, PrimitiveLanes> {
        Extreme::new(*incoming, pick)
    }

    /// `extreme`, where `pick` may be the user's own.
    #[inline(always)]
    pub fn in_order<F: Fn(T, T) -> T>(self, incoming: &T, pick: F) -> Extreme<T, F, InOrder> {
        Extreme::new(*incoming, pick)
    }

    /// `m = m.max(x)`. See [`Self::by_method`] for `pick`.
    #[inline(always)]
    pub fn picks_by_method<O: Operation<T>, F: Fn(Operand, Operand) -> Operand>(
        self,
        _pick: F,
    ) -> Fold<T, O> {
        Fold::default()
    }

    /// `m = std::cmp::max(m, x)`.
    #[inline(always)]
    pub fn picks_by_function<O: Operation<T>, F: Fn(T, T) -> T>(self, _pick: F) -> Fold<T, O> {
        Fold::default()
    }

    /// `if x > m { m = x }`. See [`BestBy::new`].
    #[inline(always)]
    pub fn by_test<F: Fn(T, T) -> bool + Clone, A: Fn(T, T) -> bool>(
        self,
        incoming: &T,
        beats: F,
        _are_incomparable: A,
    ) -> Extreme<T, impl Fn(T, T) -> T + Clone + use<T, F, A>, PrimitiveLanes> {
        self.extreme(incoming, move |earlier, later| if beats(later, earlier) { later } else { earlier })
    }

    /// `extreme`, where `pick` calls the method `min` or `max`. It is not run, and does not get a `T`: the
    /// variable may so far be just some float, on which no method can be called.
    #[inline(always)]
    pub fn by_method<O: Operation<T>, F: Fn(Operand, Operand) -> Operand>(
        self,
        incoming: &T,
        _pick: F,
    ) -> Extreme<T, impl Fn(T, T) -> T + Clone + use<T, O, F>, PrimitiveLanes> {
        self.extreme(incoming, O::apply)
    }
}

/// Stands for a primitive in a call of `min` or `max`.
pub type Operand = f64;

impl<T> OfOther<T> {
    /// See [`OfPrimitive::in_order`].
    #[inline(always)]
    pub fn in_order<F: Fn(T, T) -> T>(&self, incoming: &T, pick: F) -> Extreme<T, F, InOrder>
    where
        T: Clone,
    {
        self.extreme(incoming, pick)
    }

    /// See [`OfPrimitive::picks_by_method`].
    #[inline(always)]
    pub fn picks_by_method<O, F: Fn(T, T) -> T>(&self, pick: F) -> Picks<T, F> {
        Picks::new(pick)
    }

    /// See [`OfPrimitive::picks_by_function`].
    #[inline(always)]
    pub fn picks_by_function<O, F: Fn(T, T) -> T>(&self, pick: F) -> Picks<T, F> {
        Picks::new(pick)
    }

    /// See [`OfPrimitive::by_test`].
    #[inline(always)]
    pub fn by_test<F: Fn(T, T) -> bool, A: Fn(T, T) -> bool>(
        &self,
        incoming: &T,
        beats: F,
        are_incomparable: A,
    ) -> BestBy<T, (), F, A>
    where
        T: Clone,
    {
        BestBy::new(incoming, (), beats, are_incomparable)
    }

    /// See [`OfPrimitive::by_method`].
    #[inline(always)]
    pub fn by_method<O, F: Fn(T, T) -> T>(&self, incoming: &T, pick: F) -> Extreme<T, F, InOrder>
    where
        T: Clone,
    {
        self.extreme(incoming, pick)
    }

    /// A reduction by the operator that the user wrote.
    #[inline(always)]
    pub fn fold<O, Apply, Undo, K, Out>(&self, _: PhantomData<(O, Apply, Undo)>) -> Out
    where
        Apply: Operator<T, Known = K>,
        Undo: Operator<T>,
        K: Once<Seeded<T, Apply, Undo>, Out = Out>,
    {
        K::pass(Seeded::default())
    }

    /// A reduction that may see the incoming value many times, such as `max`.
    #[inline(always)]
    pub fn extreme<F: Fn(T, T) -> T>(&self, incoming: &T, pick: F) -> Extreme<T, F, InOrder>
    where
        T: Clone,
    {
        Extreme::new(incoming.clone(), pick)
    }
}

/// An operation on `Saturating` integers.
pub trait Saturates<T> {
    /// Its reducer.
    type Reducer<Apply, Undo>: Default;
}

macro_rules! saturates {
    ($($($operation:ty),* => $reducer:ty;)*) => {$($(
        impl<T: Bounded> Saturates<T> for $operation {
            type Reducer<Apply, Undo> = $reducer;
        }
    )*)*};
}

saturates! {
    Sum => Effects<T, Slide>;
    Product => Effects<T, Scale>;
    And, Or, Xor => Seeded<T, Apply, Undo>;
}

impl<T> OfSaturating<T> {
    /// See [`OfOther::fold`].
    #[inline(always)]
    pub fn fold<O: Saturates<T>, Apply: Operator<T>, Undo>(
        &self,
        _: PhantomData<(O, Apply, Undo)>,
    ) -> O::Reducer<Apply, Undo> {
        Default::default()
    }
}

impl<T> Deref for OfSaturating<T> {
    type Target = OfOther<T>;

    #[inline(always)]
    fn deref(&self) -> &OfOther<T> {
        &self.0
    }
}
