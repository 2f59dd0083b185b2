//! The procedural macros of `batch-loops`. Use them through that crate.
//!
//! Every way in, in `front`, leads to one pipeline. `parse` takes a call apart, `scan` marks what its body uses, `nest`
//! models its places and indices, `plan` decides how each is passed or refuses the loop, and `emit` writes it out.

#![forbid(unsafe_code)]

mod emit;
mod front;
mod nest;
mod parse;
mod plan;
mod scan;
#[cfg(test)]
mod snapshots;
#[cfg(test)]
mod stress;
mod syntax;

use proc_macro::TokenStream;

/// `batch!`, after the path of the facade and a semicolon.
#[doc(hidden)]
#[proc_macro]
pub fn batch_loop(input: TokenStream) -> TokenStream {
    front::batch(input.into()).into()
}

/// `broadcast!`, after the path of the facade and a semicolon.
#[doc(hidden)]
#[proc_macro]
pub fn broadcast_expression(input: TokenStream) -> TokenStream {
    front::broadcast(input.into()).into()
}

/// `explain!`, after the path of the facade and a semicolon.
#[doc(hidden)]
#[proc_macro]
pub fn explain_loop(input: TokenStream) -> TokenStream {
    front::explain(input.into()).into()
}

// The facade documents it.
#[allow(missing_docs)]
#[proc_macro_attribute]
pub fn batch(options: TokenStream, item: TokenStream) -> TokenStream {
    front::attribute::expand(options.into(), item.into()).into()
}

/// Lets device loops call a function, or the methods of an `impl` block or a trait. On the CPU nothing changes.
#[proc_macro_attribute]
pub fn function(options: TokenStream, item: TokenStream) -> TokenStream {
    front::device::function(options.into(), item.into()).into()
}

/// Lets a struct go to a device, as a captured value or as the element of an array.
#[proc_macro_derive(Plain, attributes(plain))]
pub fn derive_plain(item: TokenStream) -> TokenStream {
    front::device::derive_plain(item.into()).into()
}

/// Stands in for an attribute that only improves error messages.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn ignored(_: TokenStream, item: TokenStream) -> TokenStream {
    item
}
