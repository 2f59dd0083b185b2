//! `if x > top { top = x; at = i; }`: a maximum or a minimum, and what is assigned along with it.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{BinOp, Expr, ExprAssign, ExprIf, Ident, Result, Stmt};

use super::describer::Describer;
use super::matching::has_let;
use crate::syntax::{bare, spelling};

struct Contest {
    /// What comes before the comparison, in `valid[i] && x[i] > top`.
    guard: Option<Expr>,
    /// Of the value with the target.
    comparison: &'static str,
    best: ExprAssign,
    companions: Vec<ExprAssign>,
}

impl Describer {
    fn contest(&self, branch: &ExprIf) -> Option<Contest> {
        let (guard, test) = match bare(&branch.cond) {
            _ if branch.else_branch.is_some() || has_let(&branch.cond) => return None,
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                (Some((*both.left).clone()), bare(&both.right))
            }
            test => (None, test),
        };
        let Expr::Binary(test) = test else { return None };
        let orders = match test.op {
            BinOp::Lt(_) => ["Lt", "Gt"],
            BinOp::Le(_) => ["Le", "Ge"],
            BinOp::Gt(_) => ["Gt", "Lt"],
            BinOp::Ge(_) => ["Ge", "Le"],
            _ => return None,
        };
        let assignment = |statement: &Stmt| match statement {
            Stmt::Expr(Expr::Assign(assign), _) => {
                self.assigned_capture(&assign.left).map(|_| assign.clone())
            }
            _ => None,
        };
        let mut companions: Vec<_> =
            branch.then_branch.stmts.iter().map(assignment).collect::<Option<_>>()?;
        let spelt = |sides: [&Expr; 2]| sides.map(|side| spelling(bare(side)));
        let sides = [spelt([&test.left, &test.right]), spelt([&test.right, &test.left])];
        let (at, side) = companions.iter().enumerate().find_map(|(at, assign)| {
            Some((at, sides.iter().position(|sides| *sides == spelt([&assign.right, &assign.left]))?))
        })?;
        Some(Contest { guard, comparison: orders[side], best: companions.remove(at), companions })
    }

    /// The description and the twin, if the branch has this form.
    pub fn as_best(&mut self, branch: &ExprIf) -> Result<Option<(TokenStream, TokenStream)>> {
        let Some(Contest { mut guard, comparison, mut best, mut companions }) = self.contest(branch) else {
            return Ok(None);
        };
        let condition = guard.as_mut().map(|guard| self.boxed(guard)).transpose()?;
        let mut description = if companions.is_empty() {
            self.assign(
                Some(if comparison.starts_with('G') { "Max" } else { "Min" }),
                &mut best.left,
                &mut best.right,
            )?
        } else {
            let (target, value) = self.contestant(&mut best, false)?;
            let pairs = companions
                .iter_mut()
                .map(|each| self.contestant(each, true).map(|(target, value)| quote!((#target, #value))));
            let pairs = pairs.collect::<Result<Vec<_>>>()?;
            let (runtime, pairs, comparison) =
                (&self.runtime, self.list(&pairs), Ident::new(comparison, Span::call_site()));
            let best = quote!(#runtime::Best { target: #target, value: #value, comparison: #runtime::BinaryOp::#comparison, companions: #pairs });
            self.node("Best", self.in_box(best))
        };
        if let Some(condition) = condition {
            let [then, otherwise] = [description, self.unit()].map(|part| self.in_box(part));
            description = self.node("If", quote!(#condition, #then, #otherwise));
        }
        let guard = guard.iter();
        Ok(Some((description, quote!({ #(let _ = #guard;)* #best; #(#companions;)* }))))
    }

    fn contestant(
        &mut self,
        assign: &mut ExprAssign,
        is_companion: bool,
    ) -> Result<(TokenStream, TokenStream)> {
        let (written, target) = ((*assign.left).clone(), self.expr(&mut assign.left)?);
        for capture in self.note_assignment(&written, self.operands.len()) {
            self.captures[capture].is_companion = is_companion;
        }
        Ok((target, self.expr(&mut assign.right)?))
    }
}
