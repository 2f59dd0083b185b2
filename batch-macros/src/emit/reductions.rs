//! Reductions of variables: the reducer before the loop, the partial in the body, and the result after it.

use std::mem;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::Expr;

use super::Emitter;
use super::kernel::{Kernel, dereferenced, member_of_list, placed, shown_at};
use crate::nest::places::{Occurrence, Target, writes};
use crate::nest::update::{Operation, Spelling, Term, Update};
use crate::plan::scalars::{Kind, Reduction};
use crate::scan::{MarkId, Mode, Step, Use};
use crate::syntax::{bare, code, invented, on_behalf_of, parenthesised};

/// The reducer of `+=` and its kin, for the type of an `Accumulator`.
pub fn fold<'t>(
    accumulator: TokenStream,
    operation: Operation,
    terms: impl Iterator<Item = &'t Term> + Clone,
    span: Span,
) -> TokenStream {
    let primitive = format_ident!("{operation:?}");
    if let (Operation::Min | Operation::Max, Some(first)) = (operation, terms.clone().next()) {
        let (span, method) =
            (on_behalf_of(span), Ident::new(&primitive.to_string().to_lowercase(), on_behalf_of(span)));
        let pick = match &first.function {
            None => {
                code!(picks_by_method::<__batch::#primitive, _>(|__a, __b| { let _ = __batch::UsesOrd.#method(__batch::UsesOrd); __a.#method(__b) }))
            }
            Some(function) if first.is_standard() => {
                code!(picks_by_function::<__batch::#primitive, _>(|__a, __b| #function(__a, __b)))
            }
            Some(function) => {
                return quote_spanned!(span=> #accumulator.picks(|__a, __b| #function(__a, __b)));
            }
        };
        return quote_spanned!(span=> (&&#accumulator).__batch_kind().#pick);
    }
    // A type that is not primitive is combined by the operator that the user wrote, from the same side.
    let operator = |operand: &Ident, term: &Term| match term.spelling {
        Spelling::Compound => code!(__batch::Compound<__batch::#operand>),
        Spelling::TargetFirst => code!(__batch::Before<__batch::#operand>),
        Spelling::TargetLast => code!(__batch::After<__batch::#operand>),
        Spelling::Wrapping => code!(__batch::IntegersOnly),
    };
    let apply = match terms.clone().min_by_key(|term| (term.is_subtracted, term.is_leading)) {
        Some(term) if terms.clone().all(|term| term.spelling != Spelling::Wrapping) => {
            operator(&primitive, term)
        }
        _ => code!(__batch::IntegersOnly),
    };
    // Kept apart are the terms that are subtracted, or else those on the left if there are others on the right.
    let is_two_sided = terms.clone().any(|term| !term.is_leading);
    let undo =
        match (terms.clone().find(|term| term.is_subtracted), terms.clone().find(|term| term.is_leading)) {
            (Some(term), _) => operator(&format_ident!("Difference"), term),
            (None, Some(term)) if is_two_sided => operator(&primitive, term),
            _ => code!(__batch::Unused),
        };
    let operators =
        quote_spanned!(on_behalf_of(span)=> __batch::PhantomData::<(__batch::#primitive, #apply, #undo)>);
    quote_spanned!(on_behalf_of(span)=> (&&#accumulator).__batch_kind().fold(#operators))
}

/// The statement that brings one term into a partial.
pub fn include(partial: &TokenStream, term: &Term, value: impl ToTokens, span: Span) -> TokenStream {
    let method = match term {
        Term { is_subtracted: true, .. } => "undo",
        Term { is_leading: true, .. } => "prepend",
        _ => "apply",
    };
    let method = Ident::new(method, on_behalf_of(span));
    quote_spanned!(on_behalf_of(span)=> #partial.#method(#value);)
}

/// Evaluates all terms of an update, from left to right, before `each` takes any: a later one may leave the body.
fn with_terms(update: &Update, each: impl Fn(&Term, TokenStream) -> TokenStream) -> TokenStream {
    if let [only] = &update.terms[..] {
        let statement = each(only, bare(&only.value).to_token_stream());
        return code!({ #statement });
    }
    let (name, order) = (|at: usize| invented(format!("__term{at}")), update.order_of_evaluation());
    let (names, values) =
        (order.iter().map(|&at| name(at)), order.iter().map(|&at| bare(&update.terms[at].value)));
    let statements =
        update.terms.iter().enumerate().map(|(at, term)| each(term, name(at).into_token_stream()));
    code!(match (#(#values,)*) { (#(#names,)*) => { #(#statements)* } })
}

/// `m = m.max(x)` or one of its kin in a broadcast, where `best` is the place of the partial's value.
pub fn picks(update: &Update, partial: &TokenStream, best: &TokenStream, span: Span) -> TokenStream {
    let span = on_behalf_of(span);
    let method = Ident::new(if update.operation == Operation::Min { "min" } else { "max" }, span);
    with_terms(update, |term, value| {
        let offered = code!(__offered);
        let (a, b) = if term.is_leading { (&offered, best) } else { (best, &offered) };
        let pick = match &term.function {
            Some(function) => quote_spanned!(span=> #function(#a, #b)),
            None => quote_spanned!(span=> #a.#method(#b)),
        };
        quote_spanned!(span=> if let __batch::Some(#offered) = __batch::Admits::admit(#partial, #value) { #best = #pick; })
    })
}

impl Kernel {
    /// Borrows a variable for the whole loop, so that a use which is hidden in a macro does not compile.
    pub(super) fn hold(&mut self, name: &str, place: &TokenStream, span: Span) -> Ident {
        let held = self.name(&format!("{name} held"));
        self.borrows.extend(quote_spanned!(on_behalf_of(span)=> let #held = &mut #place;));
        held
    }

    /// Declares the slot of a variable that is assigned, perhaps for the first time.
    pub(super) fn slot(&mut self, target: &Target<'_>) -> Ident {
        let (slot, place) = (self.name(&format!("{} slot", target.name)), &target.place);
        self.borrows.extend(code!(let #slot = __batch::Last::new();));
        self.ties.extend(code!(if false { #place = #slot.conjure(); let _ = &#place; }));
        slot
    }
}

impl Emitter<'_> {
    pub(super) fn reduction(&mut self, number: usize, Reduction { target, kind }: &Reduction<'_>) {
        let span = target
            .occurrences
            .first()
            .map_or_else(Span::call_site, |each| self.body.place(each.id).root.span());
        let (partial, others) = (self.kernel.name(&target.name), mem::take(&mut self.kernel.finish));
        match kind {
            Kind::Fold(operation, updates) => self.fold(target, &partial, *operation, updates, span),
            Kind::Flag { operation, skippable } => {
                self.flag(target, &partial, *operation, span);
                skippable.iter().for_each(|(id, operand)| self.forbid_changes(*id, operand));
            }
            Kind::BestBy { beats, companions, tests, skippable } => {
                match beats.is_direct && companions.is_empty() {
                    true => self.extreme(
                        target,
                        &partial,
                        beats,
                        self.plan.order.reductions.contains(&number),
                        span,
                    ),
                    false => self.best_by(target, &partial, beats, companions, span),
                }
                tests.iter().for_each(|test| self.best_test(&partial, beats, test));
                skippable.iter().for_each(|(id, call)| self.forbid_changes(*id, call));
            }
            Kind::InOrder(updates) => self.in_order(target, &partial, updates, span),
            Kind::Kept { keeps, offers, .. } => self.kept(target, &partial, keeps, offers, span),
            Kind::Last => self.last(target, &partial, span),
            Kind::Pushes => {
                let (held, place) = (self.kernel.name(&format!("{} held", target.name)), &target.place);
                let methods =
                    target.occurrences.iter().filter_map(|each| match self.body.place(each.id).mode {
                        Mode::Receiver(call) => Some(self.body.call(call).name()),
                        _ => None,
                    });
                let methods = methods.collect::<std::collections::BTreeSet<_>>();
                self.kernel.borrows.extend(quote_spanned! {on_behalf_of(span)=>
                    let #held = #place.__batch_mut();
                    let (#partial, #held) = __batch::Pushes::to(#held, &[#(#methods),*]);
                });
                self.kernel.in_order.push(code!(#held));
                self.kernel.ordered.push((partial.clone(), code!(#partial)));
                self.rename(target, |span| dereferenced(&partial, span));
                self.kernel.entry.extend(code!(let #partial = #partial.get();));
                self.kernel.finish.extend(code!(#partial.finish();));
            }
            Kind::Custom { identity, combine, is_moved } => {
                self.custom(target, &partial, [identity, combine], *is_moved, span)
            }
        }
        // Its result may need the reducers, among which are those that borrow the accumulated arrays.
        let own = mem::replace(&mut self.kernel.finish, others);
        self.release(own);
    }

    /// Rewrites every use of a target to start from another place.
    pub(super) fn rename(&mut self, target: &Target<'_>, base: impl Fn(Span) -> TokenStream) {
        for each in &target.occurrences {
            let place = self.body.place(each.id);
            self.kernel
                .rewrites
                .insert(each.id, Use::extend(base(place.root.span()), &place.steps[each.taken..]));
        }
    }

    /// The plain assignment of which an occurrence is the whole target, and its value.
    pub(super) fn assignment_to(&self, each: &Occurrence) -> Option<(MarkId, &Expr)> {
        let place = self.body.place(each.id);
        let Mode::Assigned(id) = place.mode else { return None };
        let assignment = self.body.assignment(id);
        (each.taken == place.steps.len() && assignment.op.is_none()).then_some((id, bare(&assignment.value)))
    }

    fn fold(
        &mut self,
        target: &Target<'_>,
        partial: &Ident,
        operation: Operation,
        updates: &[Update],
        span: Span,
    ) {
        let held = self.kernel.hold(&target.name, &target.place, span);
        let terms = updates.iter().flat_map(|update| &update.terms);
        let reducer =
            self.outside.invariant(fold(code!(__batch::Accumulator::of(#held)), operation, terms, span));
        self.kernel.grouped.push((partial.clone(), reducer));
        for update in updates {
            let span = self.body.assignment(update.assignment).span;
            let statements = with_terms(update, |term, value| include(&code!(#partial), term, value, span));
            self.kernel.rewrites.insert(update.assignment, statements);
            if let [only] = &update.terms[..] {
                let include = include(&code!(#partial), only, code!(__term), span);
                self.kernel.terms.insert(update.assignment, (bare(&only.value).to_token_stream(), include));
            }
        }
        self.kernel.finish.extend(code!(#partial.finish(#held);));
    }

    /// `&&` and `||` skip their right side once the result is known, so a partial lasts through a chunk.
    fn flag(&mut self, target: &Target<'_>, partial: &Ident, operation: Operation, span: Span) {
        let held = self.kernel.hold(&target.name, &target.place, span);
        let is_any = operation == Operation::Any;
        self.kernel
            .ordered
            .push((partial.clone(), quote_spanned!(on_behalf_of(span)=> __batch::Flag::<#is_any>(*#held))));
        self.rename(target, |span| dereferenced(partial, span));
        self.kernel.finish.extend(code!(*#held = #partial;));
    }

    fn in_order(&mut self, target: &Target<'_>, partial: &Ident, updates: &[Update], span: Span) {
        let held = self.kernel.hold(&target.name, &target.place, span);
        self.kernel.ordered.push((partial.clone(), code!(__batch::InPlace::new(#held))));
        self.rename(target, |span| parenthesised(code!(*#partial.get()), span));
        for own_use in updates.iter().filter_map(|update| update.own_use) {
            self.kernel.rewrites.insert(own_use, code!(__batch::Clone::clone(&*#partial.get())));
        }
    }

    /// Has rustc prove, in dead code before an assignment, that one of its operands changes nothing.
    pub(super) fn forbid_changes(&mut self, id: MarkId, operand: &Expr) {
        let assignment = self.kernel.rewrites.remove(&id).unwrap_or_else(|| self.body.as_written(id));
        let (span, operand) = (self.body.assignment(id).span, bare(operand));
        let statement = code!(let _ = #operand;);
        let closure = quote_spanned!(span=> || { #statement });
        let proof = quote_spanned!(on_behalf_of(span)=> __batch::skippable(#closure););
        self.kernel.rewrites.insert(id, code!({ #proof #assignment }));
    }

    fn last(&mut self, target: &Target<'_>, partial: &Ident, span: Span) {
        let slot = self.kernel.slot(target);
        self.kernel.ordered.push((partial.clone(), code!(#slot)));
        // rustc proves that a read follows an assignment of the same iteration, and shows this name if it cannot.
        let witness = self.kernel.shown_name(
            &target.name,
            "must be assigned in each iteration before it is read",
            span,
        );
        let is_read = target.occurrences.iter().any(|each| self.assignment_to(each).is_none());
        let proof = is_read.then(|| code!(#witness = ();));
        if is_read {
            let pattern = quote_spanned!(span=> mut #witness);
            self.kernel.witnesses.0.extend(code!(let #pattern;));
            // A pattern of the user's is linted, so it must really need its `mut`.
            self.kernel.witnesses.1.extend(code!(#proof let () = #witness; #proof let () = #witness;));
        }
        for each in &target.occurrences {
            if let Some((id, value)) = self.assignment_to(each) {
                self.kernel.rewrites.insert(id, code!({ *#partial = __batch::Some(#value); #proof }));
                continue;
            }
            let place = self.body.place(each.id);
            let (span, witness) = (on_behalf_of(place.root.span()), shown_at(&witness, place.root.span()));
            let may_change = matches!(place.mode, Mode::Receiver(call) if self.body.call(call).may_mutate());
            let borrow = if may_change || writes(self.body, place, each.taken) {
                code!(as_mut)
            } else {
                code!(as_ref)
            };
            let value =
                parenthesised(quote_spanned!(span=> *__batch::assigned(#witness, #partial.#borrow())), span);
            self.kernel.rewrites.insert(each.id, Use::extend(value, &place.steps[each.taken..]));
        }
        let place = &target.place;
        self.kernel
            .finish
            .extend(code!(if let __batch::Some(__value) = #partial { #place = __value; let _ = &#place; }));
    }

    fn custom(
        &mut self,
        target: &Target<'_>,
        partial: &Ident,
        [identity, combine]: [&Expr; 2],
        is_moved: bool,
        span: Span,
    ) {
        let (identity, held) =
            (self.repeatable(identity), self.kernel.hold(&target.name, &target.place, span));
        let (reducer, in_order) = (member_of_list(self.kernel.ordered.len()), self.starts_in_order());
        let is_indexed = target.occurrences.iter().all(|each| {
            let place = self.body.place(each.id);
            place.within.is_none() && matches!(place.steps.get(each.taken), Some(Step::Index(..)))
        });
        let holder = match is_moved {
            true => code!(__batch::unboxed(&*#held)),
            false => code!(__batch::Weighed(&*#held).__batch_holder()),
        };
        let table = code!((__batch::Weighed(&*#held).__batch_table(#is_indexed), #holder));
        let custom = quote_spanned! {on_behalf_of(span)=>
            match __batch::Weighed(&*#held).starting_from(|| #identity) {
                __identity => __batch::Custom::new(#table, #held, __identity, #combine, #in_order, #is_moved)
            }
        };
        self.kernel.ordered.push((partial.clone(), custom));
        let value = self.kernel.name(&target.name);
        if is_moved {
            self.kernel.entry.extend(code!(let mut #value = #partial.take();));
            self.kernel.leave.extend(code!(#partial.put(#value);));
            self.rename(target, |span| placed(&value, span).into_token_stream());
        } else {
            self.kernel.entry.extend(code!(let #value = #partial.get();));
            self.rename(target, |span| dereferenced(&value, span));
        }
        self.kernel.finish.extend(code!(__ordered #reducer.finish(#partial);));
    }
}
