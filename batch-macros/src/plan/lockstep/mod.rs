//! Choosing the loops whose iterations go through their inner loops together, in lanes.
//!
//! ```text
//! for j in 0..n {                          for a group of j {
//!     let mut s = 0.0;                         let mut s = [0.0; 16];
//!     for k in 0..n { s += a[k] * b[k][j] }    for k in 0..n { in each lane: s[lane] += a[k] * b[k][j + lane] }
//!     c[j] = f(s);                             for each lane, in order: c[j + lane] = f(s[lane]);
//! }                                        }
//! ```
//!
//! Lanes take the start of a body, as far as it only computes with numbers. They write nothing: the *rest* of each
//! iteration runs singly, as it is written. An element that they update is held in a variable, and stored by the rest.

mod elements;
mod model;
mod places;
mod sequences;
mod shape;
mod statements;
mod values;
mod whole;

use proc_macro2::{TokenStream, TokenTree};
use syn::{Expr, ExprForLoop, Stmt};

use super::Plan;
use crate::scan::{Body, ExitKind, LoopId, Mark};
use crate::syntax::spelling;
use crate::syntax::visit::{self, Visit};
pub use model::*;
pub use shape::may_be_repeated;

#[derive(Default)]
pub struct Lockstep {
    /// Lanes across the parallel loop, and perhaps across an inner one with it.
    pub outer: Option<Lanes>,
    pub inner: Vec<Lanes>,
    /// The pattern of each loop that has loops inside and no lanes, and why.
    pub refusals: Vec<(String, Refusal)>,
}

impl Lockstep {
    /// One line on whether there are lanes.
    pub fn remark(&self) -> String {
        match self.refusals.last() {
            _ if self.outer.is_some() || !self.inner.is_empty() => "lanes, where its types allow".to_owned(),
            Some((_, refusal)) => format!("no lanes: {refusal}"),
            None => String::new(),
        }
    }
}

pub fn choose(plan: &Plan<'_>) -> Lockstep {
    let (body, mut lockstep) = (plan.nest.body, Lockstep::default());
    if !body.has_loops() {
        return lockstep;
    }
    let (statements, name) = (&body.block.stmts[..], spelling(&plan.nest.header.pattern));
    if plan.order.is_possible() {
        lockstep.refusals.push((name, "it may have to run in order".to_owned()));
        return lockstep;
    }
    if plan.nest.checks_indices() {
        lockstep.refusals.push((
            name,
            "an index that no counter enters is checked at each use; bind it before the loop".to_owned(),
        ));
        return lockstep;
    }
    if has_attributes(body.source(&body.block)) {
        lockstep.refusals.push((name, "its body has an attribute".to_owned()));
        return lockstep;
    }
    let leaves = |mark: &Mark| matches!(mark, Mark::Exit(exit) if !matches!(exit.kind, ExitKind::Continue));
    let outer = match body.marks.iter().any(leaves) {
        true => Err("it may end early".to_owned()),
        false => whole::tile(plan)
            .or_else(|| whole::strip(plan))
            .map_or_else(|| shape::leading(plan, Across::Rows, statements), Ok),
    };
    let taken = outer.as_ref().map_or(0, |lanes| if lanes.across.writes() { 0 } else { lanes.taken });
    match outer {
        Ok(lanes) => lockstep.outer = Some(lanes),
        Err(refusal) => lockstep.refusals.push((name, refusal)),
    }
    let mut search = Search { plan, lockstep };
    statements[taken..].iter().for_each(|statement| search.visit_stmt(statement));
    search.lockstep
}

/// Lanes write statements anew, without them.
fn has_attributes(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_attributes(group.stream()),
        other => matches!(other, TokenTree::Punct(sign) if sign.as_char() == '#'),
    })
}

/// Tries each inner loop, from the outside in.
struct Search<'p> {
    plan: &'p Plan<'p>,
    lockstep: Lockstep,
}

impl Visit<'_> for Search<'_> {
    fn visit_expr_for_loop(&mut self, inner: &ExprForLoop) {
        let body = self.plan.nest.body;
        let has_loops = |id| body.loops.iter().any(|other| other.parent == Some(id));
        if let Some(id) = plain_range(body, inner).filter(|&id| has_loops(id)) {
            match shape::leading(self.plan, Across::Columns(id), &inner.body.stmts) {
                Ok(lanes) => return self.lockstep.inner.push(lanes),
                Err(refusal) => self.lockstep.refusals.push((spelling(body.source(&inner.pat)), refusal)),
            }
        }
        visit::visit_expr_for_loop(self, inner);
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}

/// The number of `for name in start..end`, whatever is applied to the range.
fn counted(body: &Body, inner: &ExprForLoop) -> Option<LoopId> {
    let syn::Pat::Ident(name) = &*inner.pat else { return None };
    body.loops
        .iter()
        .position(|each| each.counted.as_ref().is_some_and(|it| name.ident == Body::token(it.pattern)))
}

/// The same, if nothing is applied and it has no label or attribute.
pub fn plain_range(body: &Body, inner: &ExprForLoop) -> Option<LoopId> {
    counted(body, inner)
        .filter(|_| body.mark_in(&inner.expr).is_some() && inner.label.is_none() && inner.attrs.is_empty())
}

fn for_loop(statement: &Stmt) -> Option<&ExprForLoop> {
    if let Stmt::Expr(Expr::ForLoop(inner), _) = statement { Some(inner) } else { None }
}
