//! Writing out a strip: the loop over its lanes goes inside the body's own loops, where the compiler vectorises it.
//!
//! ```text
//! let mut t = f[j];                                   let mut t = each(|lane| f[j + lane]);
//! for i in 1..h { t *= u[i][j]; u[i][j] = t; }        for i in 1..h { for lane in lanes { t[lane] *= ..; .. } }
//! ```
//!
//! It cannot decline once it has written. So the first lane first takes one turn of each loop, which only asks types.

use proc_macro2::TokenStream;
use quote::quote;

use super::names::{Reading, Writer, copy};
use crate::plan::lockstep::{Step, Storage};
use crate::syntax::code;

impl Writer<'_> {
    /// The statements that run `__strip`.
    pub(super) fn strip(&mut self) -> TokenStream {
        self.plain = 0..usize::MAX;
        let questions = self.questions(&self.lanes.steps);
        let questions = self.in_visit(code!(#questions __batch::Some(())));
        self.plain = 0..0;
        let steps = self.exchanged(&self.lanes.steps);
        code! {
            __strip.visit((0, __point), #[inline(always)] |__item, __views, __point| { #questions })?;
            #steps
            __batch::Some(())
        }
    }

    fn in_visit(&self, statements: TokenStream) -> TokenStream {
        let (enter, statements) = (self.enter_row(), self.resolve(statements, Reading::Lanes));
        code!(#enter #statements)
    }

    fn questions(&mut self, steps: &[Step]) -> TokenStream {
        let write = |step: &Step| match step {
            Step::For { pattern, items, body } => {
                let body = self.questions(body);
                code!(if let __batch::Some(#pattern) = __batch::Iterator::next(&mut __batch::IntoIterator::into_iter(#items)) { #body })
            }
            // It may be what gives a variable its type.
            Step::Assign { .. } => {
                let assignment = self.in_place(step);
                code!(if false { #assignment })
            }
            other => self.in_place(other),
        };
        steps.iter().map(write).collect()
    }

    /// A step that is no loop, in one lane.
    fn in_place(&mut self, step: &Step) -> TokenStream {
        match step {
            // For types that are not primitive, `a[i] += a[k]` would borrow the view twice.
            Step::Assign { target, op: Some(op), value, .. } => {
                let (value, term) = (&value.tokens, code!(__term));
                let update = quote!(#target #op #term);
                code!(match (#value,) { (#term,) => #update };)
            }
            other => self.alone(std::slice::from_ref(other)),
        }
    }

    /// What comes before a loop keeps an array for each variable. What follows the last one needs none.
    fn exchanged(&mut self, steps: &[Step]) -> TokenStream {
        let tail = steps.iter().rposition(|step| matches!(step, Step::For { .. })).map_or(0, |at| at + 1);
        let start: TokenStream = steps[..tail].iter().map(|step| self.before_loop(step)).collect();
        let first = steps[tail..].iter().find_map(|step| match step {
            Step::Let { variables, .. } => variables.first().copied(),
            _ => None,
        });
        self.plain = first.unwrap_or(usize::MAX)..usize::MAX;
        let tail = self.in_each_lane(&steps[tail..]);
        self.plain = 0..0;
        code!(#start #tail)
    }

    fn before_loop(&mut self, step: &Step) -> TokenStream {
        match step {
            Step::For { pattern, items, body } => {
                let [pattern, items] = [pattern, items].map(|tokens| self.resolve(tokens, Reading::Lanes));
                let body = self.exchanged(body);
                code!(for #pattern in #items { #body })
            }
            Step::Let { pattern, variables, value }
                if variables
                    .iter()
                    .any(|&id| matches!(self.lanes.variables[id].storage, Storage::Varying)) =>
            {
                let bound = self.in_visit(self.bound(pattern, variables, value));
                let all = code!(__strip.each(__point, #[inline(always)] |__lane, __item, __views, __point| { #bound }));
                let names = variables.iter().map(|&id| self.name(id));
                if variables.len() == 1 {
                    return code!(let mut #(#names)* = #all;);
                }
                let members = (0..variables.len()).map(syn::Index::from).map(|at| copy(code!(__each.#at)));
                code!(let __all = #all; #(let mut #names = __all.each_ref().map(|__each| #members);)*)
            }
            Step::Let { variables, .. } if !variables.is_empty() => self.step(step),
            other => self.in_each_lane(std::slice::from_ref(other)),
        }
    }

    fn in_each_lane(&mut self, steps: &[Step]) -> TokenStream {
        let steps = steps.iter().filter(|step| !matches!(step, Step::Require(_)));
        let steps: TokenStream = steps.map(|step| self.in_place(step)).collect();
        if steps.is_empty() {
            return steps;
        }
        let steps = self.in_visit(steps);
        code!(for __lane in __strip.lanes() {
            __strip.visit((__lane, __point), #[inline(always)] |__item, __views, __point| { #steps });
        })
    }
}
