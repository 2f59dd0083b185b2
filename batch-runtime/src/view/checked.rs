//! The tests with which an expansion evaluates, before the loop, what the body may never get to.
//!
//! Each gives `None` if the operation that follows it would panic. Integers, slices and `Option`s have inherent
//! methods, which are found first. For other types, [`Unchecked`] lets the operation go ahead.

use std::collections::VecDeque;
use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo};
use std::rc::Rc;
use std::sync::Arc;

/// Goes on only if a guard holds.
#[inline(always)]
pub fn provided(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// The value of a guard, or `otherwise` if it cannot be evaluated.
#[inline(always)]
pub fn holds(otherwise: bool, guard: impl FnOnce() -> Option<bool>) -> bool {
    guard().unwrap_or(otherwise)
}

/// An operator that can panic.
#[derive(Clone, Copy)]
pub enum Arithmetic {
    /// `+`
    Add,
    /// `-`
    Sub,
    /// `*`
    Mul,
    /// `/` or `%`
    Divide,
    /// `<<` or `>>`
    Shift,
}

/// An integer, or a reference to one.
pub trait Whole {
    /// Its bits, extended.
    fn bits(&self) -> i128;
    /// Whether an operation with an integer of these bits has a result.
    fn allows(&self, operation: Arithmetic, right: i128) -> bool;
}

macro_rules! wholes {
    ($($int:ty)*) => {$(
        impl Whole for $int {
            #[inline(always)]
            fn bits(&self) -> i128 {
                *self as i128
            }

            #[inline(always)]
            fn allows(&self, operation: Arithmetic, right: i128) -> bool {
                match operation {
                    Arithmetic::Add => self.checked_add(right as Self).is_some(),
                    Arithmetic::Sub => self.checked_sub(right as Self).is_some(),
                    Arithmetic::Mul => self.checked_mul(right as Self).is_some(),
                    Arithmetic::Divide => self.checked_div(right as Self).is_some(),
                    Arithmetic::Shift => (0..Self::BITS.into()).contains(&right),
                }
            }
        }
    )*};
}

wholes!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl<I: Whole> Whole for &I {
    #[inline(always)]
    fn bits(&self) -> i128 {
        I::bits(self)
    }

    #[inline(always)]
    fn allows(&self, operation: Arithmetic, right: i128) -> bool {
        I::allows(self, operation, right)
    }
}

/// The two sides of an operator.
pub struct Pair<'a, L, R>(pub &'a L, pub &'a R);

impl<L: Whole, R: Whole> Pair<'_, L, R> {
    /// Whether the operation has a result.
    #[inline(always)]
    pub fn __batch_allow(self, operation: Arithmetic) -> Option<()> {
        provided(self.0.allows(operation, self.1.bits()))
    }
}

/// What is indexed from zero up to a length.
pub trait Table {
    /// That length.
    fn length(&self) -> usize;
}

macro_rules! tables {
    ($($table:ty $(, const $n:ident)?;)*) => {$(
        impl<T $(, const $n: usize)?> Table for $table {
            #[inline(always)]
            fn length(&self) -> usize {
                self.len()
            }
        }
    )*};
}

tables!([T]; Vec<T>; VecDeque<T>; [T; N], const N;);

macro_rules! pointers {
    ($($pointer:ty)*) => {$(
        impl<T: ?Sized + Table> Table for $pointer {
            #[inline(always)]
            fn length(&self) -> usize {
                T::length(self)
            }
        }
    )*};
}

pointers!(&T &mut T Box<T> Rc<T> Arc<T>);

/// What indexes a [`Table`].
pub trait Position {
    /// Whether it is within a table of this length.
    fn is_within(&self, len: usize) -> bool;
}

macro_rules! positions {
    ($($position:ty => |$at:ident, $len:ident| $is_within:expr;)*) => {$(
        impl Position for $position {
            #[inline(always)]
            fn is_within(&self, $len: usize) -> bool {
                let $at = self;
                $is_within
            }
        }
    )*};
}

positions! {
    usize => |at, len| *at < len;
    Range<usize> => |at, len| at.start <= at.end && at.end <= len;
    RangeInclusive<usize> => |at, len| *at.end() < len && *at.start() <= at.end() + 1;
    RangeFrom<usize> => |at, len| at.start <= len;
    RangeTo<usize> => |at, len| at.end <= len;
}

/// A table and an index.
pub struct Lookup<'a, T: ?Sized, K>(pub &'a T, pub &'a K);

impl<T: ?Sized + Table, K: Position> Lookup<'_, T, K> {
    /// Whether the index is in bounds.
    #[inline(always)]
    pub fn __batch_finds(self) -> Option<()> {
        provided(self.1.is_within(self.0.length()))
    }
}

/// The receiver of `unwrap` or `expect`.
pub struct Wrapped<'a, T>(pub &'a T);

macro_rules! wrappers {
    ($(<$($parameter:ident),*> $wrapper:ty => $is_full:ident;)*) => {$(
        impl<$($parameter),*> Wrapped<'_, $wrapper> {
            /// Whether it holds a value.
            #[inline(always)]
            pub fn __batch_is_full(self) -> Option<()> {
                provided(self.0.$is_full())
            }
        }
    )*};
}

wrappers! {
    <T> Option<T> => is_some;
    <T> &Option<T> => is_some;
    <T, E> Result<T, E> => is_ok;
}

/// Lets an operation on other types go ahead.
pub trait Unchecked: Sized {
    /// For [`Pair`].
    #[inline(always)]
    fn __batch_allow(self, _: Arithmetic) -> Option<()> {
        Some(())
    }

    /// For [`Lookup`].
    #[inline(always)]
    fn __batch_finds(self) -> Option<()> {
        Some(())
    }

    /// For [`Wrapped`].
    #[inline(always)]
    fn __batch_is_full(self) -> Option<()> {
        Some(())
    }
}

impl<L, R> Unchecked for Pair<'_, L, R> {}
impl<T: ?Sized, K> Unchecked for Lookup<'_, T, K> {}
impl<T> Unchecked for Wrapped<'_, T> {}
