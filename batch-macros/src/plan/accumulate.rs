//! `accumulate`: every use of the array must be an update, and each part of an element has one operation.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use syn::Member;

use crate::nest::places::{Occurrence, Target};
use crate::nest::update::{Operation, Update};
use crate::scan::{Body, Mode, Step};
use crate::syntax::path::same_member;
use crate::syntax::refuse;

pub struct Accumulated {
    pub name: String,
    pub place: TokenStream,
    pub span: Span,
    pub tree: Part,
    /// The numbers in an element that are updated.
    pub leaves: Vec<Leaf>,
}

/// The parts of the array that the body reaches.
#[derive(Default)]
pub enum Part {
    #[default]
    Unseen,
    Indexed(Box<Part>),
    Fields(Vec<(Member, Part)>),
    Leaf(usize),
}

pub struct Leaf {
    pub operation: Operation,
    pub updates: Vec<(Occurrence, Update)>,
}

pub fn classify(body: &Body, target: Target<'_>) -> syn::Result<Accumulated> {
    let Target { name, place, occurrences, .. } = target;
    let own: HashSet<_> = occurrences.iter().map(|each| each.id).collect();
    let (mut tree, mut leaves, mut explained) = (Part::Unseen, Vec::<Leaf>::new(), HashSet::new());
    for &each in &occurrences {
        let Mode::Assigned(assignment) = body.place(each.id).mode else { continue };
        let steps = &body.place(each.id).steps[each.taken..];
        let update = Update::recognise(body, assignment, |id| own.contains(&id))
            .filter(|update| !matches!(update.operation, Operation::All | Operation::Any))
            .filter(|update| Update::are_joined_alike(body, [update]))
            .filter(|_| matches!(steps.first(), Some(Step::Index(..))));
        let Some(update) = update else { continue };
        let number = tree.leaf(steps, leaves.len());
        if number == Some(leaves.len()) {
            leaves.push(Leaf { operation: update.operation, updates: Vec::new() });
        }
        let is_alike = |leaf: &&mut Leaf| {
            let first = leaf.updates.iter().take(1).map(|(_, first)| first);
            leaf.operation == update.operation && Update::are_joined_alike(body, first.chain([&update]))
        };
        let Some(leaf) = number.map(|number| &mut leaves[number]).filter(is_alike) else {
            let message = format!(
                "`{name}` is updated in two different ways, so the order of iterations matters; write `ordered({name})` in \
                 place of `accumulate`, or use an array for each"
            );
            return refuse(body.source_of(assignment), message);
        };
        explained.extend([each.id].into_iter().chain(update.own_use));
        leaf.updates.push((each, update));
    }
    let span = match occurrences.iter().find(|each| !explained.contains(&each.id)) {
        None if !occurrences.is_empty() => body.place(occurrences[0].id).root.span(),
        other => {
            let message = format!(
                "under `accumulate` each thread has only part of `{name}`, so the body may only update it, as in \
                 `{name}[k] += x`, `{name}[k] |= x` or `{name}[k] = {name}[k].max(x)`; write `ordered({name})` in its place"
            );
            return refuse(
                other.map_or_else(|| body.source(&place), |each| body.source_of(each.id)),
                message,
            );
        }
    };
    Ok(Accumulated { name, place, span, tree, leaves })
}

impl Part {
    /// The number of the leaf that the steps lead to, which is `next` if it is new. `None` if they disagree
    /// with earlier ones on the element's structure.
    fn leaf(&mut self, steps: &[Step], next: usize) -> Option<usize> {
        if let Self::Unseen = self {
            *self = match steps.first() {
                None => Self::Leaf(next),
                Some(Step::Index(..)) => Self::Indexed(Box::default()),
                Some(Step::Field(_)) => Self::Fields(Vec::new()),
                Some(Step::Deref(_)) => return None,
            };
        }
        match (self, steps.first()) {
            (Self::Leaf(number), None) => Some(*number),
            (Self::Indexed(inside), Some(Step::Index(..))) => inside.leaf(&steps[1..], next),
            (Self::Fields(fields), Some(Step::Field(member))) => {
                let at =
                    fields.iter().position(|(known, _)| same_member(known, member)).unwrap_or_else(|| {
                        fields.push((member.clone(), Self::Unseen));
                        fields.len() - 1
                    });
                fields[at].1.leaf(&steps[1..], next)
            }
            _ => None,
        }
    }
}
