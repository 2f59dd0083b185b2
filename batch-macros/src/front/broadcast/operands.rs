//! Sorting the places of a broadcast into destinations and operands, or refusing it.

use std::collections::{HashMap, HashSet};

use syn::{Expr, UnOp};

use super::escapes::{self, Escape};
use crate::nest::places::Occurrence;
use crate::nest::update::{Operation, Spelling, Term, Update};
use crate::parse::Options;
use crate::scan::{Body, Identity, Mark, MarkId, Mode, Step, Use};
use crate::syntax::{Name, bare, is_compound_assignment, lone_ident, refuse, spelling};

pub struct Operands {
    pub destinations: Vec<Operand>,
    /// How the only destination is updated, if it could be a scalar.
    pub reduction: Option<Update>,
    pub reads: Vec<Operand>,
}

pub struct Operand {
    pub name: String,
    /// The first use gives the place.
    pub occurrences: Vec<Occurrence>,
    pub passing: Passing,
    /// Whether an index follows each use. It is the array's if the elements are numbers.
    pub is_indexed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    /// A place that may be an array after any step from this one.
    Path { borrowed: usize },
    /// The escape with this number.
    Whole(usize),
}

pub fn count_destinations(statement: &Expr) -> syn::Result<usize> {
    fn count(target: &Expr) -> syn::Result<usize> {
        match bare(target) {
            Expr::Tuple(tuple) => tuple.elems.iter().map(count).sum(),
            Expr::Array(array) => array.elems.iter().map(count).sum(),
            Expr::Infer(_) | Expr::Range(_) => Ok(0),
            place if is_place(place) => Ok(1),
            other => refuse(
                other,
                "a destination is a variable, a field or a range of one; bind this to a variable first",
            ),
        }
    }

    let (target, count) = match statement {
        Expr::Assign(assign) => (&assign.left, count(&assign.left)?),
        Expr::Binary(binary) if is_compound_assignment(&binary.op) => {
            if !is_place(&binary.left) {
                count(&binary.left)?;
                return refuse(
                    &binary.left,
                    "a compound assignment has one destination; write `(a, b) = ..` with `a` and `b` on the right too",
                );
            }
            (&binary.left, 1)
        }
        _ => return Ok(0),
    };
    if count == 0 {
        refuse(target, "this assigns to nothing; name a destination, or leave it out for a new array")
    } else {
        Ok(count)
    }
}

fn is_place(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Field(field) => is_place(&field.base),
        Expr::Index(index) => is_place(&index.expr),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)) && is_place(&unary.expr),
        other => lone_ident(other).is_some(),
    }
}

pub fn find(
    body: &Body,
    escapes: &[Escape],
    destination_count: usize,
    options: &Options,
) -> syn::Result<Operands> {
    if let Some(id) = body.marks.iter().position(|mark| matches!(mark, Mark::Exit(_))) {
        return refuse(
            body.source_of(id),
            "`broadcast!` makes every element, so it cannot be left early; write a `batch!` loop",
        );
    }
    // An assignment is marked after all that it holds, so the outermost ones come last.
    let assignments: Vec<MarkId> =
        (0..body.marks.len()).filter(|&id| matches!(body.marks[id], Mark::Assignment(_))).collect();
    let (inner, outer) = assignments.split_at(assignments.len().saturating_sub(destination_count));
    if let Some(&id) = inner.first() {
        return refuse(
            body.source_of(id),
            "only the destination of a `broadcast!` is written; for more, write a `batch!` loop",
        );
    }
    let mut finder = Finder {
        body,
        escapes,
        may_index_whole: options.device.is_none(),
        outside: HashSet::new(),
        destinations: Vec::new(),
        reads: Vec::new(),
        numbers: HashMap::new(),
    };
    let targets: Vec<MarkId> = outer.iter().map(|&id| body.assignment(id).target).collect();
    for &id in &targets {
        finder.destination(id)?;
    }
    // A place comes after the marks in its indices, and may take them out of the expression.
    let uses: Vec<MarkId> = body.uses().map(|(id, _)| id).filter(|id| !targets.contains(id)).collect();
    for &id in uses.iter().rev() {
        finder.operand(id)?;
    }
    let Finder { destinations, mut reads, .. } = finder;
    reads.sort_by_key(|read| read.occurrences.iter().map(|each| each.id).min());
    let reduction = match (outer, &destinations[..]) {
        ([id], [only]) => reduction(body, *id, only),
        _ => None,
    };
    Ok(Operands { destinations, reduction, reads })
}

