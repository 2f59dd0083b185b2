//! The option `device` among the others.

use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::{Attribute, Expr, Meta, Result};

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
    const GATHER: &str = "loop over the elements that are written, and gather into each";
    let locals = options
        .locals
        .iter()
        .map(|local| (local.name.to_token_stream(), "local", "declare a fixed array inside the loop"));
    let states = options.states.iter().map(|state| {
        (state.name.to_token_stream(), "state", "keep one state for each iteration in a device array")
    });
    let declared = options.declared.iter().filter_map(|declared| {
        let (option, remedy) = match declared.usage {
            Usage::Reduce { .. } => ("reduce", "use `+=`, `*=`, `&=`, `|=`, `^=`, `min` or `max`"),
            Usage::Accumulate => ("accumulate", GATHER),
            Usage::Scatter => ("scatter", GATHER),
            Usage::Mutate => return None,
        };
        Some((declared.place.to_token_stream(), option, remedy))
    });
    locals.chain(states).chain(declared).next().map_or(Ok(()), |(place, option, remedy)| {
        refuse(place, format!("`{option}` cannot be combined with `device`; {remedy}"))
    })
}
