//! Hoisting the places that the loop only reads.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;

use crate::nest::places::{Occurrence, SharedUse};
use crate::scan::{Body, Mode, Step, Use};
use crate::syntax::methods::Role;
use crate::syntax::path::Path;
use crate::syntax::{idents, spelling};

/// One argument that is passed by shared reference.
pub struct Read {
    pub place: TokenStream,
    pub name: String,
    pub span: Span,
    /// Whether these uses all index it, so that it can be passed as a slice.
    pub is_indexed: bool,
    /// Whether the index is an array, as in `x[[i, j]]`, which no slice takes.
    pub has_axes: bool,
    /// An earlier argument that is the same place.
    pub same_as: Option<usize>,
    pub occurrences: Vec<Occurrence>,
    /// If all its uses are under conditions, the places on the way to it. One may be a pointer whose `deref` has effects.
    pub pointers: Vec<TokenStream>,
    /// If every use of the place would go through it, were it an `Rc`. Only its first argument has this.
    pub through: Option<Through>,
}

#[derive(Default)]
pub struct Through {
    /// Whether some use dereferences it in so many words, or lends it to a call.
    pub needs_pointer: bool,
    /// The methods that are called on it.
    pub methods: Vec<Ident>,
}

pub fn hoist(body: &Body, shared: &[SharedUse], changed: &[Path]) -> Vec<Read> {
    let (mut reads, mut numbers) = (Vec::<Read>::new(), HashMap::new());
    // A name that is only ever called or passed on may be a generic function, with another type at each use.
    let is_value = |each: &&SharedUse| body.place(each.occurrence.id).mode != Mode::Passed;
    let values: std::collections::HashSet<_> =
        shared.iter().filter(is_value).map(|each| &body.place(each.occurrence.id).name).collect();
    let mut firsts = HashMap::new();
    let places = shared.iter().map(|each| body.place(each.occurrence.id));
    let reached: std::collections::HashSet<Path> =
        places.filter(|place| !place.guard.is_conditional).map(|place| place.path(..)).collect();
    for SharedUse { occurrence: Occurrence { id, taken }, base } in shared {
        let place = body.place(*id);
        if !place.can_hoist && base.is_none() {
            continue;
        }
        let first_index = place.next_index(*taken);
        let derefs = place.steps[*taken..first_index]
            .iter()
            .rev()
            .take_while(|step| matches!(step, Step::Deref(_)))
            .count();
        let end = first_index - derefs;
        let start = base.as_ref().map_or_else(|| place.root.to_token_stream(), |base| quote!((*#base)));
        let hoisted = Use::extend(start, &place.steps[*taken..end]);
        let has_axes =
            matches!(place.steps.get(end), Some(Step::Index(at, _)) if matches!(**at, syn::Expr::Array(_)));
        let is_indexed = end < place.steps.len() && derefs == 0;
        let identity = (place.name.clone(), body.identity(&hoisted));
        let key = (identity.clone(), is_indexed, has_axes, (!values.contains(&place.name)).then_some(*id));
        let is_deferrable = base.is_none()
            && !reached.contains(&place.path(..))
            && !changed.iter().any(|path| path.name == place.name);
        let number = *numbers.entry(key).or_insert_with(|| {
            reads.push(Read {
                place: hoisted,
                name: spelling(body.source(place.prefix(end))),
                span: place.root.span(),
                is_indexed,
                has_axes,
                same_as: Some(*firsts.entry(identity).or_insert(reads.len()))
                    .filter(|&first| first < reads.len()),
                occurrences: Vec::new(),
                pointers: (0..end).filter(|_| is_deferrable).map(|steps| place.prefix(steps)).collect(),
                through: None,
            });
            reads.len() - 1
        });
        reads[number].occurrences.push(Occurrence { id: *id, taken: end });
    }
    // `Rc::clone(&x)` needs the pointer itself, and is best told that it cannot be shared. So does `size_of_val(&x)`.
    let needs_pointer =
        |word: &syn::Ident| word == "Rc" || word == "Ref" || word.to_string().ends_with("_of_val");
    let may_lend = !body.flow.lent.is_empty() && !idents(body.source(&body.block)).iter().any(needs_pointer);
    let mut uses = vec![Vec::new(); reads.len()];
    for (number, read) in reads.iter().enumerate() {
        uses[read.same_as.unwrap_or(number)].extend(&read.occurrences);
    }
    for (read, uses) in reads.iter_mut().zip(uses).filter(|(read, _)| read.same_as.is_none()) {
        read.through = through(body, &uses, may_lend);
    }
    reads
}

fn through(body: &Body, uses: &[Occurrence], may_lend: bool) -> Option<Through> {
    let mut through = Through::default();
    for each in uses {
        let place = body.place(each.id);
        match (place.steps.get(each.taken), place.mode) {
            (Some(step), _) => through.needs_pointer |= matches!(step, Step::Deref(_)),
            (None, Mode::Receiver(call)) => {
                let method =
                    Some(&body.call(call).call.method).filter(|method| !Role::OfPointers.has(method))?;
                if !through.methods.iter().any(|known| known.unraw() == method.unraw()) {
                    through.methods.push(method.clone());
                }
            }
            (None, _) if may_lend && body.flow.lent.contains(&each.id) => through.needs_pointer = true,
            (None, _) => return None,
        }
    }
    Some(through)
}
