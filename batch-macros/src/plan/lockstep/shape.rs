//! How much of a body the lanes take, how many there are, and what they hand to the rest of an iteration.

use std::collections::HashSet;

use quote::quote;
use syn::{Expr, Pat, Stmt};

use super::model::*;
use super::statements::{Reader, Tally, Within};
use crate::parse::header::Node;
use crate::parse::perfect::grid_axes;
use crate::plan::Plan;
use crate::scan::{Body, Definition, ExitKind, Mark, Scopes};
use crate::syntax::visit::{self, Visit};
use crate::syntax::{Name, bare, bound_by, integer_literal};

/// Lanes for the start of a loop's body, up to the last inner loop that they can take.
pub(super) fn leading(plan: &Plan<'_>, across: Across, statements: &[Stmt]) -> Result<Lanes, Refusal> {
    let (mut trial, mut taken) = (Reader::new(plan, across), 0);
    let mut refusal = "its inner loops are short, and the compiler unrolls them".to_owned();
    for (at, statement) in statements.iter().enumerate() {
        let before = trial.tally.long_loops;
        if let Err(why) = trial.statement(statement, &mut Vec::new()) {
            refusal = why;
            break;
        }
        if trial.tally.long_loops > before {
            taken = at + 1;
        }
    }
    if taken == 0 {
        return Err(refusal);
    }
    let (start, rest) = statements.split_at(taken);
    let mut reader = Reader::new(plan, across);
    let mut steps = reader.block(start)?;
    reader.check_rest(rest)?;
    steps.insert(0, Step::Require(std::mem::take(&mut reader.pending)));
    let handed_on = reader.handed_on(start, rest)?;
    steps.push(Step::Require(std::mem::take(&mut reader.pending)));
    let width = width(&reader);
    let (rows, columns) = match across {
        Across::Columns(id)
            if plan.nest.body.loops[id]
                .counted
                .as_ref()
                .is_some_and(|range| integer_literal(&range.end).is_some_and(|end| end < width as i64)) =>
        {
            return Err("it has too few iterations".to_owned());
        }
        Across::Rows => (width, 1),
        _ => (1, width),
    };
    Ok(Lanes { rows, columns, taken, handed_on, ..reader.into_lanes(steps) })
}

fn width(Reader { loads, tally, .. }: &Reader<'_>) -> usize {
    let is_adjacent = loads.iter().all(|load| load.is_adjacent);
    let is_light = !(tally.has_masks || tally.has_jumps || tally.has_slow_operations);
    match () {
        () if tally.has_ragged_loops || tally.most_carried > 4 => 4,
        () if is_adjacent && is_light && tally.most_carried <= 1 => 16,
        () if is_adjacent || tally.has_jumps => 8,
        // Each lane is a stream of its own, and streams a power of two apart share a set of the cache.
        () => 4,
    }
}

impl<'p> Reader<'p> {
    pub fn new(plan: &'p Plan<'p>, across: Across) -> Self {
        let mut reader = Self {
            plan,
            body: plan.nest.body,
            across,
            scopes: Scopes::default(),
            variables: Vec::new(),
            mentions: Default::default(),
            elements: Vec::new(),
            outside: Vec::new(),
            pending: Vec::new(),
            asked: HashSet::new(),
            loads: Vec::new(),
            assigned: Vec::new(),
            within: Within::default(),
            tally: Tally::default(),
            kept: Vec::new(),
        };
        if let Across::Columns(laned) = across {
            let counter = reader.body.bindings.iter().find(|binding| binding.counts == Some(laned));
            let facts = Facts { on_column: true, ..Facts::default() };
            counter.map(|counter| reader.declare(&counter.name, Storage::Column, Kind::Number, facts));
        } else {
            reader.declare_items(Some(&plan.nest.header.node), &plan.nest.header.pattern, Vec::new());
        }
        reader
    }

    /// Declares the names of the header's pattern whose place in the item is certain: a tuple pattern may also match
    /// a reference.
    fn declare_items(&mut self, node: Option<&Node>, pattern: &Pat, path: Vec<usize>) {
        let facts = Facts { on_row: true, ..Facts::default() };
        match (pattern, node) {
            (Pat::Ident(name), _) if name.by_ref.is_none() && name.subpat.is_none() => {
                let is_counter = self.plan.nest.header.counters.iter().any(|counter| {
                    Name::of(&counter.name) == Name::of(&name.ident) && counter.axis.is_some()
                });
                let kind = if is_counter { Kind::Compound } else { Kind::Borrowed };
                self.declare(
                    &name.ident,
                    Storage::Item(path, false),
                    kind,
                    Facts { on_data: !is_counter, ..facts },
                );
            }
            (Pat::Reference(reference), _) => {
                if let Pat::Ident(name @ syn::PatIdent { by_ref: None, subpat: None, .. }) = &*reference.pat {
                    self.declare(
                        &name.ident,
                        Storage::Item(path, true),
                        Kind::Compound,
                        Facts { on_data: true, ..facts },
                    );
                }
            }
            (Pat::Tuple(tuple), Some(node))
                if !tuple.elems.iter().any(|part| matches!(part, Pat::Rest(_))) =>
            {
                let parts: Vec<Option<&Node>> = match node {
                    Node::Adapted { inner, method, .. } if method == "enumerate" => vec![None, Some(inner)],
                    Node::Adapted { inner, .. } => return self.declare_items(Some(inner), pattern, path),
                    Node::Zip(left, _, right) => vec![Some(left), Some(right)],
                    Node::Collapsed(axes) if axes.len() > 1 => vec![None; axes.len()],
                    Node::Value { expr, .. } => {
                        vec![None; grid_axes(bare(expr)).map_or(0, |axes| axes.len())]
                    }
                    _ => Vec::new(),
                };
                for (at, (node, part)) in parts.into_iter().zip(&tuple.elems).enumerate() {
                    self.declare_items(node, part, [&path[..], &[at]].concat());
                }
            }
            _ => {}
        }
    }

