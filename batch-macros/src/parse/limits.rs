//! A bound on nesting, since parsing and every later stage recurse on the compiler's stack.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use syn::Error;

/// The most levels. An operator or a keyword is one level, and a pair of brackets is one more than [`BRACKET`].
const LIMIT: usize = 1024;
const BRACKET: usize = 4;

pub fn check_nesting(tokens: &TokenStream) -> syn::Result<()> {
    let mut pending = vec![(tokens.clone(), 0)];
    while let Some((tokens, outer)) = pending.pop() {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        // Operators after a bracket can end up above it in the tree, so a statement is measured whole.
        let (mut statement, mut groups) = (Statement::new(outer), Vec::new());
        for (at, token) in tokens.iter().enumerate() {
            let next = tokens.get(at + 1);
            let has_ended = statement.take(at.checked_sub(1).map(|before| &tokens[before]), token, next);
            if statement.depth > LIMIT {
                let message = format!(
                    "this nests more than {LIMIT} levels deep, counting {} for a pair of brackets and 1 for an operator; \
                     move part of it into a `let` or a function",
                    BRACKET + 1
                );
                return Err(Error::new(token.span(), message));
            }
            if let TokenTree::Group(group) = token {
                groups.push(group.stream());
            }
            if has_ended || next.is_none() {
                pending.extend(groups.drain(..).map(|group| (group, statement.depth + BRACKET)));
                statement = Statement::new(outer);
            }
        }
    }
    Ok(())
}

/// The tokens since the last that surely ended an expression.
struct Statement {
    depth: usize,
    /// Inside `<..>` and `|..|`, a comma ends nothing.
    open_angles: usize,
    in_parameters: bool,
}

impl Statement {
    fn new(depth: usize) -> Self {
        Self { depth, open_angles: 0, in_parameters: false }
    }

    /// Counts a token, and returns whether it is the last of the statement.
    fn take(&mut self, before: Option<&TokenTree>, token: &TokenTree, next: Option<&TokenTree>) -> bool {
        let follows = |characters: &str| before.is_some_and(|before| is_punct(before, characters));
        match token {
            TokenTree::Punct(punct) => match punct.as_char() {
                ';' => return true,
                ',' => return self.open_angles == 0 && !self.in_parameters,
                // Attributes, and so the lines of a doc comment, stand side by side.
                '#' => {}
                '<' => {
                    let is_operator =
                        punct.spacing() == Spacing::Joint && next.is_some_and(|next| is_punct(next, "<="));
                    let follows_name = matches!(before, Some(TokenTree::Ident(_))) || follows(":");
                    self.open_angles += usize::from(follows_name && !is_operator);
                    self.depth += BRACKET;
                }
                '>' => {
                    self.open_angles = match () {
                        () if follows("=") => 0,
                        () if follows("-") => self.open_angles,
                        () => self.open_angles.saturating_sub(1),
                    };
                    self.in_parameters &= !follows("=");
                    self.depth += 1;
                }
                '|' => {
                    let is_second = matches!(before, Some(TokenTree::Punct(bar)) if bar.as_char() == '|' && bar.spacing() == Spacing::Joint);
                    self.in_parameters =
                        !self.in_parameters && !is_second && !before.is_some_and(ends_operand);
                    self.depth += BRACKET;
                }
                _ => self.depth += 1,
            },
            TokenTree::Ident(word) => self.depth += usize::from(is_nesting_keyword(&word.to_string())),
            TokenTree::Literal(_) => {}
            TokenTree::Group(_) if follows("#") => {}
            TokenTree::Group(group) => {
                self.depth += 1;
                return group.delimiter() == Delimiter::Brace && !next.is_some_and(goes_on_after_braces);
            }
        }
        false
    }
}

fn is_punct(token: &TokenTree, characters: &str) -> bool {
    matches!(token, TokenTree::Punct(punct) if characters.contains(punct.as_char()))
}

fn ends_operand(token: &TokenTree) -> bool {
    match token {
        TokenTree::Ident(word) => word != "move" && word != "async" && !is_nesting_keyword(&word.to_string()),
        TokenTree::Punct(punct) => punct.as_char() == '?',
        TokenTree::Literal(_) | TokenTree::Group(_) => true,
    }
}

fn goes_on_after_braces(next: &TokenTree) -> bool {
    match next {
        TokenTree::Ident(word) => word == "else" || word == "as" || word == "in",
        TokenTree::Punct(punct) => !matches!(punct.as_char(), '#' | '\''),
        TokenTree::Group(_) => true,
        TokenTree::Literal(_) => false,
    }
}

fn is_nesting_keyword(word: &str) -> bool {
    const WORDS: &[&str] = &[
        "as", "become", "break", "dyn", "fn", "for", "if", "impl", "let", "match", "return", "while", "yield",
    ];
    WORDS.contains(&word)
}

#[cfg(test)]
mod tests {
    fn is_too_deep(open: &str, close: &str) -> bool {
        let text = format!("{} x {}", open.repeat(1100), close.repeat(1100));
        super::check_nesting(&text.parse().unwrap()).is_err()
    }

    #[test]
    fn every_kind_of_recursion_counts() {
        let forms = [
            ("(", ")"),
            ("a + ", ""),
            ("", ".f"),
            ("|a, b| ", ""),
            ("move |a, b| ", ""),
            ("T<A, ", ", B>"),
            ("for A {} in ", " {}"),
            ("if a {} else ", ""),
            ("return ", ""),
        ];
        for (open, close) in forms {
            assert!(is_too_deep(open, close), "{open}");
        }
    }

    #[test]
    fn what_stands_side_by_side_does_not() {
        let parts = [
            "a += 1; ",
            "if a {} ",
            "/// doc\n",
            "1 << 2, ",
            "a << 2, ",
            "A | B, ",
            "a || b, ",
            "|a| a, ",
            "n if n < 1 => 0, ",
        ];
        for part in parts {
            assert!(!is_too_deep(part, ""), "{part}");
        }
    }
}
