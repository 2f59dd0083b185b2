//! Questions that show code to be plain arithmetic, which runs nothing of the user's.
//!
//! Lockstep code must compile whatever the types are, so no answer is a bound. Each folds to a constant.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::Deref;

use crate::types::{TypeOf, diverge};

/// The type of a place, which is neither moved nor borrowed. The pointer is made in dead code.
#[inline(always)]
pub fn type_at<T: ?Sized>(_: Option<*const T>) -> TypeOf<T> {
    TypeOf(PhantomData)
}

macro_rules! is_one_of {
    ($type:ty: $($known:ty)*) => {{
        let id = typeid::of::<$type>();
        false $(|| id == TypeId::of::<$known>() || id == TypeId::of::<&$known>())*
    }};
}

impl<T: ?Sized> TypeOf<T> {
    /// Whether it is `f32` or `f64`, or refers to one. Generic code gets the true answer too.
    #[inline(always)]
    pub fn __batch_is_float(self) -> bool {
        is_one_of!(T: f32 f64)
    }

    /// The same, for any primitive number and for `bool`.
    #[inline(always)]
    pub fn __batch_is_number(self) -> bool {
        is_one_of!(T: f32 f64 usize isize u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 bool)
    }
}

macro_rules! affirm {
    ($question:ident: $([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> TypeOf<$type> {
            /// See [`NotPlain`].
            #[inline(always)]
            pub fn $question(self) -> bool {
                true
            }
        }
    )*};
}

affirm!(__batch_is_indexed_plainly: [T] [T], [T] Vec<T>, [T, const N: usize] [T; N]);
affirm!(__batch_is_sequence: [T] [T], [T] Vec<T>, [T, const N: usize] [T; N]);
affirm!(__batch_has_fixed_length: [T, const N: usize] [T; N]);
affirm!(__batch_is_plain_pointer: [T: ?Sized] &T, [T: ?Sized] &mut T, [T: ?Sized] Box<T>);
affirm!(__batch_can_be_read: [T: Copy] T);
#[cfg(feature = "ndarray")]
affirm!(__batch_is_indexed_plainly: [S: ndarray::RawData<Elem = T>, D, T] ndarray::ArrayBase<S, D, T>, [T, D] ndarray::ArrayRef<T, D>);
#[cfg(feature = "ndarray-0_16")]
affirm!(__batch_is_indexed_plainly: [S: ndarray_0_16::RawData, D] ndarray_0_16::ArrayBase<S, D>);

/// Whether the stack has room for one in each lane.
pub const fn fits_lanes<T>() -> bool {
    size_of::<T>() <= 256
}

/// Whether it has room for the results of all lanes. A frame holds them even if the lanes decline.
pub const fn fits_stack<R>() -> bool {
    size_of::<R>() <= 32 << 10
}

impl<T: Copy> TypeOf<T> {
    /// See [`NotPlain`].
    #[inline(always)]
    pub fn __batch_is_copy(self) -> bool {
        const { fits_lanes::<T>() }
    }

    /// See [`NotPlain`].
    #[inline(always)]
    pub fn __batch_if_copy(self) {}
}

impl<T, const N: usize> TypeOf<[T; N]> {
    /// See [`NotPlain`].
    #[inline(always)]
    pub fn __batch_holds(self, index: i64) -> bool {
        (index as u64) < N as u64
    }
}

impl<T: Deref + ?Sized> TypeOf<T> {
    /// See [`NotPlain`].
    #[inline(always)]
    pub fn __batch_has_own_fields(self) -> bool {
        false
    }
}

/// The answers that are found last.
pub trait NotPlain {
    /// Whether it is an array with this index.
    #[inline(always)]
    fn __batch_holds(&self, _index: i64) -> bool {
        false
    }

    /// Whether its fields are reached without a `Deref`.
    #[inline(always)]
    fn __batch_has_own_fields(&self) -> bool {
        true
    }

    /// Whether indexing it, measuring it and iterating over it have no effect.
    #[inline(always)]
    fn __batch_is_indexed_plainly(&self) -> bool {
        false
    }

    /// Whether it is a slice, a `Vec` or an array.
    #[inline(always)]
    fn __batch_is_sequence(&self) -> bool {
        false
    }

    /// Whether it is an array.
    #[inline(always)]
    fn __batch_has_fixed_length(&self) -> bool {
        false
    }

    /// Whether it is a reference or a `Box`.
    #[inline(always)]
    fn __batch_is_plain_pointer(&self) -> bool {
        false
    }

    /// Whether it is known to be `Copy`, and [`fits_lanes`].
    #[inline(always)]
    fn __batch_is_copy(&self) -> bool {
        false
    }

    /// Starts code that is dead unless it is `Copy`.
    fn __batch_if_copy(&self) -> ! {
        diverge()
    }

    /// Whether a [`LaneValue`] of it can be read.
    #[inline(always)]
    fn __batch_can_be_read(&self) -> bool {
        false
    }
}

impl<T: ?Sized> NotPlain for TypeOf<T> {}

/// A `&mut` is read as a shared reference.
pub trait Reborrows: Sized {
    /// See [`NotPlain`].
    #[inline(always)]
    fn __batch_can_be_read(self) -> bool {
        true
    }
}

impl<T: ?Sized> Reborrows for TypeOf<&mut T> {}

/// A variable's value in one lane, which cannot be moved out of the array of all.
pub struct LaneValue<'a, T>(pub &'a T);

impl<T: Copy> LaneValue<'_, T> {
    /// A copy of it.
    #[inline(always)]
    pub fn __batch_read(self) -> T {
        *self.0
    }

    /// The same, where a `&mut` is to keep its type.
    #[inline(always)]
    pub fn __batch_copy(self) -> T {
        *self.0
    }
}

/// What is found second.
pub trait ReadThrough<R> {
    /// A shared reference in place of a `&mut`.
    fn __batch_read(self) -> R;
}

impl<'a, T: ?Sized> ReadThrough<&'a T> for LaneValue<'a, &mut T> {
    #[inline(always)]
    fn __batch_read(self) -> &'a T {
        self.0
    }
}

/// What is found last.
pub trait NeverRead<T> {
    /// Only gives a type: lockstep has declined before this.
    fn __batch_read(&self) -> T {
        diverge()
    }

    /// Likewise.
    fn __batch_copy(&self) -> T {
        diverge()
    }
}

impl<T> NeverRead<T> for LaneValue<'_, T> {}
