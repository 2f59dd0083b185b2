//! Method calls that stand for accesses: the choice of a reading by type, and the calls that views answer.
//!
//! ```text
//! let (cells, y_itself) = if verdict.is_adapted() { verdict.lend(&mut y) } else { verdict.share(&y) };
//! ```

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::ExprMethodCall;

use super::Emitter;
use super::kernel::placed;
use super::order::typed_only;
use crate::plan::adapted::{AS_WRITTEN, Adapted, CopiedField, PART, PART_MUT, SWAP};
use crate::plan::arrays::{Access, Array};
use crate::plan::remedy;
use crate::scan::{Body, Call, Mode};
use crate::syntax::methods::Role;
use crate::syntax::{code, on_behalf_of, spelling};

/// The question whether a place has some methods of one of the runtime's lists.
fn asked(place: &impl ToTokens, list: &TokenStream, methods: &[Ident], span: Span) -> TokenStream {
    let mut methods = methods.to_vec();
    methods.sort();
    methods.dedup();
    let names =
        methods.iter().rfold(code!(()), |rest, method| code!((__batch::names::#list::#method, #rest)));
    let of = quote_spanned!(span=>
        __batch::unevaluated(if false { __batch::Some(__batch::TypeOf::of(&#place)) } else { __batch::None })
    );
    quote_spanned!(span=> __batch::asked::<#names, _, _>(#of, #of.__batch_peel().__batch_peel().__batch_peel()))
}

/// One of two values, by the type of `__verdict`. The other is dead, so its borrows are not checked.
fn by_verdict(adapted: &TokenStream, otherwise: &TokenStream) -> TokenStream {
    code!(if __verdict.is_adapted() { __verdict.if_adapted(); #adapted } else { __verdict.unless_adapted(); #otherwise })
}

/// Dead calls that do not compile if a trait hides the array's own method.
fn decoys(
    verdict: &impl ToTokens,
    list: &TokenStream,
    method: &Ident,
    arguments: &impl ToTokens,
) -> TokenStream {
    quote_spanned! {on_behalf_of(method.span())=>
        { use __batch::names::#list::ahead::*; __batch::names::found(#verdict.__batch_ahead().#method(#arguments)); }
        { use __batch::names::#list::beside::*; let _ = (*#verdict.__batch_ahead()).#method(#arguments); }
    }
}

/// A header's call as the items of an image, if that is what its receiver is, and otherwise as `written`.
pub(super) fn pixels_or(call: &ExprMethodCall, written: TokenStream) -> TokenStream {
    let ExprMethodCall { receiver, method, args, .. } = call;
    let is_place = crate::syntax::path::Path::through(receiver, &|inner| match inner {
        syn::Expr::Index(element) => Some(&element.expr),
        syn::Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Deref(_)) => Some(&unary.expr),
        _ => None,
    });
    if !(Role::OverPixels.has(method) && args.is_empty() && is_place.is_some()) {
        return written;
    }
    let (span, list) = (on_behalf_of(method.span()), code!(headers));
    let items = match method.to_string().ends_with("_mut") {
        true => quote_spanned!(span=> __verdict.items_mut(#receiver.__batch_mut())),
        false => quote_spanned!(span=> __verdict.items(#receiver.__batch_ref())),
    };
    let (asked, probes) = (
        asked(receiver, &list, std::slice::from_ref(method), span),
        typed_only(decoys(&code!(__verdict), &list, method, args)),
    );
    let choice = by_verdict(&items, &quote_spanned!(span=> __verdict.written(#written)));
    quote_spanned!(span=> match #asked.__batch_verdict() {
        #[allow(unreachable_code)]
        __verdict => { #probes #choice }
    })
}

fn cells_of(adapted: &Adapted) -> Ident {
    Ident::new(&format!("__cells_of_{}", adapted.handle), adapted.handle.span())
}

impl<'a> Emitter<'a> {
    pub(super) fn adapted(&self, array: &Array) -> Option<&'a Adapted> {
        self.plan.adaptations.arrays.iter().find(|each| array.is_at(self.body, &each.path))
    }

    /// Copies the other fields, and borrows each place in the way that its type asks for.
    pub(super) fn adapt(&mut self) {
        for CopiedField { places: [array, outermost, field], copy, span, .. } in &self.plan.adaptations.fields
        {
            let (array_name, field_name) = (spelling(array), spelling(field));
            self.kernel.before_borrows.extend(quote_spanned! {on_behalf_of(*span)=>
                let #copy = __batch::other_field(&#outermost, &#field)
                    .apart_from(__batch::cells(#array.__batch_indexed()), #field_name, #array_name);
            });
        }
        for adapted @ Adapted { place, handle, methods, is_padded, .. } in &self.plan.adaptations.arrays {
            let Some(array) = self.plan.arrays.iter().find(|array| array.is_at(self.body, &adapted.path))
            else {
                continue;
            };
            let (Array { name, .. }, rank, span) = (array, array.ranks[0], on_behalf_of(array.span));
            let indexing = code!(__batch::Indexing { name: #name, rank: #rank, is_padded: #is_padded });
            let (asked, cells) = (asked(place, &code!(calls), methods, span), cells_of(adapted));
            let choice = by_verdict(
                &quote_spanned!(span=> __verdict.lend(#place.__batch_mut(), #indexing)),
                &quote_spanned!(span=> __verdict.share(&#place, #indexing)),
            );
            let lent = match adapted.is_certain {
                true => quote_spanned!(span=> #asked.required(#place.__batch_mut(), #indexing)),
                false => quote_spanned!(span=> match #asked.__batch_verdict() { __verdict => #choice }),
            };
            self.kernel.borrows.extend(code!(#[allow(unreachable_code)] let (#cells, #handle) = #lent;));
            self.calls_as_written(adapted, name);
        }
    }

    /// The elements that [`Self::adapt`] has borrowed for an array.
    pub(super) fn adapted_cells(&self, array: &Array) -> Option<TokenStream> {
        Some(placed(&cells_of(self.adapted(array)?), array.span).into_token_stream())
    }

    /// Writes the second reading of each call.
    fn calls_as_written(&mut self, adapted: &Adapted, name: &str) {
        let mut is_explained = adapted.is_certain;
        for (receiver, place) in self.body.uses().filter(|(_, place)| place.root == adapted.handle) {
            let Mode::Receiver(id) = place.mode else { continue };
            let Call { call: ExprMethodCall { method, args, .. }, .. } = self.body.call(id);
            let Some(method) =
                method.to_string().strip_suffix(AS_WRITTEN).map(|stem| Ident::new(stem, method.span()))
            else {
                continue;
            };
            let (handle, span) = (Body::token(receiver), on_behalf_of(method.span()));
            let mut probes = decoys(&handle, &code!(calls), &method, args);
            if !is_explained && (Role::Mutates.has(&method) || method == "swap" || method == "put_pixel") {
                let marker = self.marker_of_refusal(name, &method);
                // All of the receiver has the method's span, which is where the error then points.
                let marker = Ident::new(&marker.to_string(), span);
                probes.extend(quote_spanned! {span=>
                    let __handle = &#handle;
                    let _ = __handle.unchanged(#marker).#method(#args);
                });
                is_explained = true;
            }
            let probes = typed_only(probes);
            self.kernel
                .rewrites
                .insert(id, quote_spanned!(span=> { #probes (*#handle.receiver()).#method(#args) }));
        }
    }

    fn marker_of_refusal(&mut self, name: &str, method: &Ident) -> Ident {
        let feature = match method.to_string().as_str() {
            "put_pixel" | "get_pixel_mut" => "an `ImageBuffer` needs only the feature `image`",
            _ => {
                "an array of ndarray or nalgebra needs only the feature `ndarray`, `ndarray-0_16` or `nalgebra`"
            }
        };
        let message =
            format!("`.{method}()` needs all of `{name}` mutably, and every thread of the loop shares it");
        let note = format!("{}; {feature} of batch-loops", remedy::ordered(&[name.to_owned()]));
        super::sharing::marker(&mut self.kernel, &message, &note)
    }

    /// Rewrites a call that the chunk's part of the array answers. Returns whether the access has one.
    pub(super) fn answered_in_window(&mut self, site: &Access, part: &Ident, window: &Ident) -> bool {
        let (key, span) = (&site.values[0], site.span);
        self.answered(site, |name, arguments| match name {
            PART => quote_spanned!(span=> #part.part(#arguments, |__indices| #window.index(__indices))),
            PART_MUT => {
                quote_spanned!(span=> #part.part_mut(#arguments, |__indices| #window.index(__indices)))
            }
            SWAP => quote_spanned!(span=> match (#window.index(#key), #arguments) {
                __both => __batch::Swaps::swap_at(&mut *#part, __both.0, __both.1)
            }),
            _ => quote_spanned!(span=> #window.index(#key)),
        })
    }

    /// The same, for a view that takes these generics, and `rest` after an index.
    pub(super) fn answered_by_view(
        &mut self,
        site: &Access,
        view: &Ident,
        generics: TokenStream,
        rest: TokenStream,
    ) -> bool {
        let (values, span) = (&site.values, site.span);
        let element = quote_spanned!(span=> #view.to_swap #generics([#(#values),*], #rest));
        self.answered(site, |name, arguments| match name {
            PART => quote_spanned!(span=> #view.part #generics(#arguments, #rest)),
            PART_MUT => quote_spanned!(span=> #view.part_mut #generics(#arguments, #rest)),
            SWAP => quote_spanned!(span=> match (#element, #arguments) { __both => #view.swap_elements(__both.0, __both.1) }),
            _ => element.clone(),
        })
    }

    fn answered(&mut self, site: &Access, answer: impl Fn(&str, TokenStream) -> TokenStream) -> bool {
        let Some(id) = site.answered_call(self.body) else { return false };
        let call = self.body.call(id);
        self.kernel.rewrites.insert(id, answer(&call.name(), call.call.args.to_token_stream()));
        true
    }
}
