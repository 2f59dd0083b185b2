//! Sorting the uses of captured places into those that are written, by place, and those that are only read.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, Member, UnOp};

use super::Preamble;
use super::algebra::{Algebra, Written};
use super::steady::Steadiness;
use crate::input::Options;
use crate::input::options::{Declared, Usage};
use crate::scan::{Access, Body, LONGEST_CHAIN, Mark, MarkId, Step, Use};
use crate::syntax::{Name, bare, invented, lone_ident, refuse, spelling};

/// A use, seen from a place that its first `taken` steps lead to.
#[derive(Clone, Copy)]
pub struct Occurrence {
    pub id: MarkId,
    pub taken: usize,
}

/// A use of a place that the loop does not write.
pub struct SharedUse {
    /// The steps before `taken` are replaced by `base`, if there is one.
    pub occurrence: Occurrence,
    pub base: Option<Ident>,
}

/// A place that the loop writes.
pub struct Target<'a> {
    /// The place, as an expression outside the loop.
    pub place: TokenStream,
    pub name: String,
    pub occurrences: Vec<Occurrence>,
    pub usage: Option<&'a Usage>,
    pub is_mutated: bool,
    /// Whether it is written as a whole, and not by index.
    pub is_scalar: bool,
}

impl Target<'_> {
    /// Its name without any index or dereference: the variable or field that the loop borrows.
    pub fn variable(&self) -> String {
        self.name.split('[').next().unwrap_or_default().replace(['(', ')', '*'], "")
    }
}

pub struct Places<'a> {
    pub targets: Vec<Target<'a>>,
    pub shared: Vec<SharedUse>,
    pub preamble: Vec<Preamble>,
    pub algebra: Algebra<'a>,
}

/// A root and its fields, without dereferences.
type Path = (Name, Vec<String>);

fn path_of(place: &Use, from: usize) -> Path {
    let fields = place.steps[from..place.next_index(from)].iter().filter_map(|step| match step {
        Step::Field(member) => Some(member_name(member)),
        _ => None,
    });
    (place.name.clone(), fields.collect())
}

fn member_name(member: &Member) -> String {
    member.to_token_stream().to_string()
}

fn declared_path(expr: &Expr) -> Option<Path> {
    match bare(expr) {
        Expr::Field(field) => declared_path(&field.base)
            .map(|(root, fields)| (root, [fields, vec![member_name(&field.member)]].concat())),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => declared_path(&unary.expr),
        Expr::Index(index) => declared_path(&index.expr),
        other => lone_ident(other).map(|root| (Name::of(root), Vec::new())),
    }
}

fn prefixes((root, fields): &Path) -> impl Iterator<Item = Path> {
    (0..=fields.len()).map(|len| (root.clone(), fields[..len].to_vec()))
}

/// Whether syntax shows that a use writes the place after its first `from` steps.
pub fn writes(body: &Body, place: &Use, from: usize) -> bool {
    let is_indexed = place.next_index(from) < place.steps.len();
    match place.access {
        Access::Assigned(_) | Access::Borrowed | Access::Formatted => true,
        Access::Receiver(call) if is_indexed => body.call(call).mutates(),
        Access::Receiver(call) => body.call(call).appends(),
        _ => false,
    }
}

impl<'a> Places<'a> {
    pub fn new(body: &'a Body, options: &'a Options) -> syn::Result<Self> {
        let mut declared = Vec::new();
        for option in &options.declared {
            let Some(path) = declared_path(&option.place) else {
                return refuse(&option.place, "expected a variable or a field, such as `y` or `self.y`");
            };
            declared.push((path, option));
        }
        let algebra = Algebra::new(body, Written::default());
        let mut places = Self { targets: Vec::new(), shared: Vec::new(), preamble: Vec::new(), algebra };
        let all = body.uses().map(|(id, _)| Occurrence { id, taken: 0 }).collect();
        let targets = places.sort(all, None, &declared)?;
        for target in &targets {
            places.algebra.written.uses.extend(target.occurrences.iter().map(|occurrence| occurrence.id));
            places.note_temporary(target);
        }
        places.forget_large_temporaries();
        places.algebra.refresh(targets.iter().flat_map(|target| &target.occurrences).map(|each| each.id));
        let mut pending: Vec<_> = targets.into_iter().rev().collect();
        while let Some(mut target) = pending.pop() {
            if !target.is_scalar {
                places.take_queries(&mut target);
            }
            if let Some(inside) = places.take_prefix(&target)? {
                pending.extend(inside);
            } else if let Some(inside) = places.take_apart(&target)? {
                pending.extend(inside);
            } else {
                places.targets.push(target);
            }
        }
        Ok(places)
    }

