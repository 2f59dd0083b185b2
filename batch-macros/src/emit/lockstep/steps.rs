//! Writing out the steps that lanes take.
//!
//! ```text
//! if d < least { least = d; }
//!
//! let mask = FULL.keep(each(|lane| d[lane] < least[lane]));
//! each(|lane| least[lane] = mask.pick(lane, d[lane], least[lane]));
//! ```
//!
//! A lane that is masked computes only what is harmless. What is the same in all lanes is computed only while the
//! mask has a lane, for which the plain loop computes it too.

use proc_macro2::{Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::Pat;

use super::names::{Reading, Writer, copy, read};
use crate::plan::lockstep::{Condition, Provided, Step, Storage, Value, VariableId};
use crate::syntax::{code, invented};

/// Whether steps can be taken by no lane at all, at less cost than a branch around them.
fn is_trivial(steps: &[Step]) -> bool {
    steps.iter().all(|step| match step {
        Step::Assign { value, target, .. } => value.is_trivial && target.clone().into_iter().count() == 1,
        Step::Require(_) | Step::Break | Step::Continue => true,
        _ => false,
    })
}

fn is_trivial_test(condition: &Condition) -> bool {
    match condition {
        Condition::Value(value) => value.is_trivial,
        Condition::Not(inner) => is_trivial_test(inner),
        Condition::And(both) | Condition::Or(both) => both.iter().all(is_trivial_test),
    }
}

impl Writer<'_> {
    pub(super) fn steps(&mut self) -> TokenStream {
        self.block(&self.lanes.steps)
    }

    pub(super) fn block(&mut self, steps: &[Step]) -> TokenStream {
        let end = steps.iter().position(Step::jumps).map_or(steps.len(), |at| at + 1);
        let start: TokenStream = steps[..end].iter().map(|step| self.step(step)).collect();
        let after_jump = (end < steps.len()).then(|| self.while_any(&steps[end..]));
        code!(#start #after_jump)
    }

    /// Steps under a mask that may be empty.
    fn while_any(&mut self, steps: &[Step]) -> TokenStream {
        let (mask, block) = (self.mask(), self.block(steps));
        if is_trivial(steps) { block } else { code!(if #mask.any() { #block }) }
    }

    fn mask(&self) -> TokenStream {
        let width = self.lanes.rows * self.lanes.columns;
        self.masks.last().map_or_else(|| code!(__batch::Mask::<#width>::FULL), ToTokens::to_token_stream)
    }

    fn new_mask(&mut self) -> Ident {
        self.mask_count += 1;
        invented(format!("__mask{}", self.mask_count))
    }

    fn under<T>(&mut self, mask: &Ident, write: impl FnOnce(&mut Self) -> T) -> T {
        self.masks.push(mask.clone());
        let written = write(self);
        self.masks.pop();
        written
    }

    fn provided(&self, questions: &Provided) -> TokenStream {
        questions.as_ref().map_or_else(|| code!(false), |questions| self.answer(questions, Reading::Lanes))
    }

    pub(super) fn step(&mut self, step: &Step) -> TokenStream {
        match step {
            Step::Require(questions) if questions.is_empty() => code!(),
            Step::Require(questions) => {
                let answer = self.answer(questions, Reading::Lanes);
                code!(if !#answer { return __batch::None; })
            }
            Step::Shorter { items, than } => {
                let items = self.resolve(items, Reading::Lanes);
                code!(if __batch::Iterator::size_hint(&(#items)).0 >= #than { return __batch::None; })
            }
            Step::Let { pattern, variables, value } => self.binding(pattern, variables, value),
            Step::Assign { target, op, value, is_harmless } => {
                let (op, value) = (op.map_or_else(|| code!(=), ToTokens::into_token_stream), &value.tokens);
                let Some(mask) = self.masks.last() else {
                    let each = self.each(self.in_lane(quote!(#target #op #value;)));
                    return code!(let _ = #each;);
                };
                // A field cannot be borrowed to keep its old value, since its struct may be packed.
                if target
                    .clone()
                    .into_iter()
                    .any(|it| matches!(it, TokenTree::Punct(sign) if sign.as_char() == '.'))
                {
                    let each = self.each(self.in_lane(code!(if #mask.has(__lane) { #target #op #value; })));
                    return code!(let _ = #each;);
                }
                let (is_harmless, held) = (self.provided(is_harmless), read(target.clone()));
                let each = self.each(self.in_lane(code!(if __is_harmless || #mask.has(__lane) {
                    let __old = #held;
                    #target #op #value;
                    #target = #mask.pick(__lane, #held, __old);
                })));
                code!(let __is_harmless = #is_harmless; let _ = #each;)
            }
            Step::If { condition: Condition::Value(test), then, otherwise } if !test.facts.varies() => {
                let test = self.resolve(&test.tokens, Reading::Lanes);
                let (then, otherwise) = (self.block(then), self.block(otherwise));
                code!(if #test { #then } else { #otherwise })
            }
            Step::If { condition, then, otherwise } => {
                let (outer, passed, test) = (self.mask(), self.new_mask(), self.test(condition));
                let failed = self.new_mask();
                let then = self.under(&passed, |this| this.while_any(then));
                let otherwise = self.under(&failed, |this| this.while_any(otherwise));
                code!(let mut #passed = #test; let mut #failed = #outer.without(#passed); #then #otherwise)
            }
            Step::For { pattern, items, body } => {
                let [pattern, items] = [pattern, items].map(|tokens| self.resolve(tokens, Reading::Lanes));
                if body.iter().any(Step::jumps) {
                    return self.diverging(&code!(for #pattern in #items), None, body);
                }
                let body = self.block(body);
                code!(for #pattern in #items { #body __batch::end_turn(); })
            }
            Step::While { condition, body } => self.diverging(&code!(loop), condition.as_ref(), body),
            Step::Ragged { pattern, items, body, least, own } => {
                self.ragged([pattern, items], body, *least, own.clone())
            }
            Step::Break | Step::Continue => {
                let (gone, first) =
                    (self.mask(), self.loop_mask + usize::from(matches!(step, Step::Continue)));
                let masks = &self.masks[first..];
                code!(let __gone = #gone; #(#masks = #masks.without(__gone);)*)
            }
        }
    }

    /// The values of a `let`'s names: one, or a tuple of any other number.
    pub(super) fn bound(&self, pattern: &Pat, variables: &[VariableId], value: &Value) -> TokenStream {
        let (names, tokens) = (variables.iter().map(|&id| &self.lanes.variables[id].name), &value.tokens);
        code!(let #pattern = #tokens; (#(#names),*))
    }

    fn binding(&self, pattern: &Pat, variables: &[VariableId], value: &Value) -> TokenStream {
        let bound = self.bound(pattern, variables, value);
        let is_uniform =
            variables.iter().all(|&id| matches!(self.lanes.variables[id].storage, Storage::Uniform));
        let all = match self.masks.last() {
            // `let _ = ..` still checks its index.
            _ if variables.is_empty() => {
                return code!(if true {
                    return __batch::None;
                });
            }
            _ if is_uniform => self.resolve(code!({ #bound }), Reading::Lanes),
            None => self.each(self.in_lane(bound)),
            Some(mask) => {
                let (is_harmless, bound) = (self.provided(&value.is_harmless), self.in_lane(bound));
                let each = self.each(code! {
                    let __lane = if __is_harmless { __lane } else { #mask.or_other(__lane) };
                    #bound
                });
                code!({ let __is_harmless = #is_harmless; #each })
            }
        };
        let names = variables.iter().map(|&id| self.name(id));
        if is_uniform || variables.len() == 1 {
            return code!(let (#(mut #names),*) = #all;);
        }
        let members = (0..variables.len()).map(Literal::usize_unsuffixed);
        let members = members.map(|at| self.each(copy(code!(__all[__lane].#at))));
        code!(let __all = #all; #(let mut #names = #members;)*)
    }

    /// The lanes of the current mask that pass.
    fn test(&mut self, condition: &Condition) -> TokenStream {
        let mask = self.mask();
        match condition {
            Condition::Value(value) => {
                let (is_harmless, test) = (self.provided(&value.is_harmless), self.in_lane(&value.tokens));
                let each = self.each(code!((__is_harmless || #mask.has(__lane)) && { #test }));
                code!({ let __is_harmless = #is_harmless; #mask.keep(#each) })
            }
            Condition::Not(inner) => {
                let inner = self.test(inner);
                code!(#mask.without(#inner))
            }
            Condition::And(both) | Condition::Or(both) => {
                let (left, undecided) = (self.test(&both[0]), self.new_mask());
                let mut right = self.under(&undecided, |this| this.test(&both[1]));
                if !is_trivial_test(&both[1]) {
                    right = code!(if #undecided.any() { #right } else { #undecided });
                }
                match condition {
                    Condition::And(_) => code!({ let #undecided = #left; #right }),
                    _ => {
                        code!({ let __passed = #left; let #undecided = #mask.without(__passed); __passed.with(#right) })
                    }
                }
            }
        }
    }

    /// A loop that lanes leave one by one. It has a mask of those that are still in it, and one for each turn.
    fn diverging(
        &mut self,
        header: &TokenStream,
        condition: Option<&Condition>,
        body: &[Step],
    ) -> TokenStream {
        let (outer, inside, turn) = (self.mask(), self.new_mask(), self.new_mask());
        let outer_loop = std::mem::replace(&mut self.loop_mask, self.masks.len());
        let (test, body) = self.under(&inside, |this| {
            (condition.map(|condition| this.test(condition)), this.under(&turn, |this| this.block(body)))
        });
        self.loop_mask = outer_loop;
        let test = test.map(|test| code!(#inside = #test; if !#inside.any() { break; }));
        code! {
            let mut #inside = #outer;
            #header {
                #test
                let mut #turn = #inside;
                #body
                if !#inside.any() { break; }
            }
        }
    }
}
