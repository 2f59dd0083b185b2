//! Writing out a loop with `ordered`.
//!
//! ```text
//! let mut waves = Waves::new(header, ..);
//! while let Some(is_plain) = waves.turn() {
//!     if is_plain { for pattern in waves.plain() { body } continue; }
//!     let all = waves.wave(|item| { first stage }, || blank records, |wave| batch!(for .. in wave { parallel stage }));
//!     for records in all { later stage; the parallel stage's exit, if it took one }
//!     waves.end_wave(..);      resumes a panic
//!     the first stage's exit
//! }
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprRange, Index};

use super::Divided;
use super::exits::Stored;
use super::guards::guards;
use super::parallel::{counters, packed, setting, with_settings};
use super::records::Keep;
use super::request::Request;
use super::stages::Stages;
use crate::emit::header::{last_span, pacing, supply};
use crate::emit::{imports, schedule};
use crate::parse::Facade;
use crate::parse::header::Node;
use crate::plan::Plan;
use crate::plan::arrays::{Array, Ownership};
use crate::scan::{Definition, Mark};
use crate::syntax::{bare, code, invented, on_behalf_of, parenthesised};

/// The parallel stage, written out.
pub struct Kernel {
    /// What stands before its closure.
    questions: TokenStream,
    tokens: TokenStream,
    /// Whether it may find a conflict, which must not depend on which turns are waves.
    may_conflict: bool,
}

pub fn kernel(facade: &Facade, plan: &Plan<'_>) -> Kernel {
    let is_apart = |array: &Array| {
        array.owns_element()
            && matches!(&array.ownership, Ownership::Blocks { stride, .. } if stride.literal().is_some())
    };
    let (questions, tokens) = crate::emit::emit_for_closure(facade, plan);
    Kernel { questions, tokens, may_conflict: !plan.arrays.iter().all(is_apart) }
}

