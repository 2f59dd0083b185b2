//! A header, as the expression that makes its space.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall};

use super::accessors::pixels_or;
use super::bounds::constant;
use super::chunks::chunks;
use super::kernel::label;
use super::order::typed_only;
use crate::parse::header::Node;
use crate::plan::Plan;
use crate::plan::arrays::{Array, Ownership};
use crate::scan::{ExitKind, Mark};
use crate::syntax::{bare, code, integer_literal, invented, on_behalf_of};

pub fn counter_type(group: usize) -> Ident {
    invented(format!("__counter_type{group}"))
}

/// Returns the declarations of the counters' types, and the space.
pub fn space(plan: &Plan<'_>) -> (TokenStream, TokenStream) {
    let groups = &plan.nest.header.groups;
    let needs_type = |array: &Array| {
        let is_replayed = matches!(array.ownership, Ownership::Segments(_));
        array
            .group()
            .filter(|&group| !groups[group].is_position && (is_replayed || groups[group].is_presumed))
    };
    let typed: BTreeSet<usize> = plan.arrays.iter().filter_map(needs_type).collect();
    let names = typed.iter().map(|&group| counter_type(group));
    let (node, span) = (&plan.nest.header.node, on_behalf_of(plan.nest.header.span));
    let is_open = node.may_stream();
    let mut space = Spaces { typed: &typed, is_open }.receiver(node, plan.nest.options.fused.as_slice());
    // Only blocks are known to be apart however many iterations there are.
    if is_open && plan.arrays.iter().any(|array| !matches!(array.ownership, Ownership::Blocks { .. })) {
        let is_exit =
            |mark: &Mark| matches!(mark, Mark::Exit(exit) if !matches!(exit.kind, ExitKind::Continue));
        let may_exit = plan.nest.body.marks.iter().any(is_exit);
        space = code!(#space.with_length(#may_exit));
    }
    if plan.has_break {
        let may_write = code!(__header.type_of_items().__batch_may_write().value());
        space = match is_open {
            true => {
                quote_spanned!(span=> match #space { __header => { let __may_write = #may_write; __header.with_break(__may_write) } })
            }
            false => quote_spanned!(span=> __batch::read_only(#space)),
        };
    }
    if is_open {
        let pacing = pacing(plan.nest.header.span);
        space = quote_spanned!(on_behalf_of(last_span(node))=> #space.space(#pacing));
    }
    (code!(#(let #names = __batch::CounterType::OPEN;)*), space)
}

/// A header as the expression that gives its items in order.
pub fn supply(node: &Node) -> TokenStream {
    let header = Spaces { typed: &BTreeSet::new(), is_open: true }.of(node);
    code!(#header.supply())
}

/// The variable that holds an [`item_table`].
pub const ITEM_TABLE: &str = "__item_table";

/// A header as the expression that gives its items by position.
pub fn item_table(node: &Node) -> TokenStream {
    let header = Spaces { typed: &BTreeSet::new(), is_open: true }.of(node);
    quote_spanned!(on_behalf_of(last_span(node))=> __batch::item_table(#header))
}

/// Where a loop that may run in waves remembers what they cost.
pub fn pacing(span: Span) -> TokenStream {
    let label = label(span, "");
    code!({
        static __BATCH_PACING: __batch::Pacing = __batch::Pacing::new(#label);
        &__BATCH_PACING
    })
}

/// Where errors about a header's items point.
pub fn last_span(node: &Node) -> Span {
    match node {
        Node::Value { expr, .. } | Node::Numbered(expr) => match bare(expr) {
            Expr::MethodCall(call) => call.method.span(),
            other => other.span(),
        },
        Node::StandIn { call, .. } | Node::Chunks(call) => call.method.span(),
        Node::Adapted { method, .. } | Node::Zip(_, method, _) | Node::Made(method) => method.span(),
        Node::Collapsed(_) => Span::call_site(),
    }
}

struct Spaces<'a> {
    /// The groups whose items must be counters.
    typed: &'a BTreeSet<usize>,
    /// Whether each part is wrapped as a `Split` or a `Stream`, whichever its type allows.
    is_open: bool,
}

impl Spaces<'_> {
    fn of(&self, node: &Node) -> TokenStream {
        self.receiver(node, &[])
    }

    /// The space of a node on which the user has called one of these adaptors.
    fn receiver(&self, node: &Node, adaptors: &[Ident]) -> TokenStream {
        match node {
            Node::Value { expr, group } => {
                let adaptors = if let Expr::Range(_) = bare(expr) { &[] } else { adaptors };
                self.source(probed(value_of(expr), adaptors), expr.span(), *group, node.may_stream())
            }
            Node::Numbered(expr) => quote_spanned!(on_behalf_of(expr.span())=> __batch::numbered(#expr)),
            Node::Made(space) => space.to_token_stream(),
            Node::StandIn { call, group } => {
                let ExprMethodCall { receiver, method, turbofish, args, .. } = call;
                let (span, borrow) =
                    (on_behalf_of(method.span()), borrowing("__batch_ref", "__batch_mut", method));
                let iterator = quote_spanned!(span=> match #receiver.#borrow() {
                    __receiver => (&&__batch::Kind::of(__receiver)).__batch_stand_in().stand_in(__receiver).#method #turbofish(#args)
                });
                self.source(probed(pixels_or(call, iterator), adaptors), method.span(), *group, true)
            }
            Node::Chunks(call) => self.split(chunks(call)),
            Node::Collapsed(axes) => {
                let names: Vec<_> = (0..axes.len()).map(|axis| invented(format!("__axis{axis}"))).collect();
                let ticks = axes.iter().enumerate().map(|(at, axis)| {
                    let (name, outer, span, axis) = (&names[at], &names[..at], on_behalf_of(axis.span()), bare(axis));
                    quote_spanned!(span=> let #name =
                        __batch::ticks(if false #(|| #outer.is_empty())* { __batch::None } else { __batch::Some(#axis) });)
                });
                self.source(code!({ #(#ticks)* __batch::collapse((#(#names),*)) }), axes[0].span(), 0, false)
            }
            Node::Adapted { inner, method, .. } if method == "into_iter" => {
                self.receiver(inner, &[std::slice::from_ref(method), adaptors].concat())
            }
            Node::Adapted { inner, method, argument } => {
                // In `map(..).enumerate()`, a `map` that has moved into the body was called on what is inside.
                let moved = adaptors.iter().filter(|adaptor| *adaptor == "map" && method == "enumerate");
                let inner = self.receiver(inner, &Vec::from_iter(moved.chain([method]).cloned()));
                let span = on_behalf_of(method.span());
                let function = Ident::new(&method.to_string().replace("copied", "cloned"), span);
                let step = literal(argument.as_ref());
                if self.is_open {
                    let generics = (method == "step_by").then(|| code!(::<#step>));
                    return quote_spanned!(span=> #inner.#function #generics(#argument));
                }
                let generics = (method == "step_by").then(|| code!(::<_, #step>));
                quote_spanned!(span=> __batch::#function #generics(#inner, #argument))
            }
            Node::Zip(left, method, right) => {
                let (left, right) = (self.receiver(left, std::slice::from_ref(method)), self.of(right));
                let zip = if self.is_open { code!(Zips::zip) } else { code!(zip) };
                code!(__batch::#zip(#left, #right))
            }
        }
    }

    fn source(&self, value: impl ToTokens, span: Span, group: usize, may_stream: bool) -> TokenStream {
        let (span, counter_type) = (on_behalf_of(span), counter_type(group));
        let space = match may_stream {
            true => quote_spanned!(span=> __batch::Opening(#value).__batch_open()),
            false => self.split(quote_spanned!(span=> __batch::space(#value))),
        };
        if self.typed.contains(&group) { quote_spanned!(span=> #counter_type.check(#space)) } else { space }
    }

    fn split(&self, space: TokenStream) -> TokenStream {
        if self.is_open { code!(__batch::Split(#space)) } else { space }
    }
}

/// The value that a header starts from.
fn value_of(expr: &Expr) -> TokenStream {
    match bare(expr) {
        Expr::MethodCall(call) => pixels_or(call, call.to_token_stream()),
        other => other.to_token_stream(),
    }
}

/// A value, which must not have a method of its own with the name of an adaptor that is called on it.
fn probed(value: impl ToTokens, adaptors: &[Ident]) -> TokenStream {
    match adaptors {
        [] => return value.into_token_stream(),
        [method, later @ ..] if method == "into_iter" => {
            let iterated = quote_spanned!(on_behalf_of(method.span())=>
                __batch::Opening(#value).__batch_unless_split(|__source| __source.#method())
            );
            return probed(iterated, later);
        }
        _ => {}
    }
    let probes = adaptors.iter().map(|method| {
        let argument = match &*method.to_string() {
            "skip" | "take" | "step_by" => code!(__batch::decoys::any()),
            "zip" => code!(__batch::decoys::no_items()),
            "map" => code!(|_| ()),
            "filter" => code!(|_| true),
            "filter_map" | "flat_map" => code!(|_| __batch::None::<()>),
            _ => code!(),
        };
        let span = on_behalf_of(method.span());
        let iterator = Ident::new(if method == "rev" { "__batch_if_reversible" } else { "__batch_if_iterator" }, span);
        quote_spanned!(span=>
            __batch::decoys::found((&&__batch::Kind::of(&__source)).#iterator().#method(#argument));
            {
                use __batch::decoys::adaptors::__BatchAdaptor as _;
                __batch::decoys::found((&&__batch::Kind::of(&__source)).__batch_unless_iterator().#method(#argument));
            }
        )
    });
    let probes = typed_only(code!(use __batch::decoys::iterators::*; #(#probes)*));
    quote_spanned!(on_behalf_of(value.span())=> match (#value,) { (__source,) => { #probes __source } })
}

/// One of two methods of ours, by whether the user's borrows mutably.
fn borrowing(shared: &str, exclusive: &str, method: &Ident) -> Ident {
    Ident::new(
        if method.to_string().ends_with("_mut") { exclusive } else { shared },
        on_behalf_of(method.span()),
    )
}

fn literal(argument: Option<&Expr>) -> TokenStream {
    constant(argument.and_then(integer_literal))
}
