//! Inputs, and how they are compared and passed to C.

use std::ffi::c_void;
use std::ptr::null_mut;

use ndarray::{Array, Dimension, IntoDimension};

/// Scattered bytes.
pub fn pixels(len: usize) -> Vec<u8> {
    (1..=len as u64)
        .map(|i| (i.wrapping_mul(i + 7).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8)
        .collect()
}

/// Multiples of 1/256 below 1. Sums of their products are exact, so a regrouped sum equals the plain one.
pub fn values(len: usize) -> Vec<f64> {
    pixels(len).into_iter().map(|level| f64::from(level) / 256.0).collect()
}

pub fn singles(len: usize) -> Vec<f32> {
    values(len).into_iter().map(|value| value as f32).collect()
}

pub fn rows(n: usize) -> Vec<Vec<f64>> {
    values(n * n).chunks(n).map(<[f64]>::to_vec).collect()
}

/// Where the rows of a sparse matrix start, if they have from half of `most` entries up to that.
pub fn row_starts(rows: usize, most: usize) -> Vec<usize> {
    let lengths = pixels(rows + 1).into_iter().map(|level| most - usize::from(level) * most / 512);
    lengths.scan(0, |start, len| Some(std::mem::replace(start, *start + len))).collect()
}

pub fn columns(len: usize, limit: usize) -> Vec<u32> {
    (0..len).map(|at| (at * 7919 % limit) as u32).collect()
}

pub fn array<D: Dimension>(shape: impl IntoDimension<Dim = D>) -> Array<f64, D> {
    let shape = shape.into_dimension();
    Array::from_shape_vec(shape.clone(), values(shape.size())).expect("there is a value for each element")
}

/// The numbers that a result holds.
pub trait Numbers {
    fn numbers(&self) -> Vec<f64>;
}

/// An array and its length, or a number.
#[repr(C)]
pub struct Argument(*mut c_void, usize);

/// What no kernel in C takes has no data.
pub trait AsArgument {
    fn as_argument(&self) -> Argument {
        Argument(null_mut(), 0)
    }

    fn as_written(&mut self) -> Argument {
        Argument(null_mut(), 0)
    }
}

macro_rules! numbers {
    ($($type:ty)*) => {$(
        impl Numbers for $type {
            #[allow(clippy::unnecessary_cast)]
            fn numbers(&self) -> Vec<f64> {
                vec![*self as f64]
            }
        }
    )*};
}

macro_rules! containers {
    ($([$($generics:tt)*] $type:ty,)*) => {$(
        impl<T: Numbers, $($generics)*> Numbers for $type {
            fn numbers(&self) -> Vec<f64> {
                self.iter().flat_map(T::numbers).collect()
            }
        }
    )*};
}

numbers!(u8 u32 usize f32 f64);
containers!([] Vec<T>, [const N: usize] [T; N], [D: Dimension] Array<T, D>,);

impl<T> AsArgument for [T] {
    fn as_argument(&self) -> Argument {
        Argument(self.as_ptr().cast_mut().cast(), self.len())
    }

    fn as_written(&mut self) -> Argument {
        Argument(self.as_mut_ptr().cast(), self.len())
    }
}

impl AsArgument for usize {
    fn as_argument(&self) -> Argument {
        Argument(null_mut(), *self)
    }
}

impl AsArgument for u32 {
    fn as_argument(&self) -> Argument {
        Argument(null_mut(), *self as usize)
    }
}

impl AsArgument for f64 {}
impl<D> AsArgument for Array<f64, D> {}
