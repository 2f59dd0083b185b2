//! What `math = fast` is written with. Each function gives `None` unless its operands and its result are floats of
//! one width, and the expansion then evaluates what the user wrote. All of that choice folds away.

use batch_math::forms;

use crate::nest::point::IS_BUILT_FUSED;
use crate::raw::floats::{as_float, from_float};
use crate::types::TypeOf;

/// The number of partial sums of a regrouped inner loop: enough for 512-bit vectors, or for four of 256 bits.
pub const SUMS: usize = 16;

/// Evaluates `$result` with the operands as floats.
macro_rules! on_floats {
    (|$($operand:ident),*| $result:expr) => {{
        on_floats!(f64 |$($operand),*| $result);
        on_floats!(f32 |$($operand),*| $result);
        None
    }};
    ($float:ident |$($operand:ident),*| $result:expr) => {
        if let ($(Some($operand),)*) = ($(as_float::<$float, _>($operand),)*) {
            return from_float::<$float, _>($result);
        }
    };
}

macro_rules! functions {
    ($($name:ident($($operand:ident),*))*) => {$(
        /// That of `batch::math`.
        #[inline(always)]
        pub fn $name<R>(fuses: bool, $($operand: &impl Sized),*) -> Option<R> {
            on_floats!(|$($operand),*| match fuses || IS_BUILT_FUSED {
                true => forms::$name::<true, _>($($operand),*),
                false => forms::$name::<false, _>($($operand),*),
            })
        }
    )*};
}

functions! {
    exp(x) exp2(x) exp_m1(x) ln(x) ln_1p(x) log2(x) log10(x) powf(x, y) cbrt(x) sin(x) cos(x) tan(x) atan2(y, x) tanh(x)
}

/// `a * b + c`, rounded once, with the signs that the product and `c` have in the user's expression.
#[inline(always)]
pub fn fused<const SUBTRACTS_PRODUCT: bool, const SUBTRACTS_TERM: bool, R>(
    fuses: bool,
    a: &impl Sized,
    b: &impl Sized,
    c: &impl Sized,
) -> Option<R> {
    if !fuses {
        return None;
    }
    on_floats!(
        |a, b, c| (if SUBTRACTS_PRODUCT { -a } else { a }).mul_add(b, if SUBTRACTS_TERM { -c } else { c })
    )
}

/// Whether [`add_product`] takes a target of this type.
#[inline(always)]
pub fn takes_product<T>(fuses: bool, _: TypeOf<T>, a: &impl Sized, b: &impl Sized) -> bool {
    zero::<T>().is_some_and(|zero| fused::<false, false, T>(fuses, a, b, &zero).is_some())
}

/// `target += a * b`, or `-=`, rounded once.
#[inline(always)]
pub fn add_product<const SUBTRACTS: bool, T>(target: &mut T, a: &impl Sized, b: &impl Sized) {
    *target = fused::<SUBTRACTS, false, T>(true, a, b, target).expect("`takes_product` has seen floats");
}

/// What leaves every float as it is when it is added.
#[inline(always)]
fn zero<T>() -> Option<T> {
    from_float(-0.0_f64).or_else(|| from_float(-0.0_f32))
}

#[inline(always)]
fn sum<T>(a: &T, b: &T) -> Option<T> {
    on_floats!(|a, b| a + b)
}

/// `target += term`, for what [`sums`] has made.
#[inline(always)]
pub fn add<T>(target: &mut T, term: T) {
    *target = sum(target, &term).expect("`sums` has seen floats");
}

/// Empty partial sums, for a float.
#[inline(always)]
pub fn sums<T>(_: TypeOf<T>) -> Option<[T; SUMS]> {
    zero::<T>()?;
    Some(std::array::from_fn(|_| zero().expect("it is a float")))
}

/// Their sum, by halves.
#[inline(always)]
pub fn total<T>(mut sums: [T; SUMS]) -> T {
    for half in [8, 4, 2, 1] {
        for at in 0..half {
            sums[at] = sum(&sums[at], &sums[at + half]).expect("`sums` has seen floats");
        }
    }
    let [total, ..] = sums;
    total
}
