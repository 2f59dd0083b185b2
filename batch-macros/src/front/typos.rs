//! Refusals that a misspelt name may be the cause of.
//!
//! `y[j] = ..` is a write to one element if `j` is a variable, and a typo if it is none. Only rustc knows which. So the
//! refusal becomes an unmet bound on the type of `j`, and rustc says nothing about the type of a name that it cannot find.

use proc_macro2::{Delimiter, Group, Ident, TokenStream};
use quote::quote_spanned;

use crate::emit::sharing::escaped;
use crate::nest::algebra::{Algebra, Written};
use crate::nest::places::writes;
use crate::parse::header::Header;
use crate::parse::{Arguments, Call};
use crate::scan::{KnownLocals, Mark, Mode, Step, scan};
use crate::syntax::{code, on_behalf_of};

/// The code that reports an error, if some name has to exist for it to be true.
pub fn unless_misspelt(
    arguments: &Arguments,
    known: &KnownLocals,
    error: &syn::Error,
) -> Option<TokenStream> {
    let names = suspects(arguments, known).filter(|names| !names.is_empty())?;
    let spans = Vec::from_iter(error.to_compile_error().into_iter().map(|token| on_behalf_of(token.span())));
    let mut values = Group::new(Delimiter::Parenthesis, code!(#(&#names,)*));
    values.set_span(*spans.last()?);
    let (message, values) = (escaped(&error.to_string()), quote_spanned!(*spans.first()?=> &#values));
    Some(code!({
        #[diagnostic::on_unimplemented(message = #message, label = "this keeps the loop from being split")]
        trait VariesWithTheLoop {}
        #[diagnostic::do_not_recommend]
        impl VariesWithTheLoop for () {}
        fn split(_: impl VariesWithTheLoop) {}
        split(#values)
    }))
}

/// The captured names in the indices of writes that no counter enters.
fn suspects(arguments: &Arguments, known: &KnownLocals) -> Option<Vec<Ident>> {
    let call = Call::new(arguments).ok()?;
    let (header, block) = Header::new(&call).ok()?;
    let body = scan(&header, &call.options, block, known).ok()?;
    let algebra = Algebra::new(&body, Written::default());
    let mut names = Vec::new();
    for (_, write) in body.uses().filter(|(_, place)| writes(&body, place, 0)) {
        let indices = write
            .steps
            .iter()
            .filter_map(|step| if let Step::Index(index, _) = step { Some(index) } else { None });
        let indices = code!(#(#indices)*);
        if !algebra.dependence(&indices).counters.is_empty() {
            continue;
        }
        let marks = algebra.replay(&indices).marks.into_iter();
        names.extend(marks.filter_map(|id| match &body.marks[id] {
            Mark::Use(place) if place.can_hoist && place.mode == Mode::Read && place.steps.is_empty() => {
                Some(place.root.clone())
            }
            _ => None,
        }));
    }
    // An assigned name may have no value yet, and one that `#[batch]` has seen exists.
    let count = |name: &Ident| {
        body.uses().filter(|(_, place)| place.root == *name && place.mode != Mode::Read).count()
    };
    names.retain(|name| count(name) == 0 && !known.contains(&crate::syntax::Name::of(name)));
    Some(names)
}
