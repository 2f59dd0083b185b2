//! Describes Rust code to the device runtime, which lowers it once it knows the arguments' types.
//!
//! A macro sees no types, so beside each description goes a twin of the code: never run, but type-checked, with
//! a slot around each expression whose type the description needs.
//!
//! ```text
//! y[i] = 0.5 * speed(q)
//!
//! twin:         (*s0.place())[i] = s1.is(0.5) * s4.is(speed(s3.is(*s2.place())))
//! description:  Assign(Index(Capture(0), Local(0)), Binary(Mul, constant(s1, 0.5),
//!                      Call(s4.returned_by(speed::companion(stand-in for s3)), [Capture(1)])))
//! ```

mod best;
mod calls;
mod captures;
mod closures;
mod control;
mod describe;
mod describer;
mod function;
mod grid;
mod hoisting;
mod launch;
mod matching;
mod operators;
mod option;
mod parts;
mod patterns;
mod plain;
mod rivals;

pub use function::function;
pub use hoisting::hoist_closures;
pub use launch::{broadcast, for_loop};
pub use option::{is_asked, mark_has_device};
pub use plain::derive_plain;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Error, Ident};

use crate::parse::Facade;

fn runtime_of(facade: &Facade) -> TokenStream {
    let private = facade.private();
    quote!(#private::device)
}

/// The function that describes `name`. rustc shows this name when a call finds none.
fn companion(name: &Ident) -> Ident {
    format_ident!("{}_marked_as_function", name.unraw(), span = name.span())
}

/// The companion of a free function or a constructor, on the type of the same name.
fn call_companion(span: Span) -> Ident {
    companion(&Ident::new("call", span))
}

/// The error alone, which has whatever type its surroundings ask for.
pub fn refusal(error: Error) -> TokenStream {
    let error = error.into_compile_error();
    quote!({ #error })
}
