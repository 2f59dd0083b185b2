//! Compiles each kernel in its several [`Version`]s.
//!
//! Each hoisted argument is a parameter of its own in the function that holds the loop. That is what tells the
//! compiler that they do not alias, so that it keeps scalars in registers and vectorises without tests.
//!
//! Contract: that of [`Spread::call`]. A version runs only on a CPU that has its features.

use super::arg::Arg;
use super::space::Space;
use crate::index::listed::Checks;
use crate::kernel::version::Version;
use crate::nest::{Measured, Variables};
use crate::schedule::cuts::{Chunk, Cuts};
use crate::schedule::plan::Needs;
use crate::view::lent::{Lent, Sealed};

/// The loop over a chunk, given the arguments' view `V`, the thread's `local` values `L`, and the rest of its work `W`.
pub trait Body<V, W, L> {
    /// What it returns.
    type Output;
    /// Whether it gains from 512-bit vectors. See [`Arg::IS_WIDE`].
    const IS_WIDE: bool;
    /// # Safety
    ///
    /// The view was lent for the work's positions. `checks` are at least those that the arguments asked for, and
    /// `PROVEN` is false if they are all.
    unsafe fn run<const PROVEN: bool>(&self, view: V, work: W, local: &mut L, checks: Checks)
    -> Self::Output;
}

/// A tuple of arguments.
pub trait Spread: Arg {
    /// Runs a version of `body`, or a lesser one where that is not compiled.
    ///
    /// # Safety
    ///
    /// The view was lent for the work's positions, and the version was chosen for the arguments' checks.
    unsafe fn call<B: Body<Self::View, W, L>, W, L>(
        version: Version,
        body: &B,
        work: W,
        local: &mut L,
        direct: Self::Direct,
        side: Self::Side,
    ) -> B::Output;
}

