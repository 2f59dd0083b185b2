//! Arrays of structs, where one iteration writes a field of an element and another reads a different one.
//!
//! ```text
//! p[i].vel += p[j].pos        `vel` is the owner's, and `pos` is shared
//! ```
//!
//! Names only suggest that the fields are apart. The expansion borrows them together, so rustc proves it.

use std::collections::HashMap;

use syn::{BinOp, Expr, ExprRange, Member, RangeLimits};

use super::arrays::Access;
use crate::nest::algebra::{Algebra, Atom};
use crate::nest::polynomial::{AtomId, Polynomial};
use crate::parse::header::{Header, Node};
use crate::scan::{MarkId, Step};
use crate::syntax::path::same_member;
use crate::syntax::{bare, idents, integer_literal, spelling};

/// With more, the list of their types would nest too deeply.
const MOST_FIELDS: usize = 48;

#[derive(Default)]
pub struct Fields {
    /// No path starts with another.
    pub list: Vec<Field>,
    /// The field of each access.
    pub numbers: HashMap<MarkId, usize>,
}

pub struct Field {
    pub path: Vec<Member>,
    pub is_written: bool,
}

/// An access, the fields that follow its indices, and whether it may write.
type Usage = (MarkId, Vec<Member>, bool);

/// The fields, if one that is never written is read of what may be another iteration's element.
pub fn split(algebra: &Algebra<'_>, header: &Header, sites: &[Access]) -> Option<Fields> {
    let body = algebra.body;
    let is_at_write =
        |site: &Access| sites.iter().any(|write| write.writes && write.polynomials == site.polynomials);
    let usage = |site: &Access| {
        let steps = body.place(site.occurrence.id).steps[site.end..].iter();
        let path =
            steps.map_while(|step| if let Step::Field(member) = step { Some(member.clone()) } else { None });
        let may_write = !site.writes && site.may_change(body) && is_at_write(site);
        // A method may take `&self`, through a field that is a shared pointer.
        (
            site.occurrence.id,
            path.take(if may_write { 1 } else { usize::MAX }).collect(),
            site.writes || may_write,
        )
    };
    let mut fields = Fields::default();
    fields.sort(sites.iter().map(usage).collect(), 0);

    // Whole elements suit more types: the fields of a packed struct cannot be borrowed.
    let is_clear =
        |site: &Access| sites.iter().all(|write| !write.writes || is_beyond(algebra, header, write, site));
    let is_needed = sites.iter().any(|site| fields.is_shared(site) && !is_at_write(site) && !is_clear(site));
    // The fields of a union can be borrowed only where the user has written `unsafe`.
    let may_be_union = || idents(body.source(&body.block)).iter().any(|word| word == "unsafe");
    let is_possible =
        (2..=MOST_FIELDS).contains(&fields.list.len()) && sites.iter().all(|site| !site.is_range);
    (is_needed && is_possible && !may_be_union()).then_some(fields)
}

/// Whether a read is further from a write than the loop is long, as `p[i + n]` is from `p[i]` in `0..n`.
fn is_beyond(algebra: &Algebra<'_>, header: &Header, write: &Access, read: &Access) -> bool {
    let mut node = &header.node;
    while let Node::Adapted { inner, .. } = node {
        node = inner;
    }
    let Node::Value { expr, group } = node else { return false };
    let Expr::Range(ExprRange {
        start: Some(start), end: Some(end), limits: RangeLimits::HalfOpen(_), ..
    }) = bare(expr)
    else {
        return false;
    };
    write.forms.iter().zip(&read.forms).any(|(write, read)| {
        let distance = read.constant.minus(&write.constant);
        let Some(iterations) = write.strides.get(&(*group, 0)).and_then(|stride| distance.divided_by(stride))
        else {
            return false;
        };
        let bound = |expr| polynomial(algebra, &iterations, expr);
        let Some(length) = bound(end).zip(bound(start)).map(|(end, start)| end.minus(&start)) else {
            return false;
        };
        let covers = |far: &Polynomial| far.minus(&length).terms().all(|(_, factor)| factor >= 0);
        write.strides == read.strides
            && (covers(&iterations) || covers(&Polynomial::default().minus(&iterations)))
    })
}

/// A bound of the header, in the atoms of `like`. The header has no marks, so they are found by their spelling.
fn polynomial(algebra: &Algebra<'_>, like: &Polynomial, expr: &Expr) -> Option<Polynomial> {
    let is_spelt_so = |&atom: &AtomId| matches!(&algebra.atoms[atom], Atom::Invariant(value) if spelling(algebra.body.source(bare(value))) == spelling(bare(expr)));
    if let Some(atom) = like.atoms().find(is_spelt_so) {
        return Some(Polynomial::atom(atom));
    }
    let Expr::Binary(binary) = bare(expr) else { return integer_literal(expr).map(Polynomial::constant) };
    let (left, right) = (polynomial(algebra, like, &binary.left)?, polynomial(algebra, like, &binary.right)?);
    match binary.op {
        BinOp::Add(_) => Some(left.plus(&right)),
        BinOp::Sub(_) => Some(left.minus(&right)),
        BinOp::Mul(_) => Some(left.times(&right)),
        _ => None,
    }
    .filter(Polynomial::is_tame)
}

impl Fields {
    /// Whether an access is to a field that is never written.
    pub fn is_shared(&self, site: &Access) -> bool {
        !self.list[self.numbers[&site.occurrence.id]].is_written
    }

    /// Lists the shortest paths that keep reads from writes, for usages that agree on their first `depth` fields.
    fn sort(&mut self, mut usages: Vec<Usage>, depth: usize) {
        let is_written = usages.iter().any(|(.., writes)| *writes);
        let is_apart = |(_, read, _): &Usage| {
            usages
                .iter()
                .all(|(_, path, writes)| !writes || path.iter().zip(read).any(|(a, b)| !same_member(a, b)))
        };
        if !(is_written
            && usages.iter().any(is_apart)
            && usages.iter().all(|(_, path, _)| path.len() > depth))
        {
            self.numbers.extend(usages.iter().map(|(id, ..)| (*id, self.list.len())));
            return self.list.push(Field { path: usages[0].1[..depth].to_vec(), is_written });
        }
        while let Some(member) = usages.first().map(|(_, path, _)| path[depth].clone()) {
            let (alike, others) =
                usages.into_iter().partition(|(_, path, _)| same_member(&path[depth], &member));
            self.sort(alike, depth + 1);
            usages = others;
        }
    }
}
