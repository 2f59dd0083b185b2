//! The inner sums that `math = fast` regroups.
//!
//! Whether one is regrouped must not depend on the chunk that runs it. So lanes either take such a loop always, and
//! it is left as it is, or they decline when it is long.

use syn::visit::{self, Visit};
use syn::{BinOp, Expr, ExprForLoop};

use super::Plan;
use super::lockstep::{may_be_repeated, plain_range};
use super::scalars::Kind;
use crate::nest::update::Operation;
use crate::scan::{Body, Change, LoopId, Mark, MarkId};
use crate::syntax::calls::calls_only;
use crate::syntax::methods::Role;
use crate::syntax::{bare, integer_literal};

/// As many as there are partial sums.
const LEAST_TURNS: usize = 16;
/// With fewer turns of plain arithmetic, joining the partial sums costs more than they gain.
const LEAST_CHEAP_TURNS: usize = 32;

pub struct Regrouped {
    pub id: LoopId,
    /// The fewest turns for which it is worth doing.
    pub least: usize,
    pub sums: Vec<Sum>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sum {
    /// Into a variable of the body. This is its mark in the target.
    Variable(MarkId),
    /// This assignment, to an element that is the same in every turn.
    Element(MarkId),
    /// This assignment, to a reduction of the loop.
    Reduction(MarkId),
}

pub fn find(plan: &Plan<'_>) -> Vec<Regrouped> {
    let mut search = Search { plan, found: Vec::new() };
    if plan.nest.options.is_fast_math() && !plan.order.is_possible() {
        search.visit_block(&plan.nest.body.block);
    }
    search.found
}

/// The mark of the variable that `x += ..` or `x.y[0] -= ..` updates.
pub fn summed_variable(body: &Body, expr: &Expr) -> Option<MarkId> {
    let Expr::Binary(update) = expr else { return None };
    let mut place = bare(&update.left);
    loop {
        place = match place {
            Expr::Field(field) => bare(&field.base),
            Expr::Index(index) if integer_literal(&index.index).is_some() => bare(&index.expr),
            _ => break,
        };
    }
    body.mark_in(place).filter(|&id| is_sum(update.op) && matches!(body.marks[id], Mark::Bound(..)))
}

fn is_sum(op: BinOp) -> bool {
    matches!(op, BinOp::AddAssign(_) | BinOp::SubAssign(_))
}

struct Search<'p> {
    plan: &'p Plan<'p>,
    found: Vec<Regrouped>,
}

impl Visit<'_> for Search<'_> {
    fn visit_expr_for_loop(&mut self, inner: &ExprForLoop) {
        let body = self.plan.nest.body;
        let is_innermost = |id| body.loops.iter().all(|other| other.parent != Some(id));
        match plain_range(body, inner).filter(|&id| is_innermost(id)) {
            Some(id) => self.found.extend(self.regrouped(id, &inner.body)),
            None => visit::visit_expr_for_loop(self, inner),
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

impl Search<'_> {
    fn regrouped(&self, id: LoopId, block: &syn::Block) -> Option<Regrouped> {
        let (body, marks) = (self.plan.nest.body, self.plan.nest.body.marks_within(block));
        let leaves = marks.iter().any(|&id| matches!(body.marks[id], Mark::Exit(_)));
        if leaves || !may_be_repeated(body, &block.stmts) {
            return None;
        }
        // Bindings are numbered in order, so those from the counter on are the loop's own.
        let counter = body.bindings.iter().position(|binding| binding.counts == Some(id))?;
        let binding_of = |id: MarkId| if let Mark::Bound(of, _) = body.marks[id] { Some(of) } else { None };
        let mut updates = Updates { body, found: Vec::new() };
        updates.visit_block(block);
        let is_only_summed = |&&update: &&MarkId| {
            let mut uses = marks.iter().filter(|&&other| binding_of(other) == binding_of(update));
            binding_of(update) < Some(counter) && uses.all(|other| updates.found.contains(other))
        };
        let variables = updates.found.iter().filter(is_only_summed).map(|&update| Sum::Variable(update));

        let is_fixed = |target: MarkId| {
            let mut parts = body.marks_within(Body::token(target)).into_iter().filter_map(binding_of);
            parts.all(|binding| binding < counter && body.bindings[binding].change == Change::Never)
                && calls_only(body.source_of(target), &|_| false)
        };
        let certain = block.stmts.iter().filter(|_| body.loops[id].runs_whole).filter_map(|statement| {
            if let syn::Stmt::Expr(expr, _) = statement { body.mark_in(expr) } else { None }
        });
        let elements = certain.filter(|&id| match &body.marks[id] {
            Mark::Assignment(update) if update.op.is_some_and(is_sum) => {
                is_fixed(update.target) && self.is_only_use(update.target, &marks)
            }
            _ => false,
        });

        let folds = self.plan.reductions.iter().flat_map(|reduction| match &reduction.kind {
            Kind::Fold(Operation::Sum, updates) => &updates[..],
            _ => &[],
        });
        let reductions = folds.filter(|update| update.terms.len() == 1 && marks.contains(&update.assignment));

        let sums: Vec<_> = (variables.chain(elements.map(Sum::Element)))
            .chain(reductions.map(|update| Sum::Reduction(update.assignment)))
            .collect();
        let is_cheap = calls_only(body.source(block), &|name| Role::Inlined.has(name));
        (!sums.is_empty()).then_some(Regrouped {
            id,
            least: if is_cheap { LEAST_CHEAP_TURNS } else { LEAST_TURNS },
            sums,
        })
    }

    /// Whether nothing else among some marks uses the array that this one writes.
    fn is_only_use(&self, target: MarkId, marks: &[MarkId]) -> bool {
        self.plan.arrays.iter().filter(|array| !array.is_scattered()).any(|array| {
            let uses = array.accesses.iter().map(|access| access.occurrence.id);
            uses.filter(|id| marks.contains(id)).eq([target])
        })
    }
}

/// Finds the marks of [`summed_variable`].
struct Updates<'b> {
    body: &'b Body,
    found: Vec<MarkId>,
}

impl Visit<'_> for Updates<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.found.extend(summed_variable(self.body, expr));
        visit::visit_expr(self, expr);
    }
}
