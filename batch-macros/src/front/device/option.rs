//! The option `device` among the others.

use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::{Attribute, Error, Expr, Meta, Result};

use crate::front::attribute::is_mark;
use crate::parse::options::Usage;
use crate::parse::{Arguments, Options};
use crate::syntax::{bare, lone_ident, refuse};

/// Known before the options are checked, since it changes the type of the call.
pub fn is_asked(arguments: &Arguments) -> bool {
    arguments.options.iter().any(|option| {
        matches!(bare(option), Expr::Assign(assign) if lone_ident(&assign.left).is_some_and(|name| name == "device"))
    })
}

/// Whether an attribute is `#[batch(..)]` with the option.
pub fn mark_has_device(attribute: &Attribute) -> bool {
    let Meta::List(list) = &attribute.meta else { return false };
    let tokens: Vec<TokenTree> = list.tokens.clone().into_iter().collect();
    let mut options =
        tokens.split(|token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ','));
    is_mark(attribute)
        && options.any(|option| matches!(option.first(), Some(TokenTree::Ident(name)) if name == "device"))
}

pub fn refuse_cpu_options(options: &Options) -> Result<()> {
    let states = options.states.iter().map(|state| {
        (state.name.to_token_stream(), "state", "keep one state for each iteration in a device array")
    });
    let reduced = options.declared.iter().filter(|declared| matches!(declared.usage, Usage::Reduce { .. }));
    let reduced = reduced.map(|declared| {
        (declared.place.to_token_stream(), "reduce", "use `+=`, `*=`, `&=`, `|=`, `^=`, `min` or `max`")
    });
    states.chain(reduced).next().map_or(Ok(()), |(place, option, remedy)| {
        refuse(place, format!("`{option}` cannot be combined with `device`; {remedy}"))
    })
}

/// An error of the ordinary expansion, without the remedies that a device would refuse in turn.
pub fn for_a_device(error: Error) -> Error {
    let is_refused = |advice: &str| {
        ["`ordered(", "`reduce(", "`state(", "Vec::new()"].iter().any(|words| advice.contains(words))
    };
    let message = error.to_string();
    let Some((fault, remedies)) = message.split_once("; ").filter(|(_, remedies)| is_refused(remedies))
    else {
        return error;
    };
    let kept = remedies.split("; ").map(|remedy| {
        Vec::from_iter(remedy.split(", or ").filter(|advice| !is_refused(advice))).join(", or ")
    });
    let kept = Vec::from_iter(kept.filter(|remedy| !remedy.is_empty())).join("; ");
    let remedy = if kept.is_empty() { "use it before or after the loop" } else { &kept };
    Error::new_spanned(error.into_compile_error(), format!("{fault}; {remedy}"))
}
