//! The exits of a body, in each stage. The later stage takes its own; the others store theirs for it to take in turn.
//!
//! ```text
//! f(x)?      stored:  match ask(f(x)) { Ok(v) => v, Err(e) => { slot = Some(e); return } }
//!            taken:   if let Some(e) = slot { match e? {} }
//! ```

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};

use super::request::Request;
use crate::emit::exits::{Peeled, peel};
use crate::front::mentions::exit_named;
use crate::scan::{Exit, ExitKind};
use crate::syntax::{code, invented, on_behalf_of, parenthesised};

pub fn is_question(exit: &Exit) -> bool {
    matches!(exit.kind, ExitKind::Question(_))
}

/// Replaces each named exit, given the tokens of its value. Inner ones come first.
fn replace(
    request: &Request,
    tokens: TokenStream,
    by: &mut dyn FnMut(&Exit, TokenStream) -> TokenStream,
) -> TokenStream {
    let (mut output, mut exit) = (TokenStream::new(), None);
    for token in tokens {
        match (token, exit.take()) {
            (TokenTree::Group(value), Some(exit)) => {
                let value = replace(request, value.stream(), by);
                output.extend(by(exit, value));
            }
            (TokenTree::Group(group), None) => {
                let has_exit = crate::syntax::idents(&group).iter().any(|word| exit_named(word).is_some());
                // A group that is rebuilt forgets that it was a macro's argument.
                let mut rebuilt = if has_exit {
                    Group::new(group.delimiter(), replace(request, group.stream(), by))
                } else {
                    group.clone()
                };
                if has_exit {
                    rebuilt.set_span(group.span());
                }
                output.extend([TokenTree::Group(rebuilt)]);
            }
            (TokenTree::Ident(name), _) if exit_named(&name).is_some() => {
                exit = exit_named(&name).and_then(|id| request.exit(id));
            }
            (token, _) => output.extend([token]),
        }
    }
    output
}

/// An exit that is taken where it stands, with the labels that `continue` and `break` get.
fn taken(exit: &Exit, value: TokenStream, [next, end]: &[TokenStream; 2]) -> TokenStream {
    match &exit.kind {
        ExitKind::Continue => quote_spanned!(exit.span=> continue #next),
        ExitKind::Break => quote_spanned!(exit.span=> break #end),
        ExitKind::Jump { keyword, label, .. } => quote!(#keyword #label #value),
        ExitKind::Return(_) => quote_spanned!(exit.span=> return #value),
        ExitKind::Question(_) => quote_spanned!(exit.span=> #value?),
    }
}

/// Code as the user wrote it.
pub fn as_written(request: &Request, tokens: impl ToTokens) -> TokenStream {
    replace(request, tokens.into_token_stream(), &mut |exit, value| taken(exit, value, &[code!(), code!()]))
}

/// Code of the later stage.
pub fn in_later_stage(request: &Request, tokens: impl ToTokens) -> TokenStream {
    let labels = [code!('__later), code!('__waves)];
    replace(request, tokens.into_token_stream(), &mut |exit, value| {
        parenthesised(taken(exit, value, &labels), exit.span)
    })
}

/// The exits of a stage that runs in a closure.
#[derive(Default)]
pub struct Stored {
    /// Statements before the closure, which give the values their types.
    pub ties: TokenStream,
    /// For each exit, what takes it, given its `__carried`.
    pub actions: Vec<TokenStream>,
}

impl Stored {
    /// `skip` is what `continue` becomes, and `store` keeps the value of the exit with some number and leaves.
    pub fn rewrite(
        &mut self,
        request: &Request,
        tokens: TokenStream,
        (stage, skip): (&str, TokenStream),
        store: impl Fn(usize, TokenStream) -> TokenStream,
    ) -> TokenStream {
        replace(request, tokens, &mut |exit, value| {
            let (number, span) = (self.actions.len(), on_behalf_of(exit.span));
            let (rewritten, action) = match (&exit.kind, syn::parse2(value.clone())) {
                (ExitKind::Continue, _) => return parenthesised(&skip, span),
                (ExitKind::Question(_), _) => {
                    let leave = store(number, quote_spanned!(span=> __failure));
                    let asked = quote_spanned!(span=> match __batch::ask(#value) {
                        __batch::Ok(__value) => __value,
                        __batch::Err(__failure) => #leave,
                    });
                    (asked, quote_spanned!(span=> match __carried? {}))
                }
                (ExitKind::Return(_), Ok(value)) => {
                    let Peeled { carried, rebuilt, is_determined } = peel(&value);
                    let (slot, action): (Ident, _) =
                        (invented(format!("__{stage}_type{number}")), quote_spanned!(span=> return #rebuilt));
                    self.ties.extend(code!(let #slot = __batch::Last::new();));
                    self.ties.extend(
                        is_determined.then(|| code!(if false { let __carried = #slot.conjure(); #action; })),
                    );
                    (store(number, quote_spanned!(span=> __batch::carried(#slot, #carried))), action)
                }
                (_, Ok(value)) => {
                    let value: syn::Expr = value;
                    (
                        store(number, value.into_token_stream()),
                        taken(exit, code!(__carried), &[code!(), code!()]),
                    )
                }
                (_, Err(_)) => (store(number, code!(())), taken(exit, code!(), &[code!(), code!('__waves)])),
            };
            self.actions.push(action);
            parenthesised(rewritten, span)
        })
    }
}
