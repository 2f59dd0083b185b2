//! Inferred arithmetic and bitwise reductions, and the choice of any reducer by type.
//!
//! The macro cannot see types, so it writes `(&&Accumulator::of(&s)).kind()` and method lookup picks the kind.
//! A primitive starts from its identity. Any other type starts from its first term, and keeps its order.

#![allow(clippy::extra_unused_type_parameters, reason = "both kinds answer the same call")]

use std::marker::PhantomData;
use std::ops;

use super::Reducer;
use super::extreme::{Extreme, InOrder, PrimitiveLanes};
use super::primitive::{Max, Min, Operation, Primitive, markers};
use crate::one_error::{Never, Once};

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
}

/// The reducers of a primitive type.
pub struct OfPrimitive<T>(PhantomData<T>);
/// The reducers of any other type.
pub struct OfOther<T>(PhantomData<T>);

/// Found first by method lookup.
pub trait PrimitiveKind<T> {
    /// The kind.
    #[inline(always)]
    fn __batch_kind(&self) -> OfPrimitive<T> {
        OfPrimitive(PhantomData)
    }
}

/// Found second.
pub trait OtherKind<T> {
    /// The kind.
    #[inline(always)]
    fn __batch_kind(&self) -> OfOther<T> {
        OfOther(PhantomData)
    }
}

impl<T: Primitive> PrimitiveKind<T> for &Accumulator<T> {}
impl<T> OtherKind<T> for Accumulator<T> {}

impl<T: Primitive> OfPrimitive<T> {
    /// A reduction by operation `O`. The other two parameters are for types that are not primitive.
    #[inline(always)]
    pub fn fold<O: Operation<T>, Apply, Undo>(self, _: PhantomData<(O, Apply, Undo)>) -> Fold<T, O> {
        Fold(PhantomData)
    }

    /// A reduction that may see the incoming value many times, such as `max`.
    #[inline(always)]
    pub fn extreme<F: Fn(T, T) -> T>(self, incoming: &T, pick: F) -> Extreme<T, F, PrimitiveLanes> {
        Extreme::new(*incoming, pick)
    }
}

impl<T: Primitive> OfPrimitive<T> {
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
    /// See [`OfPrimitive::by_method`].
    #[inline(always)]
    pub fn by_method<O, F: Fn(T, T) -> T>(self, incoming: &T, pick: F) -> Extreme<T, F, InOrder>
    where
        T: Clone,
    {
        self.extreme(incoming, pick)
    }

    /// A reduction by the operator that the user wrote.
    #[inline(always)]
    pub fn fold<O, Apply, Undo, K, Out>(self, _: PhantomData<(O, Apply, Undo)>) -> Out
    where
        Apply: Operator<T, Known = K>,
        Undo: Operator<T>,
        K: Once<Seeded<T, Apply, Undo>, Out = Out>,
    {
        K::pass(Seeded(PhantomData))
    }

    /// A reduction that may see the incoming value many times, such as `max`.
    #[inline(always)]
    pub fn extreme<F: Fn(T, T) -> T>(self, incoming: &T, pick: F) -> Extreme<T, F, InOrder>
    where
        T: Clone,
    {
        Extreme::new(incoming.clone(), pick)
    }
}

