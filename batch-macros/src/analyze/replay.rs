//! What it takes to evaluate an expression of the body outside it.

use std::collections::BTreeSet;

use quote::ToTokens;

use super::algebra::Algebra;
use crate::scan::{BindingId, Definition, Mark, MarkId};

pub struct Replay {
    /// The body's variables that it needs, in the order in which they are bound.
    pub bindings: BTreeSet<BindingId>,
    /// The marks that it evaluates, apart from the ends of inner loops.
    pub marks: Vec<MarkId>,
    /// Whether they can all be computed again.
    pub is_complete: bool,
}

impl Algebra<'_> {
    pub fn replay(&self, tokens: impl ToTokens) -> Replay {
        let mut replay = Replay { bindings: BTreeSet::new(), marks: Vec::new(), is_complete: true };
        let (mut pending, mut temporaries) = (vec![(tokens.into_token_stream(), true)], BTreeSet::new());
        while let Some((tokens, is_evaluated)) = pending.pop() {
            let marks = self.body.marks_within(tokens);
            let is_asked = |id: MarkId| {
                marks
                    .iter()
                    .any(|call| self.written.queries.contains(call) && self.body.call(*call).receiver == id)
            };
            for &id in &marks {
                match (&self.body.marks[id], self.written.temporaries.get(&id)) {
                    (Mark::Bound(binding, _), _) if replay.bindings.insert(*binding) => {
                        match &self.body.bindings[*binding].definition {
                            Definition::Counter { .. } => {}
                            Definition::Let { init, .. } => {
                                pending.push((init.to_token_stream(), is_evaluated))
                            }
                            Definition::Inner { start, end, .. } => {
                                pending.push((start.to_token_stream(), is_evaluated));
                                let known_end = end.iter().filter(|end| !self.dependence(end).unknown);
                                pending.extend(known_end.map(|end| (end.to_token_stream(), false)));
                            }
                            _ => replay.is_complete = false,
                        }
                    }
                    (_, Some(&assignment)) if temporaries.insert(assignment) => {
                        pending
                            .push((self.body.assignment(assignment).value.to_token_stream(), is_evaluated));
                    }
                    (Mark::Use(_), None) => {
                        replay.is_complete &= !self.written.uses.contains(&id) || is_asked(id)
                    }
                    (Mark::Assignment(_) | Mark::Exit(_) | Mark::Nested { .. }, _) => {
                        replay.is_complete = false
                    }
                    _ => {}
                }
            }
            replay.marks.extend(marks.into_iter().filter(|_| is_evaluated));
        }
        replay
    }
}
