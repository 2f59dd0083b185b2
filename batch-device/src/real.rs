//! Code that is generic over `f32` and `f64`.

use std::fmt::{Debug, Display};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign};

use crate::plain::ScalarType;

/// Its supertraits let generic code exchange halos, and keep a maximum under `hide_communication`.
pub trait Sealed: batch_halo::__private::Float + batch_halo::__private::Extreme {}

macro_rules! real {
    (constants { $($constant:ident: $doc:literal,)* } methods { $($method:ident($($arg:ident: $ty:ty),*) -> $result:ty;)* }) => {
        /// `f32` or `f64`, with the methods that every device has.
        ///
        /// ```
        /// use batch::device::{Real, function};
        ///
        /// #[function]
        /// fn gaussian<T: Real>(x: T) -> T {
        ///     (T::from_f64(-0.5) * x * x).exp() / (T::from_f64(2.0) * T::PI).sqrt()
        /// }
        ///
        /// assert!((gaussian(0.0_f32).to_f64() - gaussian(0.0_f64)).abs() < 1e-7);
        /// ```
        pub trait Real:
            Sealed + ScalarType + batch_math::Float + Debug + Display + Default + PartialOrd + Neg<Output = Self>
            + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Rem<Output = Self>
            + AddAssign + SubAssign + MulAssign + DivAssign + RemAssign
        {
            /// Zero.
            const ZERO: Self;
            /// One.
            const ONE: Self;
            /// π.
            const PI: Self;
            $(#[doc = $doc] const $constant: Self;)*

            /// The nearest value. Of a constant this needs no `f64` on the device.
            fn from_f64(value: f64) -> Self;
            /// The nearest value.
            fn from_f32(value: f32) -> Self;
            /// The nearest value.
            fn from_usize(value: usize) -> Self;
            /// `self as f64`.
            fn to_f64(self) -> f64;
            /// `self as f32`.
            fn to_f32(self) -> f32;
            $(
                #[doc = concat!("As [`f64::", stringify!($method), "`].")]
                fn $method(self, $($arg: $ty),*) -> $result;
            )*
        }

        real!(f32 { $($constant)* } { $($method($($arg: $ty),*) -> $result;)* });
        real!(f64 { $($constant)* } { $($method($($arg: $ty),*) -> $result;)* });
    };
    ($float:ident { $($constant:ident)* } { $($method:ident($($arg:ident: $ty:ty),*) -> $result:ty;)* }) => {
        impl Sealed for $float {}

        impl Real for $float {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const PI: Self = std::$float::consts::PI;
            $(const $constant: Self = $float::$constant;)*

            #[inline]
            fn from_f64(value: f64) -> Self { value as Self }
            #[inline]
            fn from_f32(value: f32) -> Self { value as Self }
            #[inline]
            fn from_usize(value: usize) -> Self { value as Self }
            #[inline]
            fn to_f64(self) -> f64 { self as f64 }
            #[inline]
            fn to_f32(self) -> f32 { self as f32 }
            $(
                #[inline]
                fn $method(self, $($arg: $ty),*) -> $result { $float::$method(self, $($arg),*) }
            )*
        }
    };
}

real! {
    constants {
        EPSILON: "The distance from one to the next larger value.",
        INFINITY: "Positive infinity.",
        NEG_INFINITY: "Negative infinity.",
        MAX: "The largest finite value.",
        MIN_POSITIVE: "The smallest positive normal value.",
    }
    methods {
        abs() -> Self; signum() -> Self; copysign(sign: Self) -> Self; recip() -> Self;
        min(other: Self) -> Self; max(other: Self) -> Self; clamp(min: Self, max: Self) -> Self;
        floor() -> Self; ceil() -> Self; round() -> Self; trunc() -> Self; fract() -> Self;
        mul_add(factor: Self, term: Self) -> Self; rem_euclid(divisor: Self) -> Self;
        sqrt() -> Self; cbrt() -> Self; hypot(other: Self) -> Self;
        powi(exponent: i32) -> Self; powf(exponent: Self) -> Self;
        exp() -> Self; exp2() -> Self; exp_m1() -> Self;
        ln() -> Self; ln_1p() -> Self; log(base: Self) -> Self; log2() -> Self; log10() -> Self;
        sin() -> Self; cos() -> Self; tan() -> Self; sin_cos() -> (Self, Self);
        asin() -> Self; acos() -> Self; atan() -> Self; atan2(other: Self) -> Self;
        sinh() -> Self; cosh() -> Self; tanh() -> Self;
        to_degrees() -> Self; to_radians() -> Self;
        is_nan() -> bool; is_finite() -> bool; is_infinite() -> bool;
    }
}