fn reduction(body: &Body, assignment: MarkId, destination: &Operand) -> Option<Update> {
    let uses = &destination.occurrences;
    let update = Update::recognise(body, assignment, |id| uses.iter().any(|each| each.id == id))?;
    let is_taken = |term: &Term| match (update.operation, term.spelling) {
        (Operation::All | Operation::Any, _) | (_, Spelling::Wrapping) => false,
        (Operation::And | Operation::Or | Operation::Xor, spelling) => spelling != Spelling::TargetLast,
        _ => true,
    };
    let is_spelt_plainly = update.terms.iter().all(is_taken) && Update::are_joined_alike(body, [&update]);
    (is_spelt_plainly && uses.iter().all(|each| each.taken == body.place(each.id).steps.len()))
        .then_some(update)
}

/// The fields and indices of a place, each with the number of steps that lead through it.
type Route = Vec<(Identity, usize)>;

struct Finder<'a> {
    body: &'a Body,
    escapes: &'a [Escape],
    /// A device takes every array by element.
    may_index_whole: bool,
    /// The marks in the ranges and indices of operands, which are evaluated once.
    outside: HashSet<MarkId>,
    destinations: Vec<Operand>,
    reads: Vec<Operand>,
    numbers: HashMap<(Name, Route, bool), usize>,
}

