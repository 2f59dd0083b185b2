//! A loop whose length differs between lanes. They take the turns that all have, and then each finishes alone.

use std::ops::Range;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::names::Writer;
use crate::plan::lockstep::{Condition, Step, Storage, VariableId};
use crate::syntax::code;

impl Writer<'_> {
    pub(super) fn ragged(
        &mut self,
        [pattern, items]: [&TokenStream; 2],
        body: &[Step],
        least: usize,
        own: Range<VariableId>,
    ) -> TokenStream {
        let variables = self.lanes.variables[own.clone()].iter();
        let names: Vec<_> =
            variables.filter(|it| matches!(it.storage, Storage::Turn(_))).map(|it| &it.name).collect();
        let loops = self.each(self.in_lane(code!(__batch::IntoIterator::into_iter(#items))));
        let next = code!(let #pattern = __batch::next_turn(&mut __loops[__lane]); (#(#names,)* __point,));
        let next = self.each(self.in_lane(next));
        self.turn_point = Some(names.len());
        let together = self.block(body);
        (self.turn_point, self.plain) = (None, own);
        let alone = self.alone(body);
        let alone =
            self.each(self.in_lane(code!(for #pattern in &mut __loops[__lane] { #alone } __batch::Some(()))));
        self.plain = 0..0;
        code! {
            let mut __loops = #loops;
            for _ in 0..__batch::common_turns(&__loops, #least)? {
                let __turn = #next;
                #together
                __batch::end_turn();
            }
            if #alone.contains(&__batch::None) { return __batch::None; }
        }
    }

    /// Steps for one lane. They ask types too, since the lanes may have had no turn in common.
    pub(super) fn alone(&mut self, steps: &[Step]) -> TokenStream {
        let write = |step: &Step| match step {
            Step::Let { pattern, variables, value } => {
                let (names, bound) =
                    (variables.iter().map(|&id| self.name(id)), self.bound(pattern, variables, value));
                code!(let (#(mut #names),*) = { #bound };)
            }
            Step::Assign { target, op, value, .. } => {
                let (op, value) = (op.map_or_else(|| code!(=), ToTokens::into_token_stream), &value.tokens);
                quote!(#target #op #value;)
            }
            Step::If { condition, then, otherwise } => {
                let (test, then, otherwise) = (written(condition), self.alone(then), self.alone(otherwise));
                code!(if #test { #then } else { #otherwise })
            }
            // No loop or jump stands in a ragged loop, so this is a question.
            other => self.step(other),
        };
        steps.iter().map(write).collect()
    }
}

fn written(condition: &Condition) -> TokenStream {
    match condition {
        Condition::Value(value) => {
            let tokens = &value.tokens;
            code!((#tokens))
        }
        Condition::Not(inner) => {
            let inner = written(inner);
            code!(!#inner)
        }
        Condition::And(both) | Condition::Or(both) => {
            let [left, right] = both.each_ref().map(written);
            if matches!(condition, Condition::And(_)) {
                code!((#left && #right))
            } else {
                code!((#left || #right))
            }
        }
    }
}
