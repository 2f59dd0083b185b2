//! Refusing a loop in which a partial result reaches anything but its own reduction.
//!
//! A share's partial is not what the plain loop's variable holds at that point. So no other write, no exit and no
//! draw from a `state` may depend on it: directly, through the body's own variables, or by standing under a test of it.
//! Only what syntax shows is refused here. No result rests on that, since `order` judges every loop that is left.

use std::collections::HashMap;
use std::ops::{BitOr, Range};

use proc_macro2::TokenStream;
use quote::ToTokens;

use super::order::{self, Order};
use super::scalars::{Kind, Reduction};
use crate::nest::Nest;
use crate::nest::algebra::Algebra;
use crate::nest::places::writes;
use crate::scan::{
    BindingId, Body, ConditionId, Definition, ExitKind, Mark, MarkId, Mode, Mutation, MutationKind,
};
use crate::syntax::refuse;

/// Returns whether a loop that is not refused runs in order.
pub fn check(nest: &Nest<'_>, reductions: &[Reduction<'_>]) -> syn::Result<Order> {
    let (Nest { body, options, algebra, .. }, mut owners) = (nest, HashMap::new());
    for (number, Reduction { target, kind }) in reductions.iter().enumerate() {
        let companions = match kind {
            Kind::InOrder(_) | Kind::Fold(..) | Kind::Last | Kind::Pushes => continue,
            Kind::BestBy { companions, .. } => &companions[..],
            _ => &[],
        };
        let uses = companions.iter().chain([target]).flat_map(|target| &target.occurrences);
        owners.extend(uses.map(|each| (each.id, number)));
    }
    let is_certain = reductions.iter().any(|each| matches!(each.kind, Kind::InOrder(_)));
    if owners.is_empty() {
        return Ok(Order { is_certain, ..Order::default() });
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
    };
    while trace.spread() {}
    let Some((effect, number)) = trace.effect() else {
        let order = order::decide(nest, reductions, &trace.owners);
        return Ok(Order { is_certain: is_certain || order.is_certain, ..order });
    };
    let name = &reductions[number].target.name;
    let message = match trace.is_custom(number) {
        true => format!(
            "under `reduce`, `{name}` holds only part of the result, and this depends on it; \
             write `ordered({name})` in place of `reduce`"
        ),
        false => format!(
            "whether this runs depends on what earlier iterations left in `{name}`; add the option `ordered({name})`, \
             which runs the statements that use it in order; if this may run in every iteration, move it ahead of the test"
        ),
    };
    refuse(effect, message)
}

/// The reductions that something depends on. Two are as many as matter, since an effect belongs to one at most.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Partials([Option<usize>; 2]);

impl Partials {
    pub(super) const NONE: Self = Self([None; 2]);

    pub(super) fn of(number: usize) -> Self {
        Self([Some(number), None])
    }

    pub(super) fn each(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().flatten()
    }

    pub(super) fn find(self, is_wanted: impl FnMut(&usize) -> bool) -> Option<usize> {
        self.each().find(is_wanted)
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
        before != self.variables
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
