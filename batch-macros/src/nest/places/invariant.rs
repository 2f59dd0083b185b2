//! What is the same in every iteration, and so is taken off a written array before the loop: its size, and
//! the element that all its uses start with.

use proc_macro2::Span;
use quote::{ToTokens, quote};
use syn::Expr;

use super::{Occurrence, SharedUse, Target, writes};
use crate::nest::early::Constancy;
use crate::nest::{Element, Nest, Preamble, Presumed};
use crate::scan::{Guard, Mark, MarkId, Mode, Step, Use};
use crate::syntax::invented;

/// The queries whose answers have a default, to stand in for that of a row that does not exist.
const COUNTS: &[&str] = &["len", "is_empty", "nrows", "ncols", "ndim"];

impl<'a> Nest<'a> {
    /// Moves calls such as `y.len()` and `a[0].len()` before the loop.
    pub(super) fn take_queries(&mut self, target: &mut Target<'_>) {
        let (algebra, body) = (&self.algebra, self.algebra.body);
        let indices = |each: &Occurrence| {
            body.place(each.id).steps[each.taken..]
                .iter()
                .take_while(|step| matches!(step, Step::Index(..)))
                .count()
        };
        let fewest = target.changes(body).map(indices).min();
        let shallowest = if target.is_mutated { 1 } else { fewest.unwrap_or(1).max(1) };
        let query = |each: &Occurrence| {
            let place = body.place(each.id);
            let Mode::Receiver(id) = place.mode else { return None };
            let (call, depth) = (body.call(id), indices(each));
            let varying = Use::extend(call.call.args.to_token_stream(), &place.steps[each.taken..]);
            let is_query = call.asks_shape() && depth < shallowest && each.taken + depth == place.steps.len();
            (is_query && algebra.constancy(varying) != Constancy::Varies).then_some(id)
        };
        let queries: Vec<MarkId> = target.occurrences.iter().filter_map(query).collect();
        let (asking, others): (Vec<Occurrence>, Vec<_>) =
            target.occurrences.iter().partition(|each| query(each).is_some());
        // A method that syntax does not show to change a row must not be able to resize one that was measured.
        let deepest = asking.iter().map(indices).max().unwrap_or(0);
        let frozen: Vec<MarkId> =
            others.iter().filter(|each| indices(each) <= deepest).map(|each| each.id).collect();
        self.algebra.written.frozen.extend(frozen);
        target.occurrences = others;
        for each in asking {
            let place = body.place(each.id);
            let guards = self.guards_of(&[each]);
            if let Mode::Receiver(call) = place.mode
                && !guards.is_empty()
                && place.is_indexed()
                && COUNTS.contains(&body.call(call).name().as_str())
            {
                self.algebra.written.optional.insert(call);
            }
            let indices = place.steps[each.taken..].iter().filter_map(|step| match step {
                Step::Index(index, _) => Some(&**index),
                _ => None,
            });
            let Mode::Receiver(call) = place.mode else { continue };
            for index in indices.chain(&body.call(call).call.args) {
                self.rely_on(vec![(each.id, index.clone())], &target.name, guards.clone());
            }
        }
        // They are evaluated as written, so before any prefix is borrowed.
        let at = self.preamble.partition_point(|step| matches!(step, Preamble::Query(_)));
        self.preamble.splice(at..at, queries.iter().map(|&id| Preamble::Query(id)));
        self.algebra.written.queries.extend(&queries);
        self.algebra.refresh(queries);
    }

    /// The guards of these uses, if each has one.
    fn guards_of(&self, uses: &[Occurrence]) -> Vec<Guard> {
        let guards = uses.iter().map(|each| self.body.place(each.id).guard);
        let is_guarded = |guard: &Guard| guard.is_conditional || guard.test.is_some();
        guards.map(|guard| Some(guard).filter(is_guarded)).collect::<Option<_>>().unwrap_or_default()
    }

    /// Notes that the index of some uses is evaluated once, before the loop.
    fn rely_on(&mut self, uses: Vec<(MarkId, Expr)>, array_name: &str, guards: Vec<Guard>) {
        if uses.iter().any(|(_, index)| self.algebra.constancy(index) != Constancy::Fixed) {
            self.preamble.push(Preamble::Presumed(Presumed {
                array_name: array_name.to_owned(),
                uses,
                guards,
            }));
        }
    }

