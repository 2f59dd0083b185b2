//! The maths functions of `batch-loops`. Use them as `batch::math`, which has the manual.
//!
//! They are scalar code that LLVM vectorises once it is inlined in a loop. So they have no tables, and no branch
//! but a choice between two values; `trig` has the one exception. They round by adding a large number and move
//! integers through a float's bits, since casts saturate and `round` is a call on baseline x86-64.

#![forbid(unsafe_code)]
// `any` is the source that both widths share, and each compiles it with its own `F`.
#![allow(clippy::duplicate_mod)]

mod double;
mod single;

/// The coefficients, which GPU kernels share.
#[doc(hidden)]
pub mod constants {
    pub use crate::double::constants as double;
    pub use crate::single::constants as single;
}

/// Whether every CPU that this build runs on has a fused multiply-add.
const ALWAYS_FUSED: bool = cfg!(any(target_feature = "fma", target_arch = "aarch64"));

/// `f32` or `f64`.
///
/// It has no methods, so it can stand beside another bound that has `exp` or `sin`.
#[diagnostic::on_unimplemented(message = "`batch::math` takes `f32` or `f64`, not `{Self}`")]
pub trait Float: Copy + sealed::Sealed {}

impl Float for f32 {}
impl Float for f64 {}

macro_rules! functions {
    (
        public { $($(#[$doc:meta])* $public:ident($($public_arg:ident),*);)* }
        hidden { $($(#[$hidden_doc:meta])* $hidden:ident($hidden_arg:ident);)* }
    ) => {
        $(
            $(#[$doc])*
            #[inline(always)]
            #[must_use]
            pub fn $public<T: Float>($($public_arg: T),*) -> T {
                forms::$public::<ALWAYS_FUSED, T>($($public_arg),*)
            }
        )*

        functions!(forms $($(#[$doc])* $public($($public_arg),*);)* $($(#[$hidden_doc])* $hidden($hidden_arg);)*);
    };
    (forms $($(#[$doc:meta])* $name:ident($($arg:ident),*);)*) => {
        /// The functions for a caller that knows its CPU, as in `exp::<true, _>(x)`.
        ///
        /// `FUSED` forms are right anywhere, but slow in code that is not compiled for a fused multiply-add.
        #[doc(hidden)]
        pub mod forms {
            use crate::Float;
            use crate::sealed::Width;

            $(
                $(#[$doc])*
                #[inline(always)]
                pub fn $name<const FUSED: bool, T: Float>($($arg: T),*) -> T {
                    T::MathWidth::$name::<FUSED>($($arg),*)
                }
            )*

            /// Whether the `_moderate` functions give the full ones' bits. Elsewhere their result means nothing.
            #[inline(always)]
            pub fn is_moderate<T: Float>(x: T) -> bool {
                T::MathWidth::is_moderate(x)
            }
        }

        mod sealed {
            /// The functions are one step away, or their names would be in scope wherever `Float` is a bound.
            pub trait Sealed: Sized {
                type MathWidth: Width<Self>;
            }

            pub trait Width<T> {
                $(fn $name<const FUSED: bool>($($arg: T),*) -> T;)*
                fn is_moderate(x: T) -> bool;
            }

            functions!(width f32 single $($name($($arg),*))*);
            functions!(width f64 double $($name($($arg),*))*);
        }
    };
    (width $float:ident $module:ident $($name:ident($($arg:ident),*))*) => {
        impl Sealed for $float {
            type MathWidth = Self;
        }

        impl Width<$float> for $float {
            $(
                #[inline(always)]
                fn $name<const FUSED: bool>($($arg: $float),*) -> $float {
                    crate::$module::any::$name::<FUSED>($($arg),*)
                }
            )*

            #[inline(always)]
            fn is_moderate(x: $float) -> bool {
                crate::$module::any::is_moderate(x)
            }
        }
    };
}

functions! {
    public {
        /// e to the power `x`.
        exp(x);
        /// 2 to the power `x`.
        exp2(x);
        /// `exp(x) - 1`, accurate near zero too.
        exp_m1(x);
        /// The natural logarithm.
        ln(x);
        /// `ln(1 + x)`, accurate near zero too.
        ln_1p(x);
        /// The logarithm to base 2.
        log2(x);
        /// The logarithm to base 10.
        log10(x);
        /// `x` to the power `y`.
        powf(x, y);
        /// The cube root.
        cbrt(x);
        /// The sine of `x` radians.
        sin(x);
        /// The cosine of `x` radians.
        cos(x);
        /// The tangent of `x` radians.
        tan(x);
        /// The angle of the point (`x`, `y`), from -π to π.
        atan2(y, x);
        /// The hyperbolic tangent.
        tanh(x);
        /// The error function.
        erf(x);
        /// The gamma function, which is (`x` - 1)! at positive integers.
        gamma(x);
    }
    hidden {
        /// A quicker `sin`, where `is_moderate(x)`.
        sin_moderate(x);
        /// A quicker `cos`, where `is_moderate(x)`.
        cos_moderate(x);
        /// A quicker `tan`, where `is_moderate(x)`.
        tan_moderate(x);
    }
}
