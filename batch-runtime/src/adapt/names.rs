//! The methods that stand for indexed accesses or for headers, as types, and the decoys that bear their names.
//!
//! A type's having such a method does not show that a call finds it: a trait of the user's may come first. So in dead
//! code the call is made twice more. The decoy `ahead` stands just before the array in method lookup, and must be the
//! one that is found. The decoy `beside` takes the array in the other way, and clashes with a trait that does too.

#![allow(missing_docs, non_camel_case_types, reason = "each has nothing but the method's name")]

/// A type on which method lookup finds a crate's own methods.
pub trait Inherent {}

impl<T> Inherent for [T] {}
impl<A: Inherent + ?Sized> Inherent for &A {}
impl<A: Inherent + ?Sized> Inherent for &mut A {}

/// What is asked in place of a receiver whose own method is called anyway.
pub struct Unasked;

impl Inherent for Unasked {}

/// What a decoy returns.
pub struct Decoyed;

#[diagnostic::on_unimplemented(
    message = "this method is a trait's, which hides the array's own, so `batch!` cannot tell which elements it uses",
    label = "not the array's own method",
    note = "rename it, or index the array; or name the array in `ordered(..)`"
)]
pub trait IsDecoyed {}

#[diagnostic::do_not_recommend]
impl IsDecoyed for Decoyed {}

/// Requires that lookup has found the decoy.
pub fn found(_: impl IsDecoyed) {}

macro_rules! names {
    ($module:ident, shared: $($shared:ident $these:tt)*, exclusive: $($exclusive:ident $those:tt)*) => {
        pub mod $module {
            $(pub enum $shared {})*
            $(pub enum $exclusive {})*

            pub mod ahead {
                use crate::adapt::names::Inherent;

                names!(@trait OfTheArrayBehindIt, $(&mut Self, $shared $these)* $(&mut Self, $exclusive $those)*);
                names!(@trait OfTheArrayAsASlice, $(&mut Self, $shared $these)* $(&mut Self, $exclusive $those)*);
                impl<P: std::ops::Deref<Target: Inherent> + ?Sized> OfTheArrayBehindIt for P {}
                impl<T, const N: usize> OfTheArrayAsASlice for [T; N] {}
            }

            pub mod beside {
                names!(@trait OfTheArrayItself, $(&mut Self, $shared $these)* $(&Self, $exclusive $those)*);
                impl<A: crate::adapt::names::Inherent + ?Sized> OfTheArrayItself for A {}
            }
        }
    };
    (@trait $name:ident, $($receiver:ty, $method:ident($($argument:ident)*))*) => {
        pub trait $name {
            $(fn $method<$($argument),*>(self: $receiver, $(_: $argument),*) -> crate::adapt::names::Decoyed {
                crate::adapt::names::Decoyed
            })*
        }
    };
}

names!(
    calls,
    shared: get(A) get_pixel(A B) row(A) column(A) index_axis(A B) slice(A) rows(A B) columns(A B) view(A B),
    exclusive: get_mut(A) swap(A B) get_pixel_mut(A B) put_pixel(A B C) row_mut(A) column_mut(A) index_axis_mut(A B)
        slice_mut(A) rows_mut(A B) columns_mut(A B) view_mut(A B)
);

names!(
    headers,
    shared: pixels() enumerate_pixels() rows(),
    exclusive: pixels_mut() enumerate_pixels_mut() rows_mut()
);
