//! Refusing the writes in which syntax already shows that iterations meet. `remedy` adds the options.

use syn::{Error, Expr};

use super::arrays::Access;
use crate::nest::algebra::Algebra;
use crate::nest::form::Form;
use crate::nest::places::Occurrence;
use crate::nest::update::Update;
use crate::parse::header::Header;
use crate::scan::{Body, Mode, Step};
use crate::syntax::bare;

/// Accesses up to this many iterations apart are taken to meet. Further ones are left to the runtime.
const NEAREST: u64 = 4;
/// So are accesses with this many different ones between them in the body.
const COMPARED: usize = 32;

/// The error for a use of a written array without an index, or with a range that has no end.
pub fn whole_use(body: &Body, name: &str, occurrence: Occurrence) -> Error {
    let place = body.place(occurrence.id);
    let (shown, message) = match (place.steps.get(occurrence.taken), place.mode) {
        (Some(Step::Index(index, _)), _) if matches!(bare(index), Expr::Range(range) if range.start.is_none()) => {
            (occurrence.id, format!("every iteration would use all of `{name}`, which the loop writes"))
        }
        (Some(Step::Index(..)), _) => (
            occurrence.id,
            format!(
                "this range runs to the end of `{name}`, over what other iterations write; if each uses only a part, \
                 giving it an end is faster"
            ),
        ),
        (None, Mode::Receiver(call)) => (
            call,
            format!(
                "`.{}()` uses all of `{name}` while other iterations write it; if each needs only its own part, \
                 indexing that is faster",
                body.call(call).name()
            ),
        ),
        _ => (
            occurrence.id,
            format!(
                "this uses all of `{name}` while other iterations write it; if each needs only its own part, \
                 indexing that is faster"
            ),
        ),
    };
    Error::new_spanned(body.source_of(shown), message)
}

/// The group of counters that tells the iterations' writes apart.
pub fn owning_group(
    algebra: &Algebra<'_>,
    header: &Header,
    name: &str,
    sites: &[Access],
) -> syn::Result<usize> {
    let mut chosen = None;
    for write in sites.iter().filter(|site| site.writes) {
        let counters = write.counters();
        let is_whole =
            |&group: &usize| (0..header.groups[group].rank).all(|axis| counters.contains(&(group, axis)));
        chosen = chosen.or_else(|| counters.iter().map(|counter| counter.0).find(is_whole));
        if !chosen.as_ref().is_some_and(is_whole) {
            return Err(unowned_write(algebra, name, write));
        }
    }
    chosen.ok_or_else(|| unowned_write(algebra, name, &sites[0]))
}

/// Whether an access is the target of an update such as `+=`.
pub fn is_update(algebra: &Algebra<'_>, site: &Access) -> bool {
    matches!(algebra.body.place(site.occurrence.id).mode, Mode::Assigned(assignment)
        if Update::recognise(algebra.body, assignment, |id| algebra.written.uses.contains(&id)).is_some())
}

/// The error for a write that two iterations could both make.
pub fn unowned_write(algebra: &Algebra<'_>, name: &str, write: &Access) -> Error {
    let (body, shown) = (algebra.body, algebra.body.spell(write.occurrence.id));
    let is_update = is_update(algebra, write);
    let is_fixed = write
        .polynomials
        .iter()
        .map(|index| algebra.dependence_of(index))
        .all(|of| of.counters.is_empty() && !of.unknown);
    let mut deeper = body.place(write.occurrence.id).steps[write.end..].iter();
    if is_fixed
        && deeper.any(
            |step| matches!(step, Step::Index(index, _) if !algebra.dependence(index).counters.is_empty()),
        )
    {
        let message = format!(
            "`batch!` cannot split `{name}` through a field of its elements; if its elements are independent, \
             make the loop over them the parallel one"
        );
        return Error::new_spanned(body.source_of(write.occurrence.id), message);
    }
    let verb = if is_update { "update" } else { "write" };
    let message = match is_fixed {
        true => format!("every iteration {verb}s `{shown}`, the same part of `{name}`"),
        false => format!("two iterations could {verb} one element of `{name}` here"),
    };
    Error::new_spanned(body.source_of(write.occurrence.id), message)
}

