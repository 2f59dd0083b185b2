//! Choosing the accesses that the runtime is to prove once for a call, reads and writes alike.

use std::collections::HashMap;

use super::arrays::{Access, Array, Ownership};
use super::reads::Read;
use crate::nest::Nest;
use crate::nest::early::Fixed;
use crate::nest::exact::{Formula, Slot, Variable, Variables};
use crate::nest::levels::{Level, levels};
use crate::nest::places::Occurrence;
use crate::parse::perfect::MOST_AXES;
use crate::scan::{ExitKind, Mark, MarkId, Step};

/// Further accesses of one nest keep their checks, so that a huge body stays quick to compile.
const MOST_ENTRIES: usize = 128;

#[derive(Default)]
pub struct Proofs {
    pub variables: Variables,
    /// For each read, and for each written array.
    pub of_reads: Vec<List>,
    pub of_arrays: Vec<List>,
}

/// What is to be proved of one array.
#[derive(Default)]
pub struct List {
    pub entries: Vec<Entry>,
    /// The entry of each use that has one.
    pub numbers: HashMap<MarkId, usize>,
    /// The entries of rows that are indexed again in an inner loop, and that an iteration can look at as it starts.
    pub rows: Vec<usize>,
    /// The most levels of one entry.
    pub depth: usize,
}

#[derive(Clone, PartialEq)]
pub struct Entry {
    /// The indices of its first axes.
    pub indices: Vec<Formula>,
    /// Whether only a loop that panics can fail the proof.
    pub is_sure: bool,
    /// Its footprint's number, and the counter of each step of that.
    pub footprint: Option<(usize, Vec<Slot>)>,
}

impl List {
    fn add(&mut self, entry: Entry) -> usize {
        // What is sure in one place is proved for all.
        let is_alike = |other: &Entry| other.indices == entry.indices && other.footprint == entry.footprint;
        let number = self.entries.iter().position(is_alike).unwrap_or(self.entries.len());
        match self.entries.get_mut(number) {
            Some(known) => known.is_sure |= entry.is_sure,
            None => self.entries.push(entry),
        }
        number
    }
}

pub fn choose(nest: &Nest<'_>, reads: &[Read], arrays: &[Array]) -> Proofs {
    let leaves = |mark: &Mark| matches!(mark, Mark::Exit(exit) if !matches!(exit.kind, ExitKind::Continue));
    let may_end_early = nest.body.marks.iter().any(leaves);
    let mut chooser = Chooser { nest, variables: Variables::default(), may_end_early, room: MOST_ENTRIES };
    let of_arrays = arrays.iter().map(|array| chooser.array(array)).collect();
    let of_reads = reads.iter().map(|read| chooser.read(read)).collect();
    Proofs { variables: chooser.variables, of_reads, of_arrays }
}

struct Chooser<'c> {
    nest: &'c Nest<'c>,
    variables: Variables,
    may_end_early: bool,
    room: usize,
}

