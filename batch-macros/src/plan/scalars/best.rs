//! Variables that keep the best value of a comparison, with any companions.

use super::{Beats, EARLIER, Kind, LATER, Scalars, Test};
use crate::nest::places::writes;
use crate::nest::update::{Operation, Update};
use crate::plan::rereads::read_twice;
use crate::scan::{Body, Definition, Mark, MarkId, Mode, Step, Use, only_expression};
use crate::syntax::calls::{calls_only, is_arithmetic, is_harmless, is_pure_test, may_construct};
use crate::syntax::methods::Role;
use crate::syntax::path::same_member;
use crate::syntax::{bare, callee_name, invented, parenthesised};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use std::collections::{BTreeSet, HashSet};
use syn::{BinOp, Expr, Member};

impl<'a> Scalars<'_, 'a> {
    /// Recognises a variable that is only assigned as in `m = if m > x { m } else { x }`.
    pub(super) fn kept(&self, at: usize, assignments: &[MarkId]) -> Option<Kind<'a>> {
        let (mut first, mut offers, mut uses) = (None, Vec::new(), 0);
        let (mut own_uses, mut may_differ) = (Vec::new(), false);
        for &id in assignments {
            let (test, kept, candidate) = self.two_way(id)?;
            own_uses.push(self.whole_use(kept, at)?);
            let (keeps, _) = self.comparison(test, candidate, at).filter(|(keeps, _)| keeps.is_direct)?;
            may_differ |= self.may_differ_from_its_test(test, candidate);
            let spelling = self.body.identity(keeps.test());
            if self.body.identity(first.get_or_insert(keeps).test()) != spelling {
                return None;
            }
            offers.push((id, candidate.clone()));
            // The target, the operand of the test, and the first branch.
            uses += 3;
        }
        let beats = first.filter(|_| uses == self.targets[at].occurrences.len())?;
        let (keeps, operation) =
            (beats.test(), if beats.operation == Operation::Min { Operation::Max } else { Operation::Min });
        if may_differ {
            let update = |(&assignment, own_use)| Update {
                assignment,
                operation,
                terms: Vec::new(),
                own_use: Some(own_use),
            };
            return Some(Kind::InOrder(assignments.iter().zip(own_uses).map(update).collect()));
        }
        Some(Kind::Kept { operation, keeps, offers })
    }

    /// Whether it may show that a kept value makes only one of a candidate's two evaluations.
    fn may_differ_from_its_test(&self, test: &Expr, candidate: &Expr) -> bool {
        let (body, algebra) = (self.body, self.algebra);
        let Expr::Binary(sides) = bare(test) else { return true };
        if [&sides.left, &sides.right]
            .iter()
            .all(|side| body.identity(bare(side)) != body.identity(bare(candidate)))
        {
            // One of the two comes from a `let`, and any statement since may have changed what it read.
            let is_lent = |&id: &MarkId| !matches!(&body.marks[id], Mark::Use(Use { mode: Mode::Read, .. }));
            let twice = read_twice(algebra, [test, candidate]);
            let is_touched = (0..body.marks.len())
                .filter(is_lent)
                .any(|id| twice.iter().any(|each| each.reaches(algebra, id)));
            return is_touched || !calls_only(body.source(&body.block), &is_pure_test);
        }
        let may_lend = |&id: &MarkId| match body.marks[id] {
            Mark::Bound(binding, _) => match body.bindings[binding].definition {
                _ if body.flow.declared_mut.contains(&binding) => true,
                Definition::Counter { .. } if !body.flow.presumed.contains(&binding) => false,
                Definition::Counter { .. } | Definition::Item => !self.shares_items,
                Definition::Let { ref init, .. } => !is_arithmetic(init),
                Definition::Inner { .. } => false,
                Definition::Scratch | Definition::Opaque => true,
            },
            _ => algebra.written.uses.contains(&id),
        };
        !calls_only(body.source(candidate), &|name| is_harmless(name) && !may_construct(name))
            && algebra.replay(candidate).marks.iter().any(may_lend)
    }

    /// The calls whose results are assigned to the companions of a best value, if they could change an item.
    pub(super) fn doubtful_calls(&self, companions: &BTreeSet<usize>) -> Vec<(MarkId, Expr)> {
        let call = |id: MarkId| {
            let mut value = bare(&self.body.assignment(id).value);
            // `Some(item)` moves its argument, which the proof would not allow.
            while let Expr::Call(call) = value
                && (callee_name(&call.func).is_some_and(|name| Role::Constructs.has(name))
                    || self.body.presumed_constructor(&call.func).is_some())
            {
                value = bare(call.args.first()?);
            }
            let is_call = matches!(value, Expr::Call(_) | Expr::MethodCall(_))
                || self.body.mark_in(value).is_some_and(|id| matches!(self.body.marks[id], Mark::Call(_)));
            (is_call && self.may_change_item(value)).then(|| (id, value.clone()))
        };
        companions.iter().flat_map(|&at| self.assignments(at)).filter_map(call).collect()
    }

    /// The test and the two values of `m = if test { a } else { b }`.
    fn two_way(&self, id: MarkId) -> Option<(&'a Expr, &'a Expr, &'a Expr)> {
        let assignment = self.body.assignment(id);
        let Expr::If(choice) = bare(&assignment.value) else { return None };
        let Expr::Block(otherwise) = &*choice.else_branch.as_ref().filter(|_| assignment.op.is_none())?.1
        else {
            return None;
        };
        Some((&choice.cond, only_expression(&choice.then_branch)?, only_expression(&otherwise.block)?))
    }

    /// The mark of an expression that is the whole target.
    fn whole_use(&self, expr: &Expr, at: usize) -> Option<MarkId> {
        self.body.mark_in(expr).filter(|&id| self.is_use_of(id, at) && self.is_whole(id, at))
    }

    /// `m = if x > m { x } else { m }`: its update, its comparison, its test, and its uses of `m`.
    pub(super) fn choice(&self, id: MarkId, at: usize) -> Option<(Update, Beats, Test, Vec<MarkId>)> {
        let (test, candidate, otherwise) = self.two_way(id)?;
        let kept = self.whole_use(otherwise, at)?;
        let (beats, mut uses) = self.comparison(test, candidate, at).filter(|(beats, _)| beats.is_direct)?;
        uses.push(kept);
        let update = Update { assignment: id, operation: beats.operation, terms: Vec::new(), own_use: None };
        Some((
            update,
            beats,
            Test {
                assignment: id,
                value: candidate.clone(),
                condition_mark: None,
                operands: vec![test.clone()],
                comparison: 0,
            },
            uses,
        ))
    }

    /// The expression that a `let` names, unless it might have another value by the time of mark `until`.
    fn through_lets<'e>(&'e self, expr: &'e Expr, until: MarkId) -> &'e Expr {
        let (body, value) = (self.body, self.body.through_lets(expr));
        if std::ptr::eq(value, bare(expr)) {
            return value;
        }
        let read = body.marks_within(value);
        let is_later = |id: MarkId| read.iter().all(|&read| read < id) && (id < until || body.has_loops());
        let is_changed = |&id: &MarkId| match &body.marks[id] {
            Mark::Bound(binding, _) => {
                body.flow.mutations.iter().any(|change| change.binding == *binding && is_later(change.mark))
            }
            Mark::Use(place) if self.algebra.written.uses.contains(&id) => body.uses().any(|(at, other)| {
                let may_change = matches!(other.mode, Mode::Receiver(call) if body.call(call).may_mutate());
                is_later(at)
                    && place.path(..).overlaps(&other.path(..))
                    && (may_change || writes(body, other, 0))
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
            .map(|candidate| body.loose_identity(bare(old), &key_of(candidate)))
            .chain([body.loose_identity(bare(old), &member_key)])
            .flatten()
            .any(|expected| {
                spellings(new)
                    .iter()
                    .any(|new| body.loose_identity(new, &|_| None).as_ref() == Some(&expected))
            });
        let key = |name| body.resolve_some(old, &key_of(invented(name).into_token_stream()));
        let is_repeatable = !body.flow.mutates_any(&body.marks_within(candidate));
        if !(matches && is_repeatable && self.algebra.is_repeatable(key(LATER))) {
            return None;
        }
        let keys = [LATER, EARLIER].map(|name| parenthesised(key(name), Span::mixed_site()));
        let operation = if is_less == best_is_right { Operation::Min } else { Operation::Max };
        Some((Beats { keys, operator: test.op, best_is_right, is_direct, operation }, uses))
    }

    /// Recognises a variable that is assigned only as the new best value of a comparison, and its companions.
    pub(super) fn best_by(&self, at: usize) -> Option<(Beats, BTreeSet<usize>, Vec<Test>)> {
        let body = self.body;
        let mut found: Option<(Beats, BTreeSet<usize>)> = None;
        let (mut explained, mut tests) = (HashSet::new(), Vec::new());
        for id in self.assignments(at).into_iter().filter(|_| self.targets[at].usage.is_none()) {
            let assignment = body.assignment(id);
            let branch = &body.branches[assignment.branch.filter(|_| assignment.op.is_none())?];
            // A chunk takes the branch more often than the plain loop does.
            if self.has_effect(&branch.condition) || branch.values.iter().any(|value| self.has_effect(value))
            {
                return None;
            }
            let operands = conjuncts(&branch.condition);
            let uses_best =
                |operand: &Expr| body.marks_within(operand).into_iter().any(|id| self.is_use_of(id, at));
            let comparison = operands.iter().rposition(uses_best)?;
            let (beats, uses) = self.comparison(&operands[comparison], &assignment.value, at)?;
            tests.push(Test {
                assignment: id,
                value: assignment.value.clone(),
                condition_mark: Some(branch.mark),
                operands,
                comparison,
            });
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
                body.identity(first.test()) == body.identity(beats.test()) && *others == companions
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
        is_unobserved.then_some((beats, companions, tests))
    }
}

/// The operands of a chain of `&&`.
fn conjuncts(all: &Expr) -> Vec<Expr> {
    match bare(all) {
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            [conjuncts(&both.left), conjuncts(&both.right)].concat()
        }
        _ => vec![all.clone()],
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
