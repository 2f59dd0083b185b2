//! Deciding how each captured place reaches the kernel, or why the loop is refused. All refusing is done here.

pub mod accumulate;
pub mod adapted;
pub mod arrays;
mod dependence;
pub mod digits;
pub mod fields;
pub mod lockstep;
pub mod order;
mod partials;
pub mod presumed;
pub mod proofs;
pub mod reads;
pub mod remedy;
mod rereads;
pub mod scalars;
pub mod segments;
pub mod sums;

use std::collections::HashSet;
use std::mem;

use crate::nest::Nest;
use crate::nest::algebra::Algebra;
use crate::nest::places::Target;
use crate::parse::Options;
use crate::parse::header::Node;
use crate::parse::options::Usage;
use crate::scan::{Body, Exit, ExitKind, Mark, MarkId};
use crate::syntax::methods::Role;
use crate::syntax::path::Path;
use crate::syntax::{idents, refuse};
use accumulate::Accumulated;
use arrays::Array;
use lockstep::Lockstep;
use order::Order;
use proofs::Proofs;
use reads::Read;
use remedy::Refused;
use scalars::{Kind, Reduction};
use sums::Regrouped;

/// An accepted loop.
pub struct Plan<'a> {
    /// Its places have moved into the lists below.
    pub nest: Nest<'a>,
    pub reads: Vec<Read>,
    pub arrays: Vec<Array>,
    pub reductions: Vec<Reduction<'a>>,
    pub accumulated: Vec<Accumulated>,
    pub proofs: Proofs,
    pub order: Order,
    pub lockstep: Lockstep,
    pub regrouped: Vec<Regrouped>,
    /// The nested `batch!` calls that run as plain loops, since they update what the outer one has split.
    pub flattened: Vec<MarkId>,
    pub has_break: bool,
    /// The variables and fields that the loop writes.
    pub changed: Vec<Path>,
    pub adaptations: adapted::Adaptations,
}

impl<'a> Plan<'a> {
    pub fn new(mut nest: Nest<'a>) -> syn::Result<Self> {
        let Nest { header, options, body, .. } = nest;
        check_collapsed_bounds(&nest)?;
        let changed: Vec<Path> = nest.targets.iter().map(|target| target.variable.clone()).collect();
        let (scalars, indexed): (Vec<Target<'a>>, _) =
            mem::take(&mut nest.targets).into_iter().partition(|target| target.is_scalar);
        let (reductions, mut refused) = scalars::classify(&nest.algebra, header, scalars);
        let order = if refused.is_empty() { partials::check(&nest, &reductions)? } else { Order::default() };
        let (mut arrays, mut accumulated) = (Vec::new(), Vec::new());
        for target in indexed {
            let outcome = match target.usage {
                Some(Usage::Accumulate) => {
                    accumulate::classify(body, target.clone()).map(|array| accumulated.push(array))
                }
                _ => arrays::classify(&mut nest.algebra, header, target.clone())
                    .map(|array| arrays.push(array)),
            };
            refused.extend(outcome.err().map(|error| Refused { target, error }));
        }
        if let Some(error) = remedy::advise(&nest, refused) {
            return Err(error);
        }
        check_bails(body, &reductions)?;
        let reads = reads::hoist(body, &mem::take(&mut nest.shared), &changed);
        let deferred =
            reads.iter().filter(|read| !read.pointers.is_empty()).flat_map(|read| &read.occurrences);
        nest.algebra.written.out_of_reach.extend(deferred.map(|each| each.id));
        let has_break = check_exits(body, options, &arrays)?;
        let (proofs, flattened) = (proofs::choose(&nest, &reads, &arrays), flattened(&nest.algebra, &arrays));
        presumed::check_accesses(&nest, &mut arrays);
        let mut plan = Self {
            nest,
            reads,
            arrays,
            reductions,
            accumulated,
            proofs,
            order,
            lockstep: Lockstep::default(),
            regrouped: Vec::new(),
            flattened,
            has_break,
            changed,
            adaptations: Default::default(),
        };
        plan.regrouped = sums::find(&plan);
        plan.lockstep = lockstep::choose(&plan);
        let Lockstep { outer, inner, .. } = &plan.lockstep;
        plan.regrouped.retain(|each| outer.iter().chain(inner).all(|lanes| !lanes.kept.contains(&each.id)));
        Ok(plan)
    }
}

/// The bounds of collapsed loops, each with a place in them that the body writes, and whether they only ask for a size.
fn written_bounds<'n>(nest: &'n Nest<'_>) -> impl Iterator<Item = (&'n syn::Expr, &'n Target<'n>, bool)> {
    let inner = if let Node::Collapsed(axes) = &nest.header.node { &axes[1..] } else { &[] };
    inner.iter().flat_map(|bounds| {
        let asks_shape = idents(bounds).iter().any(|word| Role::AsksShape.has(word));
        let named = nest.targets.iter().filter(move |target| target.variable.is_named_in(bounds));
        named.map(move |target| (bounds, target, asks_shape && !target.is_scalar))
    })
}

