//! The variables that a body binds, and what each is known to be.

use super::Walker;
use crate::scan::scope::{bound_by, maybe_bound_by};
use crate::scan::{Binding, Change, Definition};
use crate::syntax::bare;
use proc_macro2::Ident;
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprForLoop, Local, Pat, RangeLimits, parse_quote};

impl Walker<'_> {
    pub(in crate::scan) fn bind(&mut self, name: &Ident, definition: Definition) {
        let is_counter_like = match &definition {
            Definition::Counter { .. } | Definition::Inner { .. } => true,
            Definition::Let { init, .. } => self.mentions_counter(init),
            _ => false,
        };
        self.scopes.bind(name, self.body.bindings.len());
        self.body.flow.around_bindings.push(self.context.condition);
        let (name, guard) = (name.clone(), self.guard());
        self.body.bindings.push(Binding {
            name,
            definition,
            guard,
            is_counter_like,
            change: Change::Never,
            increments: Vec::new(),
        });
    }

    pub(super) fn bind_pattern(&mut self, pattern: &Pat, definition: impl Fn() -> Definition) {
        let first = self.body.bindings.len();
        bound_by(pattern).iter().for_each(|name| self.bind(name, definition()));
        self.note_mutability(pattern, first);
        maybe_bound_by(pattern).iter().for_each(|name| self.scopes.doubt(name));
    }

    fn bind_let(&mut self, pattern: &Pat, init: &Expr) {
        let untyped = if let Pat::Type(typed) = pattern { &typed.pat } else { pattern };
        match (untyped, bare(init)) {
            (Pat::Tuple(names), Expr::Tuple(values)) if names.elems.len() == values.elems.len() => {
                names.elems.iter().zip(&values.elems).for_each(|(name, value)| self.bind_let(name, value));
            }
            _ => {
                let is_whole =
                    matches!(untyped, Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none());
                self.bind_pattern(pattern, || Definition::Let {
                    pattern: pattern.to_token_stream(),
                    init: init.clone(),
                    is_whole,
                });
            }
        }
    }

    pub(super) fn local(&mut self, local: &mut Local) {
        let Some(init) = &mut local.init else { return self.bind_pattern(&local.pat, || Definition::Opaque) };
        self.visit_expr_mut(&mut init.expr);
        if let Some((_, otherwise)) = &mut init.diverge {
            self.scoped(|this| {
                this.guard_by(&init.expr);
                this.visit_expr_mut(otherwise);
            });
            self.bind_pattern(&local.pat, || Definition::Opaque);
        } else {
            self.bind_let(&local.pat, &init.expr);
            self.note_configuration(local);
        }
    }

    pub(in crate::scan) fn inner_loop(&mut self, inner: &mut ExprForLoop) {
        self.visit_expr_mut(&mut inner.expr);
        self.scoped(|this| {
            this.depend_on(&inner.expr);
            this.bind_pattern(&inner.pat, || Definition::Opaque);
            this.bind_inner(&inner.pat, &inner.expr, 0);
            this.enter_loop(inner.label.as_ref());
            this.visit_block_mut(&mut inner.body);
        });
    }

    /// Binds the names that an inner loop takes from a range.
    pub(super) fn bind_inner(&mut self, pattern: &Pat, source: &Expr, depth: usize) {
        if depth > crate::scan::LONGEST_CHAIN {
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
                    ("step_by", _, Some(step)) => {
                        let first = self.body.bindings.len();
                        self.bind_inner(pattern, &call.receiver, depth + 1);
                        self.body.bindings[first..]
                            .iter_mut()
                            .for_each(|bound| bound.increments.push(step.clone()));
                    }
                    ("rev" | "skip" | "take" | "clone" | "filter", ..) => {
                        self.bind_inner(pattern, &call.receiver, depth + 1)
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
