//! The other fields of a written array, such as `t.cols` beside `t[(r, c)] = ..`. The body reads a copy of each.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::ToTokens;

use super::named_after;
use crate::nest::places::writes;
use crate::plan::adapted::CopiedField;
use crate::scan::{Body, MarkId, Mode, Step, Use};
use crate::syntax::path::Path;

/// Finds them, and adds the rewrite of each use.
pub fn copy(body: &Body, rewrites: &mut HashMap<MarkId, TokenStream>) -> Vec<CopiedField> {
    let mut arrays: HashMap<Path, TokenStream> = HashMap::new();
    for (_, place) in body.uses().filter(|(_, place)| place.is_indexed() && writes(body, place, 0)) {
        arrays.entry(place.path(..)).or_insert_with(|| place.prefix(place.next_index(0)));
    }
    let changed: HashSet<Path> =
        body.uses().filter(|(_, place)| writes(body, place, 0)).map(|(_, place)| place.path(..)).collect();
    let around_changes: HashSet<Path> = changed.iter().flat_map(Path::prefixes).collect();
    let (mut fields, mut numbers): (Vec<CopiedField>, _) = (Vec::new(), HashMap::new());
    for (id, place) in body.uses().filter(|(_, place)| place.mode != Mode::Hidden && !writes(body, place, 0))
    {
        let path = place.path(..);
        let Some((array, whole)) = path.prefixes().find_map(|outer| arrays.get_key_value(&outer)) else {
            continue;
        };
        // A copy would miss the loop's own changes to the field.
        let is_changed = |outer: Path| outer != *array && changed.contains(&outer);
        if around_changes.contains(&path) || path.prefixes().any(is_changed) {
            continue;
        }
        let ends: Vec<usize> =
            (0..place.next_index(0)).filter(|&at| matches!(place.steps[at], Step::Field(_))).collect();
        let [first, last] = [ends.get(array.fields.len()), ends.last()].map(|at| at.map(|at| at + 1));
        let (Some(first), Some(last)) = (first, last) else { continue };
        // What is behind a pointer in the field is not copied with it.
        if place.steps[first..].iter().any(|step| matches!(step, Step::Deref(_))) {
            continue;
        }
        let number = *numbers.entry(path.clone()).or_insert(fields.len());
        if number == fields.len() {
            let places = [whole.clone(), place.prefix(first), place.prefix(last)];
            let (copy, span) = (named_after(&path, "before_the_loop", number), place.root.span());
            fields.push(CopiedField { array: array.clone(), places, copy, span });
        }
        rewrites.insert(id, Use::extend(fields[number].copy.to_token_stream(), &place.steps[last..]));
    }
    fields
}