    /// If every use goes through the same invariant index, as in `a[k][i]` or `levels[l].u[i]`, borrows that
    /// element once, and returns the written places inside it.
    pub(super) fn take_prefix(&mut self, target: &Target<'a>) -> syn::Result<Option<Vec<Target<'a>>>> {
        let body = self.algebra.body;
        let index_of = |each: &Occurrence| match body.place(each.id).steps.get(each.taken) {
            Some(Step::Index(index, _)) => Some(index),
            _ => None,
        };
        let Some(first) = target.occurrences.first().filter(|_| !target.is_scalar) else { return Ok(None) };
        let Some(index) = index_of(first).filter(|index| self.algebra.constancy(index) != Constancy::Varies)
        else {
            return Ok(None);
        };
        let identity = body.identity(index);
        let (mut is_guarded, mut has_fields) = (true, false);
        for each in &target.occurrences {
            let place = body.place(each.id);
            let goes_deeper = place.next_index(each.taken + 1) < place.steps.len();
            let is_same = index_of(each).is_some_and(|index| body.identity(index) == identity);
            if !is_same || (!goes_deeper && writes(body, place, each.taken)) {
                return Ok(None);
            }
            is_guarded &= place.guard.is_conditional;
            has_fields |= !matches!(place.steps.get(each.taken + 1), Some(Step::Index(..)));
        }
        let is_declared = target.usage.is_some() || target.is_mutated;
        // A guard may be all that keeps the index in bounds, and a macro may have given a name in it another meaning.
        // Then it is left to each access, if it can be.
        let is_doubtful = |id: &MarkId| matches!(&body.marks[*id], Mark::Use(place) if !place.can_hoist && !place.name.text.starts_with(char::is_uppercase));
        let mut indices = target.occurrences.iter().filter_map(index_of);
        is_guarded |= indices.any(|index| self.algebra.replay(index).marks.iter().any(is_doubtful));
        if (is_guarded && !has_fields && !is_declared) || (is_declared && has_fields) {
            return Ok(None);
        }
        let guards = self.guards_of(&target.occurrences);
        let uses = target.occurrences.iter().filter_map(|each| Some((each.id, (**index_of(each)?).clone())));
        self.rely_on(uses.collect(), &target.name, guards.clone());
        let name = invented(format!("__prefix{}", self.preamble.len()));
        let Step::Index(_, span) = body.place(first.id).steps[first.taken] else { return Ok(None) };
        let mut element =
            Element { name: name.clone(), array: target.place.clone(), index: index.clone(), span, guards };
        let inside: Vec<_> =
            target.occurrences.iter().map(|each| Occurrence { id: each.id, taken: each.taken + 1 }).collect();
        if is_declared {
            self.preamble.push(Preamble::Prefix(element));
            let (place, name) = (quote!((*#name)), target.name.clone());
            return Ok(Some(vec![Target {
                place,
                name,
                variable: target.variable.clone(),
                occurrences: inside,
                ..*target
            }]));
        }
        let targets = self.sort_inside(inside, &mut element)?;
        self.preamble.push(Preamble::Prefix(element));
        Ok(Some(targets))
    }

    /// If every write goes into fields of one element, as in `levels[l + 1].r[i] = levels[l].u[2 * i]`, sets that
    /// element apart from the others, which are only read. Returns the written places inside it.
    pub(super) fn take_apart(&mut self, target: &Target<'a>) -> syn::Result<Option<Vec<Target<'a>>>> {
        let body = self.algebra.body;
        let index_of = |each: &Occurrence| match &body.place(each.id).steps[each.taken..] {
            [Step::Index(index, _), Step::Field(_), ..] => Some(index),
            _ => None,
        };
        let is_write = |each: &&Occurrence| writes(body, body.place(each.id), each.taken);
        let Some(index) = target.occurrences.iter().find(is_write).and_then(index_of) else {
            return Ok(None);
        };
        let identity = body.identity(index);
        let (inside, outside): (Vec<Occurrence>, Vec<Occurrence>) = target
            .occurrences
            .iter()
            .partition(|each| index_of(each).is_some_and(|index| body.identity(index) == identity));
        let goes_deeper = |each: &Occurrence| {
            body.place(each.id).next_index(each.taken + 1) < body.place(each.id).steps.len()
        };
        let is_plain = !target.is_scalar && target.usage.is_none() && !target.is_mutated;
        if !(is_plain
            && self.algebra.constancy(index) != Constancy::Varies
            && inside.iter().filter(is_write).all(goes_deeper)
            && outside.iter().all(|each| index_of(each).is_some() && !is_write(&each)))
        {
            return Ok(None);
        }
        let guards = self.guards_of(&inside);
        let uses = inside.iter().filter_map(|each| Some((each.id, (**index_of(each)?).clone())));
        self.rely_on(uses.collect(), &target.name, guards.clone());
        let [name, others] =
            ["prefix", "others"].map(|role| invented(format!("__{role}{}", self.preamble.len())));
        for occurrence in outside {
            self.algebra.written.uses.remove(&occurrence.id);
            self.shared.push(SharedUse { occurrence, base: Some(others.clone()) });
        }
        let (array, array_name) = (target.place.clone(), target.name.clone());
        let mut element = Element { name, array, index: index.clone(), span: Span::call_site(), guards };
        let inside = inside.iter().map(|each| Occurrence { id: each.id, taken: each.taken + 1 }).collect();
        let targets = self.sort_inside(inside, &mut element)?;
        self.preamble.push(Preamble::Apart { element, others, array_name });
        Ok(Some(targets))
    }

    /// Sorts the uses of a borrowed element.
    fn sort_inside(&mut self, uses: Vec<Occurrence>, element: &mut Element) -> syn::Result<Vec<Target<'a>>> {
        let shared_before = self.shared.len();
        let targets = self.sort(uses, Some(&element.name), &[])?;
        // A reduction has no stand-in. That of a field costs a test at each read, which an inner loop alone is not worth.
        let reads = &self.shared[shared_before..];
        if targets.iter().any(|target| target.is_scalar)
            || !(reads.is_empty() || element.guards.iter().all(|guard| guard.is_conditional))
        {
            element.guards.clear();
        } else if !element.guards.is_empty() {
            self.algebra.written.optional.extend(reads.iter().map(|read| read.occurrence.id));
        }
        for shared in &self.shared[shared_before..] {
            self.algebra.written.uses.remove(&shared.occurrence.id);
        }
        self.algebra.refresh(self.shared[shared_before..].iter().map(|shared| shared.occurrence.id));
        Ok(targets)
    }
}
