//! Refusing an index that may not be what its tokens seem to say.
//!
//! The ordinary pipeline may guess, as the runtime checks each access against the guess. Nothing checks that a cell
//! is written in the box that we gave it, so here every doubt is an error.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{Block, Item, Stmt};

use super::request::OPTION;
use crate::analyze::algebra::Algebra;
use crate::scan::{Definition, Mark, bound_by, may_bind_names};
use crate::syntax::{Name, each_ident, refuse};

/// Casts and methods that the algebra takes for exact, and that wrap around within the size of a grid.
const WRAPPING: &[&str] =
    &["u8", "i8", "u16", "i16", "wrapping_add", "wrapping_add_signed", "wrapping_sub", "wrapping_mul"];

/// `index` is marked; `block` is the body as the user wrote it.
pub fn check(algebra: &Algebra<'_>, index: &TokenStream, rebound: &Rebound) -> syn::Result<()> {
    let body = algebra.body;
    let lets =
        algebra.replay(index).bindings.into_iter().filter_map(|id| match &body.bindings[id].definition {
            Definition::Let { pattern, init, .. } => Some((pattern.clone(), init.to_token_stream())),
            _ => None,
        });
    let (patterns, values): (TokenStream, TokenStream) = lets.unzip();
    let values = quote!(#values #index);
    let words = idents(body.source(quote!(#patterns #values)));

    let unmarked =
        body.resolve(values, &|id| matches!(body.marks[id], Mark::Bound(..)).then(TokenStream::new));
    let is_bound =
        |name: &Ident| body.bindings.iter().any(|binding| Name::of(&binding.name) == Name::of(name));
    let first_rebound = words.iter().filter_map(|word| rebound.0.get(word)).min_by_key(|(order, ..)| order);

    let (word, doubt, remedy) =
        if let Some(word) = words.iter().find(|word| WRAPPING.iter().any(|known| word == known)) {
            (
                word.clone(),
                format!("with `{word}` the index may wrap around"),
                "compute it with `+`, `-` and `*` on wider integers",
            )
        } else if let Some(word) = words.iter().find(|word| *word == "mut") {
            (word.clone(), "with `mut` the index may change".to_owned(), "compute it with immutable `let`s")
        } else if let Some(name) = names_in_macros(unmarked).into_iter().find(is_bound) {
            let doubt = format!("this macro hides what it makes of `{name}`");
            (name, doubt, "write the index out, or call a function")
        } else if let Some((_, name, remedy)) = first_rebound.cloned() {
            let doubt = format!("this may give `{name}` another meaning in the index");
            (name, doubt, remedy)
        } else {
            return Ok(());
        };
    refuse(word, format!("{doubt}, and `{OPTION}` must know which cell each iteration writes; {remedy}"))
}

fn idents(tokens: impl ToTokens) -> Vec<Ident> {
    let mut found = Vec::new();
    each_ident(tokens.into_token_stream(), &mut |word| found.push(word.clone()));
    found
}

/// The identifiers in the arguments of macros.
fn names_in_macros(tokens: TokenStream) -> Vec<Ident> {
    let (mut names, mut follows_bang) = (Vec::new(), false);
    for token in tokens {
        match &token {
            TokenTree::Group(group) if follows_bang => names.extend(idents(group.stream())),
            TokenTree::Group(group) => names.extend(names_in_macros(group.stream())),
            _ => {}
        }
        follows_bang = matches!(token, TokenTree::Punct(punct) if punct.as_char() == '!');
    }
    names
}

/// The names that statements may bind in a way that cannot be repeated outside the body. Each has its place in the
/// order of finding, its token and its remedy.
#[derive(Clone, Default)]
pub struct Rebound(HashMap<Ident, (usize, Ident, &'static str)>);

impl Rebound {
    pub fn of(block: &Block) -> Self {
        let mut rebound = Self::default();
        rebound.visit_block(block);
        rebound
    }
}

impl Visit<'_> for Rebound {
    fn visit_block(&mut self, block: &Block) {
        const MOVE: &str = "move it out of the loop";
        for (at, statement) in block.stmts.iter().enumerate() {
            let (names, remedy) = match statement {
                Stmt::Macro(call) if at + 1 < block.stmts.len() && may_bind_names(&call.mac) => {
                    (idents(&call.mac.tokens), "if the macro binds nothing, put its call in braces")
                }
                Stmt::Local(local) if local.attrs.iter().any(|each| each.path().is_ident("cfg")) => {
                    (bound_by(&local.pat), "choose with `if cfg!(..)`")
                }
                Stmt::Item(Item::Const(item)) => (vec![item.ident.clone()], MOVE),
                Stmt::Item(Item::Static(item)) => (vec![item.ident.clone()], MOVE),
                Stmt::Item(Item::Fn(item)) => (vec![item.sig.ident.clone()], MOVE),
                Stmt::Item(Item::Use(item)) => (idents(&item.tree), MOVE),
                _ => continue,
            };
            // `as usize` in both places binds nothing.
            let is_name =
                |name: &Ident| syn::parse2::<Ident>(name.to_token_stream()).is_ok() && name != "usize";
            for name in names.into_iter().filter(is_name) {
                let order = self.0.len();
                self.0.entry(name.clone()).or_insert((order, name, remedy));
            }
        }
        visit::visit_block(self, block);
    }

    fn visit_item(&mut self, _: &Item) {}
}
