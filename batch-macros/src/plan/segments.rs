//! Indices that are not affine but may rise with the counter: CSR rows, packed triangles, index helpers.

use std::collections::HashMap;

use proc_macro2::{TokenStream, TokenTree};
use syn::{BinOp, Expr, UnOp};

use super::arrays::Access;
use super::dependence::unowned_write;
use crate::nest::algebra::{Algebra, Atom};
use crate::nest::polynomial::{AtomId, Polynomial};
use crate::parse::header::Header;
use crate::scan::{Body, Definition, Guard, Mark, Step};
use crate::syntax::visit::{self, Visit};
use crate::syntax::{bare, refuse};

pub struct Segments {
    pub group: usize,
    /// The sites whose indices, with every inner loop at its start, give an iteration's boundary.
    pub boundaries: Vec<Boundary>,
    /// Whether every access runs over `ptr[r]..ptr[r + 1]`, and so ends where the next iteration starts.
    pub is_tight: bool,
}

pub struct Boundary {
    pub site: usize,
    /// Whether a helper gets an inner loop's variable, and so is not called if that loop is empty.
    pub needs_inner_iteration: bool,
    /// Whether the body may skip it, so that it may panic where the loop does not.
    pub is_guarded: bool,
    /// Whether a `?` before it may end the loop.
    pub follows_exit: bool,
    /// Those of all the sites with this index.
    pub guards: Vec<Guard>,
}

/// Returns `None` unless a write's only axis varies with a counter in a way that is not affine.
pub fn recognise(
    algebra: &mut Algebra<'_>,
    header: &Header,
    name: &str,
    sites: &[Access],
) -> syn::Result<Option<Segments>> {
    let body = algebra.body;
    let is_opaque = |site: &&Access| site.writes && site.forms.len() == 1 && !site.forms[0].opaque.is_empty();
    let Some(first) = sites.iter().find(is_opaque) else { return Ok(None) };
    let group = algebra.dependence_of(&first.polynomials[0]).counters.first().map_or(0, |counter| counter.0);
    let mut boundaries = Vec::new();
    let first_exit = body.marks.iter().position(|mark| matches!(mark, Mark::Exit(_)));
    for (at, site) in sites.iter().enumerate().filter(|(_, site)| site.writes || site.varies_with_counter()) {
        let replay = algebra.replay(&site.values[0]);
        let dependence = algebra.dependence_of(&site.polynomials[0]);
        let is_of_group =
            !dependence.counters.is_empty() && dependence.counters.iter().all(|counter| counter.0 == group);
        if !(replay.is_complete && is_of_group) || is_irregular(algebra, header, site) {
            match site.writes {
                true => return Err(unowned_write(algebra, name, site)),
                false => continue,
            }
        }
        let guard = body.place(site.occurrence.id).guard;
        // `if i > 0 { y[at(i - 1)] = .. }` has no boundary for its first iteration.
        if !(guard.tests_counter && subtracts(body.source(&site.values[0]))) {
            let takes_inner = |&atom: &AtomId| matches!(&algebra.atoms[atom], Atom::Opaque { dependence, .. } if dependence.inner);
            let needs_inner_iteration = site.forms[0].opaque.iter().any(takes_inner);
            let follows_exit = first_exit.is_some_and(|exit| exit < site.occurrence.id);
            let (is_guarded, guards) = (guard.is_conditional, vec![guard]);
            boundaries.push(Boundary { site: at, needs_inner_iteration, is_guarded, follows_exit, guards });
        }
    }
    if !boundaries.iter().any(|boundary| sites[boundary.site].writes) {
        let message = format!(
            "`batch!` finds what an iteration owns of `{name}` by evaluating this index, which its guard may not allow; \
             narrowing the loop's range in place of the guard is faster still"
        );
        return refuse(body.source_of(first.occurrence.id), message);
    }
    let boundaries = merged(body, sites, boundaries);
    let mut varying = sites.iter().filter(|site| site.varies_with_counter());
    // A guarded boundary may be missing, and then the one that follows it does not end the segment before it.
    let is_tight = boundaries.iter().all(|boundary| !boundary.is_guarded)
        && header.groups[group].is_dense
        && header.groups[group].rank == 1
        && !header.node.is_reversed()
        && varying.all(|site| site.polynomials == first.polynomials)
        && runs_to_next_offset(algebra, &first.polynomials[0]).unwrap_or(false);
    Ok(Some(Segments { group, boundaries, is_tight }))
}

/// One boundary for each different index.
fn merged(body: &Body, sites: &[Access], boundaries: Vec<Boundary>) -> Vec<Boundary> {
    let (mut merged, mut numbers) = (Vec::<Boundary>::new(), HashMap::new());
    for boundary in boundaries {
        let number = *numbers.entry(body.identity(&sites[boundary.site].values[0])).or_insert(merged.len());
        match merged.get_mut(number) {
            Some(first) => first.guards.extend(boundary.guards),
            None => merged.push(boundary),
        }
    }
    merged
}

