//! Hoisting the places that the loop only reads.

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

use super::algebra::Algebra;
use super::places::{Occurrence, SharedUse};
use super::polynomial::Polynomial;
use crate::header::Header;
use crate::scan::{Access, Step, Use};
use crate::syntax::spelling;

/// Offsets from the counter up to this far apart are checked once for the whole loop.
const WIDEST_SWEEP: i64 = 4;
/// And so are this many other indices of one array.
const MOST_AFFINE: usize = 9;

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
    /// The other affine indices at which every iteration reads, all in the counters of one group.
    pub affine: Vec<AffineIndex>,
    pub occurrences: Vec<Occurrence>,
}

#[derive(PartialEq)]
pub struct AffineIndex {
    pub group: usize,
    /// For each counter of the group.
    pub strides: Vec<Polynomial>,
    pub offset: Polynomial,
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
                affine: Vec::new(),
                occurrences: Vec::new(),
            });
            reads.len() - 1
        });
        reads[number].occurrences.push(Occurrence { id: *id, taken: end });
        if is_indexed && let Some(index) = affine_index(algebra, header, place, end) {
            reads[number].note(index, header);
        }
    }
    reads
}

impl Read {
    fn note(&mut self, index: AffineIndex, header: &Header) {
        let is_unit = header.groups[index.group].rank == 1 && index.strides[0].literal() == Some(1);
        if let Some(offset) = index.offset.literal().filter(|_| is_unit) {
            let sweep = self.sweep.get_or_insert((index.group, offset, offset));
            let (low, high) = (sweep.1.min(offset), sweep.2.max(offset));
            if sweep.0 == index.group && high - low <= WIDEST_SWEEP {
                *sweep = (index.group, low, high);
                return;
            }
        }
        let fits = self.affine.iter().all(|other| other.group == index.group && *other != index);
        if fits && self.affine.len() < MOST_AFFINE {
            self.affine.push(index);
        }
    }
}

/// An unconditional `x[i * w + j + 1]`, as strides of one group's counters and an offset.
fn affine_index(algebra: &mut Algebra<'_>, header: &Header, place: &Use, at: usize) -> Option<AffineIndex> {
    let Some(Step::Index(index, _)) = place.steps.get(at).filter(|_| !place.guard.is_conditional) else {
        return None;
    };
    let mut offset = algebra.polynomial(index, place.guard);
    let group = algebra.dependence_of(&offset).counters.first()?.0;
    let mut strides = Vec::new();
    for axis in 0..header.groups[group].rank {
        let stride;
        (stride, offset) = offset.split(algebra.counter((group, axis)).atoms().next()?);
        strides.push(stride);
    }
    // A single name from a header that is not written as a range may be data.
    let is_counted = strides.len() > 1 || !header.groups[group].is_presumed;
    (is_counted && algebra.is_invariant(&offset)).then_some(AffineIndex { group, strides, offset })
}
