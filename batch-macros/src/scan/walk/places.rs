//! Uses of places, and assignments to them.

use super::{Walker, root_of};
use crate::scan::scope::Lookup;
use crate::scan::{Assignment, Change, Mark, MarkId, Mode, MutationKind, Step, Use};
use crate::syntax::path::Path;
use crate::syntax::visit_mut::{self, VisitMut};
use crate::syntax::{Name, bare, lone_ident, on_behalf_of};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use std::mem;
use syn::spanned::Spanned;
use syn::{BinOp, Expr};

impl Walker<'_> {
    /// Walks an expression that may be a place. Returns its mark if it is a captured one.
    pub(in crate::scan) fn place(&mut self, expr: &mut Expr, mode: Mode) -> Option<MarkId> {
        let root = root_of(expr).cloned();
        let name = root.as_ref().map(Name::of);
        let (Some(root), Some(name)) = (root, name) else {
            match expr {
                Expr::Field(_) | Expr::Index(_) | Expr::Path(_) | Expr::Unary(_) | Expr::Paren(_) => {
                    visit_mut::visit_expr_mut(self, expr)
                }
                _ => self.visit_expr_mut(expr),
            }
            return None;
        };
        let lookup = self.scopes.lookup(&name);
        let mut steps = Vec::new();
        let root_expr = self.walk_steps(expr, &mut steps, matches!(lookup, Lookup::Captured { .. }));
        match lookup {
            Lookup::Item => {
                self.body.flow.items.insert(root.to_string());
                self.body.flow.item_marks.insert(self.body.marks.len());
                *root_expr = self.mark(Mark::Piece(root.into_token_stream()));
                None
            }
            Lookup::Bound(binding) => {
                *root_expr = self.mark(Mark::Bound(binding, root));
                None
            }
            Lookup::Captured { is_certain } => {
                let can_hoist =
                    is_certain && !self.context.in_unknown_macro && self.is_variable(&name, &steps);
                let (guard, in_move_closure) = (self.guard(), self.context.in_move_closure);
                *expr = self.mark(Mark::Use(Use {
                    root,
                    name,
                    steps,
                    mode,
                    guard,
                    can_hoist,
                    in_move_closure,
                    within: self.context.within,
                    is_transparent: is_certain && self.context.is_transparent,
                }));
                Some(self.body.marks.len() - 1)
            }
        }
    }

    /// Walks the indices of a place, and returns its root. If `collect`, its steps are moved out.
    fn walk_steps<'e>(&mut self, expr: &'e mut Expr, steps: &mut Vec<Step>, collect: bool) -> &'e mut Expr {
        let (root, step) = match expr {
            Expr::Paren(inner) => return self.walk_steps(&mut inner.expr, steps, collect),
            Expr::Field(field) => {
                (self.walk_steps(&mut field.base, steps, collect), Step::Field(field.member.clone()))
            }
            Expr::Unary(unary) => {
                (self.walk_steps(&mut unary.expr, steps, collect), Step::Deref(unary.op.span()))
            }
            Expr::Index(index) => {
                let root = self.walk_steps(&mut index.expr, steps, collect);
                self.visit_expr_mut(&mut index.index);
                if !collect {
                    return root;
                }
                (
                    root,
                    Step::Index(
                        mem::replace(&mut index.index, Box::new(Expr::PLACEHOLDER)),
                        index.bracket_token.span.join(),
                    ),
                )
            }
            root => return root,
        };
        steps.push(step);
        root
    }

    /// Constants and unit variants start with a capital, and are best left where the compiler can fold them.
    fn is_variable(&self, name: &Name, steps: &[Step]) -> bool {
        let is_capital = name.text.starts_with(char::is_uppercase);
        !is_capital || self.known.contains(name) || (name.text.chars().count() == 1 && !steps.is_empty())
    }

    pub(super) fn set_mode(&mut self, id: MarkId, mode: Mode) {
        if let Mark::Use(place) = &mut self.body.marks[id] {
            place.mode = mode;
        }
    }

    pub(super) fn note_change(&mut self, target: &Expr, change: Change, increment: Option<&Expr>) {
        if let Some(Mark::Bound(binding, _)) = self.body.mark_in(target).map(|id| &self.body.marks[id]) {
            let binding = &mut self.body.bindings[*binding];
            binding.change = binding.change.max(change);
            binding.increments.push(increment.unwrap_or(target).clone());
        }
    }

    /// Walks both sides of an assignment. Returns its mark if the target is captured.
    pub(super) fn assignment(
        &mut self,
        target: &mut Expr,
        op: Option<BinOp>,
        span: proc_macro2::Span,
        value: &mut Expr,
    ) -> Option<Expr> {
        let first_mark = self.body.marks.len();
        self.visit_expr_mut(value);
        let Some(id) = self.place(target, Mode::Read) else {
            let kind = if lone_ident(target).is_some() { MutationKind::Direct } else { MutationKind::Inside };
            self.note_mutation(target, first_mark, kind);
            self.note_change(
                target,
                if matches!(op, Some(BinOp::SubAssign(_))) { Change::Falls } else { Change::Otherwise },
                matches!(op, Some(BinOp::AddAssign(_) | BinOp::SubAssign(_))).then_some(value),
            );
            return None;
        };
        self.set_mode(id, Mode::Assigned(self.body.marks.len()));
        let value = mem::replace(value, Expr::PLACEHOLDER);
        Some(self.mark(Mark::Assignment(Assignment {
            target: id,
            op,
            span,
            value,
            first_mark,
            branch: None,
        })))
    }

    /// Notes the captured names in tokens that stay as they are.
    pub(in crate::scan) fn hidden(&mut self, tokens: &TokenStream) {
        for path in Path::all_in(tokens) {
            let (root, Path { name, fields, .. }) = (path.root().clone(), path);
            if let Lookup::Captured { .. } = self.scopes.lookup(&name) {
                let (steps, guard) = (fields.into_iter().map(Step::Field).collect(), self.guard());
                self.mark(Mark::Use(Use {
                    root,
                    name,
                    steps,
                    mode: Mode::Hidden,
                    guard,
                    can_hoist: false,
                    in_move_closure: false,
                    within: self.context.within,
                    is_transparent: false,
                }));
            }
        }
    }
}

