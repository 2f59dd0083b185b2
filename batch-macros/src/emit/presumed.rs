//! Indices that find an element before the loop, and that each use evaluates again, to check that they are the same.
//!
//! ```text
//! q[pick()][i] = 1      let first = Some(pick()); let row = &mut q[same(first, pick())];
//!                       .. { row[i] = 1; same(first, pick()); }
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;

use super::Emitter;
use crate::nest::places::writes;
use crate::nest::{Preamble, Presumed};
use crate::scan::{Body, MarkId, Mode};
use crate::syntax::{bare, code, invented, on_behalf_of, parenthesised, spelling};

impl<'a> Emitter<'a> {
    /// The variable that holds an index as it was first evaluated.
    fn first_of(&self, presumed: &Presumed) -> Ident {
        let number = self.presumed().take_while(|&other| !std::ptr::eq(other, presumed)).count();
        invented(format!("__first{number}"))
    }

    fn presumed(&self) -> impl Iterator<Item = &'a Presumed> + use<'a> {
        self.plan.nest.preamble.iter().filter_map(|step| match step {
            Preamble::Presumed(presumed) => Some(presumed),
            _ => None,
        })
    }

    /// Evaluates the index for the first time.
    pub(super) fn presume(&mut self, presumed: &Presumed) -> TokenStream {
        let (first, index) = (self.first_of(presumed), self.outside.invariant(bare(&presumed.uses[0].1)));
        if presumed.guards.is_empty() {
            return code!(let #first = __batch::Some(#index););
        }
        let index = self.checked_under(&presumed.guards, index);
        let index = self.if_reached(&presumed.guards, index);
        code!(let #first = #index;)
    }

    /// A later value of an index, which is checked if that is a presumed one.
    pub(super) fn confirmed(&mut self, index: &Expr, value: TokenStream) -> TokenStream {
        let is_it = |(_, other): &(MarkId, Expr)| spelling(other) == spelling(index);
        match self.presumed().find(|presumed| presumed.uses.iter().any(is_it)) {
            // Under a guard that is false, it has no first value.
            Some(presumed) => {
                let (first, check) =
                    (self.first_of(presumed), self.compared(presumed, index, code!(__index)));
                code!(match #value { __index => if #first.is_some() { #check } else { __index } })
            }
            None => value,
        }
    }

    fn compared(&mut self, presumed: &Presumed, index: &Expr, value: TokenStream) -> TokenStream {
        let (algebra, tokens) = (&self.plan.nest.algebra, index.to_token_stream());
        // The user's span makes the panic name the index.
        let (first, name, span) =
            (self.first_of(presumed), &presumed.array_name, on_behalf_of(self.body.source(index).span()));
        if !algebra.only_constructs(&tokens) {
            return quote_spanned!(span=> __batch::same_index(#name, &#first, #value));
        }
        let mut marks = algebra.replay(&tokens).marks;
        marks.retain(|&id| self.body.presumed_constructor(&Body::expr(id)).is_some());
        let callees = Vec::from_iter(marks.into_iter().map(|id| self.callee(id)));
        quote_spanned!(span=> __batch::Built(&#first, true #(&& #callees.is_constructor())*).__batch_same_index(#name, #value))
    }

    /// Adds the check to each use, once that has its rewrite.
    pub(super) fn check_presumed(&mut self) {
        for presumed in self.presumed() {
            for (id, index) in &presumed.uses {
                let (check, place) =
                    (self.compared(presumed, index, bare(index).to_token_stream()), self.body.place(*id));
                let whole =
                    if let Mode::Assigned(whole) | Mode::Receiver(whole) = place.mode { whole } else { *id };
                let used = self.kernel.rewrites.remove(&whole).unwrap_or_else(|| self.body.as_written(whole));
                let mut accesses = self.plan.arrays.iter().flat_map(|array| &array.accesses);
                let is_written = writes(self.body, place, 0)
                    || accesses.any(|site| site.occurrence.id == *id && site.writes);
                let checked = match place.mode {
                    // The right side is evaluated first.
                    Mode::Assigned(_) => code!({ #used; let _ = #check; }),
                    Mode::Receiver(_) => code!((#check, #used).1),
                    _ if is_written => code!(*(#check, &mut #used).1),
                    _ => code!(*(#check, &#used).1),
                };
                self.kernel.rewrites.insert(whole, parenthesised(checked, place.root.span()));
            }
        }
    }
}
