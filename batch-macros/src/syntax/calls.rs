//! What some tokens call, as far as their names tell.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Expr;

use super::bare;
use super::methods::Role;

/// The keywords that a parenthesis or a `!` may follow.
const KEYWORDS: &[&str] = &["if", "else", "match", "let", "return", "mut"];

/// Whether every call passes a test of its name. A macro, or a callee that has no name, does not.
pub fn calls_only(tokens: TokenStream, is_allowed: &impl Fn(&str) -> bool) -> bool {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let name_of = |token: &TokenTree| match token {
        TokenTree::Ident(word) => Some(word.to_string()).filter(|word| !KEYWORDS.contains(&word.as_str())),
        _ => None,
    };
    tokens.iter().enumerate().all(|(at, token)| {
        let TokenTree::Group(group) = token else { return true };
        let passes = match (&tokens[..at], group.delimiter()) {
            ([.., name, TokenTree::Punct(mark)], _) if mark.as_char() == '!' => name_of(name).is_none(),
            // A turbofish, or a comparison that does no harm to take for one.
            ([.., TokenTree::Punct(mark)], Delimiter::Parenthesis) => mark.as_char() != '>',
            ([.., TokenTree::Group(callee)], Delimiter::Parenthesis) => {
                callee.delimiter() == Delimiter::Brace
            }
            ([.., name], Delimiter::Parenthesis) => name_of(name).is_none_or(|name| is_allowed(&name)),
            _ => true,
        };
        passes && calls_only(group.stream(), is_allowed)
    })
}

/// Whether a call of this name gives the same each time.
pub fn is_pure(name: &str) -> bool {
    [Role::Pure, Role::AsksShape, Role::Constructs].iter().any(|role| role.has(name))
}

/// Whether only its type can tell if a callee of this name is a constructor or a function.
pub fn may_construct(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !Role::Constructs.has(name)
}

/// As [`is_pure`], or a question that conditions often ask.
pub fn is_pure_test(name: &str) -> bool {
    const QUESTIONS: &[&str] =
        &["is_some", "is_none", "is_ok", "is_err", "is_multiple_of", "checked_sub", "checked_div"];
    is_pure(name) || QUESTIONS.contains(&name)
}

/// Whether a call of this name may be made where the plain loop would skip it.
pub fn is_harmless(name: &str) -> bool {
    is_pure_test(name) || [Role::Light, Role::Inlined, Role::Looks].iter().any(|role| role.has(name))
}

/// Whether an expression is only arithmetic on variables, their fields and their sizes.
pub fn is_arithmetic(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(_) | Expr::Path(_) => true,
        Expr::Field(field) => is_arithmetic(&field.base),
        Expr::Unary(unary) => is_arithmetic(&unary.expr),
        Expr::Cast(cast) => is_arithmetic(&cast.expr),
        Expr::Binary(binary) => is_arithmetic(&binary.left) && is_arithmetic(&binary.right),
        Expr::Index(index) => is_arithmetic(&index.expr) && matches!(*index.index, Expr::Lit(_)),
        Expr::Range(range) => range.start.iter().chain(&range.end).all(|end| is_arithmetic(end)),
        Expr::MethodCall(call) => {
            is_pure(&call.method.to_string())
                && is_arithmetic(&call.receiver)
                && call.args.iter().all(is_arithmetic)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::{Role, calls_only};

    #[test]
    fn only_arithmetic_and_known_methods_are_light() {
        let is_light = |body: &str| calls_only(body.parse().unwrap(), &|name| Role::Light.has(name));
        for body in ["s += x[i] * (y[i] - 1.0);", "if !(a < b) { m = m.max((x[i] - y[i]).abs()); }"] {
            assert!(is_light(body), "{body}");
        }
        for body in ["s += x[f(i)];", "s += a.b();", "s += f::<u8>();", "s += (self.f)(i);", "s += m![i];"] {
            assert!(!is_light(body), "{body}");
        }
    }
}
