//! Which loops run in order, because a partial result would be seen.
//!
//! A share's partial is not what the plain loop's variable holds at that point. So there is one rule: a loop is split
//! only if all that depends on a partial, by its value or by standing under a test of it, is that variable's own
//! update. `dependents` finds each operation that depends on one, and this module judges what the operation is given.

mod dependents;

use std::collections::{BTreeSet, HashMap, HashSet};

use proc_macro2::TokenStream;

use super::partials::Partials;
use super::rereads::{calls_twice, read_twice};
use super::scalars::{Kind, Reduction, Test};
use crate::nest::Nest;
use crate::scan::{BindingId, Body, Definition, Mark, MarkId};
use crate::syntax::idents;
use crate::syntax::methods::Role;

#[derive(Default)]
pub struct Order {
    /// Whether it runs in order whatever the types.
    pub is_certain: bool,
    /// It does so too if any of these can be written through.
    pub probes: Vec<Probe>,
    /// Or if any of these callees is no constructor.
    pub constructors: BTreeSet<MarkId>,
    /// The reductions on whose partials those reasons depend.
    pub reductions: HashSet<usize>,
}

impl Order {
    pub fn is_possible(&self) -> bool {
        self.is_certain || !self.probes.is_empty() || !self.constructors.is_empty()
    }
}

/// A value of which only the type can tell whether it is a way to write.
#[derive(Clone)]
pub struct Probe {
    /// The mark before its statement.
    pub statement: MarkId,
    pub value: TokenStream,
    pub position: Position,
}

/// How an operation gets something.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Moved,
    /// Under `&`.
    Shared,
    /// What a method returns, by value.
    Returned,
    /// The same as a receiver or a target, where a lock's guard is a way to write too.
    Chained,
    Receiver,
    /// Assigned, or under `&mut`.
    Target,
}

/// Something that an operation may be given, and so may change.
#[derive(Clone)]
struct Input {
    /// The use or the name that it starts from. A result has none.
    root: Option<MarkId>,
    position: Position,
    probe: Option<Probe>,
    /// Whether it is an effect, such as a print, that a closure will have when it is called.
    is_effect: bool,
    /// Whether it is made of nothing that the loop could write.
    is_fresh: bool,
    /// Whether its type cannot be asked.
    is_untyped: bool,
    /// Whether it is a variable that may hold more in the next turn of an inner loop, and whose type cannot be asked.
    may_gather: bool,
}

struct Judge<'a> {
    nest: &'a Nest<'a>,
    body: &'a Body,
    reductions: &'a [Reduction<'a>],
    /// The reduction of each use of a partial.
    owners: &'a HashMap<MarkId, usize>,
    /// The marks in code of which rustc is to prove that it changes nothing.
    proved: &'a HashSet<MarkId>,
    /// Whether the body makes an atomic or a lock.
    has_shared_state: bool,
    /// What the changes to each of the body's variables depend on.
    changes: Vec<Partials>,
    /// What decides how often each inner loop, labelled block and closure runs, in the order of the body.
    regions: Vec<Partials>,
    inputs: Vec<Input>,
    probed: BTreeSet<usize>,
    order: Order,
}

