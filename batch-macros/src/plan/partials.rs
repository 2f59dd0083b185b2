//! Refusing a loop in which a partial result reaches anything but its own reduction.
//!
//! A share's partial is not what the plain loop's variable holds at that point. So no other write, no exit and no
//! draw from a `state` may depend on it: directly, through the body's own variables, or by standing under a test of it.

use std::collections::{HashMap, HashSet};
use std::ops::{BitOr, Range};

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Expr;

use super::order::{Exposure, Order, Reach, may_hold_closure, reaches, with_borrowed};
use super::scalars::{Kind, Reduction};
use crate::nest::Nest;
use crate::nest::algebra::Algebra;
use crate::nest::places::writes;
use crate::parse::header::Header;
use crate::scan::{
    BindingId, Body, ConditionId, Definition, Exit, ExitKind, Loan, Mark, MarkId, Mode, Mutation,
    MutationKind, Signal, Unseen, Use,
};
use crate::syntax::methods::Role;
use crate::syntax::{idents, refuse};

/// Returns where only types can tell whether one does.
pub fn check(nest: &Nest<'_>, reductions: &[Reduction<'_>]) -> syn::Result<Order> {
    let (Nest { body, options, algebra, .. }, mut owners) = (nest, HashMap::new());
    let mut order = Order::default();
    for (number, Reduction { target, kind }) in reductions.iter().enumerate() {
        let companions = match kind {
            Kind::InOrder(_) => {
                order.exposures.push(Exposure::CERTAIN);
                continue;
            }
            Kind::Fold(..) | Kind::Last | Kind::Pushes => continue,
            Kind::BestBy { companions, .. } => &companions[..],
            _ => &[],
        };
        let uses = companions.iter().chain([target]).flat_map(|target| &target.occurrences);
        owners.extend(uses.map(|each| (each.id, number)));
    }
    if owners.is_empty() {
        return Ok(order);
    }
    let mut trace = Trace {
        algebra,
        body,
        reductions,
        owners,
        states: options.locals.len()..options.locals.len() + options.states.len(),
        variables: vec![Partials::NONE; body.bindings.len()],
        conditions: vec![Partials::NONE; body.flow.conditions.len()],
        marks: vec![Partials::NONE; body.marks.len()],
        skipped_from: vec![Partials::NONE; body.marks.len()],
        loans: Vec::new(),
    };
    while trace.spread() {}
    let Some((effect, number)) = trace.effect() else {
        trace.add_exposures(nest.header, &mut order);
        return Ok(order);
    };
    let name = &reductions[number].target.name;
    let message = match trace.is_custom(number) {
        true => format!(
            "under `reduce`, `{name}` holds only part of the result, and this depends on it; use `{name}` after the loop"
        ),
        false => format!(
            "whether this runs depends on what earlier iterations left in `{name}`; move it ahead of the test of `{name}`"
        ),
    };
    refuse(effect, message)
}

/// The reductions that something depends on. Two are as many as matter, since an effect belongs to one at most.
#[derive(Clone, Copy, PartialEq)]
struct Partials([Option<usize>; 2]);

impl Partials {
    const NONE: Self = Self([None; 2]);

    fn find(self, is_wanted: impl FnMut(&usize) -> bool) -> Option<usize> {
        self.0.into_iter().flatten().find(is_wanted)
    }
}

impl BitOr for Partials {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        let first = self.0[0].or(other.0[0]);
        Self([first, self.0[1].or(other.find(|&number| Some(number) != first))])
    }
}

struct Trace<'t> {
    algebra: &'t Algebra<'t>,
    body: &'t Body,
    reductions: &'t [Reduction<'t>],
    /// The reduction of each use of a partial that the body can look at.
    owners: HashMap<MarkId, usize>,
    states: Range<BindingId>,
    /// What each binding's value, each condition, and whether each mark runs, have been found to depend on.
    variables: Vec<Partials>,
    conditions: Vec<Partials>,
    marks: Vec<Partials>,
    /// What decides whether a `continue` skips all that follows each mark.
    skipped_from: Vec<Partials>,
    /// The loans that are taken to change their variables.
    loans: Vec<&'t Loan>,
}

