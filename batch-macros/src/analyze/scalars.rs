//! Variables that the loop writes as a whole: each is a reduction of some kind, or the loop is refused.

use std::collections::{BTreeSet, HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{BinOp, Expr, Member};

use super::accumulate::same_member;
use super::algebra::Algebra;
use super::places::{Occurrence, Target, writes};
use super::update::{Operation, Spelling, Update};
use crate::input::options::Usage;
use crate::scan::{Access, Body, Definition, Mark, MarkId, Step, Use};
use crate::syntax::{are_alike, bare, callee_name, invented, refuse};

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
    Contest {
        beats: TokenStream,
        companions: Vec<Target<'a>>,
        /// Calls that a chunk makes more often than the plain loop, each with its assignment.
        skippable: Vec<(MarkId, Expr)>,
    },
    /// `m = if m > x { m } else { x }`: each assignment with its `x`. `keeps` compares [`EARLIER`] with [`LATER`].
    Title {
        operation: Operation,
        keeps: TokenStream,
        challenges: Vec<(MarkId, Expr)>,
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
    let mut contests: Vec<_> = (0..targets.len()).map(|at| scalars.contest(at)).collect();
    let companions: HashSet<usize> =
        contests.iter().flatten().flat_map(|(_, companions)| companions.clone()).collect();
    let mut kinds = Vec::new();
    for at in (0..targets.len()).filter(|at| !companions.contains(at) && contests[*at].is_none()) {
        kinds.push((at, scalars.kind(at)?));
    }
    let calls_of = |contest: &Option<(Beats, _)>| {
        contest.as_ref().map(|(_, companions)| scalars.doubtful_calls(companions))
    };
    let mut calls: Vec<_> = contests.iter().map(calls_of).collect();
    let mut targets: Vec<_> = targets.into_iter().map(Some).collect();
    for (at, (beats, companions)) in
        contests.iter_mut().enumerate().filter_map(|(at, contest)| Some((at, contest.take()?)))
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
            false => Kind::Contest { beats: test, companions, skippable },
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
                if let Access::Assigned(id) = place.access {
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
        let first = target.occurrences.first().map(|each| body.place(each.id).access);
        if let Some(&id) = assignments.first()
            && first == Some(Access::Assigned(id))
            && body.assignment(id).op.is_none()
        {
            return Ok(Kind::Last);
        }
        if assignments.is_empty() {
            return self.pushes(at);
        }
        self.title(at, &assignments).map_or_else(|| self.updates(at, &assignments), Ok)
    }

    /// Recognises a variable that is only assigned as in `m = if m > x { m } else { x }`.
    fn title(&self, at: usize, assignments: &[MarkId]) -> Option<Kind<'a>> {
        let (mut first, mut challenges, mut uses) = (None, Vec::new(), 0);
        for &id in assignments {
            let (test, kept, candidate) = self.two_way(id)?;
            self.whole_use(kept, at)?;
            let (keeps, _) = self.comparison(test, candidate, at).filter(|(keeps, _)| keeps.is_direct)?;
            let spelling = keeps.test.to_string();
            if first.get_or_insert(keeps).test.to_string() != spelling {
                return None;
            }
            challenges.push((id, candidate.clone()));
            // The target, the operand of the test, and the first branch.
            uses += 3;
        }
        let Beats { test: keeps, operation, .. } =
            first.filter(|_| uses == self.targets[at].occurrences.len())?;
        let operation = if operation == Operation::Min { Operation::Max } else { Operation::Min };
        Some(Kind::Title { operation, keeps, challenges })
    }

    fn pushes(&self, at: usize) -> syn::Result<Kind<'a>> {
        let (body, Target { name, occurrences, .. }) = (self.body, &self.targets[at]);
        let appends = |each: &&Occurrence| {
            let place = body.place(each.id);
            place.access != Access::Borrowed
                && each.taken == place.steps.len()
                && writes(body, place, each.taken)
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
        let borrowed = occurrences.iter().find(|each| body.place(each.id).access == Access::Borrowed);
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

    /// The calls whose results are assigned to the companions of a best value, if they could change an item.
    fn doubtful_calls(&self, companions: &BTreeSet<usize>) -> Vec<(MarkId, Expr)> {
        let call = |id: MarkId| {
            let mut value = bare(&self.body.assignment(id).value);
            // `Some(item)` moves its argument, which the proof would not allow.
            while let Expr::Call(call) = value
                && callee_name(&call.func).is_some_and(|name| name.starts_with(char::is_uppercase))
            {
                value = bare(call.args.first()?);
            }
            let is_call = matches!(value, Expr::Call(_) | Expr::MethodCall(_))
                || self.body.mark_in(value).is_some_and(|id| matches!(self.body.marks[id], Mark::Call(_)));
            (is_call && self.may_change_item(value)).then(|| (id, value.clone()))
        };
        companions.iter().flat_map(|&at| self.assignments(at)).filter_map(call).collect()
    }

    /// Whether syntax shows that an expression writes what outlives the iteration, or leaves the loop.
    fn has_effect(&self, expr: impl ToTokens) -> bool {
        self.body.marks_within(expr).into_iter().any(|id| match &self.body.marks[id] {
            Mark::Use(place) => writes(self.body, place, 0),
            Mark::Exit(_) => true,
            _ => false,
        })
    }

    /// The test and the two values of `m = if test { a } else { b }`.
    fn two_way(&self, id: MarkId) -> Option<(&'a Expr, &'a Expr, &'a Expr)> {
        let assignment = self.body.assignment(id);
        let Expr::If(choice) = bare(&assignment.value) else { return None };
        let Expr::Block(otherwise) = &*choice.else_branch.as_ref().filter(|_| assignment.op.is_none())?.1
        else {
            return None;
        };
        let ([syn::Stmt::Expr(then, None)], [syn::Stmt::Expr(otherwise, None)]) =
            (&choice.then_branch.stmts[..], &otherwise.block.stmts[..])
        else {
            return None;
        };
        Some((&choice.cond, then, otherwise))
    }

    /// The mark of an expression that is the whole target.
    fn whole_use(&self, expr: &Expr, at: usize) -> Option<MarkId> {
        self.body.mark_in(expr).filter(|&id| self.is_use_of(id, at) && self.is_whole(id, at))
    }

    /// `m = if x > m { x } else { m }`: its update, its `pick`, and its uses of `m`.
    fn choice(&self, id: MarkId, at: usize) -> Option<(Update, TokenStream, Vec<MarkId>)> {
        let (test, candidate, otherwise) = self.two_way(id)?;
        let kept = self.whole_use(otherwise, at)?;
        let (beats, mut uses) = self.comparison(test, candidate, at).filter(|(beats, _)| beats.is_direct)?;
        uses.push(kept);
        let (earlier, later, test) = (invented(EARLIER), invented(LATER), beats.test);
        let (pick, operation) = (quote!(if #test { #later } else { #earlier }), beats.operation);
        Some((
            Update { assignment: id, operation, terms: Vec::new(), own_use: None, function: None },
            pick,
            uses,
        ))
    }

    fn is_whole(&self, id: MarkId, at: usize) -> bool {
        let occurrences = &self.targets[at].occurrences;
        occurrences
            .binary_search_by_key(&id, |each| each.id)
            .is_ok_and(|found| occurrences[found].taken == self.body.place(id).steps.len())
    }

    /// The expression that a `let` names, unless it might have another value by the time of mark `until`.
    fn through_lets<'e>(&'e self, expr: &'e Expr, until: MarkId) -> &'e Expr {
        let (body, value) = (self.body, self.body.through_lets(expr));
        if std::ptr::eq(value, bare(expr)) {
            return value;
        }
        let read = body.marks_within(value);
        let is_later = |id: MarkId| read.iter().all(|&read| read < id) && (id < until || body.has_loops);
        let is_changed = |&id: &MarkId| match &body.marks[id] {
            Mark::Bound(binding, _) => {
                body.flow.mutations.iter().any(|change| change.binding == *binding && is_later(change.mark))
            }
            Mark::Use(place) if self.algebra.written.uses.contains(&id) => body.uses().any(|(at, other)| {
                let may_change =
                    matches!(other.access, Access::Receiver(call) if body.call(call).may_mutate());
                is_later(at) && overlap(place, other) && (may_change || writes(body, other, 0))
            }),
            _ => false,
        };
        let is_settled =
            |id: MarkId| !matches!(body.marks[id], Mark::Bound(name, _) if !body.flow.is_settled(name));
        let is_fresh = body.mark_in(expr).is_none_or(is_settled)
            && !body.flow.mutates_any(&read)
            && !read.iter().any(is_changed);
        if is_fresh { value } else { bare(expr) }
    }

    /// Recognises `key(candidate) < key(best)`, and returns it with the uses of `best` in it.
    fn comparison(&self, test: &Expr, candidate: &Expr, at: usize) -> Option<(Beats, Vec<MarkId>)> {
        let body = self.body;
        let Expr::Binary(test) = bare(test) else { return None };
        let uses_in = |expr: &Expr| -> Vec<MarkId> {
            body.marks_within(expr).into_iter().filter(|&id| self.is_use_of(id, at)).collect()
        };
        let is_less = match test.op {
            BinOp::Lt(_) | BinOp::Le(_) => true,
            BinOp::Gt(_) | BinOp::Ge(_) => false,
            _ => return None,
        };
        let best_is_right = uses_in(&test.left).is_empty();
        let (new, old) = if best_is_right { (&test.left, &test.right) } else { (&test.right, &test.left) };
        let uses = uses_in(old);
        if uses.is_empty() || !uses_in(new).is_empty() || !uses_in(candidate).is_empty() {
            return None;
        }
        // The key, with another value in place of `best`.
        let taken = |id: MarkId| {
            let occurrences = &self.targets[at].occurrences;
            occurrences.binary_search_by_key(&id, |each| each.id).ok().map(|found| occurrences[found].taken)
        };
        let key_of = |value: TokenStream| {
            move |id: MarkId| {
                taken(id).map(|taken| Use::extend(value.clone(), &body.place(id).steps[taken..]))
            }
        };
        let is_direct = self.whole_use(old, at).is_some();
        let until = body.marks_within(candidate).into_iter().chain(uses.clone()).max()?;
        let spellings =
            |expr: &Expr| [bare(expr), self.through_lets(expr, until)].map(|each| quote!((#each)));
        // In `if d < best.1 { best = (i, d) }` the key is a member of the candidate, and is written out.
        let member_key = |id: MarkId| {
            let taken = taken(id)?;
            let (Step::Field(member), rest) = body.place(id).steps[taken..].split_first()? else {
                return None;
            };
            let part = member_of(body, self.through_lets(candidate, until), member)?;
            Some(Use::extend(quote!((#part)), rest))
        };
        let matches = spellings(candidate)
            .into_iter()
            .map(|candidate| body.identity_with(bare(old), &key_of(candidate)))
            .chain([body.identity_with(bare(old), &member_key)])
            .any(|expected| spellings(new).iter().any(|new| are_alike(&body.identity(new), &expected)));
        let key = |name| body.resolve_some(old, &key_of(invented(name).into_token_stream()));
        let is_repeatable = !body.flow.mutates_any(&body.marks_within(candidate));
        if !(matches && is_repeatable && self.algebra.is_repeatable(key(LATER))) {
            return None;
        }
        let (later, earlier, op) = (key(LATER), key(EARLIER), test.op);
        let test =
            if best_is_right { quote!((#later) #op (#earlier)) } else { quote!((#earlier) #op (#later)) };
        let operation = if is_less == best_is_right { Operation::Min } else { Operation::Max };
        Some((Beats { test, is_direct, operation }, uses))
    }

    /// Recognises a variable that is assigned only as the new best value of a comparison, and its companions.
    fn contest(&self, at: usize) -> Option<(Beats, BTreeSet<usize>)> {
        let body = self.body;
        let mut found: Option<(Beats, BTreeSet<usize>)> = None;
        let mut explained = HashSet::new();
        for id in self.assignments(at).into_iter().filter(|_| self.targets[at].usage.is_none()) {
            let assignment = body.assignment(id);
            let branch = &body.branches[assignment.branch.filter(|_| assignment.op.is_none())?];
            // A chunk takes the branch more often than the plain loop does.
            if self.has_effect(&branch.condition) || branch.values.iter().any(|value| self.has_effect(value))
            {
                return None;
            }
            let test = self.only_comparison(&branch.condition, at)?;
            let (beats, uses) = self.comparison(test, &assignment.value, at)?;
            explained.extend(uses);
            let mut companions = BTreeSet::new();
            for &other in &branch.assignments {
                let other = body.assignment(other);
                let owner = *self.owners.get(&other.target).filter(|_| other.op.is_none())?;
                if !self.is_whole(other.target, owner)
                    || self.targets[owner].usage.is_some()
                    || !companions.insert(owner)
                {
                    return None;
                }
                explained.insert(other.target);
            }
            companions.remove(&at);
            let is_alike = |(first, others): &(Beats, _)| {
                body.identity(&first.test) == body.identity(&beats.test) && *others == companions
            };
            if !found.as_ref().is_none_or(is_alike) {
                return None;
            }
            found = Some((beats, companions));
        }
        let (beats, companions) = found?;
        let is_explained =
            |&each: &usize| self.targets[each].occurrences.iter().all(|each| explained.contains(&each.id));
        let is_unobserved = companions.iter().chain([&at]).all(is_explained);
        is_unobserved.then_some((beats, companions))
    }

    /// The one operand of a chain of `&&` that uses the target.
    fn only_comparison<'e>(&self, all: &'e Expr, at: usize) -> Option<&'e Expr> {
        match bare(all) {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                self.only_comparison(&both.right, at).or_else(|| self.only_comparison(&both.left, at))
            }
            one => self.body.marks_within(one).into_iter().any(|id| self.is_use_of(id, at)).then_some(one),
        }
    }
}

/// What a tuple or struct expression gives one of its members.
fn member_of<'e>(body: &Body, whole: &'e Expr, member: &Member) -> Option<&'e Expr> {
    match (bare(whole), member) {
        (Expr::Tuple(tuple), Member::Unnamed(at)) => tuple.elems.get(at.index as usize),
        (Expr::Struct(value), _) => {
            // A shorthand field's name is a mark.
            let is_named = |field: &&syn::FieldValue| {
                syn::parse2(body.source(&field.member)).is_ok_and(|name| same_member(&name, member))
            };
            value.fields.iter().find(is_named).map(|field| &field.expr)
        }
        _ => None,
    }
}

/// Whether two places start with the same variable and fields.
fn overlap(a: &Use, b: &Use) -> bool {
    let fields = |place: &'_ Use| -> Vec<Member> {
        let field = |step: &Step| if let Step::Field(member) = step { Some(member.clone()) } else { None };
        place.steps[..place.next_index(0)].iter().filter_map(field).collect()
    };
    a.name == b.name && fields(a).iter().zip(&fields(b)).all(|(a, b)| same_member(a, b))
}
