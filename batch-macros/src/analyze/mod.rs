//! Deciding how each captured place reaches the kernel, or why the loop is refused. All refusing is done here.

pub mod accumulate;
pub mod algebra;
pub mod arrays;
mod dependence;
pub mod form;
mod leaks;
pub mod levels;
pub mod places;
pub mod polynomial;
pub mod reads;
mod replay;
pub mod scalars;
pub mod segments;
mod steady;
pub mod update;

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;

use crate::header::{Header, Node};
use crate::input::Options;
use crate::input::options::Usage;
use crate::scan::{Body, ExitKind, Mark, MarkId, methods};
use crate::syntax::{each_ident, mentions, refuse};
use accumulate::Accumulated;
use algebra::Algebra;
use arrays::Array;
use places::{Places, Target};
use reads::Read;
use scalars::Reduction;

/// What is computed before the loop, in order.
pub enum Preamble {
    /// A call such as `y.len()` on a written array.
    Query(MarkId),
    /// An index that one of these relies on and that calls something. Each iteration checks that it is the same.
    Presumed { array_name: String, index: TokenStream },
    /// `let name = &mut place`, for a prefix such as `a[k]` that is the same in every iteration.
    Prefix { name: Ident, place: TokenStream },
    /// The same, where the loop also reads other elements of the array. It reads them through `others`.
    Apart { name: Ident, others: Ident, array: TokenStream, array_name: String, index: Box<syn::Expr> },
}

/// An accepted loop.
pub struct Analysis<'a> {
    pub header: &'a Header,
    pub options: &'a Options,
    pub algebra: Algebra<'a>,
    pub preamble: Vec<Preamble>,
    pub reads: Vec<Read>,
    pub arrays: Vec<Array>,
    pub reductions: Vec<Reduction<'a>>,
    pub accumulated: Vec<Accumulated>,
    /// The nested `batch!` calls that run as plain loops, since they update what the outer one has split.
    pub flattened: Vec<MarkId>,
    pub has_break: bool,
    /// The variables and fields that the loop writes, as they are spelt.
    pub changed: Vec<String>,
}

pub fn analyze<'a>(header: &'a Header, options: &'a Options, body: &'a Body) -> syn::Result<Analysis<'a>> {
    let Places { targets, shared, preamble, mut algebra } = Places::new(body, options)?;
    check_collapsed_bounds(header, &targets)?;
    let changed = targets.iter().map(|target| target.variable()).collect();
    let (scalars, indexed): (Vec<Target<'a>>, Vec<Target<'a>>) =
        targets.into_iter().partition(|target| target.is_scalar);
    let reductions = scalars::classify(&algebra, scalars)?;
    leaks::check(&algebra, options, &reductions)?;
    let (mut arrays, mut accumulated) = (Vec::new(), Vec::new());
    for target in indexed {
        match target.usage {
            Some(Usage::Accumulate) => accumulated.push(accumulate::classify(body, target)?),
            _ => arrays.push(arrays::classify(&mut algebra, header, target)?),
        }
    }
    let reads = reads::hoist(&mut algebra, header, shared);
    let has_break = check_exits(body, options, &arrays)?;
    let flattened = flattened(&algebra, &arrays);
    Ok(Analysis {
        header,
        options,
        algebra,
        preamble,
        reads,
        arrays,
        reductions,
        accumulated,
        flattened,
        has_break,
        changed,
    })
}

/// The bounds of collapsed loops are evaluated once, so the body must not change them.
fn check_collapsed_bounds(header: &Header, targets: &[Target<'_>]) -> syn::Result<()> {
    let Node::Collapsed(axes) = &header.node else { return Ok(()) };
    for (bounds, target) in
        axes[1..].iter().flat_map(|bounds| targets.iter().map(move |target| (bounds, target)))
    {
        let mut asks_shape = false;
        each_ident(bounds.to_token_stream(), &mut |word| {
            asks_shape |= methods::is_shape_query(&word.to_string())
        });
        if mentions(bounds, &target.variable()) && (target.is_scalar || !asks_shape) {
            let name = &target.name;
            return refuse(
                bounds,
                format!(
                    "collapsed loops must form a rectangle, and the body changes `{name}`; leave out `collapse`"
                ),
            );
        }
    }
    Ok(())
}

/// Returns whether the loop has a `break`.
fn check_exits(body: &Body, options: &Options, arrays: &[Array]) -> syn::Result<bool> {
    let (mut has_break, scattered) = (false, arrays.iter().find(|array| array.is_scattered()));
    for (id, mark) in body.marks.iter().enumerate() {
        let Mark::Exit(exit) = mark else { continue };
        let keyword = match &exit.kind {
            ExitKind::Continue => continue,
            ExitKind::Break => "break".to_owned(),
            ExitKind::Jump { keyword, label, .. } => format!("{keyword} {label}"),
            ExitKind::Return(_) => "return".to_owned(),
            ExitKind::Question(_) => "?".to_owned(),
        };
        if let Some(array) = scattered {
            let message = format!(
                "`{keyword}` is refused with `scatter({})`, since whether a conflict is seen would depend on timing; \
                 record the failure in a variable and test it after the loop",
                array.name
            );
            return refuse(body.source_of(id), message);
        }
        if matches!(exit.kind, ExitKind::Break | ExitKind::Jump { .. }) {
            has_break = true;
            let written = arrays.iter().map(|array| array.name.clone());
            if let Some(name) =
                written.chain(options.states.iter().map(|state| state.name.to_string())).next()
            {
                let message = format!(
                    "`{keyword}` is refused in a loop that writes `{name}`, since later iterations may already have \
                     written it; find the index to stop at first, and loop up to it"
                );
                return refuse(body.source_of(id), message);
            }
        }
    }
    Ok(has_break)
}

fn flattened(algebra: &Algebra<'_>, arrays: &[Array]) -> Vec<MarkId> {
    // Inside a row that the outer iteration owns, an inner loop can still be split.
    let within_rows: HashSet<MarkId> =
        arrays.iter().flat_map(|array| array.indexing_within_element(algebra.body)).collect();
    let nested = algebra.body.marks.iter().enumerate().filter_map(|(id, mark)| match mark {
        Mark::Nested { marks, plain: Some(_), .. } => Some((id, marks.clone())),
        _ => None,
    });
    let updates_outer = |inner: MarkId| {
        matches!(algebra.body.marks[inner], Mark::Exit(_))
            || (algebra.written.uses.contains(&inner) && !within_rows.contains(&inner))
    };
    nested.filter(|(_, marks)| marks.clone().any(updates_outer)).map(|(id, _)| id).collect()
}
