//! The variables that a body binds, and what each is known to be.

use super::Walker;
use crate::scan::scope::maybe_bound_by;
use crate::scan::{Binding, Change, Definition};
use crate::syntax::visit_mut::VisitMut;
use crate::syntax::{bare, bound_by};
use proc_macro2::Ident;
use syn::{Expr, Local, Pat};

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
            counts: None,
            scope_end: usize::MAX,
        });
    }

    pub(in crate::scan) fn bind_pattern(&mut self, pattern: &Pat, definition: impl Fn() -> Definition) {
        let first = self.body.bindings.len();
        bound_by(pattern).iter().for_each(|name| self.bind(name, definition()));
        self.note_mutability(pattern, first);
        for name in maybe_bound_by(pattern) {
            self.scopes.doubt(&name);
            self.context.is_transparent = false;
        }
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
                let first = self.body.bindings.len();
                self.bind_pattern(pattern, || Definition::Let {
                    pattern: pattern.clone().into(),
                    first,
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
        }
    }
}
