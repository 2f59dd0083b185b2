//! Conditions, and the `if`s that only assign.

use super::Walker;
use crate::scan::{Branch, Claim, Mark, MarkId, MutationKind};
use crate::syntax::visit_mut::VisitMut;
use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Block, Expr, ExprIf, Stmt};

impl Walker<'_> {
    pub(super) fn conditional(&mut self, branch: &mut ExprIf) {
        self.scoped(|this| {
            let (opened, outer) = (this.scopes.open(), (this.body.marks.len(), this.body.bindings.len()));
            this.visit_expr_mut(&mut branch.cond);
            let (outside, claim) = (this.context.guard.test, Claim::of(&branch.cond));
            this.guard_where(&branch.cond, claim.clone());
            let first = this.body.marks.len();
            this.visit_block_mut(&mut branch.then_branch);
            this.close_scope(opened);
            match &mut branch.else_branch {
                Some((_, otherwise)) => {
                    this.context.guard.test = outside;
                    this.assume(claim.negated());
                    this.visit_expr_mut(otherwise);
                }
                None => this.note_branch(branch, first, outer),
            }
        });
    }

    /// The last change since some mark to one of the variables that the body had then.
    fn last_outer_change(&self, (first, outer): (MarkId, usize)) -> Option<MarkId> {
        let mut recent = self.body.flow.mutations.iter().rev().take_while(|each| each.marks.end > first);
        recent.find(|each| each.binding < outer && each.kind != MutationKind::Possible).map(|each| each.mark)
    }

    fn note_branch(&mut self, branch: &mut ExprIf, first: MarkId, outer: (MarkId, usize)) {
        let (mut assignments, mut values) = (Vec::new(), Vec::new());
        if !self.only_assigns(&branch.then_branch, &mut assignments, &mut values) {
            return;
        }
        let effects = self.body.marks[first..]
            .iter()
            .filter(|mark| matches!(mark, Mark::Assignment(_) | Mark::Exit(_)));
        if !assignments.is_empty() && effects.count() == assignments.len() {
            for &id in &assignments {
                if let Mark::Assignment(assignment) = &mut self.body.marks[id] {
                    assignment.branch = Some(self.body.branches.len());
                    values.push(assignment.value.to_token_stream());
                }
            }
            let last_change = self.last_outer_change(outer);
            let (mark, piece) =
                (self.body.marks.len(), self.mark(Mark::Piece(branch.cond.to_token_stream())));
            let condition = std::mem::replace(&mut *branch.cond, piece);
            self.body.branches.push(Branch { condition, mark, assignments, values, last_change });
        }
    }

    fn only_assigns(
        &self,
        block: &Block,
        assignments: &mut Vec<MarkId>,
        lets: &mut Vec<TokenStream>,
    ) -> bool {
        block.stmts.iter().all(|statement| match statement {
            Stmt::Local(local) => {
                lets.push(local.to_token_stream());
                true
            }
            Stmt::Expr(Expr::Block(inner), _) => self.only_assigns(&inner.block, assignments, lets),
            Stmt::Expr(expr, _) => {
                let id =
                    self.body.mark_in(expr).filter(|&id| matches!(self.body.marks[id], Mark::Assignment(_)));
                assignments.extend(id);
                id.is_some()
            }
            Stmt::Item(syn::Item::Verbatim(_)) => true,
            _ => false,
        })
    }
}