pub(super) fn decide<'a>(
    nest: &'a Nest<'a>,
    reductions: &'a [Reduction<'a>],
    owners: &'a HashMap<MarkId, usize>,
) -> Order {
    let (body, mut known) = (nest.body, (vec![Partials::NONE; nest.body.bindings.len()], Vec::new()));
    let skippable = reductions.iter().flat_map(|reduction| match &reduction.kind {
        Kind::Flag { skippable, .. } | Kind::BestBy { skippable, .. } => &skippable[..],
        _ => &[],
    });
    let proved = &skippable.flat_map(|(_, operand)| body.marks_within(operand)).collect();
    let has_shared_state = (body.bindings.iter())
        .any(|each| matches!(&each.definition, Definition::Let { init, .. } if makes_shared_state(init)));
    let counts_improvements = body.branches.iter().any(|branch| {
        let is_after_test = |change: MarkId| {
            body.marks_within(&branch.condition).iter().any(|id| owners.contains_key(id) && *id < change)
        };
        branch.last_change.is_some_and(is_after_test)
    });
    loop {
        let (changes, regions) = known.clone();
        let (inputs, probed, order) = Default::default();
        let mut judge = Judge {
            nest,
            body,
            reductions,
            owners,
            proved,
            has_shared_state,
            changes,
            regions,
            inputs,
            probed,
            order,
        };
        dependents::walk(&mut judge);
        judge.compare_spellings();
        judge.order.is_certain |= counts_improvements;
        if judge.order.is_certain || (&judge.changes, &judge.regions) == (&known.0, &known.1) {
            // What is learnt late can only add to the reductions that are seen.
            if judge.order.is_certain {
                judge.order.reductions.extend(owners.values());
                judge.order.constructors.clear();
            } else {
                judge.order.probes =
                    judge.probed.iter().filter_map(|&at| judge.inputs[at].probe.clone()).collect();
            }
            return judge.order;
        }
        known = (judge.changes, judge.regions);
    }
}

/// Whether a value names a type that changes through a shared reference.
fn makes_shared_state(value: &syn::Expr) -> bool {
    idents(value).iter().any(|name| Role::ChangesShared.has(name))
}

