//! Inner loops, and the counters of those over ranges.

use std::mem;

use quote::ToTokens;
use syn::{Expr, ExprForLoop, Label, Pat, RangeLimits, parse_quote};

use super::Walker;
use crate::scan::{Body, Claim, Counted, Definition, LONGEST_CHAIN, Loop, Mark};
use crate::syntax::code;
use crate::syntax::methods::Role;
use crate::syntax::visit_mut::VisitMut;

impl Walker<'_> {
    /// Enters a loop, or a closure, which is how iterator chains loop.
    pub(super) fn open_loop(&mut self, runs_whole: bool) {
        self.assume(Claim::Unknown);
        let parent = self.context.within.replace(self.body.loops.len());
        self.body.loops.push(Loop { parent, counted: None, runs_whole });
    }

    pub(super) fn enter_loop(&mut self, label: Option<&Label>, runs_whole: bool) {
        self.open_loop(runs_whole);
        self.context.is_in_loop = true;
        self.context.labels.extend(label.map(|label| label.name.clone()));
    }

    pub(in crate::scan) fn inner_loop(&mut self, inner: &mut ExprForLoop) {
        self.visit_expr_mut(&mut inner.expr);
        self.scoped(|this| {
            this.depend_on(&inner.expr);
            this.bind_pattern(&inner.pat, || Definition::Opaque);
            this.bind_inner(&inner.pat, &inner.expr, 0);
            this.enter_loop(inner.label.as_ref(), true);
            this.note_counter(inner);
            this.visit_block_mut(&mut inner.body);
        });
    }

    /// Marks the pattern and the range of `for j in a..b`, so that a proof can follow its counter.
    fn note_counter(&mut self, inner: &mut ExprForLoop) {
        let is_name = matches!(&*inner.pat, Pat::Ident(name) if name.by_ref.is_none() && name.mutability.is_none() && name.subpat.is_none());
        let (mut header, mut is_dense, mut step) = (&mut *inner.expr, true, None);
        let range = loop {
            header = match header {
                Expr::Paren(inside) => &mut inside.expr,
                Expr::MethodCall(call) => {
                    if !Role::AdaptsRange.has(&call.method) {
                        return;
                    }
                    is_dense &= call.args.is_empty();
                    step = call.args.first().filter(|_| call.method == "step_by").cloned();
                    &mut call.receiver
                }
                other => break other,
            };
        };
        if let Expr::Range(syn::ExprRange { start: Some(start), end: Some(end), limits, .. }) = &*range {
            let compare = if matches!(limits, RangeLimits::Closed(_)) { code!(<=) } else { code!(<) };
            self.assume(Claim::Enters(code!((#start) #compare (#end))));
        }
        let (Expr::Range(syn::ExprRange { start: Some(start), end: Some(end), limits, .. }), true) =
            (&*range, is_name && self.context.is_transparent)
        else {
            return;
        };
        let (id, counter) = (self.body.loops.len() - 1, self.body.bindings.len() - 1);
        let (start, end) = ((**start).clone(), (**end).clone());
        let (inclusive, first_mark) = (matches!(limits, RangeLimits::Closed(_)), self.body.marks.len());
        *range = self.mark(Mark::Piece(range.to_token_stream()));
        let name = Body::token(first_mark + 1);
        let pattern = mem::replace(&mut *inner.pat, parse_quote!(#name));
        self.mark(Mark::Piece(pattern.into_token_stream()));
        self.body.bindings[counter].counts = Some(id);
        self.body.loops[id].counted = Some(Counted {
            start,
            end,
            inclusive,
            is_dense,
            step,
            range: first_mark,
            pattern: first_mark + 1,
        });
    }

    /// Binds the names that an inner loop takes from a range.
    pub(super) fn bind_inner(&mut self, pattern: &Pat, source: &Expr, depth: usize) {
        if depth > LONGEST_CHAIN {
            return;
        }
        match (pattern, self.body.through_lets(source).clone()) {
            (Pat::Ident(name), Expr::Range(range)) => {
                if let Some(start) = range.start {
                    let inclusive = matches!(range.limits, RangeLimits::Closed(_));
                    self.bind(
                        &name.ident,
                        Definition::Inner { start: *start, end: range.end.map(|end| *end), inclusive },
                    );
                }
            }
            (_, Expr::MethodCall(call)) => {
                match (call.method.to_string().as_str(), pattern, call.args.first()) {
                    (name, _, argument) if Role::Selects.has(name) => {
                        let first = self.body.bindings.len();
                        self.bind_inner(pattern, &call.receiver, depth + 1);
                        let step = argument.filter(|_| name == "step_by");
                        self.body.bindings[first..]
                            .iter_mut()
                            .for_each(|bound| bound.increments.extend(step.cloned()));
                    }
                    ("enumerate", Pat::Tuple(pair), _) if pair.elems.len() == 2 => {
                        self.bind_inner(&pair.elems[0], &parse_quote!(0..), depth + 1);
                        self.bind_inner(&pair.elems[1], &call.receiver, depth + 1);
                    }
                    ("zip", Pat::Tuple(pair), Some(other)) if pair.elems.len() == 2 => {
                        self.bind_inner(&pair.elems[0], &call.receiver, depth + 1);
                        self.bind_inner(&pair.elems[1], other, depth + 1);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
}
