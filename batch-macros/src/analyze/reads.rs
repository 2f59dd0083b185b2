//! Hoisting the places that the loop only reads.

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

use super::algebra::{Algebra, Atom};
use super::places::{Occurrence, SharedUse};
use crate::header::Header;
use crate::scan::{Access, Step, Use};
use crate::syntax::spelling;

/// Offsets from the counter up to this far apart are checked once for the whole loop.
const WIDEST_SWEEP: i64 = 4;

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
    /// The counter's group and the offsets from it, at which every iteration reads.
    pub sweep: Option<(usize, i64, i64)>,
    pub occurrences: Vec<Occurrence>,
}

pub fn hoist(algebra: &mut Algebra<'_>, header: &Header, shared: Vec<SharedUse>) -> Vec<Read> {
    let body = algebra.body;
    let (mut reads, mut numbers) = (Vec::<Read>::new(), HashMap::new());
    // A name that is only ever called or passed on may be a generic function, with another type at each use.
    let is_value = |each: &&SharedUse| body.place(each.occurrence.id).access != Access::Passed;
    let values: std::collections::HashSet<_> =
        shared.iter().filter(is_value).map(|each| &body.place(each.occurrence.id).name).collect();
    let mut firsts = HashMap::new();
    for SharedUse { occurrence: Occurrence { id, taken }, base } in &shared {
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
        let identity = (place.name.clone(), hoisted.to_string());
        let key = (identity.clone(), is_indexed, has_axes, (!values.contains(&place.name)).then_some(*id));
        let number = *numbers.entry(key).or_insert_with(|| {
            reads.push(Read {
                place: hoisted,
                name: spelling(body.source(place.prefix(end))),
                span: place.root.span(),
                is_indexed,
                has_axes,
                same_as: Some(*firsts.entry(identity).or_insert(reads.len()))
                    .filter(|&first| first < reads.len()),
                sweep: None,
                occurrences: Vec::new(),
            });
            reads.len() - 1
        });
        reads[number].occurrences.push(Occurrence { id: *id, taken: end });
        if let Some((group, offset)) = swept_at(algebra, header, place, end).filter(|_| is_indexed) {
            let sweep = reads[number].sweep.get_or_insert((group, offset, offset));
            let (low, high) = (sweep.1.min(offset), sweep.2.max(offset));
            if sweep.0 == group && high - low <= WIDEST_SWEEP {
                *sweep = (group, low, high);
            }
        }
    }
    reads
}

/// The group and offset of an unconditional `x[i + 1]`.
fn swept_at(algebra: &mut Algebra<'_>, header: &Header, place: &Use, at: usize) -> Option<(usize, i64)> {
    let Some(Step::Index(index, _)) = place.steps.get(at).filter(|_| !place.guard.is_conditional) else {
        return None;
    };
    let index = algebra.polynomial(index, place.guard);
    let atom = index.atoms().next()?;
    let Atom::Counter((group, _)) = algebra.atoms[atom] else { return None };
    let (stride, offset) = index.split(atom);
    let is_range = header.groups[group].rank == 1 && !header.groups[group].is_presumed;
    (is_range && stride.literal() == Some(1)).then_some((group, offset.literal()?))
}
