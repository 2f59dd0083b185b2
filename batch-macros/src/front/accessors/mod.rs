//! Method calls on a written array that stand for indexed accesses, and reads of its other fields.
//!
//! ```text
//! img.put_pixel(x, y, p)      becomes      if img_itself.is_adapted() { img[(x, y)] = p } else { img.put_pixel(x, y, p) }
//! ```
//!
//! The body is rewritten, and goes through the pipeline as any other. The receiver's type picks the branch, so a
//! method of the user's is still called. `calls` has what each method stands for, and `fields` finds the fields.

mod calls;
mod fields;

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use syn::Block;

use crate::nest::Nest;
use crate::nest::places::writes;
use crate::parse::header::Header;
use crate::parse::options::Usage;
use crate::parse::{Call, Options};
use crate::plan::Plan;
use crate::plan::adapted::{Adaptations, Adapted};
use crate::scan::{Body, KnownLocals, MarkId, Mode, Step, Use, scan};
use crate::syntax::path::Path;
use crate::syntax::{invented, spelling};
use calls::{Accessor, Spelt};

/// Each place that may be an array costs a pass through the pipeline, so only this many are tried.
const MOST_DOUBTFUL: usize = 8;

/// A place with calls that may be accesses.
struct Candidate {
    adapted: Adapted,
    calls: Vec<(MarkId, Accessor)>,
    /// Where brackets only read it. They too are left to the receiver, if it is no array.
    reads: Vec<MarkId>,
}

/// A loop's plan, with as many of its calls taken for accesses as it allows.
pub fn planned<R>(call: &Call, known: &KnownLocals, finish: &impl Fn(&Plan<'_>) -> R) -> syn::Result<R> {
    let (header, block) = Header::new(call)?;
    let (options, body) = (&call.options, scan(&header, &call.options, block, known)?);
    let (mut taken, doubtful): (Vec<_>, Vec<_>) =
        candidates(&body, options).into_iter().partition(|each| each.adapted.is_certain);
    let pipeline = Pipeline { header: &header, options, known, body: &body };
    for candidate in doubtful.into_iter().take(MOST_DOUBTFUL) {
        taken.push(candidate);
        if !matches!(pipeline.rewritten(&taken, Spelt::ForRustc, &|_| ()), Ok(Some(()))) {
            taken.pop();
        }
    }
    match pipeline.rewritten(&taken, Spelt::ForRustc, finish) {
        Ok(Some(result)) => Ok(result),
        Ok(None) => Ok(finish(&Plan::new(Nest::new(&header, &body, options)?)?)),
        Err(error) => Err(pipeline.rewritten(&taken, Spelt::ForPeople, &|_| ()).err().unwrap_or(error)),
    }
}

struct Pipeline<'a> {
    header: &'a Header,
    options: &'a Options,
    known: &'a KnownLocals,
    body: &'a Body,
}

impl Pipeline<'_> {
    /// The plan of the rewritten body, unless nothing is rewritten or the result does not suit.
    fn rewritten<R>(
        &self,
        candidates: &[Candidate],
        spelt: Spelt,
        finish: &impl Fn(&Plan<'_>) -> R,
    ) -> syn::Result<Option<R>> {
        let mut rewrites: HashMap<MarkId, TokenStream> = HashMap::new();
        let arrays = candidates.iter().map(|each| each.adapted.clone()).collect();
        let adaptations = Adaptations { arrays, fields: fields::copy(self.body, &mut rewrites) };
        for Candidate { adapted, calls, reads } in candidates {
            let call = |(id, accessor): &(MarkId, Accessor)| {
                (*id, accessor.rewrite(&self.body.call(*id).call, self.body, adapted, spelt))
            };
            rewrites.extend(calls.iter().map(call));
            rewrites.extend(reads.iter().map(|&id| (id, calls::read(self.body.place(id), adapted))));
        }
        if rewrites.is_empty() {
            return Ok(None);
        }
        let Ok(block) =
            syn::parse2::<Block>(self.body.resolve(&self.body.block, &|id| rewrites.get(&id).cloned()))
        else {
            return Ok(None);
        };
        let body = scan(self.header, self.options, block, self.known)?;
        let mut plan = Plan::new(Nest::new(self.header, &body, self.options)?)?;
        let suits = adaptations.suit(&plan);
        adaptations.loosen_keys(&mut plan);
        plan.adaptations = adaptations;
        Ok(suits.then(|| finish(&plan)))
    }
}

/// A variable of ours, with a name that says what it is for in rustc's messages.
fn named_after(path: &Path, role: &str, number: usize) -> Ident {
    let stem = spelling(path).to_lowercase().replace("r#", "").replace('.', "_");
    let number = if number == 0 { String::new() } else { number.to_string() };
    invented(format!("{}_{role}{number}", if stem.is_ascii() { &stem } else { "array" }))
}

/// The places that the loop writes, or would if their calls are accesses.
fn candidates(body: &Body, options: &Options) -> Vec<Candidate> {
    let mut found: Vec<Candidate> = Vec::new();
    for (_, place) in body.uses().filter(|(_, place)| !place.is_indexed()) {
        let Mode::Receiver(id) = place.mode else { continue };
        let call = &body.call(id).call;
        let Some(accessor) = Accessor::of(call, body) else { continue };
        let (path, place) = (place.path(..), place.prefix(place.steps.len()));
        let at = found.iter().position(|each| each.adapted.path == path).unwrap_or(found.len());
        if at == found.len() {
            let (handle, place) = (named_after(&path, "itself", at), place.clone());
            let adapted =
                Adapted { path, place, handle, methods: Vec::new(), is_certain: false, is_padded: true };
            found.push(Candidate { adapted, calls: Vec::new(), reads: Vec::new() });
        }
        // `(*y).swap` may find another method than `y.swap` does.
        if spelling(&found[at].adapted.place) == spelling(&place) {
            found[at].adapted.methods.push(call.method.clone());
            found[at].calls.push((id, accessor));
        }
    }
    found.retain_mut(|candidate| candidate.settle(body, options));
    found
}

impl Candidate {
    /// Looks at the place's other uses. Returns whether the loop may write it.
    fn settle(&mut self, body: &Body, options: &Options) -> bool {
        let Self { adapted, calls, reads } = self;
        let indexed: Vec<(MarkId, &Use)> =
            body.uses().filter(|(_, place)| place.is_indexed() && place.path(..) == adapted.path).collect();
        let is_declared = options.declared.iter().any(|option| {
            matches!(option.usage, Usage::Scatter | Usage::Mutate)
                && Path::of(&option.place).as_ref() == Some(&adapted.path)
        });
        let index = |place: &Use| match &place.steps[place.next_index(0)] {
            Step::Index(index, _) => body.through_lets(index).clone(),
            _ => syn::Expr::PLACEHOLDER,
        };
        let is_written = is_declared || indexed.iter().any(|(_, place)| writes(body, place, 0));
        let has_ranges = indexed.iter().any(|(_, place)| matches!(index(place), syn::Expr::Range(_)));
        adapted.is_certain = is_written || has_ranges;
        if !adapted.is_certain {
            reads.extend(indexed.iter().map(|(id, _)| id));
        }
        let of_calls = calls.iter().find_map(|(id, accessor)| accessor.rank(&body.call(*id).call, body));
        let rank = of_calls.or_else(|| indexed.first().map(|(_, place)| calls::rank_of_key(&index(place))));
        adapted.is_padded = rank.is_none();
        calls.iter_mut().for_each(|(_, accessor)| accessor.fill_axes(rank));
        is_written || adapted.methods.iter().any(calls::changes)
    }
}
