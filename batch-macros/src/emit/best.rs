//! Variables that keep the best value of a comparison.
//!
//! ```text
//! if x < best { best = x; at = i; }
//!
//! if x < best_.value || (incomparable(x, best_.value) && best_.start_anew_if(x < incoming)) {
//!     best_.value = x; best_.note_new(); best_.companions.0 = Some(i);
//! }
//! ```

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;
use syn::Expr;

use super::Emitter;
use super::kernel::{lists, member_of_list, placed};
use crate::nest::places::Target;
use crate::plan::scalars::{Beats, EARLIER, LATER, Test};
use crate::scan::{Mark, MarkId};
use crate::syntax::calls::{calls_only, is_pure};
use crate::syntax::{bare, code, invented, on_behalf_of, parenthesised};

/// The variable that says whether keys may be incomparable. The body answers, since it may be what gives them a type.
fn partly_ordered(partial: &Ident) -> Ident {
    invented(format!("__partly_{partial}"))
}

/// Whether a key, given by reference, is neither less than another, nor equal, nor greater.
fn incomparable(partial: &Ident, beats: &Beats, new: &TokenStream, best: &TokenStream) -> TokenStream {
    let (left, right) =
        if beats.best_is_right { (new.clone(), code!(&#best)) } else { (code!(&#best), new.clone()) };
    let partly = partly_ordered(partial);
    code!(#partly.value() && __batch::PartialOrd::partial_cmp(#left, #right).is_none())
}

impl Emitter<'_> {
    fn declare_partly_ordered(&mut self, partial: &Ident) -> Ident {
        let partly = partly_ordered(partial);
        self.kernel.before_borrows.extend(code!(let #partly = __batch::Inferred::OPEN;));
        partly
    }

    /// The closures that tell whether a later value beats an earlier one, and whether the two are incomparable.
    fn comparisons(&mut self, partial: &Ident, beats: &Beats) -> TokenStream {
        self.declare_partly_ordered(partial);
        let (earlier, later, [new, best]) = (invented(EARLIER), invented(LATER), &beats.keys);
        let [test, apart] = [beats.test(), incomparable(partial, beats, &code!(&#new), best)]
            .map(|test| self.outside.invariant(test));
        code!(|#later, #earlier| #test, |#later, #earlier| #apart)
    }

    fn rename_to_value(&mut self, target: &Target<'_>, partial: &Ident) {
        self.rename(target, |span| {
            let partial = placed(partial, span);
            quote_spanned!(on_behalf_of(span)=> #partial.value)
        });
    }

    /// A best value without a key or companions. For a primitive it takes lanes, unless the loop may run in order.
    pub(super) fn extreme(
        &mut self,
        target: &Target<'_>,
        partial: &Ident,
        beats: &Beats,
        may_run_in_order: bool,
        span: Span,
    ) {
        let (held, comparisons) =
            (self.kernel.hold(&target.name, &target.place, span), self.comparisons(partial, beats));
        let reducer = quote_spanned!(on_behalf_of(span)=> (&&__batch::Accumulator::of(#held)).__batch_kind().by_test(#held, #comparisons));
        let (ours, finisher) = (self.kernel.name("reducer"), self.kernel.name("finisher"));
        self.kernel
            .borrows
            .extend(code!(let #ours = #reducer; let #finisher = __batch::Clone::clone(&#ours);));
        if may_run_in_order { &mut self.kernel.ordered } else { &mut self.kernel.grouped }
            .push((partial.clone(), code!(#ours)));
        self.rename_to_value(target, partial);
        self.kernel.finish.extend(code!(*#held = #finisher.finish(#partial);));
    }

    pub(super) fn best_by(
        &mut self,
        target: &Target<'_>,
        best: &Ident,
        beats: &Beats,
        companions: &[Target<'_>],
        span: Span,
    ) {
        let held = self.kernel.hold(&target.name, &target.place, span);
        let slots = companions.iter().map(|companion| self.kernel.slot(companion));
        let (_, slots) = lists(&slots.map(|slot| (slot.clone(), code!(#slot))).collect::<Vec<_>>());
        let (reducer, comparisons) =
            (member_of_list(self.kernel.ordered.len()), self.comparisons(best, beats));
        self.kernel.ordered.push((
            best.clone(),
            quote_spanned!(on_behalf_of(span)=> __batch::BestBy::new(#held, #slots, #comparisons)),
        ));
        self.rename_to_value(target, best);
        let (mut rewrites, mut results) = (Vec::new(), code!(*#held = __value;));
        for (at, companion) in companions.iter().enumerate() {
            let (member, place) = (member_of_list(at), &companion.place);
            for (id, value) in companion.occurrences.iter().filter_map(|each| self.assignment_to(each)) {
                rewrites.push((id, code!(#best.companions #member = __batch::Some(#value))));
            }
            results.extend(code!(if let __batch::Some(__value) = __companions #member { #place = __value; }));
        }
        self.kernel.rewrites.extend(rewrites);
        self.kernel.finish.extend(code!(if let __batch::Some((__value, __companions)) = __ordered #reducer.winner(#best) { #results }));
    }

    /// Rewrites an assignment of a new best value, and its condition.
    pub(super) fn best_test(&mut self, partial: &Ident, beats: &Beats, test: &Test) {
        let Test { assignment: id, value, condition_mark, operands, comparison } = test;
        let operands = operands.iter().enumerate().map(|(at, operand)| match bare(operand) {
            Expr::Binary(test) if at == *comparison => {
                let (new, best) = if beats.best_is_right { (&test.left, &test.right) } else { (&test.right, &test.left) };
                let [new, best] = [new, best].map(|key| parenthesised(bare(key), Span::mixed_site()));
                let (passes, apart) = (beats.compare(code!(*__key), &best), incomparable(partial, beats, &code!(__key), &best));
                let partly = partly_ordered(partial);
                code!((match &#new {
                    __key => #passes || {
                        #partly.is(__batch::TypeOf::of(__key).__batch_is_partly_ordered());
                        #apart && { #partial.show_incoming(); let __passes = #passes; #partial.start_anew_if(__passes) }
                    },
                }))
            }
            _ => code!(#operand),
        });
        let (condition, value) = (code!(#(#operands)&&*), bare(value));
        let assign = code!({ #partial.value = #value; #partial.note_new(); });
        match condition_mark {
            Some(mark) => self.kernel.rewrites.extend([(*id, assign), (*mark, condition)]),
            None => drop(self.kernel.rewrites.insert(*id, code!(if #condition #assign))),
        }
    }

    pub(super) fn kept(
        &mut self,
        target: &Target<'_>,
        kept: &Ident,
        keeps: &TokenStream,
        offers: &[(MarkId, Expr)],
        span: Span,
    ) {
        let held = self.kernel.hold(&target.name, &target.place, span);
        let (earlier, later) = (invented(EARLIER), invented(LATER));
        let (keeps, partly) = (code!(|#earlier, #later| #keeps), self.declare_partly_ordered(kept));
        self.kernel.ordered.push((
            kept.clone(),
            quote_spanned!(on_behalf_of(span)=> __batch::Kept::new(#held, #keeps, #partly.value())),
        ));
        for (id, value) in offers {
            let (value, offered) = (bare(value), self.body.marks_within(value));
            self.kernel.rewrites.insert(
                *id,
                code!({ #kept.offer(#value); #partly.is(#kept.type_of_value().__batch_is_partly_ordered()) }),
            );
            let may_exit = offered.iter().any(|&mark| matches!(self.body.marks[mark], Mark::Exit(_)));
            if !may_exit && !calls_only(self.body.source(value), &is_pure) {
                self.forbid_changes(*id, value);
            }
        }
        self.kernel.finish.extend(code!(#kept.finish(#held);));
    }
}
