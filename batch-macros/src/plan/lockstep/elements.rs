//! The elements of written arrays that lanes hold in variables.
//!
//! ```text
//! for k in 0..n { c[i][j] += .. }      becomes      let mut t = c[i][j]; for k in 0..n { t += .. } c[i][j] = t;
//! ```
//!
//! That needs an element which is proved in bounds, stays the same through the inner loops, and is no other lane's.

use syn::Member;
use syn::ext::IdentExt;

use super::model::*;
use super::places::{Stride, are_adjacent, axes_of};
use super::statements::Reader;
use crate::nest::exact::{Formula, Variable as NestVariable};
use crate::plan::arrays::{Access, Ownership};
use crate::scan::{Body, LoopId, Mark, MarkId, Step as PlaceStep};
use crate::syntax::integer_literal;

const OF_ELEMENTS: Facts = Facts {
    on_mutable: true,
    on_data: true,
    on_turn: true,
    on_row: false,
    on_column: false,
    on_masked: false,
    on_trust: false,
};

/// An element, or a part of one: its array, its entry among that one's proofs, and the steps after the proved ones.
#[derive(PartialEq)]
struct Address {
    array: usize,
    entry: usize,
    parts: Vec<Result<String, i64>>,
}

impl Reader<'_> {
    /// Reads a use of a written place. Returns the variable that stands for it, which a strip does not need.
    pub fn written(&mut self, id: MarkId, assigns: bool) -> Result<(Option<VariableId>, Facts), Refusal> {
        let Some((address, questions)) = self.address(id) else {
            let place = self.body.spell(id);
            return Err(format!(
                "`{place}` is written by the loop, and used before its inner loops have ended"
            ));
        };
        if self.across != Across::Strip {
            return Ok((Some(self.hold(id, address, questions, assigns)?), OF_ELEMENTS));
        }
        let mut moves = false;
        for step in &self.body.place(id).steps {
            let PlaceStep::Index(index, _) = step else { continue };
            for axis in axes_of(index) {
                moves |= self.number(axis)?.facts.on_turn;
            }
        }
        let indices = &self.plan.proofs.of_arrays[address.array].entries[address.entry].indices;
        self.tally.has_adjacent_stores |= assigns && moves && are_adjacent(&self.strides(indices));
        self.pending.extend(questions);
        Ok((None, OF_ELEMENTS))
    }

    fn hold(
        &mut self,
        id: MarkId,
        address: Address,
        questions: Vec<Question>,
        assigns: bool,
    ) -> Result<VariableId, Refusal> {
        let held = self.elements.iter().map(|element| self.address(element.place).map(|(other, _)| other));
        let held: Vec<_> = held.flatten().collect();
        if held.iter().any(|other| other.array == address.array && other.entry != address.entry) {
            return Err(format!(
                "`{}` may be an element that is used under another index",
                self.body.spell(id)
            ));
        }
        let at = held.iter().position(|other| *other == address).unwrap_or_else(|| {
            let (name, variable) = (self.body.place(id).root.clone(), self.variables.len());
            self.variables.push(Variable {
                name,
                storage: Storage::Varying,
                is_mutable: false,
                names_place: false,
                kind: Kind::Number,
                facts: OF_ELEMENTS,
            });
            let parts = address.parts.len();
            self.elements.push(Element { variable, place: id, is_assigned: false, parts, questions });
            self.elements.len() - 1
        });
        if assigns {
            (self.elements[at].place, self.elements[at].is_assigned) = (id, true);
        }
        self.note_index(Body::token(id))?;
        let variable = self.elements[at].variable;
        self.mentions.insert(id, Mention { variable, is_read: !assigns });
        Ok(variable)
    }

    /// Notes the variables of an index. The `let`s among them have been read, with their own.
    fn note_index(&mut self, place: proc_macro2::Ident) -> Result<(), Refusal> {
        for id in self.body.marks_within(place) {
            let Mark::Bound(_, name) = &self.body.marks[id] else { continue };
            match self.scopes.variable(name) {
                Some(variable) => drop(self.mentions.insert(id, Mention { variable, is_read: true })),
                None if matches!(self.across, Across::Columns(_)) => {}
                None => return Err(format!("`{name}` is not to be had for several iterations at once")),
            }
        }
        Ok(())
    }

    fn address(&self, id: MarkId) -> Option<(Address, Vec<Question>)> {
        let (plan, place) = (self.plan, self.body.place(id));
        let (array, access) = plan.arrays.iter().enumerate().find_map(|(number, array)| {
            Some((number, array.accesses.iter().find(|access| access.occurrence.id == id)?))
        })?;
        let is_whole = matches!(
            plan.arrays[array].ownership,
            Ownership::Blocks { .. } | Ownership::Footprints { fields: None, digits: None, .. }
        );
        let list = &plan.proofs.of_arrays[array];
        let entry = *list.numbers.get(&id).filter(|_| is_whole && !access.is_range)?;
        // An iteration that skips the use does not own the element, and others may read it.
        let may_be_skipped = place.guard.is_conditional || place.guard.test.is_some();
        let is_elsewhere = |other: &Access| list.numbers.get(&other.occurrence.id) != Some(&entry);
        let may_be_read = matches!(plan.arrays[array].ownership, Ownership::Footprints { .. })
            && plan.arrays[array].accesses.iter().any(is_elsewhere);
        let can_be_held =
            !(may_be_skipped && may_be_read) && self.is_own_and_fixed(&list.entries[entry].indices);
        if !can_be_held && self.across != Across::Strip {
            return None;
        }
        let (mut axes, mut parts) = (list.entries[entry].indices.len(), Vec::new());
        let mut questions = Vec::new();
        for (at, step) in place.steps.iter().enumerate().skip(access.occurrence.taken) {
            let base = Subject::Part(id, place.steps.len() - at);
            match step {
                PlaceStep::Index(index, _) if axes > 0 => {
                    axes = axes.checked_sub(axes_of(index).len())?;
                    let is_blocks = matches!(plan.arrays[array].ownership, Ownership::Blocks { .. });
                    let property = match self.across.writes() && is_blocks {
                        true => Property::Sequence,
                        false => Property::PlainlyIndexed,
                    };
                    questions.extend((at >= access.end).then_some(Question::Is(property, base)));
                }
                PlaceStep::Index(index, _) => {
                    let index = integer_literal(index)?;
                    parts.push(Err(index));
                    questions.push(Question::Is(Property::Holds(index), base));
                }
                PlaceStep::Field(member) if axes == 0 => {
                    parts.push(Ok(match member {
                        Member::Named(name) => name.unraw().to_string(),
                        Member::Unnamed(at) => at.index.to_string(),
                    }));
                    questions.push(Question::Is(Property::OwnFields, base));
                }
                _ => return None,
            }
        }
        questions.extend([Property::Copy, Property::Number].map(|is| Question::Is(is, Subject::Part(id, 0))));
        (axes == 0).then_some((Address { array, entry, parts }, questions))
    }

    /// Whether no loop in the lanes moves an element, and no other lane has it. Among rows, ownership shows that.
    fn is_own_and_fixed(&self, indices: &[Formula]) -> bool {
        let outside: Vec<LoopId> = match self.across {
            Across::Rows | Across::Strip => Vec::new(),
            Across::Tile(id) => vec![id],
            Across::Columns(id) => {
                std::iter::successors(Some(id), |&id| self.body.loops[id].parent).collect()
            }
        };
        let is_fixed = indices.iter().flat_map(Formula::slots).all(|slot| {
            !matches!(self.plan.proofs.variables.list[slot], NestVariable::Inner { id, .. } if !outside.contains(&id))
        });
        is_fixed && (self.across == Across::Rows || self.strides(indices).contains(&Stride::One))
    }

    /// Whether the rest of an earlier lane's iteration could change an element after it is loaded.
    pub fn may_be_stale(&self, rest: &[MarkId]) -> bool {
        let mut held = self.elements.iter().filter_map(|element| self.address(element.place));
        held.any(|(Address { array, entry, .. }, _)| {
            let (accesses, list) = (&self.plan.arrays[array].accesses, &self.plan.proofs.of_arrays[array]);
            let mut uses = accesses.iter().map(|access| access.occurrence.id).filter(|id| rest.contains(id));
            uses.any(|id| list.numbers.get(&id) != Some(&entry))
        })
    }
}
