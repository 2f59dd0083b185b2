//! Whether a body is certainly cheap. The answer moves the blocks of a float reduction, and nothing else.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Functions and methods that take some nanoseconds at most, and the keywords that a parenthesis may follow.
const LIGHT: &str = "abs min max clamp sqrt powi mul_add recip signum copysign floor ceil round trunc from into len \
    sin cos exp ln hypot is_nan is_finite if else match let return mut";

/// Whether a body without loops calls nothing but light functions, and no macro.
pub fn is_light(body: TokenStream) -> bool {
    let tokens: Vec<TokenTree> = body.into_iter().collect();
    let is_name = |token: &TokenTree| match token {
        TokenTree::Ident(word) => !LIGHT.split_whitespace().any(|light| word == light),
        _ => false,
    };
    tokens.iter().enumerate().all(|(at, token)| {
        let TokenTree::Group(group) = token else { return true };
        let is_call = match (&tokens[..at], group.delimiter()) {
            ([.., name, TokenTree::Punct(mark)], _) if mark.as_char() == '!' => is_name(name),
            // A turbofish, or a comparison that does no harm to take for one.
            ([.., TokenTree::Punct(mark)], Delimiter::Parenthesis) => mark.as_char() == '>',
            ([.., TokenTree::Group(callee)], Delimiter::Parenthesis) => {
                callee.delimiter() != Delimiter::Brace
            }
            ([.., name], Delimiter::Parenthesis) => is_name(name),
            _ => false,
        };
        !is_call && is_light(group.stream())
    })
}

#[cfg(test)]
mod tests {
    use super::is_light;

    #[test]
    fn only_arithmetic_and_known_methods_are_light() {
        for body in ["s += x[i] * (y[i] - 1.0);", "if !(a < b) { m = m.max((x[i] - y[i]).abs()); }"] {
            assert!(is_light(body.parse().unwrap()), "{body}");
        }
        for body in ["s += x[f(i)];", "s += a.b();", "s += f::<u8>();", "s += (self.f)(i);", "s += m![i];"] {
            assert!(!is_light(body.parse().unwrap()), "{body}");
        }
    }
}
