//! Where a partial result may reach an element through a call. Only types can tell, so the loop then runs in order.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::ToTokens;

use crate::nest::algebra::Algebra;
use crate::nest::places::writes;
use crate::parse::header::Header;
use crate::scan::{BindingId, Body, Definition, Mark, MarkId, Mode};

#[derive(Default)]
pub struct Order {
    pub exposures: Vec<Exposure>,
    /// The reductions on whose partials they depend.
    pub reductions: HashSet<usize>,
}

/// One reason to run in order, if types bear it out.
pub struct Exposure {
    /// A statement and a value in it, which is harmless if it gives no way to write.
    pub through: Option<(MarkId, TokenStream)>,
    /// Whether it is harmless too if the loop's items give none.
    pub is_of_items: bool,
}

impl Exposure {
    pub const CERTAIN: Self = Self { through: None, is_of_items: false };
}

/// What outlives the iteration, that a variable may be a way to write.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Nothing,
    Items,
    /// A written array or a `state`.
    More,
}

/// What a binding's value comes from.
fn origin(body: &Body, binding: BindingId) -> TokenStream {
    match (&body.bindings[binding].definition, body.flow.around_bindings[binding]) {
        (Definition::Let { init, .. }, _) => init.to_token_stream(),
        (Definition::Opaque | Definition::Inner { .. }, Some(condition)) => {
            body.flow.conditions[condition].test.to_token_stream()
        }
        _ => TokenStream::new(),
    }
}

/// A binding, and those that it may borrow: through `&mut`, a closure or a method.
pub fn with_borrowed(body: &Body, binding: BindingId) -> Vec<BindingId> {
    let (mut found, mut next) = (vec![binding], 0);
    while let Some(&binding) = found.get(next) {
        let origin = origin(body, binding);
        let text = body.source(&origin).to_string();
        let is_moved_on = matches!(body.marks_within(&origin)[..], [only]
            if matches!(body.marks[only], Mark::Bound(other, _) if !body.flow.declared_mut.contains(&other)));
        if is_moved_on
            || text.contains("mut ")
            || text.contains('|')
            || (text.contains('.') && text.contains('('))
        {
            for id in body.marks_within(origin) {
                if let Mark::Bound(other, _) = body.marks[id]
                    && !found.contains(&other)
                {
                    found.push(other);
                }
            }
        }
        next += 1;
    }
    found
}

/// The reach of each binding, from all that its value is made of or is given.
pub fn reaches(
    algebra: &Algebra<'_>,
    header: &Header,
    states: std::ops::Range<usize>,
    partials: &dyn Fn(MarkId) -> bool,
) -> Vec<Reach> {
    let (body, flow) = (algebra.body, &algebra.body.flow);
    let source = |(id, binding): (usize, &crate::scan::Binding)| match binding.definition {
        Definition::Item => Reach::Items,
        Definition::Counter { group, .. } if header.groups[group].is_presumed => Reach::Items,
        _ if states.contains(&id) => Reach::More,
        _ => Reach::Nothing,
    };
    let mut reaches: Vec<Reach> = body.bindings.iter().enumerate().map(source).collect();
    let origins = (0..body.bindings.len()).map(|binding| body.marks_within(origin(body, binding)));
    let changes = flow.mutations.iter().map(|change| (change.binding, change.marks.clone().collect()));
    let sources: Vec<(usize, Vec<MarkId>)> = origins.enumerate().chain(changes).collect();
    loop {
        let before = reaches.clone();
        for (binding, marks) in &sources {
            let of_mark = |&id: &MarkId| match &body.marks[id] {
                Mark::Bound(other, _) => reaches[*other],
                Mark::Use(place) if algebra.written.uses.contains(&id) && !partials(id) => {
                    let may_lend = writes(body, place, 0)
                        || matches!(place.mode, Mode::Receiver(_) | Mode::MacroArgument);
                    if may_lend { Reach::More } else { Reach::Nothing }
                }
                _ => Reach::Nothing,
            };
            reaches[*binding] = marks.iter().map(of_mark).fold(reaches[*binding], Reach::max);
        }
        if reaches == before {
            return reaches;
        }
    }
}

/// Whether the type of a value may hold a closure. rustc cannot yet say of one whether it is `Clone`.
pub fn may_hold_closure(body: &Body, value: &TokenStream) -> bool {
    let (mut pending, mut seen) = (vec![value.clone()], HashSet::new());
    while let Some(tokens) = pending.pop() {
        if body.source(&tokens).to_string().contains('|') {
            return true;
        }
        for id in body.marks_within(tokens) {
            if let Mark::Bound(binding, _) = body.marks[id]
                && let Definition::Let { init, .. } = &body.bindings[binding].definition
                && seen.insert(binding)
            {
                pending.push(init.to_token_stream());
            }
        }
    }
    false
}
