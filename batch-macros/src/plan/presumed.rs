//! The checks that an index which found an element before the loop is still the same where the body uses it.
//!
//! ```text
//! q[pick()][i] = 1      let first = Some(pick()); let row = &mut q[same(first, pick())];
//!                       .. row[{ same(first, pick()); i }] = 1
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use super::arrays::Array;
use crate::nest::{Nest, Preamble, Presumed};
use crate::syntax::{bare, code, invented, on_behalf_of};

pub struct Check<'n> {
    pub presumed: &'n Presumed,
    /// The variable that holds the index as it was first evaluated.
    pub first: Ident,
    /// If it calls nothing unknown, the one that says whether all that may be a constructor is one.
    pub constructs: Option<Ident>,
}

pub fn checks<'n>(nest: &'n Nest<'_>) -> Vec<Check<'n>> {
    let check = |(number, step): (usize, &'n Preamble)| {
        let Preamble::Presumed(presumed) = step else { return None };
        let index = presumed.uses[0].1.to_token_stream();
        let is_built = nest.algebra.only_constructs(&index) && !nest.algebra.borrows_mutably(&index);
        let [first, constructs] = ["first", "constructs"].map(|role| invented(format!("__{role}{number}")));
        Some(Check { presumed, first, constructs: is_built.then_some(constructs) })
    };
    nest.preamble.iter().enumerate().filter_map(check).collect()
}

impl Check<'_> {
    /// Gives a later value of the index, if that is the same.
    pub fn of(&self, nest: &Nest<'_>, index: &Expr, value: impl ToTokens) -> TokenStream {
        // The user's span makes the panic name the index.
        let (first, name) = (&self.first, &self.presumed.array_name);
        let span = on_behalf_of(nest.body.source(index).span());
        match &self.constructs {
            Some(constructs) => {
                quote_spanned!(span=> __batch::Built(&#first, #constructs).__batch_same_index(#name, #value))
            }
            None => quote_spanned!(span=> __batch::same_index(#name, &#first, #value)),
        }
    }
}

/// Puts each check before the next index of its access, which is where the plain loop evaluates the index.
pub fn check_accesses(nest: &Nest<'_>, arrays: &mut [Array]) {
    for check in checks(nest).iter().rev() {
        for site in arrays.iter_mut().flat_map(|array| &mut array.accesses) {
            if let Some((_, index)) = check.presumed.uses.iter().find(|(id, _)| *id == site.occurrence.id) {
                let (check, next) = (check.of(nest, index, bare(index)), &site.values[0]);
                site.values[0] = code!(({ let _ = #check; #next }));
            }
        }
    }
}
