//! `chunks` and its kin in a header: the slice's, which is split in place, or the user's own, which is called.
//!
//! ```text
//! x.chunks(n)      match (&x, n) { (x, n) => is_own.cut(x, n, |x, n| chunks(x.slice(), n), |x, n| x.chunks(n)) }
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use syn::ExprMethodCall;

use super::bounds::constant;
use super::order::typed_only;
use crate::syntax::path::Path;
use crate::syntax::{code, integer_literal, on_behalf_of};

/// The space of such a call.
pub(super) fn chunks(
    ExprMethodCall { receiver, method, turbofish, args, .. }: &ExprMethodCall,
) -> TokenStream {
    let (name, span) = (method.to_string(), on_behalf_of(method.span()));
    let is_exclusive = name.ends_with("_mut");
    let names =
        if is_exclusive { ["__batch_mut", "__batch_slice_mut"] } else { ["__batch_ref", "__batch_slice"] };
    let [borrow, slice] = names.map(|name| Ident::new(name, span));
    let (size, is_exact, is_from_end) =
        (constant(args.first().and_then(integer_literal)), name.contains("exact"), name.starts_with('r'));
    // Through a borrow of a variable that is a `&mut`, the items could not outlive the variable.
    let is_named_again = !is_exclusive && Path::through(receiver, &|_| None).is_some();
    let (parameter, elements) = match is_named_again {
        true => (code!(_), quote_spanned!(span=> #receiver.#slice())),
        false => (quote_spanned!(span=> __receiver), quote_spanned!(span=> __receiver.#slice())),
    };
    let standard = match name == "windows" {
        true => quote_spanned!(span=> __batch::windows::<_, #size>(#elements, __size)),
        false => {
            quote_spanned!(span=> __batch::chunks::<_, #size, #is_exact, #is_from_end>(__batch::space(#elements), __size))
        }
    };
    // A decoy clashes with a trait's method that takes `self` as it does, so the other kind is asked first.
    let [first, second] =
        if is_exclusive { [code!(shared), code!(exclusive)] } else { [code!(exclusive), code!(shared)] };
    let ask = quote_spanned!(span=> __batch::TypeOf::of(&__ahead.#method #turbofish(__batch::decoys::any())).__batch_is_own());
    let probes = typed_only(quote_spanned! {span=>
        let mut __ahead = __batch::decoys::Ahead::this(&__receiver);
        let __first = { use __batch::decoys::#first::*; #ask };
        let mut __ahead = __first.unless_own(__ahead);
        __is_own.is(__first.or({ use __batch::decoys::#second::*; #ask }));
    });
    quote_spanned!(span=> match (#receiver.#borrow(), #args) {
        (__receiver, __size) => {
            let __is_own = __batch::Inferred::OPEN;
            #probes
            __is_own.cut(__receiver, __size, |#parameter, __size| #standard, |__receiver, __size| __receiver.#method #turbofish(__size))
        }
    })
}
