//! Other readings of a header, under which more of the loop is split.
//!
//! ```text
//! for v in (0..n).map(f).filter(g) { .. }      becomes      for item in 0..n {
//!                                                               let item = f(item);
//!                                                               if !g(&item) { continue; }
//!                                                               let v = item; .. }
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprForLoop, ExprMethodCall, Pat};

use super::mentions::{How, Mentions};
use super::ordered::Effects;
use crate::parse::header::{Header, NUMBERED, Node};
use crate::parse::perfect::grid_axes;
use crate::parse::{Call, Options};
use crate::syntax::methods::Role;
use crate::syntax::path::Path;
use crate::syntax::{Name, bare, bound_by, code, idents, invented, on_behalf_of};

/// The loop with the closures of its header's last adaptors moved into its body, if they seem to change nothing.
/// They and the body are `Fn`, so rustc proves that.
pub fn fused(call: &Call) -> Option<Call> {
    let ExprForLoop { pat, expr, body, .. } = &call.for_loop;
    let (mut source, mut pattern, mut position) = (bare(expr), &**pat, None);
    if let (Expr::MethodCall(last), Pat::Tuple(pair)) = (source, pattern)
        && last.method == "enumerate"
        && pair.elems.len() == 2
        && matches!(&pair.elems[0], Pat::Ident(_) | Pat::Wild(_))
    {
        (source, pattern, position) =
            (bare(&last.receiver), &pair.elems[1], Some((&last.method, &pair.elems[0])));
    }
    let mut adaptors = Vec::new();
    while let Expr::MethodCall(adaptor) = source
        && (adaptor.method == "map"
            || (position.is_none()
                && ["filter", "filter_map", "flat_map"].iter().any(|name| adaptor.method == name)))
        && is_movable(adaptor, call)
    {
        adaptors.push(adaptor);
        source = bare(&adaptor.receiver);
    }
    let has = |name: &str| adaptors.iter().any(|adaptor| adaptor.method == name);
    // A jump out of the loop would end an inner one, or would need items that can be cloned.
    let may_break = call.for_loop.label.is_some()
        || idents(body).iter().any(|word| word == "break")
        || body.to_token_stream().to_string().contains("continue '");
    let has_plain_items = is_iterator(source, &|name| name == "iter" || name == "windows");
    let is_iterator = is_iterator(source, &|name| {
        Role::Iterates.has(name) || Role::Chunks.has(name) || matches!(name, "into_iter" | "lines")
    });
    if adaptors.is_empty()
        || !is_iterator
        || call.options.collapse.is_some()
        || !call.options.states.is_empty()
        || (may_break && !has_plain_items)
        || (has("flat_map") && (may_break || Effects::of_block(body).may_jump))
    {
        return None;
    }

    let item = invented("__adapted");
    let (mut outer, mut whole, mut inner) = (code!(#item), code!(#item), pattern.to_token_stream());
    // Items that are only filtered keep their counters.
    if position.is_none() && adaptors.iter().all(|adaptor| adaptor.method == "filter") {
        let for_loop = ExprForLoop { expr: source.clone().into(), ..call.for_loop.clone() };
        let (header, _) = Header::new(&Call { options: Default::default(), for_loop }).ok()?;
        let counters = header.counters.iter().filter(|counter| !header.groups[counter.group].is_presumed);
        let counters: Vec<Name> = counters.map(|counter| Name::of(&counter.name)).collect();
        (outer, inner) = around_counters(pattern, &counters, &mut 0);
        whole = outer.clone();
    }
    let options =
        Options { fused: adaptors.last().map(|first| first.method.clone()), ..call.options.clone() };
    let mut rest = code!({ let #inner = #item; #body });
    for adaptor in adaptors {
        let (span, function) = (on_behalf_of(adaptor.method.span()), bare(&adaptor.args[0]));
        let called = |helper: TokenStream, argument: TokenStream| match function {
            Expr::Closure(_) => quote_spanned!(span=> __batch::#helper(#argument, #function)),
            _ => quote_spanned!(span=> #function(#argument)),
        };
        let (mapped, passes) = (called(code!(mapped), code!(#item)), called(code!(passes), code!(&#item)));
        rest = match adaptor.method.to_string().as_str() {
            "map" => code!({ let #item = #mapped; #rest }),
            "filter" => code!({ if #passes #rest }),
            "filter_map" => code!({ if let __batch::Some(#item) = #mapped #rest }),
            _ => code!({ for #item in #mapped #rest }),
        };
    }
    let (outer, source) = match position {
        Some((method, counter)) => (code!((#counter, #outer)), code!((#source).#method())),
        None => (outer, source.to_token_stream()),
    };
    let ExprForLoop { label, for_token, .. } = &call.for_loop;
    let for_loop =
        syn::parse2(code!(#label #for_token #outer in (#source) { let #item = #whole; #rest })).ok()?;
    Some(Call { options, for_loop })
}

/// Whether an adaptor's argument means the same in the body, and shows no sign of keeping state.
fn is_movable(adaptor: &ExprMethodCall, call: &Call) -> bool {
    let (Some(function), 1, None) = (adaptor.args.first(), adaptor.args.len(), &adaptor.turbofish) else {
        return false;
    };
    let (mentions, scratch) = (Mentions::of_expression(function), call.options.locals.iter());
    let bound: Vec<Ident> =
        bound_by(&call.for_loop.pat).into_iter().chain(scratch.map(|local| local.name.clone())).collect();
    let uses_a_cell = idents(function).iter().any(|word| word == "borrow" || word == "set");
    // A `move` closure keeps the values from before the loop.
    let mut changed = Vec::new();
    if matches!(bare(function), Expr::Closure(closure) if closure.capture.is_some()) {
        let of_body = Mentions::of_expression(&Expr::ForLoop(call.for_loop.clone())).variables.into_iter();
        changed.extend(of_body.filter(|mention| may_change(mention.how)).map(|mention| mention.path));
        changed.extend(call.options.declared.iter().flat_map(|declared| Path::all_in(&declared.place)));
    }
    matches!(bare(function), Expr::Closure(_) | Expr::Path(_))
        && !(mentions.has_opaque_macro || mentions.declares || uses_a_cell)
        && mentions.variables.iter().all(|mention| {
            !may_change(mention.how)
                && !bound.contains(mention.path.root())
                && !changed.iter().any(|path| path.overlaps(&mention.path))
        })
}

fn may_change(how: How) -> bool {
    matches!(how, How::Changed | How::Suspect)
}

/// Whether syntax shows an iterator that starts from a range or from one of some methods.
fn is_iterator(expr: &Expr, starts: &impl Fn(&str) -> bool) -> bool {
    match bare(expr) {
        Expr::Range(_) => true,
        Expr::MethodCall(call) => match call.method.to_string().as_str() {
            "zip" => {
                is_iterator(&call.receiver, starts)
                    && call.args.iter().all(|other| is_iterator(other, starts))
            }
            "rev" | "copied" | "cloned" | "skip" | "take" | "step_by" | "enumerate" => {
                is_iterator(&call.receiver, starts)
            }
            name => starts(name),
        },
        other => grid_axes(other).is_some(),
    }
}

/// A pattern in two steps. The first binds its counters and names its other parts, and is also the expression of the
/// whole item. The second binds the rest.
fn around_counters(pattern: &Pat, counters: &[Name], parts: &mut usize) -> (TokenStream, TokenStream) {
    let has_counter = bound_by(pattern).iter().any(|name| counters.contains(&Name::of(name)));
    match pattern {
        Pat::Ident(name) if has_counter && name.mutability.is_none() && name.subpat.is_none() => {
            (name.ident.to_token_stream(), code!(_))
        }
        Pat::Tuple(tuple) if has_counter && !tuple.elems.iter().any(|part| matches!(part, Pat::Rest(_))) => {
            let (outer, inner): (Vec<_>, Vec<_>) =
                tuple.elems.iter().map(|part| around_counters(part, counters, parts)).unzip();
            (code!((#(#outer),*)), code!((#(#inner),*)))
        }
        _ => {
            *parts += 1;
            (invented(format!("__part{parts}")).into_token_stream(), pattern.to_token_stream())
        }
    }
}

/// The loop with its header taken for an `enumerate()` that is held in a variable or comes from a call.
pub fn numbered(call: &Call) -> Option<Call> {
    let (header, _) = Header::new(call).ok()?;
    let is_pair = matches!(&header.pattern, Pat::Tuple(pair) if pair.elems.len() == 2);
    let is_presumed = header.groups.iter().all(|group| group.is_presumed);
    if !(is_pair && is_presumed && matches!(header.node, Node::Value { .. }) && header.node.may_stream()) {
        return None;
    }
    let (function, source) = (Ident::new(NUMBERED, call.for_loop.expr.span()), &call.for_loop.expr);
    let expr = syn::parse2(code!(#function(#source))).ok()?;
    Some(Call { options: call.options.clone(), for_loop: ExprForLoop { expr, ..call.for_loop.clone() } })
}
