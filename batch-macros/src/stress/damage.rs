//! Small injuries to a stream of tokens, of the kinds that a half-typed program has.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use super::grammar::Choices;

const STRAYS: &str =
    "for in let mut ref _ self crate r#fn 'a , ; . .. = | & * ? ! # :: < > () [] {} 0 1.5 \"{\" move else";

pub fn damage(tokens: TokenStream, choices: &mut Choices<'_>) -> TokenStream {
    let mut tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let Some(last) = tokens.len().checked_sub(1) else { return TokenStream::new() };
    let at = last - choices.below(tokens.len());
    let end = (at + 1 + choices.below(3)).min(tokens.len());
    match (choices.below(12), tokens[at].clone()) {
        (0..7, TokenTree::Group(group)) => {
            tokens[at] = Group::new(group.delimiter(), damage(group.stream(), choices)).into();
        }
        (0 | 7, _) => drop(tokens.drain(at..end)),
        (1 | 8, token) => tokens.insert(at, token),
        (2 | 9, _) => tokens.swap(at, end - 1),
        // An invisible group is how a `macro_rules` argument arrives.
        (3 | 4 | 10, _) => {
            let inside = tokens.drain(at..end).collect();
            tokens.insert(at, Group::new(Delimiter::None, inside).into());
        }
        _ => {
            let strays: Vec<&str> = STRAYS.split(' ').collect();
            let stray: TokenStream = strays[choices.below(strays.len())].parse().expect("it is a token");
            tokens.splice(at..=at, stray);
        }
    }
    tokens.into_iter().collect()
}
