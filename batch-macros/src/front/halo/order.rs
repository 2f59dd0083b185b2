//! What nests, headers and scratch may see of the places that are written, now that they no longer run in turn.

use proc_macro2::TokenStream;
use syn::Expr;

use super::request::{OPTION, Request};
use super::survey::Survey;
use super::touch::{Change, mentions};
use crate::scan::scan_expression;
use crate::syntax::path::Path;
use crate::syntax::{refuse, spelling};

/// Where a nest uses a place: the known components of each index. An index with none may be any element.
pub type Touches<'a> = Vec<&'a [Option<TokenStream>]>;

/// A place that two nests use, and at least one of them writes.
pub struct Dependence<'a> {
    pub place: &'a Path,
    pub later: usize,
    pub touches: [Touches<'a>; 2],
}

impl Dependence<'_> {
    /// Whether nothing is known of the elements that one of the nests uses.
    pub fn is_total(&self) -> bool {
        self.touches.iter().flatten().any(|index| index.iter().all(Option::is_none))
    }
}

pub fn changes(surveys: &[Survey]) -> Vec<Change> {
    surveys.iter().flat_map(|survey| survey.written.clone()).collect()
}

pub fn check(request: &Request, surveys: &[Survey]) -> syn::Result<()> {
    for test in &request.block.tests {
        check_earlier(&test.condition, &changes(&surveys[..test.after]), "condition")?;
    }
    for local in &request.all_options()?.locals {
        check_own(&local.value, &changes(surveys), "evaluates this again for each part of the nest")?;
    }
    Ok(())
}

/// The dependences of later nests on this one.
pub fn dependences(surveys: &[Survey], at: usize) -> Vec<Dependence<'_>> {
    let mut found: Vec<Dependence<'_>> = Vec::new();
    for (later, other) in surveys.iter().enumerate().skip(at + 1) {
        let written = || surveys[at].written.iter().chain(&other.written);
        for Change { path, .. } in written() {
            let keeps_shape = written().all(|change| change.keeps_shape || !change.path.overlaps(path));
            let touches = [&surveys[at], other]
                .map(|survey| touches(survey, &Change { path: path.clone(), keeps_shape }));
            let is_known = found.iter().any(|known| known.later == later && known.place.may_be(path));
            if !is_known && touches.iter().all(|touches| !touches.is_empty()) {
                found.push(Dependence { place: path, later, touches });
            }
        }
    }
    found
}

fn touches<'a>(survey: &'a Survey, change: &Change) -> Touches<'a> {
    // A place that it does not name at all is borrowed while it runs, so no macro can use that.
    if survey.has_macro && survey.names(&change.path) {
        return vec![&[]];
    }
    let seeing = survey.mentions.iter().filter(|mention| mention.sees(change));
    let is_indexed = |path: &Path| change.keeps_shape && path.may_be(&change.path);
    let mut indices: Touches<'a> =
        seeing.map(|mention| if is_indexed(&mention.path) { &mention.index[..] } else { &[] }).collect();
    // Indices that are spelt alike may still differ in hygiene, so only those that say nothing are merged.
    if indices.iter().any(|index| index.iter().all(Option::is_none)) {
        indices = vec![&[]];
    }
    indices
}

/// What a nest must leave alone, since no order has been arranged for it.
pub fn written_by_others(surveys: &[Survey], at: usize) -> Vec<&Path> {
    let mut written: Vec<&Path> = Vec::new();
    for Change { path, .. } in surveys.iter().flat_map(|survey| &survey.written) {
        if !surveys[at].names(path) && !written.iter().any(|known| path.may_be_within(known)) {
            written.retain(|known| !known.may_be_within(path));
            written.push(path);
        }
    }
    written
}

/// Refuses a header or a condition that needs what earlier nests compute.
pub fn check_earlier(expr: &Expr, changes: &[Change], what: &str) -> syn::Result<()> {
    check_unaffected(expr, changes, |name| {
        format!(
            "`{OPTION}` evaluates this {what} before any nest runs, and an earlier one writes `{name}`; run the nests up \
             to that one first, each under a plain `batch!`"
        )
    })
}

pub fn check_own(expr: &Expr, changes: &[Change], when: &str) -> syn::Result<()> {
    check_unaffected(expr, changes, |name| {
        format!(
            "`{OPTION}` {when}, and the loop writes `{name}`; put the value in a variable before the loop"
        )
    })
}

fn check_unaffected(expr: &Expr, changes: &[Change], message: impl Fn(String) -> String) -> syn::Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    let used = mentions(&scan_expression(expr.clone())?);
    for change in changes {
        if let Some(mention) = used.iter().find(|mention| mention.sees(change)) {
            return refuse(&mention.path, message(spelling(&change.path)));
        }
    }
    Ok(())
}
