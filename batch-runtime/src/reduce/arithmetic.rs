//! Inferred arithmetic and bitwise reductions.
//!
//! A primitive starts from its identity. Any other type starts from its first term, and keeps its order.

use std::marker::PhantomData;
use std::ops;

use super::Reducer;
use super::primitive::{Operation, Primitive, markers};
use crate::one_error::Never;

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
    IntegersOnly "`wrapping_add` and its kin, which are the standard ones only for integers."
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

/// A spelling that means the standard operation for the primitive type `T`.
#[diagnostic::on_unimplemented(
    message = "`batch!` cannot infer a reduction by a method that a `{T}` gets from a trait of your own",
    note = "if it is associative, write the option `reduce(variable, identity, |a, b| ..)`; otherwise use a plain `for`"
)]
pub trait Standard<T> {}

macro_rules! standard {
    ($($spelling:ident)*, $($integer:ty)*) => {
        $(#[diagnostic::do_not_recommend] impl<T, O> Standard<T> for $spelling<O> {})*
        $(#[diagnostic::do_not_recommend] impl Standard<$integer> for IntegersOnly {})*
    };
}

standard!(Compound Before After, u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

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

macro_rules! stateless {
    ($($name:ident<$($parameter:ident),*>)*) => {$(
        impl<$($parameter),*> Copy for $name<$($parameter),*> {}

        impl<$($parameter),*> Clone for $name<$($parameter),*> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($parameter),*> Default for $name<$($parameter),*> {
            #[inline(always)]
            fn default() -> Self {
                Self(PhantomData)
            }
        }
    )*};
}

stateless!(Fold<T, O> Seeded<T, Apply, Undo>);
