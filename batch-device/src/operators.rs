//! Finds what an operator calls, where an operand is not a primitive.

use std::marker::PhantomData;

use crate::capture::Capture;
use crate::inference::{Definition, Slot, Struct, unreachable};
use crate::plain::{Plain, ScalarType};
use crate::syntax::{BinaryOp, Callee, Expr};

/// How an operator's method takes its operands.
pub enum Form {
    Binary,
    Unary,
    Assigning,
    Comparing,
}

/// Stands for a trait of `std`.
pub trait Symbol {
    const FORM: Form;
}

macro_rules! symbols {
    ($($form:ident: $($name:ident)*;)*) => {
        /// Named as the traits are.
        pub mod symbols {
            $($(
                pub struct $name;

                impl super::Symbol for $name {
                    const FORM: super::Form = super::Form::$form;
                }
            )*)*
        }
    };
}

symbols! {
    Binary: Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr;
    Assigning: AddAssign SubAssign MulAssign DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign ShlAssign ShrAssign;
    Unary: Neg Not;
    Comparing: PartialEq PartialOrd;
}

/// What `#[function]` adds beside an `impl` of an operator: the companion of its form.
pub trait Operator<S, R>: Sized {
    type Output;

    fn binary(self, _: Option<R>) -> Definition<Self::Output> {
        unreachable()
    }

    fn unary(self) -> Definition<Self::Output> {
        unreachable()
    }

    fn assigning(&mut self, _: Option<R>) -> Definition<Self::Output> {
        unreachable()
    }

    fn comparing(&self, _: Option<&R>) -> Definition<Self::Output> {
        unreachable()
    }
}

/// A type whose `==` may compare its scalars and nothing else.
pub trait Equatable {
    const IS_SCALAR: bool = false;

    fn is_structural() -> bool;
}

impl<T: ScalarType> Equatable for T {
    const IS_SCALAR: bool = true;

    fn is_structural() -> bool {
        true
    }
}

macro_rules! equatable {
    ($($container:ty [$($item:ident)*] $($len:ident)?;)*) => {$(
        impl<$($item: Equatable,)* $(const $len: usize)?> Equatable for $container {
            fn is_structural() -> bool {
                $($item::is_structural())&&*
            }
        }
    )*};
}

equatable! { [A; N] [A] N; Option<A> [A]; (A, B) [A B]; (A, B, C) [A B C]; (A, B, C, D) [A B C D]; }

/// Whether the `==` of an enum without fields is the derived one, by trying every pair.
pub fn tells_variants_apart<T: Plain + PartialEq>(count: u64) -> bool {
    let variant = |number| T::take_scalars(&mut || number);
    (0..count).all(|a| (0..count).all(|b| (variant(a) == variant(b)) == (a == b)))
}

/// Of the traits below, the first that applies to `&&&&&Operands` decides. `None` is the primitives' own operator.
pub struct Operands<S, L, R>(PhantomData<(S, L, R)>);

pub fn operands<S, L, R>(_: S, _: Slot<L>, _: Slot<R>) -> Operands<S, L, R> {
    Operands(PhantomData)
}

pub trait MarkedOperator {
    fn overload(&self) -> Option<Callee>;
}

impl<S: Symbol, L: Operator<S, R> + Capture, R> MarkedOperator for &&&&Operands<S, L, R> {
    fn overload(&self) -> Option<Callee> {
        let mut left = L::placeholder();
        let definition = match S::FORM {
            Form::Binary => left.binary(None),
            Form::Unary => left.unary(),
            Form::Assigning => left.assigning(None),
            Form::Comparing => left.comparing(None),
        };
        Some(Slot::NEW.returned_by(definition))
    }
}

pub trait StructuralOperator {
    fn overload(&self) -> Option<Callee>;
}

impl<L: Equatable, R> StructuralOperator for &&&Operands<symbols::PartialEq, L, R> {
    fn overload(&self) -> Option<Callee> {
        (!L::IS_SCALAR && L::is_structural()).then_some(Callee::Builtin("eq"))
    }
}

macro_rules! unmarked {
    ($($name:ident, $operands:ty, $own:ident;)*) => {$(
        /// A warning and no error, since such a loop runs on the CPU.
        pub trait $name<L> {
            #[deprecated = "a GPU cannot call this operator; put `#[function]` on its `impl`, or for `<`, `>` and a \
                            derived `==`, use `match` or compare the fields"]
            fn overload(&self) -> Option<Callee> {
                Some(Callee::UnmarkedOperator(std::any::type_name::<L>()))
            }
        }

        impl<S, L, R> $name<$own> for $operands where $own: Struct {}
    )*};
}

unmarked! {
    UnmarkedLeft, &&Operands<S, L, R>, L;
    UnmarkedRight, &Operands<S, L, R>, R;
}

pub trait PrimitiveOperator {
    fn overload(&self) -> Option<Callee> {
        None
    }
}

impl<S, L, R> PrimitiveOperator for Operands<S, L, R> {}

/// An operation, as a call if it has a callee.
pub fn overloaded(callee: Option<Callee>, operation: Expr) -> Expr {
    match (callee, operation) {
        (Some(callee), Expr::Binary(BinaryOp::Ne, left, right)) => {
            Expr::Not(Box::new(Expr::Call(callee, vec![*left, *right])))
        }
        (Some(callee), Expr::Binary(_, left, right) | Expr::Assign(_, left, right)) => {
            Expr::Call(callee, vec![*left, *right])
        }
        (Some(callee), Expr::Neg(operand) | Expr::Not(operand)) => Expr::Call(callee, vec![*operand]),
        (_, operation) => operation,
    }
}
