//! The one error for all the variables that need an option, and which options it offers.
//!
//! `ordered` comes first, since it gives the plain loop's result whatever the body does. A faster option is offered only
//! where the body has its shape, and with the condition that syntax cannot show.

use syn::{Error, Expr};

use super::accumulate;
use crate::nest::Nest;
use crate::nest::algebra::Dependence;
use crate::nest::levels::levels;
use crate::nest::places::{Occurrence, Target, writes};
use crate::parse::Options;
use crate::parse::perfect::MOST_AXES;
use crate::scan::{Body, ExitKind, Mark, Mode, Step};
use crate::syntax::methods::Role;
use crate::syntax::path::Path;
use crate::syntax::{bare, spelling};

/// A place that cannot be split. Its error is the fault, and perhaps a rewrite after a semicolon.
pub struct Refused<'a> {
    pub target: Target<'a>,
    pub error: Error,
}

/// The first fault, with the options for all of them.
pub fn advise(nest: &Nest<'_>, mut refused: Vec<Refused<'_>>) -> Option<Error> {
    refused.sort_by_key(|each| each.target.occurrences.first().map(|first| first.id));
    // The misuse of an option has its own remedy.
    if let Some(misused) =
        refused.iter().find(|each| each.target.usage.is_some() || each.target.occurrences.is_empty())
    {
        return Some(misused.error.clone());
    }
    let error = &refused.first()?.error;
    let (message, targets) = (error.to_string(), Vec::from_iter(refused.iter().map(|each| &each.target)));
    let (fault, rewrite) = split(&message);
    let names = |is_fit: &dyn Fn(&Target<'_>) -> bool| {
        Vec::from_iter(targets.iter().filter(|target| is_fit(target)).map(|target| target.name.clone()))
    };
    let mut parts = vec![fault.to_owned()];
    let variables = variables(nest, &targets);
    if let [_, others @ ..] = &variables[..]
        && !others.is_empty()
    {
        parts[0] += &format!(", and the loop shares {} too", listed(others));
    }
    parts.push(if can_order(nest.options) { ordered(&variables) } else { PLAIN_LOOP.to_owned() });
    let summed =
        names(&|target| !target.is_scalar && accumulate::classify(nest.body, target.clone()).is_ok());
    if !summed.is_empty() {
        parts.push(format!(
            "`accumulate({})` is faster, and gives each thread a copy to update",
            summed.join(", ")
        ));
    }
    let scratch = targets.iter().filter(|target| is_scratch(nest, target)).map(|target| &target.variable);
    parts.extend(local(&Vec::from_iter(scratch)));
    let scattered = names(&|target| may_scatter(nest, target));
    if !scattered.is_empty() {
        let scattered = scattered.join(", ");
        parts.push(format!(
            "if no two iterations use one element, `scatter({scattered})` is faster, and checks each access"
        ));
    }
    parts.extend(rewrite.map(str::to_owned));
    Some(reworded(error, parts.join("; ")))
}

/// A fault, for a loop that can take no further option.
pub fn without_options(error: &Error) -> Error {
    reworded(error, format!("{}; {PLAIN_LOOP}", split(&error.to_string()).0))
}

/// The remedy where `ordered` is none.
pub const PLAIN_LOOP: &str = "leave this loop as a plain `for`";

/// Iterations have no order on a device, or in the boxes of a hidden loop.
pub fn can_order(options: &Options) -> bool {
    options.device.is_none() && options.site.is_none()
}

/// The remedy that holds for any body.
pub fn ordered(variables: &[String]) -> String {
    let pronoun = if variables.len() == 1 { "it" } else { "them" };
    format!(
        "add the option `ordered({})`, which runs the statements that use {pronoun} in order",
        variables.join(", ")
    )
}

/// The remedy for what looks like scratch.
pub fn local(variables: &[&Path]) -> Option<String> {
    let variables =
        Vec::from_iter(variables.iter().filter(|path| path.name.text != "self" || !path.fields.is_empty()));
    let names = Vec::from_iter(variables.iter().map(spelling));
    let own = |path: &&&Path| match path.fields.last() {
        Some(field @ syn::Member::Named(_)) => format!("{} = {}.clone()", spelling(field), spelling(path)),
        Some(_) => format!("scratch = {}.clone()", spelling(path)),
        None => spelling(path),
    };
    let option = Vec::from_iter(variables.iter().map(own)).join(", ");
    let renamed = if option.contains('=') { ", with the new name in the body" } else { "" };
    let (verb, listed) = (if names.len() == 1 { "is" } else { "are" }, listed(&names));
    (!names.is_empty()).then(|| {
        format!(
            "if {listed} {verb} scratch, which each iteration fills before it reads and nothing reads after the loop, \
             `local({option})` is faster{renamed}"
        )
    })
}

