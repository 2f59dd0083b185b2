//! The types whose reductions do not show the order of iterations.

/// A type whose reductions come out the same in any order.
#[diagnostic::on_unimplemented(
    message = "`hide_communication` cannot reduce a `{Self}` in this way: it reorders iterations, which would change the result",
    label = "only integers, `bool`, and the `min` or `max` of floats can be reduced here",
    note = "reduce it in a loop of its own, over `domain.owned(..)`"
)]
pub trait Unordered {}

/// A type whose least and greatest value come out the same in any order, the sign of a zero aside.
#[diagnostic::on_unimplemented(
    message = "`hide_communication` cannot find the least or greatest `{Self}`: it reorders iterations, which may change the result",
    label = "only numbers can be compared here",
    note = "reduce it in a loop of its own, over `domain.owned(..)`"
)]
pub trait Extreme {}

macro_rules! implement {
    ($marker:ident: $($number:ty)*) => { $(#[diagnostic::do_not_recommend] impl $marker for $number {})* };
}

implement!(Unordered: bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
implement!(Extreme: bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);

/// Compiles only for a variable that `hide_communication` may reduce in any way.
#[inline(always)]
pub fn require_unordered<T: Unordered>(_: &T) {}

/// Compiles only for a variable in which `hide_communication` may keep a minimum or a maximum.
#[inline(always)]
pub fn require_extreme<T: Extreme>(_: &T) {}
