//! Variables that the loop writes as a whole: each is a reduction of some kind, or the loop is refused.

mod best;

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{BinOp, Expr};

use super::remedy::Refused;
use crate::nest::algebra::Algebra;
use crate::nest::places::{Occurrence, Target, writes};
use crate::nest::update::{Operation, Spelling, Update};
use crate::parse::header::Header;
use crate::parse::options::Usage;
use crate::scan::{Body, Definition, Mark, MarkId, Mode};
use crate::syntax::refuse;

pub struct Reduction<'a> {
    pub target: Target<'a>,
    pub kind: Kind<'a>,
}

pub enum Kind<'a> {
    /// `+=` and its kin, `min` and `max`.
    Fold(Operation, Vec<Update>),
    /// `&&` and `||`.
    Flag {
        operation: Operation,
        /// The operands that may be skipped and that could change an item, each with its assignment.
        skippable: Vec<(MarkId, Expr)>,
    },
    /// `if x < best { best = x; at = i; }`, and `best = if x < best { x } else { best }`.
    BestBy {
        beats: Box<Beats>,
        companions: Vec<Target<'a>>,
        /// Each assignment, and the condition under which it takes a new value.
        tests: Vec<Test>,
        /// Calls that a chunk makes more often than the plain loop, each with its assignment.
        skippable: Vec<(MarkId, Expr)>,
    },
    /// Updates that call what nothing is known of, so the loop runs in order on the variable itself.
    InOrder(Vec<Update>),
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

pub fn classify<'a>(
    algebra: &Algebra<'a>,
    header: &Header,
    targets: Vec<Target<'a>>,
) -> (Vec<Reduction<'a>>, Vec<Refused<'a>>) {
    let body = algebra.body;
    let owners: HashMap<MarkId, usize> = targets
        .iter()
        .enumerate()
        .flat_map(|(at, target)| target.occurrences.iter().map(move |each| (each.id, at)))
        .collect();
    let scalars =
        Scalars { algebra, body, targets: &targets, owners, shares_items: header.node.only_shares() };
    let mut bests: Vec<_> = (0..targets.len()).map(|at| scalars.best_by(at)).collect();
    let companions: HashSet<usize> =
        bests.iter().flatten().flat_map(|(_, companions, _)| companions.clone()).collect();
    let (mut kinds, mut refused) = (Vec::new(), Vec::new());
    for at in (0..targets.len()).filter(|at| !companions.contains(at) && bests[*at].is_none()) {
        match scalars.kind(at) {
            Ok(kind) => kinds.push((at, kind)),
            Err(error) => refused.push(Refused { target: targets[at].clone(), error }),
        }
    }
    let calls_of = |best_by: &Option<(Beats, _, _)>| {
        best_by.as_ref().map(|(_, companions, _)| scalars.doubtful_calls(companions))
    };
    let mut calls: Vec<_> = bests.iter().map(calls_of).collect();
    let mut targets: Vec<_> = targets.into_iter().map(Some).collect();
    for (at, (beats, companions, tests)) in
        bests.iter_mut().enumerate().filter_map(|(at, best_by)| Some((at, best_by.take()?)))
    {
        let companions = companions.iter().filter_map(|&companion| targets[companion].take()).collect();
        let (beats, skippable) = (Box::new(beats), calls[at].take().unwrap_or_default());
        kinds.push((at, Kind::BestBy { beats, companions, tests, skippable }));
    }
    let reductions =
        kinds.into_iter().filter_map(|(at, kind)| Some(Reduction { target: targets[at].take()?, kind }));
    (reductions.collect(), refused)
}

/// The comparison by which a new value is the best so far.
pub struct Beats {
    /// The keys of [`LATER`] and of [`EARLIER`].
    pub keys: [TokenStream; 2],
    pub operator: BinOp,
    /// Whether the best so far stands on the right.
    pub best_is_right: bool,
    /// Whether it compares the values themselves, and not some key of them.
    pub is_direct: bool,
    pub operation: Operation,
}

/// A condition as the user wrote it: the operands of its `&&`, one of which is the comparison.
pub struct Test {
    pub assignment: MarkId,
    /// The new best value.
    pub value: Expr,
    /// The mark of the condition, unless it is part of the assignment.
    pub condition_mark: Option<MarkId>,
    pub operands: Vec<Expr>,
    pub comparison: usize,
}

