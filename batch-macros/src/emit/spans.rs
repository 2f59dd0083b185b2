//! Checking once for a row whose bounds come from a table, which no proof before the loop can cover.
//!
//! ```text
//! for k in starts[i]..starts[i + 1] { s += a[k]; }
//!
//! match starts[i]..starts[i + 1] { span => if span.end <= a.len() { for k in span { .. } } else { the same } }
//! ```
//!
//! The compiler drops the checks of the first copy. The second panics where the plain loop does.

use proc_macro2::TokenStream;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprForLoop};

use super::kernel::Kernel;
use crate::plan::Plan;
use crate::plan::lockstep::plain_range;
use crate::scan::{Mark, MarkId, Step};
use crate::syntax::calls::calls_only;
use crate::syntax::code;
use crate::syntax::methods::Role;

pub fn check_once(plan: &Plan<'_>, kernel: &Kernel, block: &mut syn::Block) {
    struct Replace<'r>(&'r Plan<'r>, &'r Kernel);

    impl VisitMut for Replace<'_> {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            if let Expr::ForLoop(inner) = expr
                && let Some(twice) = in_two_copies(self.0, self.1, inner)
            {
                *expr = Expr::Verbatim(twice);
            } else {
                visit_mut::visit_expr_mut(self, expr);
            }
        }
    }

    if plan.nest.body.has_loops() && plan.nest.body.flow.items.is_empty() {
        Replace(plan, kernel).visit_block_mut(block);
    }
}

fn in_two_copies(plan: &Plan<'_>, kernel: &Kernel, inner: &ExprForLoop) -> Option<TokenStream> {
    let (body, ExprForLoop { pat, expr: range, body: block, .. }) = (plan.nest.body, inner);
    let id = plain_range(body, inner).filter(|&id| body.loops.iter().all(|each| each.parent != Some(id)))?;
    let counted = body.loops[id]
        .counted
        .as_ref()
        .filter(|it| !it.inclusive && !kernel.rewrites.contains_key(&it.range))?;
    let looks_up = |&mark: &MarkId| matches!(&body.marks[mark], Mark::Use(place) if place.next_index(0) < place.steps.len());
    let is_counter = |index: &Expr| {
        matches!(body.mark_in(index).map(|mark| &body.marks[mark]), Some(Mark::Bound(binding, _))
            if body.bindings[*binding].counts == Some(id))
    };
    let mut arrays = Vec::from_iter(kernel.unproved.iter().filter_map(|(each, array)| {
        let place = body.place(each.id);
        let is_along =
            matches!(place.steps.get(each.taken), Some(Step::Index(index, _)) if is_counter(index));
        (is_along && place.within == Some(id) && place.is_transparent).then_some(array)
    }));
    arrays.dedup();
    let is_arithmetic = calls_only(body.source(block), &|name| Role::Inlined.has(name));
    (!arrays.is_empty() && is_arithmetic && plan.nest.algebra.replay(&counted.end).marks.iter().any(looks_up))
        .then(|| {
            code!(match #range {
                __span => if true #(&& __batch::Spanned(#arrays).__batch_holds(&__span))* {
                    for #pat in __span #block
                } else {
                    for #pat in __span #block
                }
            })
        })
}
