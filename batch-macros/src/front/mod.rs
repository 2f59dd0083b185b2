//! The ways in. Each leads from the tokens of a call to its expansion, or to its one error.

mod accessors;
mod adaptors;
pub mod attribute;
mod bounds;
mod broadcast;
pub mod device;
mod explain;
mod halo;
mod mentions;
mod ordered;
mod plain;
mod typos;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Expr;

use crate::emit::emit;
use crate::nest::Nest;
use crate::parse::configured::decided;
use crate::parse::header::Header;
use crate::parse::{Arguments, Call, Facade, check_nesting};
use crate::plan::arrays::Ownership;
use crate::plan::{Plan, may_resize_bounds};
use crate::scan::{KnownLocals, scan};
use crate::syntax::methods::Role;
use crate::syntax::{bare, callee_name, code, idents};

pub fn batch(input: TokenStream) -> TokenStream {
    let (facade, input) = Facade::split_off(input);
    match parse(input) {
        Ok(arguments) => for_loop(&facade, &arguments, &KnownLocals::new()),
        Err(error) => error.into_compile_error(),
    }
}

pub fn broadcast(input: TokenStream) -> TokenStream {
    let (facade, input) = Facade::split_off(input);
    let expansion =
        parse(input).and_then(|arguments| match decided(&facade, "broadcast_expression", &arguments) {
            Some(again) => Ok(again),
            None => broadcast::expand(&facade, &arguments),
        });
    expansion.unwrap_or_else(syn::Error::into_compile_error)
}

pub fn explain(input: TokenStream) -> TokenStream {
    let (facade, input) = Facade::split_off(input);
    let arguments = parse(input);
    if let Some(again) =
        arguments.as_ref().ok().and_then(|arguments| decided(&facade, "explain_loop", arguments))
    {
        return again;
    }
    let text = arguments.and_then(|arguments| match halo::is_asked(&arguments) {
        _ if ordered::is_asked(&arguments) => ordered::explain(&arguments),
        true => halo::explain(&arguments),
        false => planned(&arguments, &KnownLocals::new(), explain::explain),
    });
    text.map_or_else(syn::Error::into_compile_error, ToTokens::into_token_stream)
}

pub fn parse(input: TokenStream) -> syn::Result<Arguments> {
    check_nesting(&input)?;
    syn::parse2(input)
}

/// A loop's expansion. After an error the plain loop is kept, so that its variables count as used.
pub fn for_loop(facade: &Facade, arguments: &Arguments, known: &KnownLocals) -> TokenStream {
    if let Some(again) = decided(facade, "batch_loop", arguments) {
        return again;
    }
    let refused = |error: syn::Error| {
        let error = error.into_compile_error();
        let misplaced = arguments.options.iter().find(|option| matches!(option, Expr::ForLoop(_)));
        let plain =
            misplaced.or(arguments.subject.as_ref()).filter(|_| !arguments.options.iter().any(binds_names));
        quote!({ #error; #plain })
    };
    if ordered::is_asked(arguments) {
        return ordered::expand(facade, arguments, known).unwrap_or_else(refused);
    }
    if halo::is_asked(arguments) {
        return halo::expand(facade, arguments, known)
            .unwrap_or_else(|error| halo::refused(facade, refused(error)));
    }
    if device::is_asked(arguments) {
        let expansion = Call::new(arguments).and_then(|call| expanded_call(facade, &call, known));
        return expansion.unwrap_or_else(device::refusal);
    }
    match planned(arguments, known, |plan| emit(facade, plan)) {
        Ok(expansion) => {
            let copy = plain::for_clippy(facade, arguments);
            code!({ #copy #expansion })
        }
        Err(error) => typos::unless_misspelt(arguments, known, &error).unwrap_or_else(|| refused(error)),
    }
}

/// The expansion of one loop, with or without the option `device`.
pub fn expanded_call(facade: &Facade, call: &Call, known: &KnownLocals) -> syn::Result<TokenStream> {
    let on_cpu = planned_call(call, known, |plan| emit(facade, plan));
    match &call.options.device {
        Some(value) => device::for_loop(facade, value, call, on_cpu),
        None => on_cpu,
    }
}

/// Whether an option may give the loop names without which it does not compile.
fn binds_names(option: &Expr) -> bool {
    let Expr::Call(call) = bare(option) else { return false };
    callee_name(&call.func).is_some()
        && call.args.iter().any(|argument| matches!(bare(argument), Expr::Assign(_)))
}

fn planned<R>(arguments: &Arguments, known: &KnownLocals, finish: impl Fn(&Plan<'_>) -> R) -> syn::Result<R> {
    let mut call = Call::new(arguments)?;
    // Loops that are not collapsed ask for their bounds where the plain ones do.
    if call.options.collapse.is_some()
        && with_nest(&call, known, |nest| Ok(may_resize_bounds(&nest))).unwrap_or(false)
    {
        call.options.collapse = None;
    }
    if idents(&call.for_loop.body).iter().any(|word| Role::Bails.has(word)) {
        call.options.follows_bails = true;
        if let Ok(result) = in_some_reading(&call, known, &finish) {
            return Ok(result);
        }
        // The macro may only panic, which any loop allows.
        call.options.follows_bails = false;
    }
    in_some_reading(&call, known, &finish)
}

/// The first reading of a header under which the loop is accepted, or the error of the plain one.
fn in_some_reading<R>(call: &Call, known: &KnownLocals, finish: &impl Fn(&Plan<'_>) -> R) -> syn::Result<R> {
    let attempt = |other: Option<Call>| accessors::planned(&other?, known, finish).ok();
    let in_segments = |other: Call| {
        let has_segments = |plan: &Plan<'_>| {
            plan.arrays.iter().any(|array| matches!(array.ownership, Ownership::Segments(_)))
        };
        accessors::planned(&other, known, &|plan| has_segments(plan).then(|| finish(plan))).ok()?
    };
    match attempt(adaptors::fused(call)) {
        Some(result) => Ok(result),
        None => accessors::planned(call, known, finish).or_else(|error| {
            let other = attempt(adaptors::numbered(call));
            other.or_else(|| bounds::tabled(call).into_iter().find_map(in_segments)).ok_or(error)
        }),
    }
}

pub fn planned_call<R>(
    call: &Call,
    known: &KnownLocals,
    finish: impl FnOnce(&Plan<'_>) -> R,
) -> syn::Result<R> {
    with_nest(call, known, |nest| Ok(finish(&Plan::new(nest)?)))
}

fn with_nest<R>(
    call: &Call,
    known: &KnownLocals,
    finish: impl FnOnce(Nest<'_>) -> syn::Result<R>,
) -> syn::Result<R> {
    let (header, block) = Header::new(call)?;
    let body = scan(&header, &call.options, block, known)?;
    finish(Nest::new(&header, &body, &call.options)?)
}
