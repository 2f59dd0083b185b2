//! Having rustc prove that no stage changes a variable that another uses, unless it is ordered.
//!
//! A method or a macro may change a variable without showing it. So each that two stages use is borrowed, in dead
//! code, through the whole wave. One that the first and the later stage use must also be `Sync`.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::request::Request;
use super::stages::Stages;
use super::tree::Uses;
use crate::front::mentions::{How, Mention, Mentions};
use crate::syntax::methods::Role;
use crate::syntax::path::Path;
use crate::syntax::{code, on_behalf_of};

/// The statements before a wave, and those after it.
pub fn guards(request: &Request, stages: &Stages<'_>) -> (TokenStream, TokenStream) {
    let [first, later] =
        [&stages.first, &stages.later].map(|uses| Vec::from_iter(uses.iter().flat_map(captured)));
    let parallel = Vec::from_iter(stages.parallel.iter().flat_map(|(_, uses)| captured(uses)));
    // The plain loop evaluates these at other times.
    let bounds =
        request.inner_axes().iter().chain(request.call.options.locals.iter().map(|local| &local.value));
    let bounds = bounds.flat_map(|value| Mentions::of_expression(value).variables);
    let is_array = |mention: &Mention| request.arrays.iter().any(|array| array.overlaps(&mention.path));
    let bounds = Vec::from_iter(bounds.filter(|mention| !is_array(mention)));
    let in_order = [&first[..], &later[..]].concat();
    let mut shared = [common(&parallel, &in_order), common(&Vec::from_iter(&bounds), &in_order)].concat();
    if stages.later.iter().any(|uses| uses.mentions.has_opaque_macro) {
        shared.extend(&parallel);
    }
    let on_caller = common(&first, &later);
    shared.extend(&on_caller);
    let (mut seen, mut before, mut after) = (Vec::<&Path>::new(), TokenStream::new(), TokenStream::new());
    for Mention { path, .. } in shared.into_iter().filter(|mention| may_be_variable(mention)) {
        if !seen.contains(&path) {
            let span = path.root().span();
            let name = Ident::new(&format!("__shared{}", seen.len()), on_behalf_of(span));
            let borrow = quote_spanned!(span=> &#path);
            before.extend(code!(let #name = if false { __batch::Some(#borrow) } else { __batch::None };));
            after.extend(code!(__batch::shared_unless_ordered(&#name);));
            if on_caller.iter().any(|mention| mention.path == *path)
                && !parallel.iter().any(|mention| path.may_be_within(&mention.path))
            {
                after.extend(quote_spanned!(on_behalf_of(span)=> __waves.unchanged(#name);));
            }
            seen.push(path);
        }
    }
    (before, after)
}

/// Of each two mentions that may overlap, the inner one.
fn common<'m>(ours: &[&'m Mention], theirs: &[&'m Mention]) -> Vec<&'m Mention> {
    let mut shared = Vec::new();
    for (&one, &other) in ours.iter().flat_map(|one| theirs.iter().map(move |other| (one, other))) {
        shared.extend(one.path.may_be_within(&other.path).then_some(one));
        shared.extend(other.path.may_be_within(&one.path).then_some(other));
    }
    shared
}

fn captured(uses: &Uses) -> &[Mention] {
    &uses.captured
}

/// A function or a variant may be generic, and have no type by itself.
fn may_be_variable(Mention { path, how }: &Mention) -> bool {
    match how {
        How::Hidden => false,
        How::Called => !path.fields.is_empty(),
        How::Value | How::Shared => !Role::Generic.has(&path.name.text),
        How::Unknown | How::Suspect | How::Changed => true,
    }
}