/// Refuses `a[i] = a[i - 1]`, with one error that spans both accesses.
pub fn check_neighbours(body: &Body, header: &Header, name: &str, sites: &[Access]) -> syn::Result<()> {
    let mut seen = std::collections::HashSet::new();
    let key = |site: &Access| (site.writes, site.forms.iter().map(Form::footprint).collect::<Vec<_>>());
    let distinct: Vec<&Access> = sites.iter().filter(|site| seen.insert(key(site))).collect();
    for (at, write) in distinct.iter().enumerate().filter(|(_, site)| site.writes) {
        let compared = &distinct[at.saturating_sub(COMPARED)..distinct.len().min(at + COMPARED)];
        let Some(other) = compared.iter().find(|other| are_neighbours(header, write, other)) else {
            continue;
        };
        let (written, used) = (body.spell(write.occurrence.id), body.spell(other.occurrence.id));
        let message = match other.writes {
            true => format!(
                "`{written}` and `{used}` write the same elements of `{name}` in different iterations"
            ),
            false => format!(
                "`{used}` reads what another iteration writes as `{written}`, so the iterations over `{name}` depend on \
                 each other"
            ),
        };
        // An assignment's value is marked before its target, but written after it.
        let is_in_value = matches!(body.place(write.occurrence.id).mode, Mode::Assigned(id) if body.assignment(id).first_mark <= other.occurrence.id);
        let order = if is_in_value || write.occurrence.id < other.occurrence.id {
            [write.occurrence.id, other.occurrence.id]
        } else {
            [other.occurrence.id, write.occurrence.id]
        };
        return Err(Error::new_spanned(
            order.map(|id| body.source_of(id)).into_iter().collect::<proc_macro2::TokenStream>(),
            message,
        ));
    }
    Ok(())
}

fn are_neighbours(header: &Header, a: &Access, b: &Access) -> bool {
    let mut is_shifted = false;
    let may_meet = a.forms.iter().zip(&b.forms).all(|(a, b)| {
        let shift = a.constant.minus(&b.constant);
        let is_nearby = |((group, _), stride): (&(usize, usize), _)| {
            let group = &header.groups[*group];
            let has_room = |apart: u64| group.most_iterations.is_none_or(|most| apart < most.unsigned_abs());
            let apart = shift.ratio_to(stride).map(i64::unsigned_abs);
            group.is_dense && apart.is_some_and(|apart| (1..=NEAREST).contains(&apart) && has_room(apart))
        };
        let is_alike = || Form { constant: b.constant.clone(), ..a.clone() }.footprint() == b.footprint();
        let moves_iteration = a.strides.iter().any(is_nearby);
        let moves_inner_loop =
            a.strides.is_empty() && !a.is_point() && shift.literal().is_some_and(|shift| shift.abs() == 1);
        is_shifted |= moves_iteration;
        (shift.is_zero() || moves_iteration || moves_inner_loop) && is_alike()
    });
    may_meet && is_shifted && agree_on_distance(a, b)
}

/// Whether the axes that share a counter put the same number of iterations between two accesses. On a diagonal
/// they do not: no `a[i - 1][d - i]` is an `a[i][d - i]`.
fn agree_on_distance(a: &Access, b: &Access) -> bool {
    let mut distances = std::collections::HashMap::new();
    a.forms.iter().zip(&b.forms).filter(|(a, _)| a.is_point() && a.strides.len() == 1).all(|(a, b)| {
        let shift = a.constant.minus(&b.constant);
        a.strides.iter().all(|(counter, stride)| {
            let distance = if shift.is_zero() { Some(0) } else { shift.ratio_to(stride) };
            *distances.entry(counter).or_insert(distance) == distance
        })
    })
}