impl Judge<'_> {
    /// Notes something that is no part of an update, if it depends on a partial.
    fn forbid(&mut self, partials: Partials) {
        self.order.is_certain |= partials != Partials::NONE;
    }

    fn presume_constructor(&mut self, callee: MarkId, partials: Partials) {
        if partials != Partials::NONE {
            self.order.constructors.insert(callee);
            self.order.reductions.extend(partials.each());
        }
    }

    /// Whether one of these is inferred, and so only ever compared and assigned.
    fn has_inferred(&self, partials: Partials) -> bool {
        partials.find(|&number| !matches!(self.reductions[number].kind, Kind::Custom { .. })).is_some()
    }

    fn has_custom(&self, partials: Partials) -> bool {
        partials.find(|&number| matches!(self.reductions[number].kind, Kind::Custom { .. })).is_some()
    }

    fn is_mutable(&self, binding: BindingId) -> bool {
        self.body.flow.declared_mut.contains(&binding)
            || match &self.body.bindings[binding].definition {
                Definition::Let { init, .. } => makes_shared_state(init),
                other => matches!(other, Definition::Scratch),
            }
    }

    /// The atomics and locks of the body's own that a variable is, or is made from.
    fn shared_state_in(&self, binding: BindingId) -> Vec<BindingId> {
        let (mut open, mut found) = (BTreeSet::from([binding]), Vec::new());
        // A variable is made from earlier ones, so each comes by once.
        while let Some(binding) = open.pop_last() {
            let Definition::Let { init, .. } = &self.body.bindings[binding].definition else { continue };
            found.extend(makes_shared_state(init).then_some(binding));
            open.extend(self.body.marks_within(init).into_iter().filter_map(|id| {
                match self.body.marks[id] {
                    Mark::Bound(source, _) if source < binding => Some(source),
                    _ => None,
                }
            }));
        }
        found
    }

    /// Judges an input of an operation that depends on `partials`. It may change the partial, and variables of the
    /// body, which then depend on it too. All else must be out of its reach.
    fn give(&mut self, at: usize, partials: Partials, is_call: bool) {
        let Input { root, position, is_effect, is_fresh, may_gather, .. } = self.inputs[at];
        let is_lent = matches!(position, Position::Receiver | Position::Target);
        match root.map(|id| (id, &self.body.marks[id])) {
            _ if is_effect => return self.forbid(partials),
            Some((id, Mark::Use(_))) if self.owners.contains_key(&id) => {
                self.order.is_certain |=
                    is_lent && partials.find(|&other| other != self.owners[&id]).is_some();
                return;
            }
            Some((_, Mark::Use(_))) if is_lent => return self.forbid(partials),
            Some((_, &Mark::Bound(binding, _))) if is_lent && self.is_mutable(binding) => {
                self.changes[binding] = self.changes[binding] | partials;
                self.inputs[at].probe.iter_mut().for_each(|probe| probe.position = Position::Target);
            }
            Some((_, &Mark::Bound(binding, _))) if position == Position::Target => {
                self.changes[binding] = self.changes[binding] | partials;
            }
            _ => {}
        }
        // An inferred reduction hands nothing on, so only a call or an assignment could use a `&mut`.
        if !(self.has_custom(partials) || ((is_call || is_lent) && !is_fresh)) {
            return;
        }
        self.ask(at, partials);
        // No type is asked of these, so all that is done to them is judged instead.
        if let Some(&Mark::Bound(binding, _)) = root.map(|id| &self.body.marks[id]) {
            let shared =
                if is_call && self.has_shared_state { self.shared_state_in(binding) } else { Vec::new() };
            for changed in shared.into_iter().chain(may_gather.then_some(binding)) {
                self.changes[changed] = self.changes[changed] | partials;
            }
        }
    }

    fn ask(&mut self, at: usize, partials: Partials) {
        let Input { root, probe, .. } = &self.inputs[at];
        if probe.is_some() && !root.is_some_and(|id| self.proved.contains(&id)) {
            self.probed.insert(at);
            self.order.reductions.extend(partials.each());
        }
    }

    /// Partials are joined by a key that is computed again with its `let`s, so the body must not change those.
    fn keep_keys(&mut self, number: usize, key: &TokenStream) {
        let replay = self.nest.algebra.replay(key);
        self.order.is_certain |= self.nest.algebra.borrows_mutably(key)
            || self.nest.algebra.may_lose_type(key)
            || replay.bindings.iter().any(|&binding| !self.shared_state_in(binding).is_empty());
        for at in 0..self.inputs.len() {
            let Input { root: Some(root), is_untyped, position, ref probe, .. } = self.inputs[at] else {
                continue;
            };
            if matches!(self.body.marks[root], Mark::Bound(binding, _) if replay.bindings.contains(&binding))
            {
                self.order.is_certain |= is_untyped || (probe.is_none() && position == Position::Receiver);
                self.ask(at, Partials::of(number));
            }
        }
    }

    /// In `let d = *p; step(p); if d < best { best = *p; }` the two spellings of the candidate may differ.
    fn compare_spellings(&mut self) {
        let body = self.body;
        for (number, reduction) in self.reductions.iter().enumerate() {
            let Kind::BestBy { tests, beats, .. } = &reduction.kind else { continue };
            self.keep_keys(number, &beats.keys[0]);
            for Test { operands, comparison, value, .. } in tests {
                let compared = &operands[*comparison];
                self.order.is_certain |= calls_twice(&self.nest.algebra, [compared, value]);
                let twice = read_twice(&self.nest.algebra, [compared, value]);
                for at in 0..self.inputs.len() {
                    let Input { root: Some(root), position, .. } = self.inputs[at] else {
                        continue;
                    };
                    if !twice.iter().any(|each| each.reaches(&self.nest.algebra, root)) {
                        continue;
                    }
                    let is_lent = matches!(position, Position::Receiver | Position::Target);
                    match body.marks[root] {
                        Mark::Bound(binding, _)
                            if !(is_lent && self.is_mutable(binding)) && position != Position::Target =>
                        {
                            self.order.is_certain |= self.inputs[at].probe.is_none();
                            self.ask(at, Partials::of(number))
                        }
                        _ => self.order.is_certain |= is_lent,
                    }
                }
            }
        }
    }
}
