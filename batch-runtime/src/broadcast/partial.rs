//! The partial result of a scalar destination, which stands where the variable was written.

use std::ops;

use crate::reduce::arithmetic::{Operator, Term, Terms, Total};
use crate::reduce::primitive::{Operation, Primitive};

/// A partial result of `+=` or its kin.
pub trait Finish<T> {
    /// Brings it into the user's variable.
    fn finish_into(self, variable: &mut T);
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

        impl<$($generics)*> Copy for $partial where T: Copy {}

        impl<$($generics)*> Clone for $partial where T: Copy {
            fn clone(&self) -> Self {
                *self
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
