//! Telling whether two marked expressions are the same, with the same variables.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Expr;

use super::flow::Declarations;
use super::{BindingId, Body, Mark, MarkId, Use};
use crate::syntax::visit_mut::{self, VisitMut};
use crate::syntax::{Name, bare, idents};

/// An expression, with each variable resolved. Those of the same expression are equal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Identity(Vec<Piece>);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Piece {
    Bound(BindingId),
    Captured(Name),
    /// A name that the body declares, in the block with this number among those that declare any.
    Item(Option<usize>, String),
    Word(String),
    Punct(char),
    Open(u8),
    Close,
}

type Rewrite<'r> = dyn Fn(MarkId) -> Option<TokenStream> + 'r;

impl Body {
    pub fn identity(&self, tokens: impl ToTokens) -> Identity {
        let mut pieces = Vec::new();
        self.add_pieces(self.opened(tokens.into_token_stream(), &|_| None), &mut pieces);
        Identity(pieces)
    }

    /// The same with some marks replaced, and apart from parentheses that make no difference.
    pub fn loose_identity(&self, tokens: impl ToTokens, rewrite: &Rewrite<'_>) -> Option<Identity> {
        struct Unwrap;

        impl VisitMut for Unwrap {
            fn visit_expr_mut(&mut self, expr: &mut Expr) {
                *expr = bare(expr).clone();
                visit_mut::visit_expr_mut(self, expr);
            }
        }

        let (mut expr, mut pieces) =
            (syn::parse2(self.opened(tokens.into_token_stream(), rewrite)).ok()?, Vec::new());
        Unwrap.visit_expr_mut(&mut expr);
        // Printing puts back those that precedence needs.
        self.add_pieces(expr.into_token_stream(), &mut pieces);
        Some(Identity(pieces))
    }

    /// The tokens with a mark left only for each variable. That of a use then stands for its root alone.
    fn opened(&self, tokens: TokenStream, rewrite: &Rewrite<'_>) -> TokenStream {
        let open = |token: TokenTree| match (&token, self.mark_of(&token)) {
            (_, Some(id)) => match (rewrite(id), &self.marks[id]) {
                (Some(other), _) => self.opened(other, rewrite),
                (_, Mark::Bound(..)) => token.into(),
                _ if self.flow.item_marks.contains(&id) => token.into(),
                (_, Mark::Use(place)) => Use::extend_with(token.into(), &place.steps, |index| {
                    self.opened(index.to_token_stream(), rewrite)
                }),
                _ => self.opened(self.as_written(id), rewrite),
            },
            (TokenTree::Group(group), _) => {
                Group::new(group.delimiter(), self.opened(group.stream(), rewrite)).into_token_stream()
            }
            _ => token.into(),
        };
        tokens.into_iter().map(open).collect()
    }

    fn mark_of(&self, token: &TokenTree) -> Option<MarkId> {
        if let TokenTree::Ident(ident) = token { super::marks::id_of(ident, self.marks.len()) } else { None }
    }

    fn add_pieces(&self, tokens: TokenStream, pieces: &mut Vec<Piece>) {
        for token in tokens {
            match (self.mark_of(&token).map(|id| &self.marks[id]), token) {
                (Some(Mark::Bound(binding, _)), _) => pieces.push(Piece::Bound(*binding)),
                (Some(Mark::Use(place)), _) => pieces.push(Piece::Captured(place.name.clone())),
                (Some(Mark::Piece(name)), token) => {
                    let id = self.mark_of(&token).unwrap_or_default();
                    let declares = |block: &Declarations| {
                        block.marks.contains(&id)
                            && idents(&block.items).iter().any(|word| *word == name.to_string())
                    };
                    pieces.push(Piece::Item(
                        self.flow.declarations.iter().rposition(declares),
                        name.to_string(),
                    ));
                }
                (_, TokenTree::Group(group)) if group.delimiter() == Delimiter::None => {
                    self.add_pieces(group.stream(), pieces)
                }
                (_, TokenTree::Group(group)) => {
                    pieces.push(Piece::Open(group.delimiter() as u8));
                    self.add_pieces(group.stream(), pieces);
                    pieces.push(Piece::Close);
                }
                (_, TokenTree::Punct(punct)) => pieces.push(Piece::Punct(punct.as_char())),
                (_, word) => pieces.push(Piece::Word(word.to_string())),
            }
        }
    }
}
