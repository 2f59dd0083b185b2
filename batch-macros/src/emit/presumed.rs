//! Indices that might change after they have found an element: their first values, and the checks of other uses than accesses.

use proc_macro2::TokenStream;
use syn::Expr;

use super::Emitter;
use crate::plan::presumed::{Check, checks};
use crate::scan::{Body, Mode};
use crate::syntax::{bare, code, parenthesised, spelling};

impl Emitter<'_> {
    /// Evaluates an index for the first time.
    pub(super) fn presume(&mut self, Check { presumed, first, constructs }: &Check<'_>) -> TokenStream {
        let index = bare(&presumed.uses[0].1);
        let constructs = constructs.as_ref().map(|name| {
            let mut marks = self.plan.nest.algebra.replay(index).marks;
            marks.retain(|&id| self.body.presumed_constructor(&Body::expr(id)).is_some());
            let callees = Vec::from_iter(marks.into_iter().map(|id| self.callee(id)));
            code!(let #name = true #(&& #callees.is_constructor())*;)
        });
        let index = self.outside.invariant(index);
        if presumed.guards.is_empty() {
            return code!(#constructs let #first = __batch::Some(#index););
        }
        let index = self.checked_under(&presumed.guards, index);
        let index = self.if_reached(&presumed.guards, index);
        code!(#constructs let #first = #index;)
    }

    /// The value with which an index finds its element. It is checked, if that index is a presumed one.
    pub(super) fn confirmed(&self, index: &Expr, value: TokenStream) -> TokenStream {
        let nest = &self.plan.nest;
        let is_it = |check: &Check<'_>| {
            check.presumed.uses.iter().any(|(_, other)| spelling(other) == spelling(index))
        };
        let Some(check) = checks(nest).into_iter().find(is_it) else { return value };
        let (first, same) = (&check.first, check.of(nest, index, code!(__index)));
        // Under a guard that is false, it has no first value.
        code!(match #value { __index => if #first.is_some() { #same } else { __index } })
    }

    /// Adds the checks to the uses that are no accesses of a written array, once those have their rewrites.
    pub(super) fn check_presumed(&mut self) {
        let (nest, accesses) = (&self.plan.nest, self.plan.arrays.iter().flat_map(|array| &array.accesses));
        for check in checks(nest).iter().rev() {
            for (id, index) in &check.presumed.uses {
                if accesses.clone().any(|site| site.occurrence.id == *id) {
                    continue;
                }
                let (check, place) = (check.of(nest, index, bare(index)), self.body.place(*id));
                let whole =
                    if let Mode::Assigned(whole) | Mode::Receiver(whole) = place.mode { whole } else { *id };
                let used = self.kernel.rewrites.remove(&whole).unwrap_or_else(|| self.body.as_written(whole));
                let checked = match place.mode {
                    // Its type decides which side is evaluated first.
                    Mode::Assigned(_) => code!({ let _ = #check; #used; let _ = #check; }),
                    Mode::Receiver(_) => code!((#check, #used).1),
                    Mode::Borrowed | Mode::Formatted => code!(*(#check, &mut #used).1),
                    _ => code!(*(#check, &#used).1),
                };
                self.kernel.rewrites.insert(whole, parenthesised(checked, place.root.span()));
            }
        }
    }
}
