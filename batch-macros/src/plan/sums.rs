//! The inner sums that `math = fast` regroups.
//!
//! Whether one is regrouped must not depend on the chunk that runs it. So lanes either take such a loop always, and
//! it is left as it is, or they decline when it is long.

use syn::{BinOp, Expr, ExprArray, ExprForLoop, ExprTuple};

use super::Plan;
use super::lockstep::{may_be_repeated, plain_range};
use super::scalars::Kind;
use crate::nest::Nest;
use crate::nest::update::Operation;
use crate::scan::{Body, LoopId, Mark, MarkId, Step};
use crate::syntax::calls::calls_only;
use crate::syntax::methods::Role;
use crate::syntax::visit::{self, Visit};
use crate::syntax::{bare, idents, integer_literal};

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
    if plan.nest.options.is_fast_math() && !plan.order.is_possible() && !plan.nest.checks_indices() {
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
        // The type of a sum's terms is inferred from code that `cfg` may remove.
        let has_cfg = idents(body.source(block)).iter().any(|word| word == "cfg");
        if leaves || has_cfg || !may_be_repeated(body, &block.stmts) {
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

        let certain = block.stmts.iter().filter(|_| body.loops[id].runs_whole).filter_map(|statement| {
            if let syn::Stmt::Expr(expr, _) = statement { body.mark_in(expr) } else { None }
        });
        let elements = certain.filter(|&id| match &body.marks[id] {
            Mark::Assignment(update) if update.op.is_some_and(is_sum) => {
                self.has_fixed_indices(update.target, counter) && self.is_only_use(update.target, &marks)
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
        // A check of each term keeps the loop scalar, and partial sums then only cost registers.
        if is_cheap && marks.iter().any(|&id| self.is_checked_lookup(id, counter)) {
            return None;
        }
        (!sums.is_empty()).then_some(Regrouped {
            id,
            least: if is_cheap { LEAST_CHEAP_TURNS } else { LEAST_TURNS },
            sums,
        })
    }

    /// Whether a read has no proof, and takes a new index in each turn from a table or a call.
    fn is_checked_lookup(&self, id: MarkId, counter: usize) -> bool {
        let Plan { nest: Nest { body, algebra, .. }, proofs, .. } = self.plan;
        let is_made = |step: &Step| {
            let Step::Index(index, _) = step else { return false };
            let (index, replay) = (body.through_lets(index), algebra.replay(index));
            replay.bindings.contains(&counter)
                && (body.marks_within(index).into_iter().any(|id| body.is_lookup(id))
                    || !calls_only(body.source(index), &|_| false))
        };
        body.is_lookup(id)
            && !proofs.of_reads.iter().any(|list| list.numbers.contains_key(&id))
            && body.place(id).steps.iter().any(is_made)
    }

    /// Whether a place is the same in every turn of the loop that has this counter.
    fn has_fixed_indices(&self, place: MarkId, counter: usize) -> bool {
        let mut steps = self.plan.nest.body.place(place).steps.iter();
        steps.all(|step| if let Step::Index(index, _) = step { self.is_fixed(index, counter) } else { true })
    }

    /// The same for a value. A part of a variable is not, since it may change behind a reference.
    fn is_fixed(&self, expr: &Expr, counter: usize) -> bool {
        let (body, is_fixed) = (self.plan.nest.body, |part: &Expr| self.is_fixed(part, counter));
        if let Some(id) = body.mark_in(expr) {
            let mut reads = self.plan.reads.iter().flat_map(|read| &read.occurrences);
            return match &body.marks[id] {
                Mark::Bound(binding, _) => *binding < counter && body.flow.is_settled(*binding),
                Mark::Use(place) => {
                    (place.is_constant() || reads.any(|read| read.id == id))
                        && self.has_fixed_indices(id, counter)
                }
                _ => false,
            };
        }
        match bare(expr) {
            Expr::Lit(_) | Expr::Path(_) => true,
            Expr::Cast(cast) => is_fixed(&cast.expr),
            Expr::Binary(binary) => is_fixed(&binary.left) && is_fixed(&binary.right),
            Expr::Array(ExprArray { elems, .. }) | Expr::Tuple(ExprTuple { elems, .. }) => {
                elems.iter().all(is_fixed)
            }
            _ => false,
        }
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