/// Whether the body may change a size that a collapsed loop asks for.
pub fn may_resize_bounds(nest: &Nest<'_>) -> bool {
    written_bounds(nest).any(|(bounds, target, is_size)| is_size && may_resize(nest.body, bounds, target))
}

fn may_resize(body: &Body, bounds: &syn::Expr, target: &Target<'_>) -> bool {
    target
        .shallowest_write(body)
        .is_some_and(|depth| (1..=target.variable.deepest_index_in(bounds)).contains(&depth))
}

/// The bounds of collapsed loops are evaluated once, so the body must not change them.
fn check_collapsed_bounds(nest: &Nest<'_>) -> syn::Result<()> {
    match written_bounds(nest)
        .find(|&(bounds, target, is_size)| !is_size || may_resize(nest.body, bounds, target))
    {
        Some((bounds, Target { name, .. }, _)) => refuse(
            bounds,
            format!(
                "collapsed loops must form a rectangle, and the body changes `{name}`; leave out `collapse`"
            ),
        ),
        None => Ok(()),
    }
}

/// A partial result that the body takes by value would be lost in the closure that catches a macro's `return`.
fn check_bails(body: &Body, reductions: &[Reduction<'_>]) -> syn::Result<()> {
    let bail = body.marks.iter().position(|mark| matches!(mark, Mark::Exit(Exit { hidden: Some(_), .. })));
    match (bail, reductions.iter().find(|each| matches!(each.kind, Kind::Custom { is_moved: true, .. }))) {
        (Some(id), Some(moved)) => refuse(
            body.source_of(id),
            format!(
                "this macro may return while `{}` is moved out; write its `return` out",
                moved.target.name
            ),
        ),
        _ => Ok(()),
    }
}

/// Returns whether the loop has a `break`.
fn check_exits(body: &Body, options: &Options, arrays: &[Array]) -> syn::Result<bool> {
    let (mut has_break, scattered) = (false, arrays.iter().find(|array| array.is_scattered()));
    for (id, mark) in body.marks.iter().enumerate() {
        // Whether a macro returns is for its types to say.
        let Mark::Exit(exit @ Exit { hidden: None, .. }) = mark else { continue };
        let keyword = match &exit.kind {
            ExitKind::Continue => continue,
            ExitKind::Break => "break".to_owned(),
            ExitKind::Jump { keyword, label, .. } => format!("{keyword} {label}"),
            ExitKind::Return(_) => "return".to_owned(),
            ExitKind::Question(_) => "?".to_owned(),
        };
        if let Some(array) = scattered {
            let message = format!(
                "`{keyword}` is refused with `scatter({0})`, since whether a conflict is seen would depend on timing; \
                 write `ordered({0})` in its place",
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
                let ordered = match remedy::can_order(options) && options.states.is_empty() {
                    true => format!(
                        "{}; or ",
                        remedy::ordered(&Vec::from_iter(arrays.iter().map(|array| array.variable.clone())))
                    ),
                    false => String::new(),
                };
                let message = format!(
                    "`{keyword}` is refused in a loop that writes `{name}`, since later iterations may already have \
                     written it; {ordered}find the index to stop at first, and loop up to it"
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