    /// Groups uses by the shortest written place that they start with. The others are shared.
    fn sort(
        &mut self,
        uses: Vec<Occurrence>,
        base: Option<&Ident>,
        declared: &[(Path, &'a Declared)],
    ) -> syn::Result<Vec<Target<'a>>> {
        let body = self.algebra.body;
        let paths: Vec<Path> = uses.iter().map(|each| path_of(body.place(each.id), each.taken)).collect();
        // For each written place, and for each place around one, a use that writes it.
        let (mut written, mut around) = (HashMap::new(), HashMap::new());
        for (each, path) in uses.iter().zip(&paths) {
            let is_declared = |path: &Path| declared.iter().any(|(declared, _)| declared == path);
            let own = writes(body, body.place(each.id), each.taken).then(|| path.clone());
            for path in prefixes(path).filter(is_declared).chain(own) {
                for outer in prefixes(&path) {
                    around.entry(outer).or_insert((*each, path.clone()));
                }
                written.entry(path).or_insert(*each);
            }
        }
        if let Some((_, unused)) = declared.iter().find(|(path, _)| !written.contains_key(path)) {
            let message = format!(
                "the loop's body does not use `{}`; remove it from the options",
                spelling(&unused.place)
            );
            return refuse(&unused.place, message);
        }
        let (mut targets, mut numbers) = (Vec::new(), HashMap::new());
        for (each, path) in uses.iter().zip(&paths) {
            let place = body.place(each.id);
            let Some(owner) = prefixes(path).find(|prefix| written.contains_key(prefix)) else {
                match around.get(path) {
                    Some((write, inner)) if place.access != Access::Hidden => {
                        return Err(around_a_write(body, *each, *write, inner));
                    }
                    _ => self.shared.push(SharedUse { occurrence: *each, base: base.cloned() }),
                }
                continue;
            };
            let number = *numbers.entry(owner.clone()).or_insert_with(|| {
                targets.push((owner, Vec::new()));
                targets.len() - 1
            });
            targets[number].1.push(*each);
        }
        targets
            .into_iter()
            .map(|(path, uses)| self.target(&path, written[&path], uses, base, declared))
            .collect()
    }

    fn target(
        &self,
        path: &Path,
        write: Occurrence,
        uses: Vec<Occurrence>,
        base: Option<&Ident>,
        declared: &[(Path, &'a Declared)],
    ) -> syn::Result<Target<'a>> {
        let body = self.algebra.body;
        let options: Vec<&Declared> =
            declared.iter().filter(|(declared, _)| declared == path).map(|(_, option)| *option).collect();
        let (mutated, usages): (Vec<&Declared>, Vec<&Declared>) =
            options.iter().partition(|option| matches!(option.usage, Usage::Mutate));
        if let [_, second, ..] = usages[..] {
            return refuse(
                &second.place,
                format!("`{}` is named by two options; keep one", spelling(&second.place)),
            );
        }
        let usage = usages.first().map(|option| &option.usage);

        // The steps up to the place's last field, and any dereferences that follow.
        let reach = |each: &Occurrence| {
            let steps = &body.place(each.id).steps;
            let mut fields = (each.taken..steps.len()).filter(|&at| matches!(steps[at], Step::Field(_)));
            let after =
                path.1.len().checked_sub(1).and_then(|last| fields.nth(last)).map_or(each.taken, |at| at + 1);
            (after, (after..steps.len()).take_while(|&at| matches!(steps[at], Step::Deref(_))).count())
        };
        let is_whole = |each: &Occurrence| reach(each).0 + reach(each).1 == body.place(each.id).steps.len();
        let whole_writes: Vec<&Occurrence> = uses
            .iter()
            .filter(|each| is_whole(each) && writes(body, body.place(each.id), each.taken))
            .collect();
        let is_assigned =
            whole_writes.iter().any(|each| matches!(body.place(each.id).access, Access::Assigned(_)));
        let is_indexed =
            |each: &Occurrence| body.place(each.id).next_index(each.taken) < body.place(each.id).steps.len();
        let is_scalar = match usage {
            Some(usage) => matches!(usage, Usage::Reduce { .. }),
            None => {
                is_assigned
                    || (mutated.is_empty()
                        && !uses
                            .iter()
                            .any(|each| is_indexed(each) && writes(body, body.place(each.id), each.taken)))
            }
        };
        let scalar_derefs = whole_writes.iter().map(|each| reach(each).1).min().unwrap_or(0);
        let advance = |each: &Occurrence| {
            let (after, derefs) = reach(each);
            Occurrence {
                id: each.id,
                taken: after + if is_scalar { derefs.min(scalar_derefs) } else { derefs },
            }
        };

        let model = whole_writes.first().map_or(write, |each| **each);
        let (place, taken) = (body.place(model.id), advance(&model).taken);
        let name = spelling(body.source(place.prefix(reach(&model).0)));
        let start = base.map_or_else(|| place.root.to_token_stream(), |base| quote!((*#base)));
        for each in &uses {
            let place = body.place(each.id);
            if place.access == Access::Hidden {
                let message = format!(
                    "`{name}` is written by the loop, and `batch!` cannot see how this macro uses it; \
                     bind what the macro needs with a `let` in the body, and pass that"
                );
                return refuse(&place.root, message);
            } else if place.in_move_closure {
                return refuse(
                    &place.root,
                    format!(
                        "a `move` closure would work on its own copy of `{name}`, which the loop writes; remove `move`"
                    ),
                );
            }
        }
        let place = Use::extend(start, &place.steps[model.taken..taken]);
        Ok(Target {
            place,
            name,
            occurrences: uses.iter().map(advance).collect(),
            usage,
            is_mutated: !mutated.is_empty(),
            is_scalar,
        })
    }

    /// Lets indices see through `k = i * w + j; y[k] = ..`, where `k` is declared outside the loop.
    fn note_temporary(&mut self, target: &Target<'_>) {
        let body = self.algebra.body;
        let is_whole = |each: &&Occurrence| each.taken == body.place(each.id).steps.len();
        let changes = target.occurrences.iter().filter(|each| writes(body, body.place(each.id), each.taken));
        let plain = |each: &Occurrence| match body.place(each.id).access {
            Access::Assigned(id) if is_whole(&each) && body.assignment(id).op.is_none() => Some(id),
            _ => None,
        };
        let Some(assignments) = changes.map(plain).collect::<Option<Vec<_>>>().filter(|_| target.is_scalar)
        else {
            return;
        };
        // The latest assignment is a guess where there are branches, and is checked like any other.
        for read in target.occurrences.iter().filter(is_whole).filter(|each| plain(each).is_none()) {
            let latest = assignments[..assignments.partition_point(|&id| id < read.id)].last();
            self.algebra.written.temporaries.extend(latest.map(|&assignment| (read.id, assignment)));
        }
    }

    /// A temporary is written out at each read, so `b = a + a; c = b + b; ..` would double with every line.
    fn forget_large_temporaries(&mut self) {
        let (body, temporaries) = (self.algebra.body, &mut self.algebra.written.temporaries);
        let mut sizes = HashMap::new();
        for assignment in temporaries.values().copied().collect::<BTreeSet<_>>() {
            let reads = body.marks_within(&body.assignment(assignment).value);
            let inner = reads.iter().filter_map(|read| sizes.get(temporaries.get(read)?));
            sizes.insert(assignment, inner.fold(1, |total: usize, size| total.saturating_add(*size)));
        }
        temporaries.retain(|_, assignment| sizes[assignment] <= LONGEST_CHAIN);
    }

    /// Moves calls such as `y.len()` and `a[0].len()` before the loop.
    fn take_queries(&mut self, target: &mut Target<'_>) {
        let (algebra, body) = (&self.algebra, self.algebra.body);
        let indices = |each: &Occurrence| {
            body.place(each.id).steps[each.taken..]
                .iter()
                .take_while(|step| matches!(step, Step::Index(..)))
                .count()
        };
        let may_change = |each: &&Occurrence| match body.place(each.id) {
            Use { access: Access::Receiver(call), .. } if body.call(*call).is_statement => true,
            place => writes(body, place, each.taken),
        };
        let changes = target.occurrences.iter().filter(may_change);
        let shallowest = if target.is_mutated { 1 } else { changes.map(indices).min().unwrap_or(1).max(1) };
        let query = |each: &Occurrence| {
            let place = body.place(each.id);
            let Access::Receiver(id) = place.access else { return None };
            let (call, depth) = (body.call(id), indices(each));
            let varying = Use::extend(call.call.args.to_token_stream(), &place.steps[each.taken..]);
            let is_query = call.asks_shape() && depth < shallowest && each.taken + depth == place.steps.len();
            (is_query && algebra.steadiness(varying) != Steadiness::Varies).then_some(id)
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
            for step in &body.place(each.id).steps[each.taken..] {
                if let Step::Index(index, _) = step {
                    self.rely_on(index, &target.name);
                }
            }
        }
        // They are evaluated as written, so before any prefix is borrowed.
        let at = self.preamble.partition_point(|step| matches!(step, Preamble::Query(_)));
        self.preamble.splice(at..at, queries.iter().map(|&id| Preamble::Query(id)));
        self.algebra.written.queries.extend(&queries);
        self.algebra.refresh(queries);
    }

    /// Notes that an index is evaluated once, and not in each iteration.
    fn rely_on(&mut self, index: &Expr, array_name: &str) {
        if self.algebra.steadiness(index) == Steadiness::Presumed {
            let (array_name, index) = (array_name.to_owned(), bare(index).to_token_stream());
            self.preamble.push(Preamble::Presumed { array_name, index });
        }
    }

    /// If every use goes through the same invariant index, as in `a[k][i]` or `levels[l].u[i]`, borrows that
    /// element once, and returns the written places inside it.
    fn take_prefix(&mut self, target: &Target<'a>) -> syn::Result<Option<Vec<Target<'a>>>> {
        let body = self.algebra.body;
        let index_of = |each: &Occurrence| match body.place(each.id).steps.get(each.taken) {
            Some(Step::Index(index, _)) => Some(index),
            _ => None,
        };
        let Some(first) = target.occurrences.first().filter(|_| !target.is_scalar) else { return Ok(None) };
        let Some(index) =
            index_of(first).filter(|index| self.algebra.steadiness(index) != Steadiness::Varies)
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
        self.rely_on(index, &target.name);
        let name = invented(format!("__prefix{}", self.preamble.len()));
        let step = &body.place(first.id).steps[first.taken..=first.taken];
        self.preamble
            .push(Preamble::Prefix { name: name.clone(), place: Use::extend(target.place.clone(), step) });
        let inside: Vec<_> =
            target.occurrences.iter().map(|each| Occurrence { id: each.id, taken: each.taken + 1 }).collect();
        if is_declared {
            let (place, name) = (quote!((*#name)), target.name.clone());
            return Ok(Some(vec![Target { place, name, occurrences: inside, ..*target }]));
        }
        self.sort_inside(inside, &name).map(Some)
    }

    /// If every write goes into fields of one element, as in `levels[l + 1].r[i] = levels[l].u[2 * i]`, sets that
    /// element apart from the others, which are only read. Returns the written places inside it.
    fn take_apart(&mut self, target: &Target<'a>) -> syn::Result<Option<Vec<Target<'a>>>> {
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
            && self.algebra.steadiness(index) != Steadiness::Varies
            && inside.iter().filter(is_write).all(goes_deeper)
            && outside.iter().all(|each| index_of(each).is_some() && !is_write(&each)))
        {
            return Ok(None);
        }
        self.rely_on(index, &target.name);
        let [name, others] =
            ["prefix", "others"].map(|role| invented(format!("__{role}{}", self.preamble.len())));
        for occurrence in outside {
            self.algebra.written.uses.remove(&occurrence.id);
            self.shared.push(SharedUse { occurrence, base: Some(others.clone()) });
        }
        let (array, array_name) = (target.place.clone(), target.name.clone());
        self.preamble.push(Preamble::Apart {
            name: name.clone(),
            others,
            array,
            array_name,
            index: index.clone(),
        });
        let inside = inside.iter().map(|each| Occurrence { id: each.id, taken: each.taken + 1 }).collect();
        self.sort_inside(inside, &name).map(Some)
    }

    /// Sorts the uses of an element that is borrowed as `name`.
    fn sort_inside(&mut self, uses: Vec<Occurrence>, name: &Ident) -> syn::Result<Vec<Target<'a>>> {
        let shared_before = self.shared.len();
        let targets = self.sort(uses, Some(name), &[])?;
        for shared in &self.shared[shared_before..] {
            self.algebra.written.uses.remove(&shared.occurrence.id);
        }
        self.algebra.refresh(self.shared[shared_before..].iter().map(|shared| shared.occurrence.id));
        Ok(targets)
    }
}

/// The error for `self.helper()` beside a write to `self.field`.
fn around_a_write(body: &Body, whole: Occurrence, write: Occurrence, (_, fields): &Path) -> syn::Error {
    let place = body.place(whole.id);
    let (shown, name) = match place.access {
        Access::Receiver(call) => (call, format!(".{}()", body.call(call).name())),
        _ => (whole.id, String::new()),
    };
    let (outer, last) = (body.spell(whole.id), fields.last().map_or("", String::as_str));
    let written = body.place(write.id);
    let field = spelling(body.source(written.prefix(written.next_index(write.taken))));
    let message = format!(
        "`{outer}{name}` uses all of `{outer}` while the loop writes `{field}`; pass it only the fields that it reads, \
         or take the field out for the loop: `let mut {last} = std::mem::take(&mut {field});`, and put it back after"
    );
    syn::Error::new_spanned(body.source_of(shown), message)
}