/// rustc makes a codegen unit of each module, so versions in modules of their own are compiled in parallel.
macro_rules! version {
    ($(#[$attribute:meta])* $name:ident, $proven:literal, $checks:ident, $($arg:ident $value:ident $at:tt)*) => {
        pub(super) mod $name {
            use crate::raw::vector::{Body, Checks};

            $(#[$attribute])*
            #[inline(never)]
            #[allow(clippy::too_many_arguments, clippy::unused_unit, unused_variables)]
            pub(in crate::raw) unsafe fn run<B: Body<($($arg::View,)*), W, L>, W, L, $($arg: crate::raw::arg::Arg),*>(
                body: &B,
                work: W,
                local: &mut L,
                side: ($($arg::Side,)*),
                $($value: $arg::Direct),*
            ) -> B::Output {
                // SAFETY: the promise made to `call`.
                unsafe { body.run::<$proven>(($($arg::view($value, side.$at),)*), work, local, Checks::$checks) }
            }
        }
    };
}

macro_rules! tuple {
    ($versions:ident: $($arg:ident $value:ident $at:tt)*) => {
        mod $versions {
            version!(checked, false, All, $($arg $value $at)*);
            version!(
                #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt"))]
                avx2_partly_checked, true, Doubtful, $($arg $value $at)*
            );
            version!(
                #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt"))]
                avx2_strided, true, Strides, $($arg $value $at)*
            );
            version!(
                #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt"))]
                avx2, true, Unlisted, $($arg $value $at)*
            );
            #[cfg(target_arch = "x86_64")]
            version!(
                #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512vl,avx512dq,avx512bw")]
                avx512, true, Unlisted, $($arg $value $at)*
            );
        }

        // SAFETY: it passes every call on to each of its members.
        #[allow(unused_variables, clippy::unused_unit)]
        unsafe impl<$($arg: Arg),*> Arg for ($($arg,)*) {
            type Direct = ($($arg::Direct,)*);
            type Side = ($($arg::Side,)*);
            type View = ($($arg::View,)*);
            const IS_WIDE: bool = true $(&& $arg::IS_WIDE)*;
            const HAS_DOUBT: bool = false $(|| $arg::HAS_DOUBT)*;
            const HAS_STRIDES: bool = false $(|| $arg::HAS_STRIDES)*;
            const MAY_SEARCH: bool = false $(|| $arg::MAY_SEARCH)*;
            const CHECKS_LATE: bool = false $(|| $arg::CHECKS_LATE)*;
            const ENTERS_FREELY: bool = true $(&& $arg::ENTERS_FREELY)*;
            const HAS_USUAL: bool = false $(|| $arg::HAS_USUAL)*;

            #[inline(always)]
            fn is_usual(view: &Self::View) -> bool {
                true $(&& $arg::is_usual(&view.$at))*
            }

            #[inline(always)]
            #[track_caller]
            fn prepare<S: Space>(&mut self, space: &S, needs: &mut Needs) {
                $(self.$at.prepare(space, needs);)*
            }

            #[inline(always)]
            #[track_caller]
            fn search_further<S: Space>(&mut self, space: &S) {
                $(self.$at.search_further(space);)*
            }

            #[inline(always)]
            fn checks<N: Variables, const V: usize>(&mut self, nest: &Measured<N, V>) -> Checks {
                let checks = Checks::Unlisted;
                $(let checks = match self.$at.checks::<N, V>(nest) {
                    Checks::All => return Checks::All,
                    more => checks.max(more),
                };)*
                checks
            }

            #[inline(always)]
            fn cut<S: Space>(&mut self, space: &S, cuts: &Cuts) {
                $(self.$at.cut(space, cuts);)*
            }

            #[inline(always)]
            #[track_caller]
            fn check_late(&mut self) {
                $(self.$at.check_late();)*
            }

            #[inline(always)]
            unsafe fn lend<S: Space>(&self, space: &S, chunk: &Chunk) -> (Self::Direct, Self::Side) {
                // SAFETY: the caller's promise.
                $(let $value = unsafe { self.$at.lend(space, chunk) };)*
                (($($value.0,)*), ($($value.1,)*))
            }

            #[inline(always)]
            unsafe fn lend_proved<S: Space>(&self, space: &S, chunk: &Chunk) -> (Self::Direct, Self::Side) {
                // SAFETY: the caller's promise.
                $(let $value = unsafe { self.$at.lend_proved(space, chunk) };)*
                (($($value.0,)*), ($($value.1,)*))
            }

            #[inline(always)]
            fn view(direct: Self::Direct, side: Self::Side) -> Self::View {
                ($($arg::view(direct.$at, side.$at),)*)
            }

            #[inline(always)]
            unsafe fn enter<S: Space, const PROVEN: bool>(
                view: &mut Self::View,
                space: &S,
                cursor: &S::Cursor,
                position: u64,
                offset: u64,
            ) {
                // SAFETY: the caller's promise.
                $(unsafe { $arg::enter::<S, PROVEN>(&mut view.$at, space, cursor, position, offset) };)*
            }
        }

        impl<'v, $($arg),*> Lent<'v, ($($arg,)*)> {
            /// The view of each argument.
            #[inline(always)]
            #[allow(clippy::unused_unit)]
            pub fn split(self) -> ($(Lent<'v, $arg>,)*) {
                ($(Lent::new(&mut self.0.$at),)*)
            }
        }

        impl<'v, 'a, $($arg),*> Sealed<'v, 'a, ($($arg,)*)> {
            /// The view of each argument.
            #[inline(always)]
            #[allow(clippy::unused_unit)]
            pub fn split(self) -> ($(Sealed<'v, 'a, $arg>,)*) {
                ($(Sealed::new(&self.0.$at),)*)
            }
        }

        impl<$($arg: Arg),*> Spread for ($($arg,)*) {
            #[inline(always)]
            unsafe fn call<B: Body<Self::View, W, L>, W, L>(
                version: Version,
                body: &B,
                work: W,
                local: &mut L,
                ($($value,)*): Self::Direct,
                side: Self::Side,
            ) -> B::Output {
                #[cfg(target_arch = "x86_64")]
                if B::IS_WIDE && version == Version::Widest {
                    // SAFETY: the CPU has these features, and the rest is the caller's promise.
                    return unsafe { $versions::avx512::run::<B, W, L, $($arg),*>(body, work, local, side, $($value),*) };
                }
                if version >= Version::Proved {
                    // SAFETY: likewise.
                    unsafe { $versions::avx2::run::<B, W, L, $($arg),*>(body, work, local, side, $($value),*) }
                } else if Self::HAS_STRIDES && version == Version::Strided {
                    // SAFETY: likewise.
                    unsafe { $versions::avx2_strided::run::<B, W, L, $($arg),*>(body, work, local, side, $($value),*) }
                } else if Self::HAS_DOUBT && version == Version::PartlyChecked {
                    // SAFETY: likewise.
                    unsafe { $versions::avx2_partly_checked::run::<B, W, L, $($arg),*>(body, work, local, side, $($value),*) }
                } else {
                    // SAFETY: the caller's promise.
                    unsafe { $versions::checked::run::<B, W, L, $($arg),*>(body, work, local, side, $($value),*) }
                }
            }
        }
    };
}

/// Implements the traits for every prefix of the list. The macro nests a longer tuple in its last member.
macro_rules! tuples {
    ($versions:ident [$($done:tt)*]) => {
        tuple!($versions: $($done)*);
    };
    ($versions:ident [$($done:tt)*] $arg:ident $value:ident $at:tt $($rest:tt)*) => {
        tuple!($versions: $($done)*);
        tuples!($value [$($done)* $arg $value $at] $($rest)*);
    };
}

tuples!(none [] A0 a0 0 A1 a1 1 A2 a2 2 A3 a3 3 A4 a4 4 A5 a5 5 A6 a6 6 A7 a7 7 A8 a8 8 A9 a9 9 A10 a10 10
    A11 a11 11 A12 a12 12 A13 a13 13 A14 a14 14 A15 a15 15);
