//! Reading statements as steps.

use std::collections::{HashMap, HashSet};
use std::mem;

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{BinOp, Expr, ExprForLoop, ExprIf, Item, Pat, Stmt, UnOp};

use super::model::*;
use super::places::Load;
use super::{counted, plain_range};
use crate::plan::Plan;
use crate::scan::{BindingId, Body, Identity, LoopId, Mark, MarkId, Scopes};
use crate::syntax::visit_mut::{self, VisitMut};
use crate::syntax::{bare, bound_by, integer_literal, is_compound_assignment, spelling};

/// The compiler unrolls a loop of this many turns, and then vectorises the one around it unaided.
const FEW_TURNS: i64 = 8;
/// Uneven rows whose elements are checked gain only on the latency of a sum this long.
const LEAST_CHECKED_TURNS: usize = 32;
/// Every step is compiled once for each lane.
const MOST_STEPS: usize = 64;

/// What is known while the statements are read.
pub(super) struct Reader<'p> {
    pub plan: &'p Plan<'p>,
    pub body: &'p Body,
    pub across: Across,
    pub scopes: Scopes,
    pub variables: Vec<Variable>,
    pub mentions: HashMap<MarkId, Mention>,
    pub elements: Vec<Element>,
    /// The variables from outside the loop that are read, and whether as more than a number.
    pub outside: Vec<(BindingId, MarkId, bool)>,
    /// What must be asked before the next step, and what has been on the way to it.
    pub pending: Vec<Question>,
    pub asked: HashSet<(Property, Identity, usize)>,
    /// The reads that differ from lane to lane and from turn to turn.
    pub loads: Vec<Load>,
    /// What is assigned, and the same place at the start of any array.
    pub assigned: Vec<(VariableId, Subject)>,
    pub within: Within,
    pub tally: Tally,
    pub kept: Vec<LoopId>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Within {
    pub mask: bool,
    pub any_loop: bool,
    pub ragged_loop: bool,
}

/// What decides the number of lanes.
#[derive(Default)]
pub(super) struct Tally {
    pub steps: usize,
    pub long_loops: usize,
    pub most_carried: usize,
    pub has_masks: bool,
    pub has_jumps: bool,
    pub has_ragged_loops: bool,
    pub has_slow_operations: bool,
    /// Whether a turn of an inner loop writes elements that are side by side.
    pub has_adjacent_stores: bool,
    /// Whether the range of one loop depends on the turn of another.
    pub has_uneven_turns: bool,
}

