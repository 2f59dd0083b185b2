//! Having rustc prove that no stage changes a variable that another uses, unless it is ordered.
//!
//! A method or a macro may change a variable without showing it. So each that two stages use is borrowed, in dead
//! code, through the whole wave.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;

use super::stages::Stages;
use super::tree::Uses;
use crate::front::mentions::{How, Mention};
use crate::syntax::code;
use crate::syntax::path::Path;

/// The statements before a wave, and those after it.
pub fn guards(stages: &Stages<'_>) -> (TokenStream, TokenStream) {
    let [first, later] =
        [&stages.first, &stages.later].map(|uses| Vec::from_iter(uses.iter().flat_map(captured)));
    let parallel = Vec::from_iter(stages.parallel.iter().flat_map(|(_, uses)| captured(uses)));
    let mut shared: Vec<&Mention> = Vec::new();
    for (ours, theirs) in [(&parallel, &first), (&parallel, &later), (&first, &later)] {
        for (&one, &other) in ours.iter().flat_map(|one| theirs.iter().map(move |other| (one, other))) {
            shared.extend(one.path.may_be_within(&other.path).then_some(one));
            shared.extend(other.path.may_be_within(&one.path).then_some(other));
        }
    }
    if stages.later.iter().any(|uses| uses.mentions.has_opaque_macro) {
        shared.extend(&parallel);
    }
    let (mut seen, mut before, mut after) = (Vec::<&Path>::new(), TokenStream::new(), TokenStream::new());
    for Mention { path, .. } in shared.into_iter().filter(|mention| may_be_variable(mention)) {
        if !seen.contains(&path) {
            let span = path.root().span();
            let name = Ident::new(&format!("__shared{}", seen.len()), crate::syntax::on_behalf_of(span));
            let borrow = quote_spanned!(span=> &#path);
            before.extend(code!(let #name = if false { __batch::Some(#borrow) } else { __batch::None };));
            after.extend(code!(__batch::shared_unless_ordered(&#name);));
            seen.push(path);
        }
    }
    (before, after)
}

fn captured(uses: &Uses) -> &[Mention] {
    &uses.captured
}

/// A function or a variant may be generic, and have no type by itself.
fn may_be_variable(Mention { path, how }: &Mention) -> bool {
    let text = &path.name.text;
    let is_constant = text.len() > 1 && text.starts_with(char::is_uppercase) && path.fields.is_empty();
    match how {
        How::Hidden => false,
        How::Called => !path.fields.is_empty(),
        How::Value | How::Shared => !is_constant,
        How::Unknown | How::Suspect | How::Changed => true,
    }
}
