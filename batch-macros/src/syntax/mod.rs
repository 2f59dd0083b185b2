//! Small questions about syntax trees and tokens, and the names that expansions invent.

pub mod calls;
mod groups;
pub mod methods;
pub mod path;
mod visitors;

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::{Attribute, BinOp, Error, Expr, Lit, Pat, UnOp};

pub use groups::ShowGroups;
use visit::Visit;
pub use visitors::{visit, visit_mut};

/// A variable's name, with its hygiene: a macro's `t` is not its caller's `t`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    pub text: String,
    context: String,
}

impl Name {
    pub fn of(ident: &Ident) -> Self {
        // Stable Rust cannot compare hygiene, but it prints it. At one location, nothing else differs.
        let context = format!("{:?}", ident.span().located_at(Span::call_site()));
        Self { text: ident.to_string().trim_start_matches("r#").to_owned(), context }
    }
}

/// The span of code that we write on behalf of these tokens: errors point at them, and lints pass it over.
pub fn on_behalf_of(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

/// A name that the user's code cannot see.
pub fn invented(name: impl AsRef<str>) -> Ident {
    Ident::new(name.as_ref(), Span::mixed_site())
}

/// `quote!`, for code whose names the user's code cannot see.
macro_rules! code {
    ($($tokens:tt)*) => { quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($tokens)*) };
}
pub(crate) use code;

/// Tokens in parentheses of ours, which raise no lint.
pub fn parenthesised(tokens: impl ToTokens, span: Span) -> TokenStream {
    quote_spanned!(on_behalf_of(span)=> (#tokens))
}

pub fn refuse<T>(tokens: impl ToTokens, message: impl std::fmt::Display) -> syn::Result<T> {
    Err(Error::new_spanned(tokens, message))
}

/// An expression without the parentheses around it.
pub fn bare(mut expr: &Expr) -> &Expr {
    loop {
        expr = match expr {
            Expr::Paren(inner) => &inner.expr,
            Expr::Group(inner) => &inner.expr,
            _ => return expr,
        };
    }
}

/// The identifier that an expression consists of.
pub fn lone_ident(expr: &Expr) -> Option<&Ident> {
    match bare(expr) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

/// The last segment of the path that a call names, as in `std::cmp::max(..)`.
pub fn callee_name(callee: &Expr) -> Option<String> {
    match bare(callee) {
        Expr::Path(path) => path.path.segments.last().map(|segment| segment.ident.to_string()),
        _ => None,
    }
}

/// The expressions right inside another.
pub fn parts(expr: &Expr) -> Vec<&Expr> {
    struct Parts<'e>(Vec<&'e Expr>);

    impl<'e> Visit<'e> for Parts<'e> {
        fn visit_expr(&mut self, part: &'e Expr) {
            self.0.push(part);
        }
    }

    let mut parts = Parts(Vec::new());
    visit::visit_expr(&mut parts, expr);
    parts.0
}

/// Whether a name is that of a primitive number or of `char`.
pub fn is_number(name: &str) -> bool {
    const NUMBERS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 char";
    NUMBERS.split(' ').any(|number| number == name)
}

pub fn integer_literal(expr: &Expr) -> Option<i64> {
    match bare(expr) {
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(int) if !int.suffix().starts_with('f') => int.base10_parse().ok(),
            _ => None,
        },
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => integer_literal(&unary.expr)?.checked_neg(),
        _ => None,
    }
}

pub fn is_compound_assignment(op: &BinOp) -> bool {
    use BinOp::*;
    matches!(
        op,
        AddAssign(_)
            | SubAssign(_)
            | MulAssign(_)
            | DivAssign(_)
            | RemAssign(_)
            | BitXorAssign(_)
            | BitAndAssign(_)
            | BitOrAssign(_)
            | ShlAssign(_)
            | ShrAssign(_)
    )
}

/// Calls `visit` with each identifier in the tokens, at any depth.
pub fn each_ident(tokens: TokenStream, visit: &mut impl FnMut(&Ident)) {
    for token in tokens {
        match token {
            TokenTree::Ident(ident) => visit(&ident),
            TokenTree::Group(group) => each_ident(group.stream(), visit),
            _ => {}
        }
    }
}

/// The identifiers in the tokens, at any depth.
pub fn idents(tokens: impl ToTokens) -> Vec<Ident> {
    let mut found = Vec::new();
    each_ident(tokens.into_token_stream(), &mut |word| found.push(word.clone()));
    found
}

/// The names that a pattern binds.
pub fn bound_by(pattern: &Pat) -> Vec<Ident> {
    struct Names(Vec<Ident>);

    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            self.0.push(pattern.ident.clone());
            visit::visit_pat_ident(self, pattern);
        }

        fn visit_expr(&mut self, _: &Expr) {}
    }

    let mut names = Names(Vec::new());
    names.visit_pat(pattern);
    names.0
}

/// Tokens as a person would write them, for messages.
pub fn spelling(tokens: impl ToTokens) -> String {
    fn write(tokens: TokenStream, text: &mut String) {
        for token in tokens {
            let last = text.chars().last();
            let after_operand = last.is_some_and(|last| last.is_alphanumeric() || "_)]\"".contains(last));
            match token {
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::Brace => (" { ", " }"),
                        Delimiter::None => ("", ""),
                    };
                    text.push_str(open);
                    write(group.stream(), text);
                    text.push_str(close);
                }
                TokenTree::Punct(punct) => match punct.as_char() {
                    ',' | ';' => text.extend([punct.as_char(), ' ']),
                    '=' if last == Some('.') => text.push('='),
                    '.' | ':' | '!' | '?' | '\'' => text.push(punct.as_char()),
                    operator => {
                        let is_infix =
                            after_operand || last.is_some_and(|last| "+-*/%<>=!&|^".contains(last));
                        text.push_str(if after_operand { " " } else { "" });
                        text.push(operator);
                        let is_complete = punct.spacing() == proc_macro2::Spacing::Alone;
                        text.push_str(if is_infix && is_complete { " " } else { "" });
                    }
                },
                word => {
                    text.push_str(if after_operand { " " } else { "" });
                    text.push_str(&word.to_string());
                }
            }
        }
    }
    let mut text = String::new();
    write(tokens.into_token_stream(), &mut text);
    text
}

/// The attributes before an expression.
pub fn expression_attributes(expr: &mut Expr) -> Option<&mut Vec<Attribute>> {
    macro_rules! of {
        ($($variant:ident)*) => {
            match expr {
                $(Expr::$variant(inner) => Some(&mut inner.attrs),)*
                _ => None,
            }
        };
    }
    of!(Array Assign Async Await Binary Block Break Call Cast Closure Const Continue Field ForLoop Group If Index Let Lit
        Loop Macro Match MethodCall Paren Path Range RawAddr Reference Repeat Return Struct Try Tuple Unary Unsafe While)
}