impl Reader<'_> {
    pub fn not_arithmetic<T>(&self, tokens: impl ToTokens) -> Result<T, Refusal> {
        let text = spelling(self.body.source(tokens));
        if text.contains("__batch") {
            return Err(
                "it starts by taking values from `ordered` statements, or from its header's closures"
                    .to_owned(),
            );
        }
        // The end is kept, since it has the name of a method.
        let letters = Vec::from_iter(text.chars());
        let shown = match letters.len() {
            ..=40 => text,
            len => letters[..20].iter().chain(&[' ', '.', '.', ' ']).chain(&letters[len - 16..]).collect(),
        };
        Err(format!("`{shown}` is not plain arithmetic"))
    }

    pub fn declare(&mut self, name: &Ident, storage: Storage, kind: Kind, facts: Facts) -> VariableId {
        self.scopes.bind(name, self.variables.len());
        self.variables.push(Variable {
            name: name.clone(),
            storage,
            is_mutable: false,
            names_place: false,
            kind,
            facts,
        });
        self.variables.len() - 1
    }

    fn push(&mut self, steps: &mut Vec<Step>, step: Step) {
        self.flush(steps);
        self.tally.steps += 1;
        steps.push(step);
    }

    fn flush(&mut self, steps: &mut Vec<Step>) {
        if !self.pending.is_empty() {
            steps.push(Step::Require(mem::take(&mut self.pending)));
        }
    }

    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Refusal>) -> Result<T, Refusal> {
        let (opened, asked, within) = (self.scopes.open(), self.asked.clone(), self.within);
        let result = read(self);
        self.scopes.close(opened);
        (self.asked, self.within) = (asked, within);
        result
    }

    pub fn block(&mut self, statements: &[Stmt]) -> Result<Vec<Step>, Refusal> {
        let mut steps = Vec::new();
        statements.iter().try_for_each(|statement| self.statement(statement, &mut steps))?;
        Ok(steps)
    }

    pub fn statement(&mut self, statement: &Stmt, steps: &mut Vec<Step>) -> Result<(), Refusal> {
        if self.tally.steps > MOST_STEPS {
            return Err("its body is too large".to_owned());
        }
        match statement {
            Stmt::Item(Item::Verbatim(_)) => Ok(()),
            Stmt::Local(syn::Local { pat, init: Some(init), .. }) if init.diverge.is_none() => {
                self.binding(pat, &init.expr, steps)
            }
            Stmt::Expr(expr, _) => self.effect(bare(expr), steps),
            other => self.not_arithmetic(other),
        }
    }

    fn effect(&mut self, expr: &Expr, steps: &mut Vec<Step>) -> Result<(), Refusal> {
        if let Some(Mark::Assignment(assignment)) = self.body.mark_in(expr).map(|id| &self.body.marks[id]) {
            let target = Expr::Path(syn::ExprPath {
                attrs: Vec::new(),
                qself: None,
                path: Body::token(assignment.target).into(),
            });
            return self.assignment(&target, assignment.op, &assignment.value, steps);
        }
        let may_jump = self.within.any_loop && !self.within.ragged_loop;
        match expr {
            Expr::Assign(assign) => self.assignment(&assign.left, None, &assign.right, steps),
            Expr::Binary(binary) if is_compound_assignment(&binary.op) => {
                self.assignment(&binary.left, Some(binary.op), &binary.right, steps)
            }
            Expr::Block(inner) if inner.label.is_none() => {
                self.scoped(|this| this.block(&inner.block.stmts)).map(|inner| steps.extend(inner))
            }
            Expr::If(branch) => self.branch(branch, steps),
            Expr::ForLoop(inner) if plain_range(self.body, inner).map(Across::Tile) == Some(self.across) => {
                self.columns(inner, steps)
            }
            Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_) if self.within.ragged_loop => {
                Err("a loop whose length differs between iterations has another inside".to_owned())
            }
            Expr::ForLoop(inner) => self.for_loop(inner, steps),
            Expr::While(inner) => self.while_loop(Some(&inner.cond), &inner.body.stmts, steps),
            Expr::Loop(inner) => self.while_loop(None, &inner.body.stmts, steps),
            Expr::Break(syn::ExprBreak { label: None, expr: None, .. }) if may_jump => {
                self.push(steps, Step::Break);
                Ok(())
            }
            Expr::Continue(syn::ExprContinue { label: None, .. }) if may_jump => {
                self.push(steps, Step::Continue);
                Ok(())
            }
            other => self.not_arithmetic(other),
        }
    }

    /// The inner loop of a tile, whose turns are lanes.
    fn columns(&mut self, inner: &ExprForLoop, steps: &mut Vec<Step>) -> Result<(), Refusal> {
        if self.variables.iter().any(|variable| variable.is_mutable) {
            return Err("a variable is carried from one column to the next".to_owned());
        }
        self.scoped(|this| {
            let facts = Facts { on_column: true, ..Facts::default() };
            this.declare(&this.names_of(&inner.pat)?[0], Storage::Column, Kind::Number, facts);
            this.block(&inner.body.stmts).map(|inner| steps.extend(inner))
        })
    }

    fn binding(&mut self, pattern: &Pat, init: &Expr, steps: &mut Vec<Step>) -> Result<(), Refusal> {
        let mut parts = vec![(pattern, init)];
        if let (Pat::Tuple(names), Expr::Tuple(values)) = (pattern, bare(init)) {
            let is_spread = names.elems.iter().any(|name| matches!(name, Pat::Rest(_)));
            if names.elems.len() == values.elems.len() && !is_spread {
                parts = names.elems.iter().zip(&values.elems).collect();
            }
        }
        // No part sees the names of another.
        let values: Vec<_> = parts.iter().map(|(_, init)| self.initial(init)).collect::<Result<_, _>>()?;
        for ((pattern, init), (value, mut kind)) in parts.into_iter().zip(values) {
            let (mut unmarked, mut names) = (pattern.clone(), Names::default());
            names.visit_pat_mut(&mut unmarked);
            let untyped = if let Pat::Type(typed) = pattern { &*typed.pat } else { pattern };
            if !matches!(untyped, Pat::Ident(_)) && kind != Kind::Borrowed {
                kind = if self.is_place(init) { Kind::Borrowed } else { Kind::Compound };
            }
            if names.has_reference_type {
                kind = Kind::Borrowed;
            }
            if names.is_unusual
                || kind == Kind::Borrowed && names.found.iter().any(|(_, is_mutable)| *is_mutable)
            {
                return self.not_arithmetic(pattern);
            }
            let varies = value.facts.varies() || names.found.iter().any(|(_, is_mutable)| *is_mutable);
            let mut variables = Vec::new();
            for (name, is_mutable) in names.found {
                let facts = value.facts.and(Facts {
                    on_mutable: varies && (is_mutable || !value.facts.varies()),
                    on_data: is_mutable,
                    on_turn: is_mutable,
                    on_masked: varies && self.within.mask,
                    ..Facts::default()
                });
                let id = self.declare(
                    &name,
                    if varies { Storage::Varying } else { Storage::Uniform },
                    kind,
                    facts,
                );
                self.variables[id].is_mutable = is_mutable;
                self.variables[id].names_place =
                    self.is_place(init) || matches!(bare(init), Expr::Reference(_));
                variables.push(id);
            }
            self.push(steps, Step::Let { pattern: unmarked.into(), variables, value });
        }
        Ok(())
    }

    fn assignment(
        &mut self,
        target: &Expr,
        op: Option<BinOp>,
        value: &Expr,
        steps: &mut Vec<Step>,
    ) -> Result<(), Refusal> {
        let value = if op.is_some() { self.number(value)? } else { self.stored_number(value)? };
        let (variable, subject, sample) = self.target(target)?;
        let may_overflow = op.is_some() || value.facts.on_trust;
        let is_float = Some(Vec::from_iter(may_overflow.then_some(Question::Is(Property::Float, subject))));
        self.tally.has_slow_operations |= matches!(op, Some(BinOp::DivAssign(_)));
        self.assigned.extend(variable.map(|variable| (variable, sample)));
        let is_harmless = both(is_float, value.is_harmless.clone());
        self.push(steps, Step::Assign { target: bare(target).to_token_stream(), op, value, is_harmless });
        Ok(())
    }

    fn condition(&mut self, expr: &Expr) -> Result<(Condition, Facts), Refusal> {
        Ok(match bare(expr) {
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                let ((left, facts), (right, more)) =
                    (self.condition(&binary.left)?, self.condition(&binary.right)?);
                let join = if matches!(binary.op, BinOp::And(_)) { Condition::And } else { Condition::Or };
                (join(Box::new([left, right])), facts.and(more))
            }
            // What `!` takes need not be a `bool`, unless it is a condition itself.
            Expr::Unary(unary)
                if matches!(unary.op, UnOp::Not(_))
                    && matches!(bare(&unary.expr), Expr::Binary(inner) if matches!(inner.op, BinOp::And(_) | BinOp::Or(_))) =>
            {
                let (inner, facts) = self.condition(&unary.expr)?;
                (Condition::Not(inner.into()), facts)
            }
            other => self.number(other).map(|value| (Condition::Value(value.clone()), value.facts))?,
        })
    }

    fn branch(&mut self, branch: &ExprIf, steps: &mut Vec<Step>) -> Result<(), Refusal> {
        let written = self.opened(&branch.cond);
        let (mut condition, facts) = self.condition(&written)?;
        if !facts.varies() {
            condition = Condition::Value(Value { facts, ..Value::of(bare(&written)) });
        }
        self.flush(steps);
        self.tally.has_masks |= facts.varies();
        let then = self.scoped(|this| {
            this.within.mask |= facts.varies();
            this.block(&branch.then_branch.stmts)
        })?;
        let mut otherwise = Vec::new();
        self.scoped(|this| {
            this.within.mask |= facts.varies();
            branch.else_branch.iter().try_for_each(|(_, it)| this.effect(it, &mut otherwise))
        })?;
        self.push(steps, Step::If { condition, then, otherwise });
        Ok(())
    }

    fn names_of(&self, pattern: &Pat) -> Result<Vec<Ident>, Refusal> {
        let written = syn::parse::Parser::parse2(Pat::parse_multi, self.body.source(pattern));
        let (Ok(mut written), mut names) = (written, Names::default()) else {
            return self.not_arithmetic(pattern);
        };
        names.visit_pat_mut(&mut written);
        match names.is_unusual || names.found.iter().any(|(_, is_mutable)| *is_mutable) {
            true => self.not_arithmetic(pattern),
            false => Ok(bound_by(&written)),
        }
    }

    fn for_loop(&mut self, inner: &ExprForLoop, steps: &mut Vec<Step>) -> Result<(), Refusal> {
        let (names, (facts, kind)) = (self.names_of(&inner.pat)?, self.sequence(&inner.expr)?);
        let is_ragged = facts.varies();
        if is_ragged && self.within.mask {
            return Err("a loop whose length differs between iterations stands under a condition".to_owned());
        }
        let range = counted(self.body, inner).and_then(|id| self.body.loops[id].counted.as_ref());
        let turns =
            range.and_then(|range| integer_literal(&range.end)?.checked_sub(integer_literal(&range.start)?));
        self.flush(steps);
        let (first, start) = (self.variables.len(), self.start_of_loop());
        let body = self.scoped(|this| {
            this.within = Within { any_loop: true, ragged_loop: is_ragged, ..this.within };
            this.within.mask |= has_jumps(&inner.body);
            for (at, name) in names.iter().enumerate() {
                let storage = if is_ragged { Storage::Turn(at) } else { Storage::Named };
                this.declare(name, storage, kind, Facts { on_turn: true, ..facts });
            }
            this.block(&inner.body.stmts)
        })?;
        self.tally.has_ragged_loops |= is_ragged;
        self.tally.has_uneven_turns |= facts.on_turn;
        let checked = self.loads[start.loads..].iter().filter(|load| !load.is_listed).count();
        if is_ragged && checked > 1 {
            return Err(
                "its uneven rows spend their time on loads and checks, which lanes do not save".to_owned()
            );
        }
        let gathers = self.loads[start.loads..].iter().any(|load| !load.is_adjacent);
        match self.plan.regrouped.iter().find(|each| Some(each.id) == counted(self.body, inner)) {
            // Vectors along the loop are better than lanes that each load from a row of their own.
            Some(regrouped) if gathers && !is_ragged && !self.across.writes() => {
                steps.push(Step::Shorter { items: inner.expr.to_token_stream(), than: regrouped.least });
            }
            regrouped => self.kept.extend(regrouped.map(|each| each.id)),
        }
        if turns.is_none_or(|turns| turns > FEW_TURNS) {
            self.end_of_loop(start, is_ragged, body.iter().any(Step::jumps))?;
        }
        let (pattern, items) = (inner.pat.to_token_stream(), inner.expr.to_token_stream());
        let own = first..self.variables.len();
        let step = if is_ragged {
            Step::Ragged {
                pattern,
                items,
                body,
                least: if checked > 0 { LEAST_CHECKED_TURNS } else { 0 },
                own,
            }
        } else {
            Step::For { pattern, items, body }
        };
        self.push(steps, step);
        Ok(())
    }

    fn while_loop(
        &mut self,
        test: Option<&Expr>,
        block: &[Stmt],
        steps: &mut Vec<Step>,
    ) -> Result<(), Refusal> {
        let start = self.start_of_loop();
        let condition = test.map(|test| self.condition(test)).transpose()?.map(|(condition, _)| condition);
        self.flush(steps);
        let body = self.scoped(|this| {
            this.within = Within { any_loop: true, mask: true, ..this.within };
            this.block(block)
        })?;
        self.end_of_loop(start, false, true)?;
        self.push(steps, Step::While { condition, body });
        Ok(())
    }

    fn start_of_loop(&self) -> LoopStart {
        LoopStart {
            variables: self.variables.len(),
            assigned: self.assigned.len(),
            loads: self.loads.len(),
            long_loops: self.tally.long_loops,
        }
    }

    /// Decides whether lanes gain in a long loop. Where they cannot load vectors, they only hide the latency of floats.
    fn end_of_loop(&mut self, start: LoopStart, is_ragged: bool, diverges: bool) -> Result<(), Refusal> {
        let is_element = |variable| self.elements.iter().any(|element| element.variable == variable);
        let mut carried: Vec<_> = self.assigned[start.assigned..].to_vec();
        carried.retain(|&(variable, _)| variable < start.variables || is_element(variable));
        let (loads, is_innermost) = (&self.loads[start.loads..], self.tally.long_loops == start.long_loops);
        if diverges && loads.iter().any(|load| !load.is_listed) {
            return Err("a loop that may end early reads elements that cannot be proved in bounds".to_owned());
        }
        if is_innermost && self.across != Across::Strip {
            let variables: HashSet<_> = carried.iter().map(|&(variable, _)| variable).collect();
            self.tally.most_carried = self.tally.most_carried.max(variables.len());
            if is_ragged || diverges || loads.iter().any(|load| !load.is_adjacent) {
                let floats = carried.into_iter().map(|(_, subject)| Question::Is(Property::Float, subject));
                self.pending.push(Question::Any(floats.collect()));
            }
        }
        self.tally.long_loops += 1;
        self.tally.has_jumps |= diverges;
        Ok(())
    }
}

struct LoopStart {
    variables: usize,
    assigned: usize,
    loads: usize,
    long_loops: usize,
}

fn has_jumps(block: &syn::Block) -> bool {
    let tokens: TokenStream = block.to_token_stream();
    crate::syntax::idents(tokens).iter().any(|word| word == "break" || word == "continue")
}

/// Takes the `mut`s out of a pattern, and notes each name and whether it had one.
#[derive(Default)]
struct Names {
    found: Vec<(Ident, bool)>,
    /// Whether it borrows, or may bind a name that we cannot see.
    is_unusual: bool,
    has_reference_type: bool,
}

impl VisitMut for Names {
    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        self.has_reference_type = true;
        self.is_unusual |= reference.mutability.is_some();
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        match pattern {
            Pat::Ident(name) => {
                self.is_unusual |= name.by_ref.is_some() || name.subpat.is_some();
                self.found.push((name.ident.clone(), name.mutability.take().is_some()));
            }
            Pat::Reference(reference) => self.is_unusual |= reference.mutability.is_some(),
            Pat::Macro(_) | Pat::Or(_) | Pat::Verbatim(_) => self.is_unusual = true,
            _ => {}
        }
        visit_mut::visit_pat_mut(self, pattern);
    }
}
