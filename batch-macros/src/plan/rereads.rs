//! What a comparison reads twice, through a `let` and again later, so that a change between the two would show.

use std::ops::Range;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Expr;

use crate::nest::algebra::Algebra;
use crate::scan::{Body, Definition, Mark, MarkId};
use crate::syntax::calls::{calls_only, is_pure_test};
use crate::syntax::idents;

pub struct Reread {
    first: MarkId,
    /// The marks from the end of its `let` to the comparison, or beyond.
    between: Range<MarkId>,
}

/// Whether two marks start from one variable of the body, or from one captured place.
fn is_same_root(body: &Body, one: MarkId, other: MarkId) -> bool {
    match (&body.marks[one], &body.marks[other]) {
        (Mark::Bound(one, _), Mark::Bound(other, _)) => one == other,
        (Mark::Use(one), Mark::Use(other)) => one.path(..).overlaps(&other.path(..)),
        _ => false,
    }
}

/// The marks in each `let` that some code needs.
fn lets(algebra: &Algebra<'_>, code: impl ToTokens) -> Vec<Vec<MarkId>> {
    let body = algebra.body;
    let marks = |binding: usize| match &body.bindings[binding].definition {
        Definition::Let { init, .. } => Some(body.marks_within(init)),
        _ => None,
    };
    algebra.replay(code).bindings.into_iter().filter_map(marks).collect()
}

/// What a `let` of only one side reads, and the other side reads again.
pub fn read_twice(algebra: &Algebra<'_>, sides: [&Expr; 2]) -> Vec<Reread> {
    let (body, lets) = (algebra.body, sides.map(|side| lets(algebra, side)));
    let own = sides.map(|side| body.marks_within(side));
    let start = own.iter().flatten().copied().min().unwrap_or_default();
    let may_change = |id: MarkId| match body.marks[id] {
        Mark::Bound(binding, _) => match body.bindings[binding].definition {
            Definition::Counter { .. } => {
                body.flow.presumed.contains(&binding) || body.flow.declared_mut.contains(&binding)
            }
            Definition::Inner { .. } => false,
            _ => true,
        },
        _ => algebra.written.uses.contains(&id),
    };
    let only_in =
        |side: usize| Vec::from_iter(lets[side].iter().filter(|each| !lets[1 - side].contains(each)));
    let mut found = Vec::new();
    for (side, other) in [(0, 1), (1, 0)] {
        let others = Vec::from_iter(only_in(other).into_iter().flatten().chain(&own[other]).copied());
        for marks in only_in(side) {
            let end = marks.iter().max().map_or(start, |last| last + 1);
            let is_again =
                |id: MarkId| others.iter().any(|&later| later >= end && is_same_root(body, id, later));
            // In an inner loop, what follows the comparison comes before its next turn.
            let is_repeated = body.has_loops();
            let again = marks.iter().filter(|&&id| may_change(id) && is_again(id));
            found.extend(
                again.map(|&first| Reread {
                    first,
                    between: end..if is_repeated { MarkId::MAX } else { start },
                }),
            );
        }
    }
    found
}

/// Whether a `let` of only one side makes a call that the other side makes too. It may give something else by then.
pub fn calls_twice(algebra: &Algebra<'_>, sides: [&Expr; 2]) -> bool {
    let (body, bindings) = (algebra.body, sides.map(|side| algebra.replay(side).bindings));
    let own_lets = |side: usize| -> TokenStream {
        let value = |&binding: &usize| match &body.bindings[binding].definition {
            Definition::Let { init, .. } => Some(quote!(#init;)),
            _ => None,
        };
        body.source(bindings[side].difference(&bindings[1 - side]).filter_map(value).collect::<TokenStream>())
    };
    [(0, 1), (1, 0)].into_iter().any(|(side, other)| {
        let named = [idents(own_lets(other)), idents(body.source(sides[other]))].concat();
        let is_once = |name: &str| is_pure_test(name) || !named.iter().any(|word| word == name);
        let calls = |code: TokenStream| !calls_only(code, &is_pure_test);
        !calls_only(own_lets(side), &is_once) && (calls(own_lets(other)) || calls(body.source(sides[other])))
    })
}

impl Reread {
    /// Whether a mark between the two reads is the same thing, or a variable that was made from it.
    pub fn reaches(&self, algebra: &Algebra<'_>, id: MarkId) -> bool {
        let made_from = || lets(algebra, Body::token(id)).concat();
        let is_it = |other: MarkId| is_same_root(algebra.body, self.first, other);
        self.between.contains(&id)
            && (is_it(id) || made_from().into_iter().any(|other| other != self.first && is_it(other)))
    }
}