/// The refused variables, then those that a method is known to change. rustc would refuse these next.
fn variables(nest: &Nest<'_>, targets: &[&Target<'_>]) -> Vec<String> {
    let body = nest.body;
    let shared = nest.shared.iter().map(|each| body.place(each.occurrence.id));
    let changed =
        shared.filter(|place| matches!(place.mode, Mode::Receiver(call) if body.call(call).mutates()));
    let mut names = Vec::new();
    for path in
        targets.iter().map(|target| target.variable.clone()).chain(changed.map(|place| place.path(..)))
    {
        let name = spelling(path);
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// Whether an iteration seems to fill it, and to use what it has put there.
fn is_scratch(nest: &Nest<'_>, target: &Target<'_>) -> bool {
    let body = nest.body;
    let is_stored = |each: &Occurrence| match body.place(each.id).mode {
        Mode::Assigned(id) => body.assignment(id).op.is_none(),
        mode => mode == Mode::Borrowed,
    };
    let method = |each: &Occurrence| match body.place(each.id).mode {
        Mode::Receiver(call) => body.call(call).name(),
        _ => String::new(),
    };
    let is_lent_as_slice = |each: &Occurrence| {
        let place = body.place(each.id);
        matches!(place.steps.last(), Some(Step::Index(index, _)) if matches!(bare(index), Expr::Range(_)))
            && place.mode == Mode::Borrowed
    };
    let uses = &target.occurrences;
    let mut changes = uses.iter().filter(|each| !Role::AsksShape.has(method(each)));
    let is_filled = changes.next().is_some_and(|first| {
        (is_stored(first) || Role::Overwrites.has(method(first)) || body.place(first.id).mode == Mode::Passed)
            && !varies(nest, first)
    });
    let is_used = changes.any(|each| !is_stored(each)) || uses.iter().any(is_lent_as_slice);
    let is_carried =
        target.is_scalar && uses.iter().any(|each| matches!(body.place(each.id).mode, Mode::Assigned(_)));
    let has_counter = uses.iter().flat_map(|each| dependences(nest, each)).any(|of| !of.counters.is_empty());
    let is_cleared = uses.iter().any(|each| Role::Overwrites.has(method(each)));
    !is_carried
        && (is_cleared || !has_counter)
        && (uses.iter().any(|each| method(each) == "clear")
            || (is_filled && (is_used || is_named_scratch(&target.variable))))
}

pub fn is_named_scratch(variable: &Path) -> bool {
    Role::NamesScratch.has(variable.fields.last().map_or_else(|| variable.name.text.clone(), spelling))
}

/// Whether the body has an exit that ends the loop.
pub fn may_leave(body: &Body) -> bool {
    body.marks.iter().any(|mark| matches!(mark, Mark::Exit(exit) if !matches!(exit.kind, ExitKind::Continue)))
}

/// Whether `scatter` would take it, and its writes could be apart.
fn may_scatter(nest: &Nest<'_>, target: &Target<'_>) -> bool {
    let (body, uses) = (nest.body, &target.occurrences);
    let rank = |each: &Occurrence| levels(body, nest.header, *each).first().map(|level| level.axes.len());
    let is_apart = |each: &Occurrence| !writes(body, body.place(each.id), each.taken) || varies(nest, each);
    !target.is_scalar
        && !may_leave(body)
        && rank(&uses[0]).is_some_and(|rank| rank <= MOST_AXES)
        && uses.iter().all(|each| rank(each) == rank(&uses[0]) && is_apart(each))
}

/// Whether the indices with which a use starts may differ between iterations.
fn varies(nest: &Nest<'_>, each: &Occurrence) -> bool {
    dependences(nest, each).any(|of| of.unknown || !of.counters.is_empty())
}

fn dependences<'n>(nest: &'n Nest<'n>, each: &Occurrence) -> impl Iterator<Item = Dependence> + use<'n> {
    let steps = nest.body.place(each.id).steps[each.taken..].iter();
    steps.map_while(|step| {
        if let Step::Index(index, _) = step { Some(nest.algebra.dependence(index)) } else { None }
    })
}

/// A message at its first semicolon that is not in quoted code.
fn split(message: &str) -> (&str, Option<&str>) {
    let mut semicolons = message.match_indices("; ").map(|(at, _)| at);
    match semicolons.find(|&at| message[..at].matches('`').count().is_multiple_of(2)) {
        Some(at) => (&message[..at], Some(&message[at + 2..])),
        None => (message, None),
    }
}

/// An error at the same tokens. Its `compile_error!` starts and ends where they do.
fn reworded(error: &Error, message: String) -> Error {
    Error::new_spanned(error.to_compile_error(), message)
}

fn listed(names: &[String]) -> String {
    match names {
        [others @ .., last] if !others.is_empty() => format!("`{}` and `{last}`", others.join("`, `")),
        _ => format!("`{}`", names.concat()),
    }
}
