//! The invisible groups around a `macro_rules` argument. rustc ignores them in what a procedural macro returns, so
//! they become parentheses where precedence depends on them.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::{Expr, ExprParen, token};

use super::on_behalf_of;
use super::visit_mut::{self, VisitMut};

pub struct ShowGroups;

fn binds_loosely(expr: &Expr) -> bool {
    match expr {
        Expr::Group(inner) => binds_loosely(&inner.expr),
        Expr::Lit(literal) => quote::quote!(#literal).to_string().starts_with('-'),
        other => matches!(
            other,
            Expr::Assign(_)
                | Expr::Binary(_)
                | Expr::Cast(_)
                | Expr::Closure(_)
                | Expr::Range(_)
                | Expr::Reference(_)
                | Expr::Unary(_)
                | Expr::Struct(_)
        ),
    }
}

impl VisitMut for ShowGroups {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        while let Expr::Group(group) = expr {
            let (inner, attrs) =
                (std::mem::replace(&mut *group.expr, Expr::PLACEHOLDER), std::mem::take(&mut group.attrs));
            let paren_token = token::Paren(on_behalf_of(group.group_token.span));
            let is_kept = binds_loosely(&inner) || !attrs.is_empty();
            *expr = if is_kept {
                Expr::Paren(ExprParen { attrs, paren_token, expr: Box::new(inner) })
            } else {
                inner
            };
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_macro_mut(&mut self, mac: &mut syn::Macro) {
        if let Some(tokens) = in_tokens(&mac.tokens) {
            mac.tokens = tokens;
        }
    }

    // No parentheses may stand around the ends of a range, or a const argument.
    fn visit_pat_mut(&mut self, pattern: &mut syn::Pat) {
        if !matches!(pattern, syn::Pat::Range(_)) {
            visit_mut::visit_pat_mut(self, pattern);
        }
    }

    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
}

/// The same in tokens of unknown syntax, for the groups beside an operator. Returns `None` if there are none, since
/// a group that is rebuilt forgets that it was a macro's argument.
fn in_tokens(tokens: &TokenStream) -> Option<TokenStream> {
    let tokens: Vec<TokenTree> = tokens.clone().into_iter().collect();
    let is = |at: usize, marks: &str| matches!(tokens.get(at), Some(TokenTree::Punct(punct)) if marks.contains(punct.as_char()));
    let mut has_changed = false;
    let shown = tokens.iter().enumerate().map(|(at, token)| {
        let TokenTree::Group(group) = token else { return token.clone() };
        let (before, after) = (at.wrapping_sub(1), at + 1);
        let is_receiver = is(after, ".?") && !is(after + 1, ".")
            || matches!(tokens.get(after), Some(TokenTree::Group(next)) if next.delimiter() != Delimiter::Brace);
        let is_operand = is_receiver
            || is(before, "+-*/%^&|!<") || (is(before, ">") && !is(before.wrapping_sub(1), "=-")) || (is(before, "=") && is(before.wrapping_sub(1), "=!<>"))
            || is(after, "+-*/%^&|<>") || (is(after, "=!") && is(after + 1, "="))
            || matches!(tokens.get(after), Some(TokenTree::Ident(word)) if word == "as");
        // A negative literal may be a pattern or a const argument, and binds tightly enough for anything but a call.
        let is_loose = |expr: Expr| binds_loosely(&expr) && (is_receiver || super::integer_literal(&expr).is_none());
        let is_shown = group.delimiter() == Delimiter::None && is_operand && syn::parse2(group.stream()).is_ok_and(is_loose);
        let inside = in_tokens(&group.stream());
        if !is_shown && inside.is_none() {
            return token.clone();
        }
        has_changed = true;
        let delimiter = if is_shown { Delimiter::Parenthesis } else { group.delimiter() };
        let mut rebuilt = Group::new(delimiter, inside.unwrap_or_else(|| group.stream()));
        rebuilt.set_span(if is_shown { on_behalf_of(group.span()) } else { group.span() });
        rebuilt.into()
    });
    let shown = shown.collect();
    has_changed.then_some(shown)
}
