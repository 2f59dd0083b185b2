//! Parsing a call: its options, then its loop.

pub mod configured;
pub mod header;
mod limits;
pub mod options;
pub mod perfect;

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Expr, ExprForLoop, Token};

use crate::syntax::visit_mut::VisitMut;
use crate::syntax::{ShowGroups, bare, refuse};
pub use limits::check_nesting;
pub use options::Options;

/// The path of the facade crate, however the user's crate reaches it.
#[derive(Clone)]
pub struct Facade(pub TokenStream);

impl Default for Facade {
    fn default() -> Self {
        Self(quote!(::batch))
    }
}

impl Facade {
    /// An attribute gets no `$crate`, so a renamed dependency is given as `crate = path`. Anything else gets `misuse`.
    pub fn named_by(options: TokenStream, misuse: &str) -> syn::Result<Self> {
        let parse = |input: ParseStream<'_>| {
            if input.is_empty() {
                return Ok(Self::default());
            }
            if !(input.peek(Token![crate]) && input.peek2(Token![=])) {
                return Err(input.error(misuse));
            }
            let (_, _): (Token![crate], Token![=]) = (input.parse()?, input.parse()?);
            Ok(Self(syn::Path::parse_mod_style(input)?.into_token_stream()))
        };
        parse.parse2(options)
    }

    /// Takes `$crate;` off the front of what the facade's macros pass on.
    pub fn split_off(input: TokenStream) -> (Self, TokenStream) {
        let mut tokens = input.into_iter();
        let is_end = |token: &TokenTree| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ';');
        (Self(tokens.by_ref().take_while(|token| !is_end(token)).collect()), tokens.collect())
    }

    /// The module that holds all that expansions use.
    pub fn private(&self) -> TokenStream {
        let path = &self.0;
        quote!(#path::__private)
    }
}

/// The comma-separated expressions of a call: options, then what they apply to.
pub struct Arguments {
    pub options: Vec<Expr>,
    pub subject: Option<Expr>,
}

impl Parse for Arguments {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut options = Vec::new();
        while !input.is_empty() {
            let mut expr: Expr = input.parse()?;
            ShowGroups.visit_expr_mut(&mut expr);
            let is_loop = matches!(expr, Expr::ForLoop(_));
            options.push(expr);
            if input.parse::<Option<Token![,]>>()?.is_none() {
                input.parse::<Option<Token![;]>>()?;
                if !input.is_empty() {
                    return Err(input.error(match is_loop {
                        true => "`batch!` takes one loop; give each loop its own `batch!`",
                        false => "expected a comma here; each option is followed by one",
                    }));
                }
            }
        }
        Ok(Self { subject: options.pop(), options })
    }
}

/// A loop and its options.
pub struct Call {
    pub options: Options,
    pub for_loop: ExprForLoop,
}

impl Call {
    pub fn new(arguments: &Arguments) -> syn::Result<Self> {
        if let Some(for_loop) = arguments.options.iter().find(|option| matches!(option, Expr::ForLoop(_))) {
            let message =
                "the loop comes last and alone; put options before it, and give each loop its own `batch!`";
            return refuse(for_loop.to_token_stream().into_iter().next(), message);
        }
        let options = Options::new(&arguments.options)?;
        match arguments.subject.as_ref().map(bare) {
            Some(Expr::ForLoop(for_loop)) => Ok(Self { options, for_loop: for_loop.clone() }),
            other => refuse(
                other.and_then(|expr| expr.to_token_stream().into_iter().next()),
                "`batch!` takes a `for` loop, whose iterations are known before it starts; write `for i in a..b { .. }`",
            ),
        }
    }
}