impl Chooser<'_> {
    fn read(&mut self, read: &Read) -> List {
        let mut list = List::default();
        for &each in read.occurrences.iter().filter(|_| read.is_indexed) {
            let levels = levels(self.nest.body, self.nest.header, each);
            let (mut indices, mut depth) = (Vec::new(), 0);
            for level in &levels {
                let before = indices.clone();
                let fits = before.len() + level.axes.len() <= MOST_AXES;
                let is_worthwhile =
                    |this: &Self, formulas: &[Formula]| depth == 0 || this.runs_along(&before, formulas);
                let Some(formulas) =
                    self.level(each.id, level, |this, formulas| fits && is_worthwhile(this, formulas))
                else {
                    break;
                };
                indices.extend(formulas);
                depth += 1;
            }
            if depth == 1 && levels.len() > 1 {
                self.note_row(&mut list, each.id, &indices);
            }
            list.depth = list.depth.max(depth);
            self.enter(&mut list, each.id, indices, None);
        }
        list
    }

    fn array(&mut self, array: &Array) -> List {
        let mut list = List::default();
        match &array.ownership {
            Ownership::Blocks { group, .. } => self.blocks(&mut list, array, *group),
            Ownership::Footprints { numbers, digits: None, fields, .. } => {
                let is_shared = |access| fields.as_ref().is_some_and(|fields| fields.is_shared(access));
                for (access, &number) in array.accesses.iter().zip(numbers) {
                    if !is_shared(access)
                        && let Some((indices, steps)) = self.in_footprint(access, array.ranks.len())
                    {
                        self.enter(&mut list, access.occurrence.id, indices, Some((number, steps)));
                    }
                }
            }
            Ownership::Footprints { .. } | Ownership::Segments(_) | Ownership::Scatter => {}
        }
        list
    }

    fn blocks(&mut self, list: &mut List, array: &Array, group: usize) {
        let (body, header) = (self.nest.body, self.nest.header);
        let is_own = |this: &Self, formula: &Formula| {
            let groups = this.variables.counters(formula).into_iter().filter_map(|slot| {
                match this.variables.list[slot] {
                    Variable::Counter((group, _)) => Some(group),
                    _ => None,
                }
            });
            let groups: Vec<usize> = groups.collect();
            !groups.is_empty()
                && groups.iter().all(|&other| other == group)
                && this.variables.is_affine(formula)
        };
        // Rows are measured before the loop, so the body must not be able to resize its own.
        let goes_on = |access: &Access| {
            matches!(body.place(access.occurrence.id).steps.get(access.end), Some(Step::Index(..)))
        };
        let keeps_row = array.owns_element() && array.accesses.iter().all(goes_on);
        for Access { occurrence, .. } in &array.accesses {
            let levels = levels(body, header, *occurrence);
            let Some(mut indices) =
                self.level(occurrence.id, &levels[0], |this, formulas| is_own(this, &formulas[0]))
            else {
                continue;
            };
            if let Some(next) = levels.get(1) {
                self.note_row(list, occurrence.id, &indices);
                let is_wanted = |this: &Self, formulas: &[Formula]| {
                    let is_sure = this.is_sure(occurrence.id, &[&indices, formulas].concat());
                    keeps_row && is_sure && formulas.len() == 1 && this.runs_along(&indices, formulas)
                };
                let along = self.level(occurrence.id, next, is_wanted);
                indices.extend(along.into_iter().flatten());
            }
            list.depth = list.depth.max(indices.len());
            self.enter(list, occurrence.id, indices, None);
        }
    }

    /// The indices of an access with a footprint, and the counters of its steps.
    fn in_footprint(&mut self, access: &Access, depth: usize) -> Option<(Vec<Formula>, Vec<Slot>)> {
        let (Nest { body, header, algebra, .. }, Occurrence { id, .. }) = (self.nest, access.occurrence);
        let levels = levels(body, header, access.occurrence);
        if self.room == 0 || !body.place(id).is_transparent {
            return None;
        }
        self.variables.attempt(|variables| {
            let axes = levels[..depth].iter().flat_map(|level| &level.axes);
            let indices = axes.map(|axis| variables.formula(algebra, header, axis.certain_point()?));
            let indices = indices.collect::<Option<Vec<_>>>()?;
            let steps = access.forms.iter().flat_map(|form| &form.steps).map(|step| {
                match variables.formula(algebra, header, &step.value).filter(|_| step.from.is_none())? {
                    Formula::Variable(slot) => Some(slot),
                    _ => None,
                }
            });
            let steps = steps.collect::<Option<_>>()?;
            indices.iter().all(|index| variables.is_affine(index)).then_some((indices, steps))
        })
    }

    /// The formulas of one pair of brackets, if all are exact and are wanted.
    fn level(
        &mut self,
        id: MarkId,
        level: &Level,
        is_wanted: impl Fn(&Self, &[Formula]) -> bool,
    ) -> Option<Vec<Formula>> {
        let Nest { body, header, algebra, .. } = self.nest;
        if self.room == 0 || !body.place(id).is_transparent {
            return None;
        }
        let before = self.variables.list.len();
        let formulas =
            level.axes.iter().map(|axis| self.variables.formula(algebra, header, axis.certain_point()?));
        let formulas = formulas.collect::<Option<Vec<_>>>();
        // A lone constant may be a key of any type, which only the brackets let rustc infer.
        let is_constant = |formula: &Formula| matches!(formula, Formula::Variable(slot) if matches!(self.variables.list[*slot], Variable::Fixed(Fixed::Constant(_))));
        let formulas =
            formulas.filter(|formulas| !formulas.iter().any(is_constant) && is_wanted(self, formulas));
        if formulas.is_none() {
            self.variables.truncate(before);
        }
        formulas
    }

    /// Whether a counter moves within a row. Otherwise measuring every row would cost as much as checking each access.
    fn runs_along(&self, to_row: &[Formula], within: &[Formula]) -> bool {
        let outer: Vec<Slot> = to_row.iter().flat_map(Formula::slots).collect();
        within.iter().flat_map(|index| self.variables.counters(index)).any(|slot| !outer.contains(&slot))
    }

    fn note_row(&mut self, list: &mut List, id: MarkId, to_row: &[Formula]) {
        let is_inner = |slot: Slot| matches!(self.variables.list[slot], Variable::Inner { .. });
        if self.nest.body.place(id).within.is_some() && !to_row.iter().flat_map(Formula::slots).any(is_inner)
        {
            let row = list.add(Entry {
                indices: to_row.to_vec(),
                is_sure: self.is_sure(id, to_row),
                footprint: None,
            });
            if !list.rows.contains(&row) {
                list.rows.push(row);
            }
        }
    }

    fn enter(
        &mut self,
        list: &mut List,
        id: MarkId,
        indices: Vec<Formula>,
        footprint: Option<(usize, Vec<Slot>)>,
    ) {
        if !indices.is_empty() {
            let (before, is_sure) = (list.entries.len(), self.is_sure(id, &indices));
            let number = list.add(Entry { indices, is_sure, footprint });
            list.numbers.insert(id, number);
            self.room = self.room.saturating_sub(list.entries.len() - before);
        }
    }

    /// Whether the loop reaches both ends of what the proof takes these indices to cover.
    fn is_sure(&self, id: MarkId, indices: &[Formula]) -> bool {
        let (body, variables) = (self.nest.body, &self.variables);
        let spans_its_range = |&slot: &Slot| match &variables.list[slot] {
            Variable::Inner { id, ends, .. } => {
                body.loops[*id].counted.as_ref().is_some_and(|counted| counted.is_dense)
                    && ends.iter().all(|end| variables.counters(end).is_empty())
            }
            _ => true,
        };
        let is_tight = |index: &Formula| {
            let counters = variables.counters(index);
            let occur_once = (1..counters.len()).all(|at| !counters[..at].contains(&counters[at]));
            let of_groups = counters.iter().filter_map(|&slot| match variables.list[slot] {
                Variable::Counter((group, _)) => Some(group),
                _ => None,
            });
            let has_one_group = of_groups.clone().min() == of_groups.max();
            occur_once && has_one_group && counters.iter().all(spans_its_range) && variables.is_affine(index)
        };
        let place = body.place(id);
        !(self.may_end_early || place.guard.is_conditional)
            && body.loops_around(place.within).all(|inner| inner.runs_whole)
            && indices.iter().all(is_tight)
    }
}
