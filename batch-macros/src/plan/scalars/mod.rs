//! Variables that the loop writes as a whole: each is a reduction of some kind, or the loop is refused.

mod best;

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Expr;

use crate::nest::algebra::Algebra;
use crate::nest::places::{Occurrence, Target, writes};
use crate::nest::update::{Operation, Spelling, Update};
use crate::parse::options::Usage;
use crate::scan::{Body, Definition, Mark, MarkId, Mode};
use crate::syntax::{invented, refuse};

pub struct Reduction<'a> {
    pub target: Target<'a>,
    pub kind: Kind<'a>,
}

pub enum Kind<'a> {
    /// `+=` and its kin.
    Fold(Operation, Vec<Update>),
    /// `min`, `max`, `&&` and `||`. `pick` joins [`EARLIER`] and [`LATER`], perhaps by a method call.
    Extreme {
        operation: Operation,
        pick: TokenStream,
        is_method: bool,
        /// None where an `if` around the assignments compares.
        updates: Vec<Update>,
        /// The operands that `&&` or `||` may skip and that could change an item, each with its assignment.
        skippable: Vec<(MarkId, Expr)>,
    },
    /// `if x < best { best = x; at = i; }`. `beats` compares [`LATER`] with [`EARLIER`].
    BestBy {
        beats: TokenStream,
        companions: Vec<Target<'a>>,
        /// Calls that a chunk makes more often than the plain loop, each with its assignment.
        skippable: Vec<(MarkId, Expr)>,
    },
    /// `m = if m > x { m } else { x }`: each assignment with its `x`. `keeps` compares [`EARLIER`] with [`LATER`].
    Kept {
        operation: Operation,
        keeps: TokenStream,
        offers: Vec<(MarkId, Expr)>,
    },
    /// Only assigned, or assigned before it is read.
    Last,
    Pushes,
    Custom {
        identity: &'a Expr,
        combine: &'a Expr,
        is_moved: bool,
    },
}

pub const EARLIER: &str = "__earlier";
pub const LATER: &str = "__later";

pub fn classify<'a>(algebra: &Algebra<'a>, targets: Vec<Target<'a>>) -> syn::Result<Vec<Reduction<'a>>> {
    let body = algebra.body;
    let owners: HashMap<MarkId, usize> = targets
        .iter()
        .enumerate()
        .flat_map(|(at, target)| target.occurrences.iter().map(move |each| (each.id, at)))
        .collect();
    let scalars = Scalars { algebra, body, targets: &targets, owners };
    let mut bests: Vec<_> = (0..targets.len()).map(|at| scalars.best_by(at)).collect();
    let companions: HashSet<usize> =
        bests.iter().flatten().flat_map(|(_, companions)| companions.clone()).collect();
    let mut kinds = Vec::new();
    for at in (0..targets.len()).filter(|at| !companions.contains(at) && bests[*at].is_none()) {
        kinds.push((at, scalars.kind(at)?));
    }
    let calls_of = |best_by: &Option<(Beats, _)>| {
        best_by.as_ref().map(|(_, companions)| scalars.doubtful_calls(companions))
    };
    let mut calls: Vec<_> = bests.iter().map(calls_of).collect();
    let mut targets: Vec<_> = targets.into_iter().map(Some).collect();
    for (at, (beats, companions)) in
        bests.iter_mut().enumerate().filter_map(|(at, best_by)| Some((at, best_by.take()?)))
    {
        let companions = companions.iter().filter_map(|&companion| targets[companion].take()).collect();
        kinds.push((at, beats.into_kind(companions, calls[at].take().unwrap_or_default())));
    }
    Ok(kinds
        .into_iter()
        .filter_map(|(at, kind)| Some(Reduction { target: targets[at].take()?, kind }))
        .collect())
}

/// The test under which a new best value is assigned.
struct Beats {
    /// The comparison of [`LATER`] with [`EARLIER`].
    test: TokenStream,
    /// Whether it compares the values themselves, and not some key of them.
    is_direct: bool,
    operation: Operation,
}

