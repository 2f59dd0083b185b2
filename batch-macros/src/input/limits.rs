//! A bound on nesting, since parsing and every later stage recurse on the compiler's stack.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Error;

/// The most levels. An operator or a keyword is one level, and a pair of brackets is [`BRACKET`].
const LIMIT: usize = 1024;
const BRACKET: usize = 4;

pub fn check_nesting(tokens: &TokenStream) -> syn::Result<()> {
    let mut pending = vec![(tokens.clone(), 0)];
    while let Some((tokens, outer)) = pending.pop() {
        // Operators after a bracket can end up above it in the tree, so a statement is measured whole.
        let (mut depth, mut groups) = (outer, Vec::new());
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            let mut ends_statement = tokens.peek().is_none();
            match &token {
                TokenTree::Punct(punct) if matches!(punct.as_char(), ';' | ',') => ends_statement = true,
                TokenTree::Punct(punct) => {
                    depth += if matches!(punct.as_char(), '<' | '|') { BRACKET } else { 1 }
                }
                TokenTree::Ident(word) => depth += usize::from(is_nesting_keyword(&word.to_string())),
                TokenTree::Literal(_) => {}
                TokenTree::Group(group) => {
                    depth += 1;
                    groups.push(group.stream());
                    let goes_on = |next: &TokenTree| match next {
                        TokenTree::Ident(word) => word == "else" || word == "as",
                        TokenTree::Punct(punct) => !matches!(punct.as_char(), '#' | '\''),
                        _ => matches!(next, TokenTree::Group(_)),
                    };
                    ends_statement |=
                        group.delimiter() == Delimiter::Brace && !tokens.peek().is_some_and(goes_on);
                }
            }
            if depth > LIMIT {
                let message = format!(
                    "this nests more than {LIMIT} levels deep, counting {} for a pair of brackets and 1 for an operator; \
                     move part of it into a `let` or a function",
                    BRACKET + 1
                );
                return Err(Error::new(token.span(), message));
            }
            if ends_statement {
                pending.extend(groups.drain(..).map(|group| (group, depth + BRACKET)));
                depth = outer;
            }
        }
    }
    Ok(())
}

fn is_nesting_keyword(word: &str) -> bool {
    matches!(
        word,
        "as" | "if"
            | "match"
            | "while"
            | "for"
            | "return"
            | "break"
            | "yield"
            | "let"
            | "become"
            | "fn"
            | "dyn"
            | "impl"
    )
}
