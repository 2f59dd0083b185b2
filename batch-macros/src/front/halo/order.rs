//! What nests, headers and scratch may see of the places that are written, now that they no longer run in turn.

use syn::Expr;

use super::request::{OPTION, Request};
use super::survey::{Mention, Survey, mentions};
use crate::scan::scan_expression;
use crate::syntax::path::Path;
use crate::syntax::{refuse, spelling};

pub fn check(request: &Request, surveys: &[Survey]) -> syn::Result<()> {
    for (at, survey) in surveys.iter().enumerate() {
        // The outermost header is evaluated before its own nest either way.
        for (level, each) in survey.axes.loops.iter().enumerate() {
            let earlier = &surveys[..at + usize::from(level >= survey.axes.outermost)];
            check_unaffected(&each.header, earlier, "evaluates this header once, before any iteration")?;
        }
        for written in written_by_others(request, surveys, at) {
            if let Some(Mention { path, .. }) =
                survey.mentions.iter().find(|each| each.path.overlaps(written))
            {
                let message = format!(
                    "another nest of this block writes `{}`, and `{OPTION}` runs every boundary before any interior; \
                     give this nest a `batch!` of its own, or, for a size, put it in a variable first",
                    spelling(written)
                );
                return refuse(path, message);
            }
        }
    }
    for local in &request.all_options()?.locals {
        check_unaffected(&local.value, surveys, "evaluates this again for each part of the nest")?;
    }
    Ok(())
}

/// The array that two nests both write, if they may.
///
/// They may share an exchanged array if it is the only one that either writes: a cell is then on the boundary in
/// both or in neither, so they reach it in their own order.
fn shared<'a>(request: &'a Request, one: &Survey, other: &Survey) -> Option<&'a Path> {
    let only_exchanged = |survey: &Survey| {
        let mut positions = survey.cells.iter().filter_map(|cell| cell.exchanged);
        positions.next().filter(|_| positions.next().is_none()).map(|(position, _)| position)
    };
    only_exchanged(one)
        .filter(|&ours| only_exchanged(other) == Some(ours))
        .map(|ours| &request.arrays[ours].path)
}

pub fn shares_an_array(request: &Request, surveys: &[Survey], at: usize) -> bool {
    (0..surveys.len()).any(|other| other != at && shared(request, &surveys[at], &surveys[other]).is_some())
}

/// What a nest must leave alone.
pub fn written_by_others<'a>(request: &Request, surveys: &'a [Survey], at: usize) -> Vec<&'a Path> {
    let mut written: Vec<&Path> = Vec::new();
    for (_, other) in surveys.iter().enumerate().filter(|(other, _)| *other != at) {
        let shared = shared(request, &surveys[at], other);
        for path in other.written.iter().filter(|&path| !shared.is_some_and(|shared| shared.may_be(path))) {
            if !written.iter().any(|known| known.may_be(path)) {
                written.push(path);
            }
        }
    }
    written
}

fn check_unaffected(expr: &Expr, writers: &[Survey], when: &str) -> syn::Result<()> {
    if writers.is_empty() {
        return Ok(());
    }
    let used = mentions(&scan_expression(expr.clone())?);
    for written in writers.iter().flat_map(|survey| &survey.written) {
        let sees =
            |each: &&Mention| each.path.overlaps(written) && !(each.asks_shape && each.path.may_be(written));
        if let Some(Mention { path, .. }) = used.iter().find(sees) {
            let message = format!(
                "`{OPTION}` {when}, and the loop writes `{}`; put the value in a variable before the loop",
                spelling(written)
            );
            return refuse(path, message);
        }
    }
    Ok(())
}