impl Beats {
    /// The comparison of a new key with that of the best so far.
    pub fn compare(&self, new: impl ToTokens, best: impl ToTokens) -> TokenStream {
        let operator = self.operator;
        if self.best_is_right { quote!(#new #operator #best) } else { quote!(#best #operator #new) }
    }

    /// The comparison of [`LATER`] with [`EARLIER`].
    pub fn test(&self) -> TokenStream {
        self.compare(&self.keys[0], &self.keys[1])
    }
}

struct Scalars<'s, 'a> {
    algebra: &'s Algebra<'a>,
    body: &'a Body,
    targets: &'s [Target<'a>],
    /// The target of each use.
    owners: HashMap<MarkId, usize>,
    /// Whether the header shows that no item is a `&mut`.
    shares_items: bool,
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
                "`{name}` is pushed to and also used here, so each iteration would depend on the ones before"
            ),
            false => format!(
                "every iteration would borrow all of `{name}` mutably; if it is an array of which each uses a part, \
                 passing only that is faster, as in `&mut {name}[i * w..(i + 1) * w]`"
            ),
        };
        let borrowed = occurrences.iter().find(|each| body.place(each.id).mode == Mode::Borrowed);
        refuse(body.source_of(borrowed.unwrap_or(other).id), message)
    }

    fn updates(&self, at: usize, assignments: &[MarkId]) -> syn::Result<Kind<'a>> {
        let (body, Target { name, occurrences, .. }) = (self.body, &self.targets[at]);
        let mut updates: Vec<Update> = Vec::new();
        let mut explained = HashSet::new();
        let (mut choice, mut tests, mut comparisons) = (None, Vec::new(), HashSet::new());
        for &id in assignments {
            explained.insert(body.assignment(id).target);
            let update = Update::recognise(body, id, |id| self.is_use_of(id, at)).or_else(|| {
                let (update, beats, test, uses) = self.choice(id, at)?;
                explained.extend(uses);
                comparisons.insert(body.identity(beats.test()));
                tests.push(test);
                choice = Some(Box::new(beats));
                Some(update)
            });
            let Some(update) = update else {
                let assignment = body.assignment(id);
                if assignment.op.is_none()
                    && !(assignment.first_mark..assignment.target).any(|id| self.is_use_of(id, at))
                {
                    let message = format!(
                        "`{name}` is read before it is assigned here, so each iteration would need the value from the one \
                         before; a best value is faster in plain variables, as `if x < best {{ best = x; at = i; }}` or with `>`, \
                         with no `else` and no other effect"
                    );
                    return refuse(body.source_of(id), message);
                }
                let message = format!(
                    "`{name}` is shared by all iterations, and this is no reduction that `batch!` knows: each would need the \
                     value from the one before; if the operation is associative, `reduce({name}, identity, combine)` is faster"
                );
                return refuse(body.source_of(id), message);
            };
            // An `if` and a method, or two different tests, disagree on ties and on NaN.
            let differs = |first: &Update| {
                first.operation != update.operation || first.terms.is_empty() != update.terms.is_empty()
            };
            if updates.first().is_some_and(differs) || comparisons.len() > 1 {
                let message = format!(
                    "`{name}` is updated by two different operations, so the order of iterations matters"
                );
                return refuse(body.source_of(id), message);
            }
            explained.extend(update.own_use);
            updates.push(update);
        }
        if let Some(read) = occurrences.iter().find(|each| !explained.contains(&each.id)) {
            let message = format!(
                "`{name}` is read here while the loop is still computing it, so each iteration would depend on the ones \
                 before"
            );
            return refuse(body.source_of(read.id), message);
        }
        Ok(match (updates[0].operation, choice) {
            (_, Some(beats)) => Kind::BestBy { beats, companions: Vec::new(), tests, skippable: Vec::new() },
            (operation @ (Operation::All | Operation::Any), _) => {
                Kind::Flag { operation, skippable: self.skippable(name, &updates)? }
            }
            (operation, _) if Update::are_joined_alike(body, &updates) => Kind::Fold(operation, updates),
            _ => Kind::InOrder(updates),
        })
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
                         if it may run in every iteration, write `{name} |= ..` or `{name} &= ..`"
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
