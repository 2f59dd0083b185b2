//! What `#[function]` would add beside each method of `std` that a device has.

use crate::array::Array;
use crate::inference::Definition;
use crate::plain::{Plain, ScalarType};
use crate::syntax::Callee;

macro_rules! builtins {
    ($($companion:ident($($arg:ident),*))*) => {$(
        fn $companion<R>(self, $($arg: impl Sized),*) -> Definition<R> {
            $(let _ = $arg;)*
            let name = stringify!($companion).trim_end_matches("_marked_as_function");
            Definition::builtin(name)
        }
    )*};
}

macro_rules! conversions {
    ($($companion:ident)*) => {$(
        fn $companion<R>(_: impl ScalarType) -> Definition<R> {
            Definition::new(Callee::Convert(Self::SCALAR))
        }
    )*};
}

/// The companions of the methods that primitives have on a device. The twin checks their types.
#[allow(clippy::wrong_self_convention)]
pub trait PrimitiveCompanions: ScalarType {
    conversions! {
        from_marked_as_function from_f32_marked_as_function from_f64_marked_as_function
        from_usize_marked_as_function
    }
    builtins! {
        abs_marked_as_function() signum_marked_as_function() copysign_marked_as_function(a)
        recip_marked_as_function() min_marked_as_function(a) max_marked_as_function(a)
        clamp_marked_as_function(a, b) floor_marked_as_function() ceil_marked_as_function()
        round_marked_as_function() trunc_marked_as_function() fract_marked_as_function()
        mul_add_marked_as_function(a, b) rem_euclid_marked_as_function(a) sqrt_marked_as_function()
        cbrt_marked_as_function() hypot_marked_as_function(a) powi_marked_as_function(a)
        powf_marked_as_function(a) exp_marked_as_function() exp2_marked_as_function()
        exp_m1_marked_as_function() ln_marked_as_function() ln_1p_marked_as_function()
        log_marked_as_function(a) log2_marked_as_function() log10_marked_as_function()
        sin_marked_as_function() cos_marked_as_function() tan_marked_as_function()
        sin_cos_marked_as_function() asin_marked_as_function() acos_marked_as_function()
        atan_marked_as_function() atan2_marked_as_function(a) sinh_marked_as_function()
        cosh_marked_as_function() tanh_marked_as_function() to_degrees_marked_as_function()
        to_radians_marked_as_function() is_nan_marked_as_function() is_finite_marked_as_function()
        is_infinite_marked_as_function() to_f32_marked_as_function() to_f64_marked_as_function()
        pow_marked_as_function(a) abs_diff_marked_as_function(a) saturating_sub_marked_as_function(a)
        wrapping_add_marked_as_function(a) wrapping_sub_marked_as_function(a)
        wrapping_mul_marked_as_function(a) rotate_left_marked_as_function(a)
        is_multiple_of_marked_as_function(a) unsigned_abs_marked_as_function()
        rotate_right_marked_as_function(a) saturating_add_marked_as_function(a) then_some_marked_as_function(a)
    }
}

impl<T: ScalarType> PrimitiveCompanions for T {}

/// The companions of the methods of fixed arrays and device arrays.
pub trait ArrayCompanions: Sized {
    builtins! { len_marked_as_function() shape_marked_as_function() }
}

impl<T, const N: usize> ArrayCompanions for &[T; N] {}
impl<T: Plain, const N: usize> ArrayCompanions for &Array<T, N> {}

/// The companions of the methods of `Option`.
#[allow(clippy::wrong_self_convention)]
pub trait OptionCompanions: Sized {
    builtins! {
        is_some_marked_as_function() is_none_marked_as_function() unwrap_marked_as_function()
        unwrap_or_marked_as_function(a) unwrap_or_else_marked_as_function(a) or_marked_as_function(a)
        map_marked_as_function(a) map_or_marked_as_function(a, b) and_then_marked_as_function(a)
        filter_marked_as_function(a) is_some_and_marked_as_function(a) is_none_or_marked_as_function(a)
    }
}

impl<T> OptionCompanions for &Option<T> {}