impl Beats {
    fn into_kind(self, companions: Vec<Target<'_>>, skippable: Vec<(MarkId, Expr)>) -> Kind<'_> {
        let (earlier, later, test) = (invented(EARLIER), invented(LATER), self.test);
        match self.is_direct && companions.is_empty() {
            true => Kind::Extreme {
                operation: self.operation,
                pick: quote!(if #test { #later } else { #earlier }),
                is_method: false,
                updates: Vec::new(),
                skippable,
            },
            false => Kind::BestBy { beats: test, companions, skippable },
        }
    }
}

struct Scalars<'s, 'a> {
    algebra: &'s Algebra<'a>,
    body: &'a Body,
    targets: &'s [Target<'a>],
    /// The target of each use.
    owners: HashMap<MarkId, usize>,
}

impl<'a> Scalars<'_, 'a> {
    fn is_use_of(&self, id: MarkId, target: usize) -> bool {
        self.owners.get(&id) == Some(&target)
    }

    /// The assignments to the whole of a target.
    fn assignments(&self, target: usize) -> Vec<MarkId> {
        let assignment = |each: &Occurrence| match self.body.place(each.id) {
            place if each.taken < place.steps.len() => None,
            place => {
                if let Mode::Assigned(id) = place.mode {
                    Some(id)
                } else {
                    None
                }
            }
        };
        self.targets[target].occurrences.iter().filter_map(assignment).collect()
    }