pub fn emit(facade: &Facade, request: &Request, divided: Option<Divided<'_, Kernel>>) -> TokenStream {
    let (options, header) = (&request.call.options, &request.header);
    let settings = [("min_batch", &options.min_batch), ("threads", &options.threads)].map(|(name, value)| {
        let name = setting(name);
        value.as_ref().map(|value| code!(let #name: __batch::usize = #value;))
    });
    let manner = match &divided {
        None => code!(__batch::Manner::Plain),
        Some(divided) if divided.planned.may_conflict || !options.states.is_empty() => {
            code!(__batch::Manner::Steady)
        }
        Some(_) if request.first_break().is_some() => code! {
            __batch::manner_with_break(&__supply, __batch::TypeOf::of_supply(&__supply).__batch_may_write().value())
        },
        Some(_) => code!(__batch::Manner::Free),
    };
    let manner = match request.may_feed_an_iterator() && options.states.is_empty() {
        true => code!(__batch::manner_if_fed(&__supply, #manner)),
        false => manner,
    };
    let named = with_named_end(&header.node).filter(|_| request.body.has_loops());
    let plain = options.states.is_empty().then(|| plain_turn(request, named.is_some()));
    let end = named.is_some().then(|| code!(let mut __end = __batch::None;));
    let wave = divided.map(|divided| wave(request, divided));
    let (imports, supply, pacing) =
        (imports(facade), supply(named.as_ref().unwrap_or(&header.node)), pacing(header.span));
    let (prologue, options) = (&request.prologue, schedule(&with_settings(options)));
    let mut waves = code!('__waves: while let __batch::Some(__is_plain) = __waves.turn() { #plain #wave });
    if let [Some(outermost), _, ..] = &header.labels[..] {
        waves = code!(#[allow(unused_labels)] #outermost: { #waves });
    }
    let waves = crate::emit::fast::rewritten(&request.call.options, waves);
    code!({
        #imports
        #(#settings)*
        #end
        match #supply {
            __supply => {
                #prologue
                let __manner = #manner;
                let mut __waves = __batch::Waves::new(__supply, #pacing, #options, __manner);
                #waves
            }
        }
    })
}

/// A header that keeps the end of its range in `__end`.
///
/// The supply lives in memory between turns. Clamping each counter to that end changes nothing, and tells the compiler
/// what it knows in the plain loop, so that it unrolls the same inner loops.
fn with_named_end(node: &Node) -> Option<Node> {
    let Node::Value { expr, group } = node else { return None };
    let Expr::Range(range @ ExprRange { end: Some(end), .. }) = bare(expr) else { return None };
    let (name, value) = (invented("__end"), bare(end));
    let named = Expr::Verbatim(quote_spanned!(on_behalf_of(end.span())=> __batch::noted(#value, &mut #name)));
    let expr = Expr::Range(ExprRange { end: Some(Box::new(named)), ..range.clone() });
    (!node.may_stream()).then_some(Node::Value { expr, group: *group })
}

fn plain_turn(request: &Request, has_end: bool) -> TokenStream {
    let (header, body, for_token) = (&request.header, plain_body(request), request.call.for_loop.for_token);
    let locals = request.call.options.locals.iter().map(|local| {
        let (name, value) = (&local.name, &local.value);
        if !local.is_clone {
            return code!(#[allow(unused_mut)] let mut #name = #value;);
        }
        quote_spanned! {on_behalf_of(name.span())=>
            let mut __clone = __batch::Outer(&#name).__batch_model().make();
            #[allow(unused_mut)]
            let mut __clone = __clone.open();
            let #name = &mut *__clone;
        }
    });
    let (pattern, label) = (&header.pattern, header.labels.last().into_iter().flatten());
    let items = if has_end { code!(__batch::clamped(&mut __items, __end)) } else { code!(&mut __items) };
    code! {
        if __is_plain {
            let mut __items = __waves.plain();
            #(#locals)*
            #(#label:)* #for_token #pattern in #items #body
            __waves.end_plain(__items);
            continue '__waves;
        }
    }
}

/// The body, in which each name of `local(name)` stands for a pointer to the clone.
fn plain_body(request: &Request) -> TokenStream {
    let (body, locals) = (&request.body, &request.call.options.locals);
    let is_cloned = |name: &Ident| locals.iter().any(|local| local.is_clone && local.name == *name);
    if !locals.iter().any(|local| local.is_clone) {
        return request.plain.to_token_stream();
    }
    body.resolve(&body.block, &|id| match &body.marks[id] {
        Mark::Bound(binding, name)
            if matches!(body.bindings[*binding].definition, Definition::Scratch) && is_cloned(name) =>
        {
            let span = on_behalf_of(name.span());
            Some(parenthesised(quote_spanned!(span=> *#name), span))
        }
        _ => None,
    })
}

fn wave(request: &Request, Divided { stages, parallel, planned }: Divided<'_, Kernel>) -> TokenStream {
    let (first, first_exits) = first_stage(request, &stages);
    let (slots, first_actions) =
        (Vec::from_iter((0..first_exits.actions.len()).map(slot)), &first_exits.actions);
    let (numbers, actions) = ((0..parallel.exits.actions.len()).map(Index::from), &parallel.exits.actions);
    let (first_ties, ties, (borrows, uses)) =
        (&first_exits.ties, &parallel.exits.ties, guards(request, &stages));
    let (blank, later, Kernel { questions, tokens: kernel, .. }) =
        (&parallel.blank, &parallel.later, planned);
    let run = quote_spanned!(on_behalf_of(last_span(&request.header.node))=> __waves.wave(#first, || #blank, |__wave| #kernel));
    // The plain copy of the body gets the lints.
    code! {
        #[allow(unused_variables, unused_mut, unused_assignments, unused_labels, unused_must_use, unreachable_code, redundant_semicolons)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
        {
            #questions
            #borrows
            #first_ties
            #ties
            #(let mut #slots = __batch::None;)*
            let (__all, mut __count) = (#run, 0);
            '__later: for (__is_done, __exits, __records0) in __all {
                '__block0: { #later }
                #(if let __batch::Some(__carried) = __exits.#numbers { let __carried = __carried.open(); #actions; })*
                if !__is_done {
                    break;
                }
            }
            __waves.end_wave(__count);
            #(if let __batch::Some(__carried) = #slots { #first_actions; })*
            #uses
        }
    }
}

fn slot(number: usize) -> Ident {
    invented(format!("__first_exit{number}"))
}

/// The closure that runs the first stage on an item.
fn first_stage(request: &Request, stages: &Stages<'_>) -> (TokenStream, Stored) {
    let mut exits = Stored::default();
    if stages.first.is_empty() {
        return (code!(__batch::Some), exits);
    }
    let statements = stages.first_statements().map(|statement| statement.syntax.to_token_stream());
    let skip = code!(return __batch::Some((__counters, __batch::None)));
    let statements = exits.rewrite(request, code!(#(#statements;)*), ("first", skip), |number, value| {
        let slot = slot(number);
        code!({ #slot = __batch::Some(#value); return __batch::None })
    });
    let (pattern, counters) = (&request.header.pattern, counters(stages));
    let carried = stages.carried.iter().map(|&variable| packed(stages, variable, Keep::Moved));
    let closure = code!(|__item| {
        let #pattern = __item;
        let __counters = (#(#counters,)*);
        #statements
        __batch::Some((__counters, __batch::Some((#(#carried,)*))))
    });
    (closure, exits)
}