/// What may be added to a `T`.
#[diagnostic::on_unimplemented(
    message = "`batch!` cannot infer a reduction of `{Self}` terms into a `{T}`",
    note = "convert the term to `{T}`, or write the option `reduce(variable, identity, |a, b| ..)`"
)]
pub trait Term<T> {
    /// The term as a `T`.
    fn into_term(self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T> Term<T> for T {
    #[inline(always)]
    fn into_term(self) -> T {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Term<T> for &T {
    #[inline(always)]
    fn into_term(self) -> T {
        self.clone()
    }
}

/// A reduction of a primitive type.
pub struct Fold<T, O>(PhantomData<fn() -> (T, O)>);
/// Its partial result.
pub struct Total<T, O>(T, PhantomData<fn() -> O>);

impl<T: Primitive, O: Operation<T>> Reducer for Fold<T, O> {
    type Partial = Total<T, O>;
    const EXACT: bool = T::EXACT;
    const LANES: bool = true;

    #[inline(always)]
    fn identity(&self) -> Total<T, O> {
        Total(O::IDENTITY, PhantomData)
    }

    #[inline(always)]
    fn merge(&self, earlier: Total<T, O>, later: Total<T, O>) -> Total<T, O> {
        Total(O::apply(earlier.0, later.0), PhantomData)
    }
}

impl<T: Primitive, O: Operation<T>> Total<T, O> {
    /// `+=` and its kin.
    #[inline(always)]
    pub fn apply(&mut self, term: impl Term<T>) {
        self.0 = O::apply(self.0, term.into_term());
    }

    /// `s = x + s` and its kin.
    #[inline(always)]
    pub fn prepend(&mut self, term: impl Term<T>) {
        self.apply(term);
    }

    /// `-=`.
    #[inline(always)]
    pub fn undo(&mut self, term: impl Term<T>) {
        self.0 = O::undo(self.0, term.into_term());
    }

    /// Brings the result into the user's variable.
    #[inline(always)]
    pub fn finish(self, variable: &mut T) {
        *variable = O::apply(*variable, self.0);
    }
}

/// An operator as the user wrote it, so that a generic type needs no bound that the plain loop does not.
#[diagnostic::on_unimplemented(
    message = "`batch!` cannot infer this reduction of a `{T}`",
    note = "partial results are joined by the same operator, between two `{T}`s; \
            otherwise write the option `reduce(variable, identity, |a, b| ..)`"
)]
pub trait Operator<T> {
    /// For [`Once`].
    type Known;
    /// Whether the term stands to the left of the target.
    const PREPENDS: bool = false;
    /// Applies it to `target`.
    fn apply(target: &mut T, term: T);
}

markers!(
    Unused "Stands for `-=` in a reduction that has none."
    PrimitiveOnly "A spelling that is a reduction only for primitive types."
);

#[diagnostic::do_not_recommend]
impl<T> Operator<T> for Unused {
    type Known = ();

    fn apply(_: &mut T, _: T) {
        unreachable!("the reduction has no such terms");
    }
}

macro_rules! operator {
    ($name:ty, [$($bound:tt)*], $prepends:literal, |$target:ident, $term:ident| $apply:expr) => {
        #[diagnostic::do_not_recommend]
        impl<T: $($bound)*> Operator<T> for $name {
            type Known = ();
            const PREPENDS: bool = $prepends;

            #[inline(always)]
            fn apply($target: &mut T, $term: T) {
                $apply;
            }
        }
    };
}

/// `s += x`, by operation.
pub struct Compound<O>(O);
/// `s = s + x`, by operation.
pub struct Before<O>(O);
/// `s = x + s`, by operation.
pub struct After<O>(O);

macro_rules! checked_first {
    ($($spelling:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, O: Never> Operator<T> for $spelling<O> {
            type Known = ();

            fn apply(_: &mut T, _: T) {}
        }
    )*};
}

checked_first!(Compound Before After);

macro_rules! operators {
    ($($operation:ty: $assign:ident $compound:tt, $plain:ident $op:tt;)*) => {$(
        operator!(Compound<$operation>, [ops::$assign], false, |target, term| *target $compound term);
        operator!(Before<$operation>, [ops::$plain<Output = T> + Clone], false, |target, term| *target = target.clone() $op term);
        operator!(After<$operation>, [ops::$plain<Output = T> + Clone], true, |target, term| *target = term $op target.clone());
    )*};
}

markers!(Difference "`-`, for types that are not primitive.");
operators! {
    super::primitive::Sum: AddAssign +=, Add +;
    Difference: SubAssign -=, Sub -;
    super::primitive::Product: MulAssign *=, Mul *;
    super::primitive::And: BitAndAssign &=, BitAnd &;
    super::primitive::Or: BitOrAssign |=, BitOr |;
    super::primitive::Xor: BitXorAssign ^=, BitXor ^;
}
operator!(Before<Min>, [Ord + Clone], false, |target, term| *target = target.clone().min(term));
operator!(Before<Max>, [Ord + Clone], false, |target, term| *target = target.clone().max(term));
operator!(After<Min>, [Ord + Clone], true, |target, term| *target = term.min(target.clone()));
operator!(After<Max>, [Ord + Clone], true, |target, term| *target = term.max(target.clone()));

type Marker<A, B, C> = PhantomData<fn() -> (A, B, C)>;

/// A reduction of a type whose identity is unknown.
pub struct Seeded<T, Apply, Undo>(Marker<T, Apply, Undo>);

/// Its partial result. The terms of `-=` are summed apart, since the type may have no negation. So are those on the
/// left in `s = a * s * b`, since it may not commute: `Undo` then prepends.
pub struct Terms<T, Apply, Undo> {
    applied: Option<T>,
    undone: Option<T>,
    operators: Marker<(), Apply, Undo>,
}

#[inline(always)]
fn include<T, Apply: Operator<T>>(total: &mut Option<T>, term: Option<T>) {
    match (total, term) {
        (Some(total), Some(term)) => Apply::apply(total, term),
        (total @ None, term) => *total = term,
        (Some(_), None) => {}
    }
}

impl<T, Apply: Operator<T>, Undo: Operator<T>> Reducer for Seeded<T, Apply, Undo> {
    type Partial = Terms<T, Apply, Undo>;
    const EXACT: bool = false;

    #[inline(always)]
    fn identity(&self) -> Self::Partial {
        Terms { applied: None, undone: None, operators: PhantomData }
    }

    #[inline(always)]
    fn merge(&self, mut earlier: Self::Partial, later: Self::Partial) -> Self::Partial {
        include::<T, Apply>(&mut earlier.applied, later.applied);
        match Undo::PREPENDS {
            true => include::<T, Undo>(&mut earlier.undone, later.undone),
            false => include::<T, Apply>(&mut earlier.undone, later.undone),
        }
        earlier
    }
}

impl<T, Apply: Operator<T>, Undo: Operator<T>> Terms<T, Apply, Undo> {
    /// `+=` and its kin.
    #[inline(always)]
    pub fn apply(&mut self, term: impl Term<T>) {
        include::<T, Apply>(&mut self.applied, Some(term.into_term()));
    }

    /// `s = x + s` and its kin.
    #[inline(always)]
    pub fn prepend(&mut self, term: impl Term<T>) {
        match Undo::PREPENDS {
            true => include::<T, Undo>(&mut self.undone, Some(term.into_term())),
            false => self.apply(term),
        }
    }

    /// `-=`.
    #[inline(always)]
    pub fn undo(&mut self, term: impl Term<T>) {
        include::<T, Apply>(&mut self.undone, Some(term.into_term()));
    }

    /// Brings the result into the user's variable.
    #[inline(always)]
    pub fn finish(self, variable: &mut T) {
        if let Some(applied) = self.applied {
            Apply::apply(variable, applied);
        }
        if let Some(undone) = self.undone {
            Undo::apply(variable, undone);
        }
    }
}

macro_rules! copy_whatever_the_parameters {
    ($($name:ident<$($parameter:ident),*>)*) => {$(
        impl<$($parameter),*> Copy for $name<$($parameter),*> {}

        impl<$($parameter),*> Clone for $name<$($parameter),*> {
            fn clone(&self) -> Self {
                *self
            }
        }
    )*};
}

copy_whatever_the_parameters!(Fold<T, O> Seeded<T, Apply, Undo>);
