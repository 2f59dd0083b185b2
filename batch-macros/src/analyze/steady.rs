//! Whether an expression may be evaluated once, before the loop, in place of each time that the body does.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;

use super::algebra::Algebra;
use crate::scan::methods::is_shape_query;
use crate::scan::{BindingId, Definition, Mark};
use crate::syntax::{Name, each_ident};

/// Methods and functions of integers, and the keywords that a parenthesis may follow.
const PURE: &[&str] = &["min", "max", "pow", "abs", "from", "into", "clone", "if", "else", "match", "let"];

#[derive(Clone, Copy, PartialEq)]
pub enum Steadiness {
    Fixed,
    /// It calls something, which is taken to give the same each time.
    Presumed,
    Varies,
}

impl Algebra<'_> {
    pub fn steadiness(&self, tokens: impl ToTokens) -> Steadiness {
        let (body, tokens) = (self.body, tokens.into_token_stream());
        if !self.is_repeatable(&tokens) {
            return Steadiness::Varies;
        }
        let lets: Vec<BindingId> = self.replay(&tokens).bindings.into_iter().collect();
        let values = lets.iter().map(|&id| match &body.bindings[id].definition {
            Definition::Let { init, .. } => init.to_token_stream(),
            _ => TokenStream::new(),
        });
        let mut callers = 0;
        for (at, value) in values.chain([tokens]).enumerate() {
            if !self.means_the_same_after(&value, &lets[..at]) {
                return Steadiness::Varies;
            }
            callers += usize::from(has_call(body.source(value)));
        }
        // What one call has made, such as a `Cell`, may have been changed before the next looks at it.
        [Steadiness::Fixed, Steadiness::Presumed].get(callers).copied().unwrap_or(Steadiness::Varies)
    }

    /// Whether it is the same function of its invented names in every iteration, if what it calls is.
    pub fn is_repeatable(&self, tokens: impl ToTokens) -> bool {
        // An invariant has a short chain of `let`s, so that is asked first.
        self.dependence(&tokens).is_invariant()
            && self.replay(&tokens).bindings.iter().all(|&id| self.body.flow.is_settled(id))
    }

    /// Whether each name means what it does in the body when these `let`s are all that precedes it.
    fn means_the_same_after(&self, value: &TokenStream, lets: &[BindingId]) -> bool {
        let body = self.body;
        let meaning =
            |name: &Name| lets.iter().copied().rfind(|&id| Name::of(&body.bindings[id].name) == *name);
        let are_marks_right = body.marks_within(value).into_iter().all(|id| match &body.marks[id] {
            Mark::Bound(binding, name) => meaning(&Name::of(name)) == Some(*binding),
            Mark::Use(place) => meaning(&place.name).is_none(),
            _ => true,
        });
        // Items have no marks, and neither has what a macro or a format string hides.
        let unmarked =
            body.resolve(value, &|id| matches!(body.marks[id], Mark::Bound(..)).then(TokenStream::new));
        let text = unmarked.to_string();
        let mut hides_a_name = text.contains('"') && text.contains('{');
        each_ident(unmarked, &mut |word| {
            let is_bound = || body.bindings.iter().any(|binding| Name::of(&binding.name) == Name::of(word));
            hides_a_name |= body.flow.items.contains(&word.to_string()) || (text.contains('!') && is_bound());
        });
        are_marks_right && !hides_a_name
    }
}

fn has_call(tokens: TokenStream) -> bool {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| {
        let TokenTree::Group(group) = token else { return false };
        let is_call = match (tokens[..at].last(), group.delimiter()) {
            (Some(TokenTree::Ident(name)), Delimiter::Parenthesis) => {
                let name = name.to_string();
                // A name with a capital is a tuple struct, such as `Axis`.
                !(PURE.contains(&name.as_str())
                    || is_shape_query(&name)
                    || name.starts_with(char::is_uppercase))
            }
            (Some(TokenTree::Punct(mark)), delimiter) => {
                mark.as_char() == '!' || (mark.as_char() == '>' && delimiter == Delimiter::Parenthesis)
            }
            (Some(TokenTree::Group(_)), Delimiter::Parenthesis) => true,
            _ => false,
        };
        is_call || has_call(group.stream())
    })
}
