//! What the `let`s behind an expression may hide, when they are evaluated without the rest of the body.

use proc_macro2::TokenStream;

use super::algebra::Algebra;
use crate::syntax::calls::{calls_only, is_pure, may_construct};
use crate::syntax::idents;

impl Algebra<'_> {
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
