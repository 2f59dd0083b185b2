//! Sorting the uses of captured places into those that are written, by place, and those that are only read.

mod invariant;

use std::collections::{BTreeSet, HashMap};

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, UnOp};

use super::Nest;
use super::algebra::{Algebra, Written};
use crate::parse::Options;
use crate::parse::header::Header;
use crate::parse::options::{Declared, Usage};
use crate::scan::{Body, LONGEST_CHAIN, MarkId, Mode, Step, Use};
use crate::syntax::path::Path;
use crate::syntax::{refuse, spelling};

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
#[derive(Clone)]
pub struct Target<'a> {
    /// The place, as an expression outside the loop.
    pub place: TokenStream,
    pub name: String,
    /// The variable or field that the loop borrows.
    pub variable: Path,
    pub occurrences: Vec<Occurrence>,
    pub usage: Option<&'a Usage>,
    pub is_mutated: bool,
    /// Whether it is written as a whole, and not by index.
    pub is_scalar: bool,
}

impl Target<'_> {
    /// The fewest pairs of brackets before what the body is seen to change: one for `a[i].push(x)`.
    pub fn shallowest_write(&self, body: &Body) -> Option<usize> {
        let indices = |each: &Occurrence| {
            body.place(each.id).steps[each.taken..]
                .iter()
                .filter(|step| matches!(step, Step::Index(..)))
                .count()
        };
        self.changes(body).map(indices).min()
    }

    /// Its writes, and the method calls on it that stand as statements.
    fn changes(&self, body: &Body) -> impl Iterator<Item = &Occurrence> {
        self.occurrences.iter().filter(|each| match body.place(each.id) {
            Use { mode: Mode::Receiver(call), .. } if body.call(*call).is_statement => true,
            place => writes(body, place, each.taken),
        })
    }
}

/// The path of a place that an option names. It may have indices, as in `levels[k].u`.
fn declared_path(expr: &Expr) -> Option<Path> {
    Path::through(expr, &|inner| match inner {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => Some(&unary.expr),
        Expr::Index(index) => Some(&index.expr),
        _ => None,
    })
}

/// Whether syntax shows that a use writes the place after its first `from` steps.
pub fn writes(body: &Body, place: &Use, from: usize) -> bool {
    let is_indexed = place.next_index(from) < place.steps.len();
    match place.mode {
        Mode::Assigned(_) | Mode::Borrowed | Mode::Formatted => true,
        Mode::Receiver(call) if is_indexed => body.call(call).mutates(),
        Mode::Receiver(call) => body.call(call).appends(),
        _ => false,
    }
}

impl<'a> Nest<'a> {
    pub fn new(header: &'a Header, body: &'a Body, options: &'a Options) -> syn::Result<Self> {
        let mut declared = Vec::new();
        for option in &options.declared {
            let Some(path) = declared_path(&option.place) else {
                return refuse(&option.place, "expected a variable or a field, such as `y` or `self.y`");
            };
            declared.push((path, option));
        }
        let algebra = Algebra::new(body, Written::default());
        let mut nest = Self {
            header,
            options,
            body,
            targets: Vec::new(),
            shared: Vec::new(),
            preamble: Vec::new(),
            algebra,
        };
        let all = body.uses().map(|(id, _)| Occurrence { id, taken: 0 }).collect();
        let targets = nest.sort(all, None, &declared)?;
        for target in &targets {
            nest.algebra.written.uses.extend(target.occurrences.iter().map(|occurrence| occurrence.id));
            nest.note_temporary(target);
        }
        nest.algebra.written.out_of_reach = nest.algebra.written.uses.clone();
        nest.forget_large_temporaries();
        nest.algebra.refresh(targets.iter().flat_map(|target| &target.occurrences).map(|each| each.id));
        let mut pending: Vec<_> = targets.into_iter().rev().collect();
        while let Some(mut target) = pending.pop() {
            if !target.is_scalar {
                nest.take_queries(&mut target);
            }
            if let Some(inside) = nest.take_prefix(&target)? {
                pending.extend(inside);
            } else if let Some(inside) = nest.take_apart(&target)? {
                pending.extend(inside);
            } else {
                nest.targets.push(target);
            }
        }
        Ok(nest)
    }

    /// Groups uses by the shortest written place that they start with. The others are shared.
    fn sort(
        &mut self,
        uses: Vec<Occurrence>,
        base: Option<&Ident>,
        declared: &[(Path, &'a Declared)],
    ) -> syn::Result<Vec<Target<'a>>> {
        let body = self.algebra.body;
        let paths: Vec<Path> = uses.iter().map(|each| body.place(each.id).path(each.taken..)).collect();
        // For each written place, and for each place around one, a use that writes it.
        let (mut written, mut around) = (HashMap::new(), HashMap::new());
        for (each, path) in uses.iter().zip(&paths) {
            let is_declared = |path: &Path| declared.iter().any(|(declared, _)| declared == path);
            let own = writes(body, body.place(each.id), each.taken).then(|| path.clone());
            for path in path.prefixes().filter(is_declared).chain(own) {
                for outer in path.prefixes() {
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
            let Some(owner) = path.prefixes().find(|prefix| written.contains_key(prefix)) else {
                match around.get(path) {
                    Some((write, inner)) if place.mode != Mode::Hidden => {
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
            let after = path
                .fields
                .len()
                .checked_sub(1)
                .and_then(|last| fields.nth(last))
                .map_or(each.taken, |at| at + 1);
            (after, (after..steps.len()).take_while(|&at| matches!(steps[at], Step::Deref(_))).count())
        };
        let is_whole = |each: &Occurrence| reach(each).0 + reach(each).1 == body.place(each.id).steps.len();
        let whole_writes: Vec<&Occurrence> = uses
            .iter()
            .filter(|each| is_whole(each) && writes(body, body.place(each.id), each.taken))
            .collect();
        let is_assigned =
            whole_writes.iter().any(|each| matches!(body.place(each.id).mode, Mode::Assigned(_)));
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
            if place.mode == Mode::Hidden {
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
        Ok(Target {
            variable: place.path(..taken),
            place: Use::extend(start, &place.steps[model.taken..taken]),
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
        let plain = |each: &Occurrence| match body.place(each.id).mode {
            Mode::Assigned(id) if is_whole(&each) && body.assignment(id).op.is_none() => Some(id),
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
}

/// The error for `self.helper()` beside a write to `self.field`.
fn around_a_write(body: &Body, whole: Occurrence, write: Occurrence, path: &Path) -> syn::Error {
    let place = body.place(whole.id);
    let (shown, name) = match place.mode {
        Mode::Receiver(call) => (call, format!(".{}()", body.call(call).name())),
        _ => (whole.id, String::new()),
    };
    let (outer, last) = (body.spell(whole.id), path.fields.last().map(spelling).unwrap_or_default());
    let written = body.place(write.id);
    let field = spelling(body.source(written.prefix(written.next_index(write.taken))));
    let message = format!(
        "`{outer}{name}` uses all of `{outer}` while the loop writes `{field}`; add the option `ordered({outer})`, \
         which runs the statements that use it in order; if this does not need `{last}`, passing it only the other fields \
         lets it run in parallel"
    );
    syn::Error::new_spanned(body.source_of(shown), message)
}
