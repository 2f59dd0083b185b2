//! Inferred arithmetic and bitwise reductions.
//!
//! A primitive starts from its identity. Any other type starts from its first term, and keeps its order.

use std::any::type_name;
use std::marker::PhantomData;
use std::num::Saturating;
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

impl<T, O: Operation<T>> Default for Total<T, O> {
    #[inline(always)]
    fn default() -> Self {
        Self(O::IDENTITY, PhantomData)
    }
}

impl<T: Primitive, O: Operation<T>> Reducer for Fold<T, O> {
    type Partial = Total<T, O>;
    const EXACT: bool = T::EXACT;
    const LANES: bool = true;

    #[inline(always)]
    fn identity(&self) -> Total<T, O> {
        Total::default()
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
    /// Whether the reduction has any such terms.
    const IS_USED: bool = true;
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
    const IS_USED: bool = false;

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
    /// In their place, if they cannot be regrouped: each term, and whether it is for `Undo`.
    #[expect(clippy::box_collection, reason = "other types pay one word for it")]
    listed: Option<Box<Vec<(T, bool)>>>,
    operators: Marker<(), Apply, Undo>,
}

impl<T, Apply, Undo> Default for Terms<T, Apply, Undo> {
    #[inline(always)]
    fn default() -> Self {
        Self { applied: None, undone: None, listed: None, operators: PhantomData }
    }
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
        Terms::default()
    }

    #[inline(always)]
    fn merge(&self, mut earlier: Self::Partial, later: Self::Partial) -> Self::Partial {
        if let Some(listed) = later.listed.filter(|_| Self::Partial::saturates()) {
            earlier.listed.get_or_insert_default().extend(*listed);
        }
        include::<T, Apply>(&mut earlier.applied, later.applied);
        match Undo::PREPENDS {
            true => include::<T, Undo>(&mut earlier.undone, later.undone),
            false => include::<T, Apply>(&mut earlier.undone, later.undone),
        }
        earlier
    }
}

impl<T, Apply: Operator<T>, Undo: Operator<T>> Terms<T, Apply, Undo> {
    /// Whether `T` is a `Saturating` integer that can move both ways. Method lookup cannot tell so of a generic type,
    /// and its name can. The compiler folds this.
    #[inline(always)]
    fn saturates() -> bool {
        let (wrapper, name) = (type_name::<Saturating<u8>>(), type_name::<T>());
        let integer = name.as_bytes().strip_prefix(&wrapper.as_bytes()[..wrapper.len() - "u8>".len()]);
        integer.is_some_and(|integer| Undo::IS_USED || integer.first() == Some(&b'i'))
    }

    /// Lists a term that cannot be regrouped, and gives any other back.
    #[inline(always)]
    fn unless_listed(&mut self, term: impl Term<T>, is_for_undo: bool) -> Option<T> {
        if !Self::saturates() {
            return Some(term.into_term());
        }
        self.listed.get_or_insert_default().push((term.into_term(), is_for_undo));
        None
    }

    /// `+=` and its kin.
    #[inline(always)]
    pub fn apply(&mut self, term: impl Term<T>) {
        let term = self.unless_listed(term, false);
        include::<T, Apply>(&mut self.applied, term);
    }

    /// `s = x + s` and its kin.
    #[inline(always)]
    pub fn prepend(&mut self, term: impl Term<T>) {
        if !Undo::PREPENDS {
            return self.apply(term);
        }
        let term = self.unless_listed(term, true);
        include::<T, Undo>(&mut self.undone, term);
    }

    /// `-=`.
    #[inline(always)]
    pub fn undo(&mut self, term: impl Term<T>) {
        let term = self.unless_listed(term, true);
        include::<T, Apply>(&mut self.undone, term);
    }

    /// Brings the result into the user's variable.
    #[inline(always)]
    pub fn finish(self, variable: &mut T) {
        if let Some(listed) = self.listed.filter(|_| Self::saturates()) {
            for (term, is_for_undo) in *listed {
                if is_for_undo { Undo::apply(variable, term) } else { Apply::apply(variable, term) }
            }
        }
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