/// Whether an index is just a variable over `ptr[r + c]..ptr[r + c + 1]`, for the counter `r`.
fn runs_to_next_offset(algebra: &mut Algebra<'_>, index: &Polynomial) -> Option<bool> {
    let only_atom = |polynomial: &Polynomial| {
        polynomial.atoms().next().filter(|&atom| *polynomial == Polynomial::atom(atom))
    };
    let Atom::Inner { start, ends, .. } = &algebra.atoms[only_atom(index)?] else { return None };
    let (body, limits) = (algebra.body, [only_atom(start)?, only_atom(ends.first()?)?]);
    let [start, end] = limits.map(|atom| {
        let Atom::Opaque { expr, .. } = &algebra.atoms[atom] else { return None };
        let Mark::Use(place) = &body.marks[body.mark_in(without_casts(body.through_lets(expr)))?] else {
            return None;
        };
        let (Step::Index(at, _), table) = (place.steps.last()?, place.prefix(place.steps.len() - 1)) else {
            return None;
        };
        let table = algebra.dependence(&table).is_invariant().then(|| (&place.name, body.identity(table)))?;
        Some((table, algebra.polynomial(at, place.guard)))
    });
    let ((table, start), (end_table, end)) = (start?, end?);
    let counter = start.atoms().find(|&atom| matches!(algebra.atoms[atom], Atom::Counter(_)))?;
    let (stride, offset) = start.split(counter);
    let is_next = stride.literal() == Some(1)
        && algebra.is_invariant(&offset)
        && end.minus(&start).literal() == Some(1);
    Some(table == end_table && is_next)
}

fn subtracts(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Punct(punct) => punct.as_char() == '-',
        TokenTree::Group(group) => subtracts(group.stream()),
        _ => false,
    })
}

/// Whether an index says nothing of where the iteration's elements lie.
pub fn comes_from_data(algebra: &mut Algebra<'_>, header: &Header, site: &Access) -> bool {
    algebra.dependence_of(&site.polynomials[0]).unknown || is_irregular(algebra, header, site)
}

/// Whether an index looks like a permutation or a hash, and not like the start of a segment.
fn is_irregular(algebra: &mut Algebra<'_>, header: &Header, site: &Access) -> bool {
    let (form, index) = (&site.forms[0], &site.polynomials[0]);
    let has_extent = site.has_extent();
    let has_fixed_extent = index.atoms().any(|atom| {
        matches!(&algebra.atoms[atom], Atom::Inner { ends, .. } if ends.iter().any(|end| algebra.is_invariant(end)))
    });
    form.opaque.iter().any(|&atom| {
        let Atom::Opaque { expr, dependence, guard } = &algebra.atoms[atom] else { return false };
        let (expr, guard, factor) = (algebra.body.through_lets(expr).clone(), *guard, index.split(atom).0);
        if reads_table(algebra, &expr) {
            let is_scaled = !factor.is_zero() && factor.literal() != Some(1);
            return !has_extent || dependence.inner || (is_scaled && has_fixed_extent);
        }
        let is_dense = dependence.counters.iter().all(|counter| header.groups[counter.0].is_dense);
        let Expr::Binary(binary) = without_casts(&expr) else { return false };
        let dividend = algebra.polynomial(&binary.left, guard);
        let is_affine = dividend.atoms().all(|atom| !matches!(algebra.atoms[atom], Atom::Opaque { .. }));
        let is_plain =
            dividend.terms().all(|(atoms, factor)| atoms.is_empty() || (atoms.len() == 1 && factor == 1));
        form.opaque.len() == 1
            && match binary.op {
                BinOp::Rem(_) | BinOp::BitAnd(_) | BinOp::BitXor(_) => true,
                BinOp::Div(_) | BinOp::Shr(_) => is_dense && is_affine && is_plain,
                _ => false,
            }
    })
}

fn without_casts(expr: &Expr) -> &Expr {
    match bare(expr) {
        Expr::Cast(cast) => without_casts(&cast.expr),
        other => other,
    }
}

/// Whether an expression looks something up by the counter, or looks into the loop's item.
fn reads_table(algebra: &Algebra<'_>, expr: &Expr) -> bool {
    struct IntoItem<'a>(&'a Algebra<'a>, bool);

    impl Visit<'_> for IntoItem<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            let base = match expr {
                Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => Some(&unary.expr),
                Expr::Field(field) if matches!(field.member, syn::Member::Named(_)) => Some(&field.base),
                Expr::Index(index) => Some(&index.expr),
                _ => None,
            };
            self.1 |= base.is_some_and(|_| !self.0.dependence(expr).counters.is_empty());
            visit::visit_expr(self, expr);
        }
    }

    let (body, replay) = (algebra.body, algebra.replay(expr));
    let looks_up = |&id: &usize| {
        matches!(&body.marks[id], Mark::Use(place) if place.steps.iter().any(|step| matches!(step, Step::Index(..))))
            && !algebra.dependence(Body::token(id)).counters.is_empty()
    };
    let mut into_item = IntoItem(algebra, false);
    into_item.visit_expr(expr);
    for &binding in &replay.bindings {
        if let Definition::Let { init, .. } = &body.bindings[binding].definition {
            into_item.visit_expr(init);
        }
    }
    into_item.1 || replay.marks.iter().any(looks_up)
}