impl Finder<'_> {
    /// The steps up to the last range that does not depend on the element.
    fn through_range(&self, place: &Use) -> Option<usize> {
        let is_fixed = |step: &Step| match step {
            Step::Index(index, _) => self
                .body
                .marks_within(index)
                .iter()
                .all(|&id| !matches!(self.body.marks[id], Mark::Bound(..))),
            _ => true,
        };
        let fixed = &place.steps[..place.steps.iter().take_while(|step| is_fixed(step)).count()];
        fixed
            .iter()
            .rposition(|step| matches!(step, Step::Index(index, _) if matches!(bare(index), Expr::Range(_))))
            .map(|at| at + 1)
    }

    fn new_operand(&mut self, id: MarkId, taken: usize, passing: Passing) -> Operand {
        let name = match passing {
            Passing::Whole(number) => spelling(&self.escapes[number].value),
            Passing::Path { .. } => spelling(self.body.source(self.body.place(id).prefix(taken))),
        };
        Operand { name, occurrences: vec![self.occurrence(id, taken)], passing, is_indexed: false }
    }

    fn occurrence(&mut self, id: MarkId, taken: usize) -> Occurrence {
        self.outside.extend(self.body.marks_within(self.body.place(id).prefix(taken)));
        Occurrence { id, taken }
    }

    fn destination(&mut self, id: MarkId) -> syn::Result<()> {
        if !self.joins_destination(id)? {
            let place = self.body.place(id);
            let taken = self.through_range(place).unwrap_or(place.steps.len());
            let destination = self.new_operand(id, taken, Passing::Path { borrowed: taken });
            self.destinations.push(destination);
        }
        Ok(())
    }

    fn route(&self, place: &Use, steps: usize) -> Route {
        let shown = |at: usize| self.body.identity(Use::extend(quote::quote!(place), &place.steps[at..=at]));
        (0..steps)
            .filter(|&at| !matches!(place.steps[at], Step::Deref(_)))
            .map(|at| (shown(at), at + 1))
            .collect()
    }

    /// Adds a use to the destination that it starts with, if any. Refuses one that overlaps a destination otherwise.
    fn joins_destination(&mut self, id: MarkId) -> syn::Result<bool> {
        let (body, place) = (self.body, self.body.place(id));
        let ours = self.route(place, place.steps.len());
        for number in 0..self.destinations.len() {
            let Occurrence { id: first, taken } = self.destinations[number].occurrences[0];
            let theirs = self.route(body.place(first), taken);
            let common = ours.iter().zip(&theirs).take_while(|(a, b)| a.0 == b.0).count();
            let is_field = |route: &[(Identity, usize)], place: &Use| {
                route.get(common).is_some_and(|&(_, end)| matches!(place.steps[end - 1], Step::Field(_)))
            };
            if place.name != body.place(first).name
                || (is_field(&ours, place) && is_field(&theirs, body.place(first)))
            {
                continue;
            }
            let end_of = |route: &[(Identity, usize)]| common.checked_sub(1).map_or(0, |last| route[last].1);
            let derefs =
                place.steps[end_of(&ours)..].iter().take_while(|step| matches!(step, Step::Deref(_))).count();
            if common < theirs.len() || self.through_range(place).is_some_and(|end| end > end_of(&ours)) {
                let (name, other) = (&self.destinations[number].name, body.spell(id));
                let message = format!(
                    "`{other}` may overlap the destination `{name}` at other elements, which would make the result depend \
                     on order; write it as the destination is written, use a second array, or split it with `split_at_mut`"
                );
                return refuse(body.source_of(id), message);
            }
            let occurrence = self.occurrence(id, end_of(&ours) + derefs.min(taken - end_of(&theirs)));
            self.destinations[number].occurrences.push(occurrence);
            return Ok(true);
        }
        Ok(false)
    }

    fn operand(&mut self, id: MarkId) -> syn::Result<()> {
        let place = self.body.place(id);
        if self.outside.contains(&id)
            || place.mode == Mode::Hidden
            || place.name.text == "None"
            || self.joins_destination(id)?
        {
            return Ok(());
        }
        let fields = place.steps.iter().take_while(|step| matches!(step, Step::Field(_))).count();
        let escape = escapes::number_of(self.escapes, &place.name);
        let (taken, passing) = match (escape, self.through_range(place)) {
            (Some(number), _) => (0, Passing::Whole(number)),
            (None, Some(end)) => (end, Passing::Path { borrowed: end }),
            (None, None) => (fields, Passing::Path { borrowed: self.steps_to_borrow(place).min(fields) }),
        };
        let is_indexed = self.may_index_whole && matches!(place.steps.get(taken), Some(Step::Index(..)));
        let key = (place.name.clone(), self.route(place, taken), is_indexed);
        match self.numbers.get(&key) {
            Some(&number) => {
                let occurrence = self.occurrence(id, taken);
                self.reads[number].occurrences.push(occurrence);
            }
            None => {
                let read = Operand { is_indexed, ..self.new_operand(id, taken, passing) };
                self.numbers.insert(key, self.reads.len());
                self.reads.push(read);
            }
        }
        Ok(())
    }

    /// How far into a field path the borrow starts: past `self`, and past what it shares with a destination.
    fn steps_to_borrow(&self, place: &Use) -> usize {
        let ours = self.route(place, place.steps.len());
        let past = self.destinations.iter().map(|destination| destination.occurrences[0]).filter_map(
            |Occurrence { id, taken }| {
                let theirs = self.route(self.body.place(id), taken);
                (self.body.place(id).name == place.name)
                    .then(|| ours.iter().zip(&theirs).take_while(|(a, b)| a.0 == b.0).count() + 1)
            },
        );
        past.max().unwrap_or(usize::from(place.root == "self"))
    }
}