    fn kind(&self, at: usize) -> syn::Result<Kind<'a>> {
        let (body, target) = (self.body, &self.targets[at]);
        let assignments = self.assignments(at);
        let reads_itself = |&id: &MarkId| {
            let assignment = body.assignment(id);
            (assignment.first_mark..assignment.target).any(|id| self.is_use_of(id, at))
        };
        if let Some(Usage::Reduce { identity, combine }) = target.usage {
            return Ok(Kind::Custom { identity, combine, is_moved: assignments.iter().any(reads_itself) });
        }
        let first = target.occurrences.first().map(|each| body.place(each.id).mode);
        if let Some(&id) = assignments.first()
            && first == Some(Mode::Assigned(id))
            && body.assignment(id).op.is_none()
        {
            return Ok(Kind::Last);
        }
        if assignments.is_empty() {
            return self.pushes(at);
        }
        self.kept(at, &assignments).map_or_else(|| self.updates(at, &assignments), Ok)
    }

    fn pushes(&self, at: usize) -> syn::Result<Kind<'a>> {
        let (body, Target { name, occurrences, .. }) = (self.body, &self.targets[at]);
        let appends = |each: &&Occurrence| {
            let place = body.place(each.id);
            place.mode != Mode::Borrowed && each.taken == place.steps.len() && writes(body, place, each.taken)
        };
        let Some(other) = occurrences.iter().find(|each| !appends(each)) else { return Ok(Kind::Pushes) };
        let message = match occurrences.iter().any(|each| appends(&each)) {
            true => format!(
                "`{name}` is pushed to and also used here, so each iteration would depend on the ones before; \
                 if it is scratch, add the option `local({name} = Vec::new())`, and otherwise use it after the loop"
            ),
            false => format!(
                "every iteration would borrow all of `{name}` mutably; pass only its own part, as in \
                 `&mut {name}[i * w..(i + 1) * w]`, or give each thread its own with `local({name} = ..)` or `state(..)`"
            ),
        };
        let borrowed = occurrences.iter().find(|each| body.place(each.id).mode == Mode::Borrowed);
        refuse(body.source_of(borrowed.unwrap_or(other).id), message)
    }

    fn updates(&self, at: usize, assignments: &[MarkId]) -> syn::Result<Kind<'a>> {
        let (body, Target { name, occurrences, .. }) = (self.body, &self.targets[at]);
        let mut updates: Vec<Update> = Vec::new();
        let mut explained = HashSet::new();
        let (mut choice, mut tests) = (None, HashSet::new());
        for &id in assignments {
            explained.insert(body.assignment(id).target);
            let update = Update::recognise(body, id, |id| self.is_use_of(id, at)).or_else(|| {
                let (update, pick, uses) = self.choice(id, at)?;
                explained.extend(uses);
                tests.insert(body.identity(&pick));
                choice = Some(pick);
                Some(update)
            });
            let Some(update) = update else {
                let assignment = body.assignment(id);
                if assignment.op.is_none()
                    && !(assignment.first_mark..assignment.target).any(|id| self.is_use_of(id, at))
                {
                    let message = format!(
                        "`{name}` is read before it is assigned here, so each iteration would need the value from the one \
                         before; compute it from the counter, or, for a best value, write `if x < {name} {{ {name} = x; at = i; }}` \
                         with no `else` and no other effect"
                    );
                    return refuse(body.source_of(id), message);
                }
                let message = format!(
                    "`{name}` is shared by all iterations, and this is no reduction that `batch!` knows: each would need the \
                     value from the one before; declare it inside the loop, or write the option `reduce({name}, identity, combine)`"
                );
                return refuse(body.source_of(id), message);
            };
            // An `if` and a method, or two different tests, disagree on ties and on NaN.
            let differs = |first: &Update| {
                first.operation != update.operation || first.terms.is_empty() != update.terms.is_empty()
            };
            if updates.first().is_some_and(differs) || tests.len() > 1 {
                let message = format!(
                    "`{name}` is updated by two different operations, so the order of iterations matters; \
                     use a variable for each, or write the option `reduce({name}, identity, combine)`"
                );
                return refuse(body.source_of(id), message);
            }
            explained.extend(update.own_use);
            updates.push(update);
        }
        if let Some(read) = occurrences.iter().find(|each| !explained.contains(&each.id)) {
            let message = format!(
                "`{name}` is read here while the loop is still computing it, so each iteration would depend on the ones \
                 before; use it after the loop, or declare it inside"
            );
            return refuse(body.source_of(read.id), message);
        }
        let (first, earlier, later) = (&updates[0], invented(EARLIER), invented(LATER));
        let is_first =
            |update: &Update| update.terms.iter().all(|term| term.spelling == Spelling::TargetFirst);
        let (a, b) = if is_first(first) { (&earlier, &later) } else { (&later, &earlier) };
        let is_method = matches!(first.operation, Operation::Min | Operation::Max)
            && choice.is_none()
            && first.function.is_none();
        let pick = match (first.operation, &first.function) {
            (Operation::Min | Operation::Max, _) if choice.is_some() => choice.unwrap_or_default(),
            (Operation::Min | Operation::Max, Some(function)) => quote!(#function(#a, #b)),
            (Operation::Min, None) => quote!(#a.min(#b)),
            (Operation::Max, None) => quote!(#a.max(#b)),
            (Operation::All, _) => quote!(#earlier && #later),
            (Operation::Any, _) => quote!(#earlier || #later),
            (operation, _) => return Ok(Kind::Fold(operation, updates)),
        };
        let skippable = self.skippable(name, &updates)?;
        Ok(Kind::Extreme { operation: first.operation, pick, is_method, updates, skippable })
    }

    /// A chunk evaluates the `test` of `any = any || test` even if an earlier one has settled the result.
    fn skippable(&self, name: &str, updates: &[Update]) -> syn::Result<Vec<(MarkId, Expr)>> {
        let (body, mut doubtful) = (self.body, Vec::new());
        for update in
            updates.iter().filter(|update| matches!(update.operation, Operation::All | Operation::Any))
        {
            for term in update.terms.iter().filter(|term| term.spelling == Spelling::TargetFirst) {
                if self.has_effect(&term.value) {
                    let message = format!(
                        "whether this runs depends on what earlier iterations left in `{name}`; \
                         to run it in every iteration, write `{name} |= ..` or `{name} &= ..`"
                    );
                    return refuse(body.source(&term.value), message);
                }
                if self.may_change_item(&term.value) {
                    doubtful.push((update.assignment, term.value.clone()));
                }
            }
        }
        Ok(doubtful)
    }

    /// Whether an expression uses what may be a mutable reference. Types decide, so rustc is asked.
    fn may_change_item(&self, expr: &Expr) -> bool {
        let is_counter = |id: MarkId| {
            matches!(&self.body.marks[id], Mark::Bound(binding, _)
                if matches!(self.body.bindings[*binding].definition, Definition::Counter { .. }))
        };
        // Under a header that is a plain variable, an item passes for a counter.
        self.algebra.dependence(expr).unknown || self.body.marks_within(expr).into_iter().any(is_counter)
    }

    /// Whether syntax shows that an expression writes what outlives the iteration, or leaves the loop.
    fn has_effect(&self, expr: impl ToTokens) -> bool {
        self.body.marks_within(expr).into_iter().any(|id| match &self.body.marks[id] {
            Mark::Use(place) => writes(self.body, place, 0),
            Mark::Exit(_) => true,
            _ => false,
        })
    }

    fn is_whole(&self, id: MarkId, at: usize) -> bool {
        let occurrences = &self.targets[at].occurrences;
        occurrences
            .binary_search_by_key(&id, |each| each.id)
            .is_ok_and(|found| occurrences[found].taken == self.body.place(id).steps.len())
    }
}