    pub fn into_lanes(self, steps: Vec<Step>) -> Lanes {
        let Self { across, variables, mentions, elements, kept, .. } = self;
        Lanes {
            across,
            rows: 1,
            columns: 1,
            taken: 0,
            steps,
            variables,
            mentions,
            elements,
            handed_on: Vec::new(),
            kept,
        }
    }

    /// The rest is written out a second time, and runs after the lanes of later iterations.
    fn check_rest(&mut self, rest: &[Stmt]) -> Result<(), Refusal> {
        let marks = self.body.marks_within(quote!(#(#rest)*));
        let leaves = |&id: &usize| match &self.body.marks[id] {
            Mark::Exit(exit) => self.across != Across::Rows || !matches!(exit.kind, ExitKind::Continue),
            _ => false,
        };
        if !may_be_repeated(self.body, rest) || marks.iter().any(leaves) {
            return Err("a macro, a closure, an item or a `break` follows its inner loops".to_owned());
        }
        if self.across != Across::Rows && self.may_be_stale(&marks) {
            return Err("an iteration may write an element that another updates".to_owned());
        }
        for (binding, id, is_more_than_number) in self.outside.clone() {
            if !marks
                .iter()
                .any(|&id| matches!(self.body.marks[id], Mark::Bound(other, _) if other == binding))
            {
                continue;
            }
            let definition = &self.body.bindings[binding];
            let is_deferred = matches!(definition.definition, Definition::Scratch)
                || definition.change != crate::scan::Change::Never;
            if is_deferred || self.body.flow.declared_mut.contains(&binding) {
                return Err(format!("`{}` may change from one iteration to the next", definition.name));
            }
            // Nothing can be written through what is `Copy`.
            if is_more_than_number {
                let token = Body::token(id);
                self.pending.push(Question::Is(Property::Copy, Subject::Place(quote!(#token), Some(id))));
            }
        }
        Ok(())
    }

    /// A `let` of a place that depends on no mutable variable is repeated, so that references need not leave the lanes.
    /// Other values are handed on, since the rest may be what gives a literal its type.
    fn handed_on(&mut self, start: &[Stmt], rest: &[Stmt]) -> Result<Vec<HandedOn>, Refusal> {
        let names_in = |tokens: &dyn quote::ToTokens| -> Vec<Name> {
            let marks = self.body.marks_within(tokens).into_iter().map(|id| &self.body.marks[id]);
            marks
                .filter_map(|mark| if let Mark::Bound(_, name) = mark { Some(Name::of(name)) } else { None })
                .collect()
        };
        let mut needed: HashSet<Name> = names_in(&quote!(#(#rest)*)).into_iter().collect();
        let mut declared = self.scopes.close(0);
        declared.sort_unstable();
        let mut handed_on = Vec::new();
        for (at, statement) in start.iter().enumerate().rev() {
            let Stmt::Local(local) = statement else { continue };
            let own = declared.split_off(declared.len().saturating_sub(bound_by(&local.pat).len()));
            let is_needed = |&variable: &VariableId| needed.remove(&Name::of(&self.variables[variable].name));
            let wanted: Vec<_> = own.iter().copied().filter(is_needed).collect();
            if wanted.is_empty() {
                continue;
            } else if own
                .iter()
                .map(|&id| &self.variables[id])
                .all(|it| it.names_place && !it.facts.on_mutable)
            {
                needed.extend(names_in(statement));
                handed_on.push(HandedOn::Repeated(at));
            } else if wanted.iter().any(|&variable| self.variables[variable].kind == Kind::Borrowed) {
                return self.not_arithmetic(statement);
            } else {
                handed_on.extend(wanted.into_iter().map(HandedOn::Value));
            }
        }
        handed_on.reverse();
        Ok(handed_on)
    }
}

/// Whether marked statements can be written out a second time, in a loop of ours.
pub fn may_be_repeated(body: &Body, statements: &[Stmt]) -> bool {
    let mut doubts = Doubts::default();
    let block = syn::parse2::<syn::Block>(body.source(quote!({ #(#statements)* })));
    block.map(|block| doubts.visit_block(&block)).is_ok() && !doubts.0
}

/// Finds what may mean something else when it is written twice, and jumps out of the loop.
#[derive(Default)]
struct Doubts(bool);

impl Visit<'_> for Doubts {
    fn visit_expr(&mut self, expr: &Expr) {
        self.0 |= matches!(
            expr,
            Expr::Closure(_) | Expr::Async(_) | Expr::Unsafe(_) | Expr::Verbatim(_) | Expr::Break(_)
        ) || matches!(expr, Expr::Continue(next) if next.label.is_some());
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, _: &syn::Macro) {
        self.0 = true;
    }

    fn visit_item(&mut self, _: &syn::Item) {
        self.0 = true;
    }
}