/// `(a, b) = value` as `{ let (t0, t1) = value; a = t0; b = t1; }`, which is how rustc reads it.
pub(super) fn one_at_a_time(assign: &syn::ExprAssign) -> Option<Expr> {
    fn pattern(target: &Expr, assignments: &mut Vec<TokenStream>) -> TokenStream {
        let mut each = |parts: &syn::punctuated::Punctuated<Expr, syn::Token![,]>| -> Vec<TokenStream> {
            parts.iter().map(|part| pattern(part, assignments)).collect()
        };
        match bare(target) {
            Expr::Tuple(tuple) => {
                let parts = each(&tuple.elems);
                quote!((#(#parts,)*))
            }
            Expr::Array(array) => {
                let parts = each(&array.elems);
                quote!([#(#parts),*])
            }
            Expr::Call(call) => {
                let (name, parts) = (&call.func, each(&call.args));
                quote!(#name(#(#parts),*))
            }
            Expr::Struct(syn::ExprStruct { path, fields, dot2_token, .. }) => {
                let members = fields.iter().map(|field| &field.member);
                let parts = fields.iter().map(|field| pattern(&field.expr, assignments));
                quote!(#path { #(#members: #parts,)* #dot2_token })
            }
            Expr::Infer(_) | Expr::Range(_) => target.to_token_stream(),
            place => {
                let span = on_behalf_of(place.span());
                let part = Ident::new(&format!("__part{}", assignments.len()), span);
                assignments.push(quote::quote_spanned!(span=> #place = #part;));
                part.into_token_stream()
            }
        }
    }

    if !matches!(bare(&assign.left), Expr::Tuple(_) | Expr::Array(_) | Expr::Call(_) | Expr::Struct(_)) {
        return None;
    }
    let (mut assignments, value) = (Vec::new(), &assign.right);
    let pattern = pattern(&assign.left, &mut assignments);
    syn::parse2(quote!({ let #pattern = #value; #(#assignments)* })).ok()
}
