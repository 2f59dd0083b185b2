//! The partial result of a scalar destination, which stands where the variable was written, and what
//! stands in for it beside an array.

use std::marker::PhantomData;
use std::{mem, ops};

use crate::reduce::arithmetic::{Operator, Term, Terms, Total};
use crate::reduce::kind::Operand;
use crate::reduce::primitive::{Operation, Primitive};
use crate::reduce::saturating::{Bounded, Effect, Effects};

/// A partial result of `+=` or its kin.
pub trait Finish<T> {
    /// Brings it into the user's variable.
    fn finish_into(self, variable: &mut T);
}

/// The destination where it is read, on the right of `s = s + x`.
pub struct ReadBack<'a, T>(pub &'a mut T);

/// An element of an array is copied.
pub trait CopyBack<T> {
    /// The element.
    fn __batch_read_back(self) -> T
    where
        T: Copy;
}

impl<T> CopyBack<T> for ReadBack<'_, T> {
    #[inline(always)]
    fn __batch_read_back(self) -> T
    where
        T: Copy,
    {
        *self.0
    }
}

/// Gives a partial the operators of every reduction. The macro has checked that only one kind is used.
macro_rules! stands_for_the_variable {
    (for {$($generics:tt)*} $partial:ty: $plain:ident $method:ident $assign:ident $assign_method:ident $include:ident) => {
        impl<$($generics)*, R: Term<T>> ops::$assign<R> for $partial {
            #[inline(always)]
            fn $assign_method(&mut self, term: R) {
                self.$include(term);
            }
        }

        impl<$($generics)*, R: Term<T>> ops::$plain<R> for $partial {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, term: R) -> Self {
                self.$include(term);
                self
            }
        }
    };
    (for {$($generics:tt)*} $partial:ty) => {
        impl<$($generics)*> Finish<T> for $partial {
            #[inline(always)]
            fn finish_into(self, variable: &mut T) {
                self.finish(variable);
            }
        }

        impl<$($generics)*> ReadBack<'_, $partial> {
            /// Takes the partial, which is assigned next. As an inherent method, it is found before [`CopyBack`].
            #[inline(always)]
            pub fn __batch_read_back(self) -> $partial {
                mem::take(self.0)
            }
        }
    };
    ($partial:ty, $generics:tt) => {
        stands_for_the_variable!(for $generics $partial: Add add AddAssign add_assign apply);
        stands_for_the_variable!(for $generics $partial: Sub sub SubAssign sub_assign undo);
        stands_for_the_variable!(for $generics $partial: Mul mul MulAssign mul_assign apply);
        stands_for_the_variable!(for $generics $partial: BitAnd bitand BitAndAssign bitand_assign apply);
        stands_for_the_variable!(for $generics $partial: BitOr bitor BitOrAssign bitor_assign apply);
        stands_for_the_variable!(for $generics $partial: BitXor bitxor BitXorAssign bitxor_assign apply);
        stands_for_the_variable!(for $generics $partial);
    };
}

stands_for_the_variable!(Total<T, O>, {T: Primitive, O: Operation<T>});
stands_for_the_variable!(Terms<T, Apply, Undo>, {T, Apply: Operator<T>, Undo: Operator<T>});
stands_for_the_variable!(Effects<T, E>, {T: Bounded, E: Effect<T>});

/// `s = x + s`. The operations of primitive types commute.
macro_rules! stands_on_the_right {
    ($plain:ident $method:ident: $($type:ty)*) => {$(
        impl<O: Operation<$type>> ops::$plain<Total<$type, O>> for $type {
            type Output = Total<$type, O>;

            #[inline(always)]
            fn $method(self, mut partial: Self::Output) -> Self::Output {
                partial.apply(self);
                partial
            }
        }
    )*};
}

stands_on_the_right!(Add add: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);
stands_on_the_right!(Mul mul: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);

/// Answers every call that a reduction makes with nothing, for an array of `T`s.
pub struct NotReduced<T>(pub(super) PhantomData<T>);

#[allow(missing_docs, reason = "see `ScalarTarget` and `Accumulator`")]
#[allow(clippy::extra_unused_type_parameters, reason = "both kinds of destination answer the same calls")]
impl<T> NotReduced<T> {
    #[inline(always)]
    pub fn accumulator(&self) -> &Self {
        self
    }

    #[inline(always)]
    pub fn incoming(&self) {}

    #[inline(always)]
    pub fn __batch_kind(&self) -> &Self {
        self
    }

    #[inline(always)]
    pub fn fold<Operators>(&self, _: Operators) {}

    #[inline(always)]
    pub fn by_method<O, F: Fn(Operand, Operand) -> Operand>(&self, (): (), _: F) {}

    #[inline(always)]
    pub fn extreme<F: Fn(T, T) -> T>(&self, (): (), _: F) {}

    #[inline(always)]
    pub fn in_order<F: Fn(T, T) -> T>(&self, (): (), _: F) {}

    #[inline(always)]
    pub fn finish(self, (): ()) {}

    #[inline(always)]
    pub fn replace(self, (): (), (): ()) {}
}
