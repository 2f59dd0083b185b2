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

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::Pat;

use super::names::{Reading, Writer, read};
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
            Step::Ragged { pattern, items, body, block, own } => {
                self.ragged(pattern, items, body, block, own.clone())
            }
            Step::Break | Step::Continue => {
                let (gone, first) =
                    (self.mask(), self.loop_mask + usize::from(matches!(step, Step::Continue)));
                let masks = &self.masks[first..];
                code!(let __gone = #gone; #(#masks = #masks.without(__gone);)*)
            }
        }
    }

    fn binding(&self, pattern: &Pat, variables: &[VariableId], value: &Value) -> TokenStream {
        let (names, tokens) = (variables.iter().map(|&id| &self.lanes.variables[id].name), &value.tokens);
        let names: Vec<_> = names.collect();
        let each_name = variables.iter().zip(&names).map(|(&id, name)| {
            let bound = code!(let #pattern = #tokens; #(let _ = &#names;)* #name);
            let value = match (&self.lanes.variables[id].storage, self.masks.last()) {
                (Storage::Uniform, _) => self.resolve(code!({ #bound }), Reading::Lanes),
                (_, None) => self.each(self.in_lane(bound)),
                (_, Some(mask)) => {
                    let (is_harmless, bound) = (self.provided(&value.is_harmless), self.in_lane(bound));
                    let each = self.each(code! {
                        let __lane = if __is_harmless { __lane } else { #mask.or_other(__lane) };
                        #bound
                    });
                    code!({ let __is_harmless = #is_harmless; #each })
                }
            };
            let name = self.name(id);
            code!(let mut #name = #value;)
        });
        // `let _ = ..` still checks its index.
        let unnamed = variables.is_empty().then(|| {
            code!(if true {
                return __batch::None;
            })
        });
        code!(#(#each_name)* #unnamed)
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

    fn ragged(
        &mut self,
        pattern: &TokenStream,
        items: &TokenStream,
        body: &[Step],
        block: &TokenStream,
        own: std::ops::Range<VariableId>,
    ) -> TokenStream {
        let variables = self.lanes.variables[own.clone()].iter();
        let names: Vec<_> =
            variables.filter(|it| matches!(it.storage, Storage::Turn(_))).map(|it| &it.name).collect();
        let loops = self.each(self.in_lane(code!(__batch::IntoIterator::into_iter(#items))));
        let next = code!(let #pattern = __batch::next_turn(&mut __loops[__lane]); (#(#names,)* __point,));
        let next = self.each(self.in_lane(next));
        self.turn_point = Some(names.len());
        let body = self.block(body);
        (self.turn_point, self.plain) = (None, own);
        let alone = self.each(self.in_lane(code!(for #pattern in &mut __loops[__lane] #block)));
        self.plain = 0..0;
        code! {
            let mut __loops = #loops;
            for _ in 0..__batch::common_turns(&__loops) {
                let __turn = #next;
                #body
                __batch::end_turn();
            }
            let _ = #alone;
        }
    }
}
