//! Sharing what an `Rc` or a `Ref` points to, where the body only looks through it.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::Emitter;
use super::order::typed_only;
use crate::plan::reads::{Read, Through};
use crate::syntax::{code, invented, on_behalf_of};

impl Emitter<'_> {
    /// A reference to a shared place, or to what that points to if it is such a pointer.
    pub(super) fn followed(&mut self, read: &Read, reference: TokenStream) -> TokenStream {
        let Some(Through { needs_pointer, methods }) = &read.through else { return reference };
        let (held, span) = (self.kernel.name("pointer"), on_behalf_of(read.span));
        let (follow, place) = match needs_pointer {
            true => (code!(__batch_follow_once), code!(stand_in)),
            false => (code!(__batch_follow), code!(target)),
        };
        self.kernel
            .borrows
            .extend(quote_spanned!(span=> let #held = __batch::Pointer(#reference).#follow();));
        if !methods.is_empty() {
            self.kernel.borrows.extend(none_of_the_pointer(&held, methods));
        }
        quote_spanned!(span=> #held.#place())
    }
}

/// Dead code that fails if the pointer itself, or a reference to it, has one of these methods, which the plain loop calls.
/// The inherent methods of a decoy stand in where the place is no pointer.
fn none_of_the_pointer(held: &Ident, methods: &[Ident]) -> TokenStream {
    let ours = |method: &Ident| {
        let mut method = method.clone();
        method.set_span(on_behalf_of(method.span()));
        method
    };
    let methods: Vec<Ident> = methods.iter().map(ours).collect();
    let decoy = invented("Decoy");
    let calls = methods.iter().map(|method| {
        quote_spanned! {method.span()=>
            __batch::of_target((*#held.pointer_or(&&#decoy)).#method());
            #held.reference_or(&#decoy).#method();
        }
    });
    typed_only(code! {
        struct Decoy;
        impl Decoy { #(fn #methods(&self) -> __batch::OfTarget { __batch::OfTarget })* }
        trait OfWhatItPointsTo { #(fn #methods(&self) -> __batch::OfTarget { __batch::OfTarget })* }
        impl<P: __batch::StaysOnItsThread> OfWhatItPointsTo for P {}
        #(#calls)*
    })
}
