//! Writing out an inner loop whose sums are regrouped.
//!
//! ```text
//! for k in 0..n { s += x[k].exp(); }
//!
//! let mut items = Over(0..n).moves(point);
//! if let Some(mut sums) = terms.sums(type of s) {
//!     while let Some(group) = items.whole_group() {
//!         for lane in 0..SUMS { let k = group.item(lane); sums[lane] += x[k].exp(); }
//!     }
//!     if any term was added { add(&mut s, total(sums)); }
//! }
//! for (k, point) in items { s += x[k].exp(); }
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Expr, ExprForLoop};

use super::fast::type_of;
use super::kernel::Kernel;
use super::lockstep::columns;
use crate::plan::Plan;
use crate::plan::sums::{Regrouped, Sum, summed_variable};
use crate::scan::Body;
use crate::syntax::visit_mut::{self, VisitMut};
use crate::syntax::{bare, code, invented};

/// Regroups the sums of the marked body.
pub fn regroup(plan: &Plan<'_>, kernel: &Kernel, block: &mut syn::Block) {
    if !plan.regrouped.is_empty() {
        super::inner_loops::replace(plan.nest.body, block, |id, inner| {
            Some(in_groups(plan, kernel, plan.regrouped.iter().find(|each| each.id == id)?, inner))
        });
    }
}

fn in_groups(plan: &Plan<'_>, kernel: &Kernel, regrouped: &Regrouped, inner: &ExprForLoop) -> TokenStream {
    let (mut diverted, plain) = (inner.body.clone(), &inner.body);
    let mut divert = Divert { body: plan.nest.body, kernel, sums: &regrouped.sums, found: Vec::new() };
    divert.visit_block_mut(&mut diverted);
    let ((name, items), least, found) = (columns(plan, regrouped.id), regrouped.least, &divert.found);
    let (names, types) = (found.iter().map(|each| &each.name), found.iter().map(|each| &each.of_type));
    let (terms, are_used): (Vec<_>, Vec<_>) = found.iter().map(|each| (&each.terms, &each.is_used)).unzip();
    let (statements, finishes) = (&diverted.stmts, found.iter().map(|each| &each.finish));
    code!({
        let mut __items = #items;
        #(let (#terms, mut #are_used) = (__batch::fast::TermType::OPEN, false);)*
        if let (__batch::Some(_), #(__batch::Some(mut #names),)*) =
            (__items.whole_group::<{ __batch::fast::SUMS }>(#least), #(#terms.sums(#types),)*)
        {
            while let __batch::Some(__group) = __items.whole_group::<{ __batch::fast::SUMS }>(0) {
                for __slot in 0..__batch::fast::SUMS {
                    let (#name, __point) = (__group.item(__slot), __group.at(__point, __slot));
                    let _ = &#name;
                    #(#statements)*
                }
                __items.pass(&__group);
            }
            #(if #are_used { #finishes })*
        }
        for (#name, __point) in __items #plain
    })
}

/// One statement's partial sums.
struct Partials {
    name: Ident,
    terms: Ident,
    /// Whether the statement has run. Otherwise its target need not exist.
    is_used: Ident,
    of_type: TokenStream,
    finish: TokenStream,
}

/// Sends each sum's terms to partial sums.
struct Divert<'d> {
    body: &'d Body,
    kernel: &'d Kernel,
    sums: &'d [Sum],
    found: Vec<Partials>,
}

impl Divert<'_> {
    fn diverted(&mut self, expr: &Expr) -> Option<TokenStream> {
        let [name, terms, is_used] =
            ["__sums", "__terms", "__is_used"].map(|stem| invented(format!("{stem}{}", self.found.len())));
        let id = self.body.mark_in(expr);
        let has = |sum: Option<Sum>| sum.is_some_and(|sum| self.sums.contains(&sum));
        let total = code!(__batch::fast::total(#name));
        let (target, op, value) = match (expr, id) {
            (Expr::Binary(update), _) if has(summed_variable(self.body, expr).map(Sum::Variable)) => {
                (update.left.to_token_stream(), update.op.to_token_stream(), &*update.right)
            }
            (_, Some(id)) if has(Some(Sum::Element(id))) => {
                let update = self.body.assignment(id);
                (Body::token(update.target).into_token_stream(), update.operator(), &update.value)
            }
            (_, Some(id)) if has(Some(Sum::Reduction(id))) => {
                let (value, include) = self.kernel.terms.get(&id)?;
                let diverted =
                    code!({ #is_used = true; __batch::fast::add(&mut #name[__slot], #terms.tie(#value)); });
                let (of_type, finish) = (code!(#terms.own_type()), code!(let __term = #total; #include));
                self.found.push(Partials { name, terms, is_used, of_type, finish });
                return Some(diverted);
            }
            _ => return None,
        };
        let finish = code!(__batch::fast::add(&mut #target, #total););
        // The live branch leaves a product where it can be fused.
        let (sum, term) = (code!(#name[__slot]), bare(value));
        let diverted = code!({
            #is_used = true;
            if false { #sum #op #terms.tie(#term); } else { #sum #op #value; }
        });
        self.found.push(Partials { name, terms, is_used, of_type: type_of(&target), finish });
        Some(diverted)
    }
}

impl VisitMut for Divert<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match self.diverted(expr) {
            Some(diverted) => *expr = Expr::Verbatim(diverted),
            None => visit_mut::visit_expr_mut(self, expr),
        }
    }
}