impl Trace<'_> {
    fn is_custom(&self, number: usize) -> bool {
        matches!(self.reductions[number].kind, Kind::Custom { .. })
    }

    fn of_marks(&self, marks: impl IntoIterator<Item = MarkId>) -> Partials {
        let of_mark = |id: MarkId| match &self.body.marks[id] {
            Mark::Bound(binding, _) => self.variables[*binding],
            _ => Partials([self.owners.get(&id).copied(), None]),
        };
        marks.into_iter().map(of_mark).fold(Partials::NONE, BitOr::bitor)
    }

    fn of_value(&self, tokens: impl ToTokens) -> Partials {
        self.of_marks(self.body.marks_within(tokens))
    }

    fn of_condition(&self, condition: Option<ConditionId>) -> Partials {
        condition.map_or(Partials::NONE, |id| self.conditions[id])
    }

    fn of_mutation(&self, mutation: &Mutation) -> Partials {
        match mutation.kind {
            // In `part.add_to(&mut total);` it is the partial that changes.
            MutationKind::Possible => Partials::NONE,
            _ => self.marks[mutation.mark] | self.of_marks(mutation.marks.clone()),
        }
    }

    /// Whether a change may reach something that outlives the iteration, other than the partial itself.
    fn escapes(&self, &Mutation { binding, kind, .. }: &Mutation) -> bool {
        let is_owned = self.body.flow.declared_mut.contains(&binding)
            || matches!(self.body.bindings[binding].definition, Definition::Scratch);
        !(kind == MutationKind::Direct || is_owned || self.variables[binding] != Partials::NONE)
    }

    /// Follows the partials one step further. Returns whether that found more.
    fn spread(&mut self) -> bool {
        let (body, before) = (self.body, self.variables.clone());
        for (id, condition) in body.flow.conditions.iter().enumerate() {
            self.conditions[id] = self.of_condition(condition.outer) | self.of_value(&condition.test);
        }
        let mut after_continue = Partials::NONE;
        for (id, mark) in body.marks.iter().enumerate() {
            self.marks[id] = after_continue | self.of_condition(body.flow.around_marks[id]);
            if matches!(mark, Mark::Exit(exit) if matches!(exit.kind, ExitKind::Continue)) {
                after_continue = self.marks[id];
            }
            self.skipped_from[id] = after_continue;
        }
        for (id, binding) in body.bindings.iter().enumerate() {
            let value = match &binding.definition {
                Definition::Let { init, .. } => self.of_value(init),
                _ => Partials::NONE,
            };
            self.variables[id] =
                self.variables[id] | value | self.of_condition(body.flow.around_bindings[id]);
        }
        for mutation in &body.flow.mutations {
            if !self.escapes(mutation) {
                self.variables[mutation.binding] =
                    self.variables[mutation.binding] | self.of_mutation(mutation);
            }
        }
        let is_own = |binding: &BindingId| {
            body.flow.declared_mut.contains(binding)
                || match &body.bindings[*binding].definition {
                    Definition::Let { init, .. } => {
                        idents(init).iter().any(|name| Role::ChangesShared.has(name))
                    }
                    other => matches!(other, Definition::Scratch),
                }
        };
        for loan in &self.loans {
            let partials = self.of_loan(loan);
            if partials != Partials::NONE {
                for binding in with_borrowed(body, loan.binding).into_iter().filter(is_own) {
                    self.variables[binding] = self.variables[binding] | partials;
                }
            }
        }
        before != self.variables
    }

    fn is_changed(&self, id: MarkId) -> bool {
        let place = self.body.place(id);
        matches!(place.mode, Mode::Receiver(_)) || writes(self.body, place, 0)
    }

    /// What a call depends on, besides the variable that it is lent.
    fn of_loan(&self, loan: &Loan) -> Partials {
        self.marks[loan.mark] | self.of_marks(loan.marks.clone().filter(|&id| id != loan.mark))
    }

    /// Takes each call that depends on a partial to change all that it could, unless rustc is to prove otherwise.
    fn add_exposures(&mut self, header: &Header, order: &mut Order) {
        let body = self.body;
        let skippable = self.reductions.iter().flat_map(|reduction| match &reduction.kind {
            Kind::Flag { skippable, .. } | Kind::BestBy { skippable, .. } => &skippable[..],
            _ => &[],
        });
        let proved: HashSet<MarkId> = skippable.flat_map(|(_, operand)| body.marks_within(operand)).collect();
        self.loans = body.flow.loans.iter().filter(|loan| !proved.contains(&loan.mark)).collect();
        // Whatever an inner loop changes depends on when it is left.
        let jumps = body.flow.inner_jumps.iter().map(|(_, condition)| self.of_condition(*condition));
        let jumps = jumps.fold(Partials::NONE, BitOr::bitor);
        for &binding in &body.flow.declared_mut {
            self.variables[binding] = self.variables[binding] | jumps;
        }
        while self.spread() {}
        let scalars: HashSet<MarkId> =
            self.reductions.iter().flat_map(|each| &each.target.occurrences).map(|each| each.id).collect();
        let reaches = reaches(self.algebra, header, self.states.clone(), &|id| self.owners.contains_key(&id));
        let mut expose = |partials: Partials, exposure: Exposure| {
            if partials != Partials::NONE {
                order.reductions.extend(partials.0.into_iter().flatten());
                order.exposures.push(exposure);
            }
        };
        for loan in self.loans.iter().filter(|loan| reaches[loan.binding] != Reach::Nothing) {
            let partials = self.of_loan(loan);
            if partials == Partials::NONE {
                continue;
            }
            let statement = loan.statement.filter(|_| !may_hold_closure(body, &loan.value));
            let through = statement.map(|statement| (statement, loan.value.clone()));
            expose(partials, Exposure { through, is_of_items: reaches[loan.binding] == Reach::Items });
        }
        // What a use depends on, besides the partial that it is a use of.
        let foreign = |id: MarkId, partials: Partials| {
            Partials([partials.find(|number| Some(number) != self.owners.get(&id)), None])
        };
        let written = || body.uses().filter(|(id, _)| self.algebra.written.uses.contains(id));
        for (id, place) in written().filter(|(id, _)| !proved.contains(id)) {
            let is_custom = self.owners.get(&id).is_some_and(|&number| self.is_custom(number));
            if let Mode::Receiver(call) = place.mode
                && !self.algebra.written.queries.contains(&call)
                && (is_custom || !scalars.contains(&id) || body.call(call).may_mutate())
            {
                expose(
                    foreign(id, self.marks[id] | self.of_value(&body.call(call).call.args)),
                    Exposure::CERTAIN,
                );
            }
        }
        for (id, marks) in &body.flow.lent_places {
            if self.algebra.written.uses.contains(id) && body.place(*id).mode == Mode::Borrowed {
                expose(foreign(*id, self.of_marks(marks.clone())), Exposure::CERTAIN);
            }
        }
        let exits = || (0..body.marks.len()).filter(|&id| matches!(body.marks[id], Mark::Exit(_)));
        for id in exits() {
            // Writing to a partial fails only if a value cannot be formatted.
            if let Mark::Exit(Exit { kind: ExitKind::Question(value), .. }) = &body.marks[id] {
                let is_write = matches!(value, Expr::Macro(call) if call.mac.path.is_ident("write") || call.mac.path.is_ident("writeln"));
                expose(
                    self.marks[id] | if is_write { Partials::NONE } else { self.of_value(value) },
                    Exposure::CERTAIN,
                );
            }
        }
        for (number, binding) in self.stale_candidates() {
            let is_of_items = reaches[binding] == Reach::Items;
            if reaches[binding] != Reach::Nothing {
                expose(Partials([Some(number), None]), Exposure { through: None, is_of_items });
            }
        }
        for Unseen { condition, bindings, marks } in &body.flow.unseen {
            let around = self.of_condition(*condition) | self.of_marks(marks.clone());
            let partials = bindings.iter().map(|&binding| self.variables[binding]).fold(around, BitOr::bitor);
            if let Some(reach) =
                bindings.iter().map(|&binding| reaches[binding]).max().filter(|&reach| reach > Reach::Nothing)
            {
                expose(partials, Exposure { through: None, is_of_items: reach == Reach::Items });
            }
        }
        let may_be_skipped = |(id, place): (MarkId, &Use)| {
            foreign(id, jumps) != Partials::NONE && (place.within.is_some() || body.flow.jumps_far)
        };
        let does_more = reaches.contains(&Reach::More)
            || written().any(may_be_skipped)
            || exits().next().is_some()
            || !body.flow.signals.is_empty();
        expose(jumps, Exposure { through: None, is_of_items: !does_more });
        for Signal { condition, marks, may_update } in &body.flow.signals {
            // In `write!(text, ..)` or `set.swap(..)` under `reduce`, it is the partial that changes.
            if !(*may_update
                && marks.start < marks.end
                && self.owners.contains_key(&marks.start)
                && self.is_changed(marks.start))
            {
                let before = marks.start.checked_sub(1).map_or(Partials::NONE, |id| self.skipped_from[id]);
                expose(
                    before | self.of_condition(*condition) | self.of_marks(marks.clone()),
                    Exposure::CERTAIN,
                );
            }
        }
        if let Some((_, number)) = self.effect() {
            expose(Partials([Some(number), None]), Exposure::CERTAIN);
        }
    }

    /// In `let d = *p; step(p); if d < best { best = *p; }`, the reduction and `p`: its two spellings may differ.
    fn stale_candidates(&self) -> Vec<(usize, BindingId)> {
        let (body, mut found) = (self.body, Vec::new());
        let binding_of =
            |id: MarkId| if let Mark::Bound(binding, _) = body.marks[id] { Some(binding) } else { None };
        for (number, reduction) in self.reductions.iter().enumerate() {
            let Kind::BestBy { tests, .. } = &reduction.kind else { continue };
            for test in tests {
                let marks =
                    [body.marks_within(&test.operands[test.comparison]), body.marks_within(&test.value)]
                        .concat();
                let named: HashSet<BindingId> = marks.iter().copied().filter_map(binding_of).collect();
                let start = marks.iter().copied().min().unwrap_or_default();
                for &binding in &named {
                    let Definition::Let { init, .. } = &body.bindings[binding].definition else { continue };
                    let read = body.marks_within(init);
                    let since = read.iter().max().map_or(start, |last| last + 1)..start;
                    let is_stale = |loan: &&Loan| {
                        since.contains(&loan.mark)
                            && named.contains(&loan.binding)
                            && read.iter().any(|&id| binding_of(id) == Some(loan.binding))
                    };
                    found.extend(body.flow.loans.iter().filter(is_stale).map(|loan| (number, loan.binding)));
                }
            }
        }
        found.sort_unstable();
        found
    }

    /// The first effect that depends on a partial, and that reduction.
    fn effect(&self) -> Option<(TokenStream, usize)> {
        let (body, flow) = (self.body, &self.body.flow);
        let escaping = flow.mutations.iter().filter(|each| self.escapes(each));
        let escaped = escaping.filter_map(|each| Some((each.mark, self.of_mutation(each).find(|_| true)?)));
        let first = (0..body.marks.len()).filter_map(|id| self.effect_at(id)).chain(escaped).min();
        first.map(|(id, number)| (body.source_of(id), number)).or_else(|| {
            // Under `reduce`, an inner loop may well search the partial itself.
            flow.inner_jumps.iter().find_map(|(keyword, condition)| {
                let number = self.of_condition(*condition).find(|&number| !self.is_custom(number))?;
                Some((keyword.to_token_stream(), number))
            })
        })
    }

    /// If a mark is an effect that depends on a partial: the mark to show, and that reduction.
    fn effect_at(&self, id: MarkId) -> Option<(MarkId, usize)> {
        let body = self.body;
        let partials = |whole: MarkId| self.marks[id] | self.of_value(Body::token(whole));
        match &body.marks[id] {
            Mark::Use(place) if self.algebra.written.uses.contains(&id) && writes(body, place, 0) => {
                let whole =
                    if let Mode::Assigned(whole) | Mode::Receiver(whole) = place.mode { whole } else { id };
                Some((whole, partials(whole).find(|number| Some(number) != self.owners.get(&id))?))
            }
            Mark::Bound(binding, _) if self.states.contains(binding) => {
                Some((id, self.marks[id].find(|_| true)?))
            }
            Mark::Exit(exit) if !matches!(exit.kind, ExitKind::Continue) => {
                // An update of the user's own may fail. The loop then runs in order.
                let may_fail = |number| matches!(exit.kind, ExitKind::Question(_)) && self.is_custom(number);
                Some((id, partials(id).find(|&number| !may_fail(number))?))
            }
            _ => None,
        }
    }
}
