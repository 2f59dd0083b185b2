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
use syn::{Expr, ExprForLoop};

use super::kernel::Kernel;
use crate::plan::Plan;
use crate::scan::{LoopId, Mark, MarkId, Step};
use crate::syntax::calls::calls_only;
use crate::syntax::code;
use crate::syntax::methods::Role;

pub fn check_once(plan: &Plan<'_>, kernel: &Kernel, block: &mut syn::Block) {
    if plan.nest.body.has_loops() && plan.nest.body.flow.items.is_empty() {
        super::inner_loops::replace(plan.nest.body, block, |id, inner| {
            in_two_copies(plan, kernel, id, inner)
        });
    }
}

fn in_two_copies(plan: &Plan<'_>, kernel: &Kernel, id: LoopId, inner: &ExprForLoop) -> Option<TokenStream> {
    let (body, ExprForLoop { pat, expr: range, body: block, .. }) = (plan.nest.body, inner);
    if body.loops.iter().any(|each| each.parent == Some(id)) {
        return None;
    }
    let counted = body.loops[id]
        .counted
        .as_ref()
        .filter(|it| !it.inclusive && !kernel.rewrites.contains_key(&it.range))?;
    let looks_up = |&mark: &MarkId| body.is_lookup(mark);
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
