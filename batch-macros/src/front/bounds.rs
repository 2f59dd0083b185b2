//! Another reading of a header whose items say where each iteration's segment lies.
//!
//! ```text
//! for w in start.windows(2) { .. y[w[0]..w[1]] .. }      becomes      for p in 0..table.count() {
//!                                                                         let w = table.at(p).item; .. }
//! ```
//!
//! The items are then a function of a counter, which is what segments are found from.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{Expr, ExprForLoop, Pat, parse_quote};

use crate::emit::header::{ITEM_TABLE, item_table};
use crate::parse::header::Header;
use crate::parse::{Call, Options};
use crate::syntax::calls::calls_only;
use crate::syntax::methods::Role;
use crate::syntax::{bare, bound_by, code, idents, invented};

/// The loop with each largest part of its header that is only data, in turn, as a table.
pub fn tabled(call: &Call) -> Vec<Call> {
    let ExprForLoop { pat, expr, .. } = &call.for_loop;
    // The table is made before the rest of the header, so the order of the two must not matter.
    let is_plain = calls_only(expr.to_token_stream(), &|name| {
        [Role::Iterates, Role::Chunks, Role::AsksShape, Role::Selects].iter().any(|role| role.has(name))
            || matches!(name, "zip" | "enumerate" | "copied" | "cloned" | "into_iter")
    });
    let mut parts = Vec::new();
    data_in(expr, pat, &mut parts);
    let most = if call.options.collapse.is_some() { 0 } else { parts.len() };
    let is_first = |part: &Expr| std::ptr::eq(first_source(expr), first_source(part));
    let parts = parts.into_iter().take(most).filter(|(part, _)| is_plain || is_first(part));
    parts.filter_map(|(part, pattern)| with_table(call, part, pattern)).collect()
}

fn with_table(call: &Call, part: &Expr, pattern: &Pat) -> Option<Call> {
    let alone =
        ExprForLoop { expr: part.clone().into(), pat: pattern.clone().into(), ..call.for_loop.clone() };
    let (header, _) = Header::new(&Call { options: Options::default(), for_loop: alone }).ok()?;
    let (table, position, body) = (invented(ITEM_TABLE), invented("__position"), &call.for_loop.body);
    let (expr, pat) =
        replaced(&call.for_loop.expr, &call.for_loop.pat, part, &code!((0..#table.count())), &position);
    let body = syn::parse2(code!({ let #pattern = #table.at(#position).item; #body })).ok()?;
    let (expr, pat): (Expr, Pat) = (syn::parse2(expr).ok()?, parse_quote!(#pat));
    Some(Call {
        options: Options { item_table: Some(item_table(&header.node)), ..call.options.clone() },
        for_loop: ExprForLoop { expr: expr.into(), pat: pat.into(), body, ..call.for_loop.clone() },
    })
}

/// The parts of a header, each with its share of the pattern.
fn inside<'a>(expr: &'a Expr, pattern: &'a Pat) -> Vec<(&'a Expr, &'a Pat)> {
    let Expr::MethodCall(call) = bare(expr) else { return Vec::new() };
    let pair = if let Pat::Tuple(pair) = pattern { Vec::from_iter(&pair.elems) } else { Vec::new() };
    match (call.method.to_string().as_str(), &pair[..], call.args.first()) {
        ("enumerate", [_, item], None) => vec![(&call.receiver, item)],
        ("zip", [left, right], Some(other)) => vec![(&call.receiver, left), (other, right)],
        ("rev" | "skip" | "take" | "step_by", ..) => vec![(&call.receiver, pattern)],
        _ => Vec::new(),
    }
}

/// Whether syntax shows neither a counter nor a mutable item in it.
fn is_data(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Range(_) => false,
        Expr::Reference(reference) => reference.mutability.is_none(),
        Expr::MethodCall(call) => {
            let name = call.method.to_string();
            !(name == "enumerate" || name.ends_with("_mut"))
                && is_data(&call.receiver)
                && (name != "zip" || call.args.iter().all(is_data))
        }
        other => !idents(other).iter().any(|word| word == "grid"),
    }
}

fn data_in<'a>(expr: &'a Expr, pattern: &'a Pat, parts: &mut Vec<(&'a Expr, &'a Pat)>) {
    if !is_data(expr) {
        inside(expr, pattern).into_iter().for_each(|(expr, pattern)| data_in(expr, pattern, parts));
    } else if !bound_by(pattern).is_empty() {
        parts.push((expr, pattern));
    }
}

/// What a header evaluates first.
fn first_source(expr: &Expr) -> &Expr {
    match bare(expr) {
        Expr::MethodCall(call) => first_source(&call.receiver),
        other => other,
    }
}

/// A header and its pattern, with one part replaced.
fn replaced(
    expr: &Expr,
    pattern: &Pat,
    part: &Expr,
    range: &TokenStream,
    position: &syn::Ident,
) -> (TokenStream, TokenStream) {
    if std::ptr::eq(expr, part) {
        return (range.clone(), code!(#position));
    }
    let inner = inside(expr, pattern)
        .into_iter()
        .map(|(expr, pattern)| replaced(expr, pattern, part, range, position));
    let (Expr::MethodCall(call), inner) = (bare(expr), Vec::from_iter(inner)) else {
        return (expr.to_token_stream(), pattern.to_token_stream());
    };
    let (method, arguments) = (&call.method, &call.args);
    match (&inner[..], pattern) {
        ([(left, first), (right, second)], _) => (code!(#left.#method(#right)), code!((#first, #second))),
        ([(source, item)], Pat::Tuple(pair)) if method == "enumerate" => {
            let counter = pair.elems.first();
            (code!(#source.#method()), code!((#counter, #item)))
        }
        ([(source, item)], _) => (code!(#source.#method(#arguments)), item.clone()),
        _ => (expr.to_token_stream(), pattern.to_token_stream()),
    }
}
