//! Refusals that a misspelt name may be the cause of.
//!
//! `y[j] = ..` is a write to one element if `j` is a variable, and a typo if it is none. Only rustc knows which. So the
//! refusal becomes an unmet bound on the type of `j`, and rustc says nothing about the type of a name that it cannot find.

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::quote_spanned;
use syn::ExprForLoop;

use super::plain;
use crate::emit::sharing::escaped;
use crate::nest::algebra::{Algebra, Written};
use crate::nest::places::writes;
use crate::parse::header::Header;
use crate::parse::{Arguments, Call};
use crate::scan::{Body, KnownLocals, Mark, MarkId, Mode, Step, scan};
use crate::syntax::{code, on_behalf_of};

/// The plain loop with an error in it, if some name has to exist for that error to be true.
pub fn unless_misspelt(
    arguments: &Arguments,
    known: &KnownLocals,
    error: &syn::Error,
) -> Option<TokenStream> {
    let mut call = Call::new(arguments).ok()?;
    call.options.collapse = None;
    let (header, block) = Header::new(&call).ok()?;
    let body = scan(&header, &call.options, block, known).ok()?;
    let suspects = suspects(&body, known);
    let (first, names) =
        (*suspects.first()?, Vec::from_iter(suspects.iter().map(|&id| &body.place(id).root)));

    let spans = Vec::from_iter(error.to_compile_error().into_iter().map(|token| on_behalf_of(token.span())));
    let mut values = Group::new(Delimiter::Parenthesis, code!(#(&#names,)*));
    values.set_span(*spans.last()?);
    let (message, values) = (escaped(&error.to_string()), quote_spanned!(*spans.first()?=> &#values));
    // In the scope of the use, so that rustc's two reports of an unknown name are the same, and become one.
    let name = names[0];
    let checked = code!({
        {
            #[diagnostic::on_unimplemented(message = #message, label = "this keeps the loop from being split")]
            trait VariesWithTheLoop {}
            #[diagnostic::do_not_recommend]
            impl VariesWithTheLoop for () {}
            fn split_between_threads(_: impl VariesWithTheLoop) {}
            split_between_threads(#values);
        }
        #name
    });
    let block = body.resolve(&body.block, &|id| (id == first).then(|| checked.clone()));
    let (scratch, ExprForLoop { label, for_token, pat, expr, .. }) =
        (plain::scratch(&call.options), &call.for_loop);
    Some(code!({ #scratch #label #for_token #pat in #expr #block }))
}

/// The uses of captured names in the indices of writes that no counter enters. `#[batch]` knows which names exist.
fn suspects(body: &Body, known: &KnownLocals) -> Vec<MarkId> {
    let (algebra, mut found) = (Algebra::new(body, Written::default()), Vec::new());
    let changed = Vec::from_iter(body.uses().map(|(_, place)| place).filter(|place| writes(body, place, 0)));
    for write in &changed {
        let indices = write
            .steps
            .iter()
            .filter_map(|step| if let Step::Index(index, _) = step { Some(index) } else { None });
        let indices = code!(#(#indices)*);
        let dependence = algebra.dependence(&indices);
        if dependence.counters.is_empty() && !dependence.unknown {
            found.extend(body.marks_within(indices));
        }
    }
    found.retain(|&id| {
        matches!(&body.marks[id], Mark::Use(place) if place.can_hoist
            && place.mode == Mode::Read
            && place.steps.is_empty()
            && !known.contains(&place.name)
            && changed.iter().all(|write| write.name != place.name))
    });
    found
}
