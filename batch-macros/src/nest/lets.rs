//! What the `let`s behind an expression may hide, when they are evaluated without the rest of the body.

use proc_macro2::{Ident, TokenStream};
use syn::{BinOp, Expr, Lit, Pat, Stmt};

use super::algebra::Algebra;
use crate::scan::Definition;
use crate::syntax::calls::{calls_only, is_pure, may_construct};
use crate::syntax::{bare, idents};

/// Whether a value, or a member of it, is made of literals without a suffix.
fn is_untyped(value: &Expr) -> bool {
    let ends_untyped =
        |block: &syn::Block| matches!(block.stmts.last(), Some(Stmt::Expr(last, None)) if is_untyped(last));
    match bare(value) {
        Expr::Lit(literal) => {
            matches!(literal.lit, Lit::Int(_) | Lit::Float(_)) && literal.lit.suffix().is_empty()
        }
        Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Repeat(syn::ExprRepeat { expr, .. }) => is_untyped(expr),
        Expr::Binary(binary) => {
            is_untyped(&binary.left)
                && (matches!(binary.op, BinOp::Shl(_) | BinOp::Shr(_)) || is_untyped(&binary.right))
        }
        Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. }) => {
            elems.iter().any(is_untyped)
        }
        Expr::Block(inner) => ends_untyped(&inner.block),
        Expr::If(choice) => ends_untyped(&choice.then_branch),
        Expr::Match(choice) => choice.arms.iter().any(|arm| is_untyped(&arm.body)),
        _ => false,
    }
}

impl Algebra<'_> {
    /// Whether some code needs a `let` of a literal, such as `let dt = 0.1`, to which only a later statement may give a type.
    pub(super) fn needs_untyped_let(&self, tokens: &TokenStream) -> bool {
        self.replay(tokens).bindings.iter().any(|&id| {
            matches!(&self.body.bindings[id].definition, Definition::Let { pattern, init, .. }
                if !matches!(**pattern, Pat::Type(_)) && is_untyped(init))
        })
    }

    /// Whether that may show in its value, so that it differs when it is evaluated without the rest of the body.
    pub fn may_lose_type(&self, tokens: &TokenStream) -> bool {
        let values: TokenStream =
            self.lets(tokens).into_iter().map(|(_, value)| value).chain([tokens.clone()]).collect();
        let changes_type = |word: &Ident| ["as", "if", "match", "from"].iter().any(|known| word == known);
        self.needs_untyped_let(tokens) && idents(self.body.source(values)).iter().any(changes_type)
    }

    /// Whether a `let` that some code needs makes a `&mut`.
    pub fn borrows_mutably(&self, tokens: &TokenStream) -> bool {
        let values: TokenStream = self.lets(tokens).into_iter().map(|(_, value)| value).collect();
        idents(self.body.source(values)).iter().any(|word| word == "mut")
    }

    /// Whether all that an expression and its `let`s call is known to be pure, or may be a constructor.
    pub fn only_constructs(&self, tokens: &TokenStream) -> bool {
        let mut values = self.lets(tokens).into_iter().map(|(_, value)| value).chain([tokens.clone()]);
        values.all(|value| calls_only(self.body.source(value), &|name| is_pure(name) || may_construct(name)))
    }
}
