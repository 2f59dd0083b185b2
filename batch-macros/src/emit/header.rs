//! A header, as the expression that makes its space.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall};

use super::bounds::constant;
use super::chunks::chunks;
use super::order::typed_only;
use crate::parse::header::Node;
use crate::plan::Plan;
use crate::plan::arrays::{Array, Ownership};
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
    let mut space = Spaces { typed: &typed }.of(&plan.nest.header.node);
    if plan.has_break {
        space = quote_spanned!(on_behalf_of(plan.nest.header.span)=> __batch::read_only(#space));
    }
    (code!(#(let #names = __batch::CounterType::OPEN;)*), space)
}

struct Spaces<'a> {
    /// The groups whose items must be counters.
    typed: &'a BTreeSet<usize>,
}

impl Spaces<'_> {
    fn of(&self, node: &Node) -> TokenStream {
        match node {
            Node::Value { expr, group } => self.source(bare(expr), expr.span(), *group),
            Node::StandIn { call, group } => {
                let ExprMethodCall { receiver, method, turbofish, args, .. } = call;
                let (span, borrow) =
                    (on_behalf_of(method.span()), borrowing("__batch_ref", "__batch_mut", method));
                let iterator = quote_spanned!(span=> match #receiver.#borrow() {
                    __receiver => (&&__batch::Kind::of(__receiver)).__batch_stand_in().stand_in(__receiver).#method #turbofish(#args)
                });
                self.source(iterator, method.span(), *group)
            }
            Node::Chunks(call) => chunks(call),
            Node::Collapsed(axes) => {
                let names: Vec<_> = (0..axes.len()).map(|axis| invented(format!("__axis{axis}"))).collect();
                let ticks = axes.iter().enumerate().map(|(at, axis)| {
                    let (name, outer, span, axis) = (&names[at], &names[..at], on_behalf_of(axis.span()), bare(axis));
                    quote_spanned!(span=> let #name =
                        __batch::ticks(if false #(|| #outer.is_empty())* { __batch::None } else { __batch::Some(#axis) });)
                });
                self.source(code!({ #(#ticks)* __batch::collapse((#(#names),*)) }), axes[0].span(), 0)
            }
            Node::Adapted { inner, method, argument } => {
                let (inner, span) =
                    (self.receiver(inner, method, argument.is_some()), on_behalf_of(method.span()));
                let function = Ident::new(&method.to_string().replace("copied", "cloned"), span);
                let step = literal(argument.as_ref());
                let generics = (method == "step_by").then(|| code!(::<_, #step>));
                quote_spanned!(span=> __batch::#function #generics(#inner, #argument))
            }
            Node::Zip(left, method, right) => {
                let (left, right) = (self.receiver(left, method, true), self.of(right));
                code!(__batch::zip(#left, #right))
            }
        }
    }

    /// The space of an adaptor's receiver. One that is no iterator may have its own method of that name.
    fn receiver(&self, node: &Node, method: &Ident, has_argument: bool) -> TokenStream {
        let Node::Value { expr, group } = node else { return self.of(node) };
        if matches!(bare(expr), Expr::Range(_)) {
            return self.of(node);
        }
        let (value, span) = (bare(expr), on_behalf_of(expr.span()));
        let argument = has_argument.then(|| code!(__batch::decoys::any()));
        let probe = quote_spanned!(on_behalf_of(method.span())=>
            __batch::decoys::found((&&__batch::Kind::of(&__source)).__batch_unless_iterator().#method(#argument));
        );
        let probe = typed_only(code!(use __batch::decoys::adaptors::*; #probe));
        let value = quote_spanned!(span=> match (#value,) { (__source,) => { #probe __source } });
        self.source(value, expr.span(), *group)
    }

    fn source(&self, value: impl ToTokens, span: Span, group: usize) -> TokenStream {
        let (span, counter_type) = (on_behalf_of(span), counter_type(group));
        let space = quote_spanned!(span=> __batch::space(#value));
        if self.typed.contains(&group) { quote_spanned!(span=> #counter_type.check(#space)) } else { space }
    }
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
