//! The brackets of an access, as levels of axes: `a[k][[i, j]]` has a level of one axis and a level of two.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, ExprRange, RangeLimits, parse_quote};

use super::algebra::Algebra;
use super::places::Occurrence;
use super::polynomial::Polynomial;
use crate::parse::header::Header;
use crate::scan::{Body, Definition, Guard, Mark, Step};
use crate::syntax::{bare, code};

pub struct Level {
    pub axes: Vec<Axis>,
    pub brackets: Brackets,
    /// The number of the step after it.
    pub end: usize,
    pub span: Span,
}

/// What holds the indices of a level.
#[derive(Clone, Copy)]
pub enum Brackets {
    One,
    Array,
    Tuple,
}

pub struct Axis {
    /// The index, as the body evaluates it.
    pub value: TokenStream,
    shape: Shape,
    /// Whether the shape is certainly the value, which is written out or behind a name that never changes.
    is_certain: bool,
}

enum Shape {
    Point(Expr),
    Range { start: Option<Expr>, end: Option<Expr>, inclusive: bool },
}

impl Axis {
    fn point(value: impl ToTokens, meaning: &Expr) -> Self {
        Self { value: value.into_token_stream(), shape: Shape::Point(meaning.clone()), is_certain: true }
    }

    /// One of a list. A range there stands for the part of an array that a method such as `row_mut` takes.
    fn listed(value: TokenStream, meaning: &Expr) -> Self {
        let Expr::Range(ExprRange { start, end, limits, .. }) = bare(meaning) else {
            return Self::point(value, meaning);
        };
        let [start, end] = [start, end].map(|end| end.as_deref().cloned());
        let shape = Shape::Range { start, end, inclusive: matches!(limits, RangeLimits::Closed(_)) };
        Self { value, shape, is_certain: false }
    }

    /// The one index that it certainly has.
    pub fn certain_point(&self) -> Option<&Expr> {
        if let (Shape::Point(index), true) = (&self.shape, self.is_certain) { Some(index) } else { None }
    }

    pub fn is_range(&self) -> bool {
        matches!(self.shape, Shape::Range { .. })
    }

    pub fn polynomial(&self, algebra: &mut Algebra<'_>, guard: Guard) -> Polynomial {
        match &self.shape {
            Shape::Point(index) => algebra.polynomial(index, guard),
            Shape::Range { start, end, inclusive } => {
                algebra.range(start.as_ref(), end.as_ref(), *inclusive, None, guard)
            }
        }
    }
}

/// The levels at the start of an occurrence. They end after a range, and before one that has no end.
pub fn levels(body: &Body, header: &Header, occurrence: Occurrence) -> Vec<Level> {
    let steps = &body.place(occurrence.id).steps;
    let (mut levels, mut at) = (Vec::new(), occurrence.taken);
    while let Some(Step::Index(index, span)) = steps.get(at) {
        at += 1;
        let (brackets, mut axes) = match meaning(body, index) {
            Expr::Range(range) => {
                let axis = closed_range(index, range).or_else(|| {
                    at += 1;
                    range_in_two_steps(index, steps.get(at - 1)?)
                });
                levels.extend(axis.map(|axis| Level {
                    axes: vec![axis],
                    brackets: Brackets::One,
                    end: at,
                    span: *span,
                }));
                break;
            }
            Expr::Array(array) if !array.elems.is_empty() => {
                (Brackets::Array, parts(index, array.elems.iter(), |at| quote!(#index[#at])))
            }
            Expr::Tuple(tuple) if !tuple.elems.is_empty() => {
                (Brackets::Tuple, parts(index, tuple.elems.iter(), |at| field(index, at).into_token_stream()))
            }
            other => match rank_of_point(body, header, other) {
                Some(rank) => (
                    Brackets::Tuple,
                    (0..rank).map(|at| Axis::point(field(index, at), &field(other, at))).collect(),
                ),
                None => (Brackets::One, vec![Axis::point(bare(index), index)]),
            },
        };
        let is_certain = matches!(brackets, Brackets::One) || is_settled(body, index);
        axes.iter_mut().for_each(|axis: &mut Axis| axis.is_certain = is_certain);
        levels.push(Level { axes, brackets, end: at, span: *span });
    }
    levels
}

/// What an index stands for, through `let` and `.clone()`.
fn meaning<'a>(body: &'a Body, index: &'a Expr) -> &'a Expr {
    match body.through_lets(index) {
        Expr::MethodCall(call) if call.method == "clone" => body.through_lets(&call.receiver),
        other => other,
    }
}

/// Whether a list of indices is written out, or is one name for such a list or for the point of a grid.
fn is_settled(body: &Body, index: &Expr) -> bool {
    let is_list = |expr: &Expr| matches!(bare(expr), Expr::Array(_) | Expr::Tuple(_));
    match body.mark_in(index).map(|id| &body.marks[id]) {
        Some(Mark::Bound(id, _)) if body.flow.is_settled(*id) => match &body.bindings[*id].definition {
            Definition::Let { init, .. } => is_list(init),
            _ => true,
        },
        _ => is_list(index),
    }
}

fn grouped(expr: &Expr) -> Expr {
    Expr::Paren(syn::ExprParen {
        attrs: Vec::new(),
        paren_token: Default::default(),
        expr: expr.clone().into(),
    })
}

fn sum(a: &Expr, b: &Expr) -> Expr {
    let (left, right) = (grouped(a).into(), grouped(b).into());
    Expr::Binary(syn::ExprBinary { attrs: Vec::new(), left, op: syn::BinOp::Add(Default::default()), right })
}

fn field(tuple: &Expr, at: usize) -> Expr {
    let mut field: syn::ExprField = parse_quote!(tuple.0);
    (field.base, field.member) = (grouped(tuple).into(), at.into());
    Expr::Field(field)
}

/// The axes of `[i, j]` or `(i, j)`. Behind a name, their values come from `part`.
fn parts<'a>(
    index: &Expr,
    meanings: impl Iterator<Item = &'a Expr>,
    part: impl Fn(usize) -> TokenStream,
) -> Vec<Axis> {
    let is_written_out = matches!(bare(index), Expr::Array(_) | Expr::Tuple(_));
    let value = |at, meaning: &Expr| if is_written_out { bare(meaning).to_token_stream() } else { part(at) };
    meanings.enumerate().map(|(at, meaning)| Axis::listed(value(at, meaning), meaning)).collect()
}

/// The rank of `p` in `for p in batch::grid(..)`.
fn rank_of_point(body: &Body, header: &Header, index: &Expr) -> Option<usize> {
    let Mark::Bound(binding, _) = &body.marks[body.mark_in(index)?] else { return None };
    match body.bindings[*binding].definition {
        Definition::Counter { group, axis: None } => Some(header.groups[group].rank),
        _ => None,
    }
}

fn closed_range(index: &Expr, range: &ExprRange) -> Option<Axis> {
    let (start, end) = (range.start.as_deref().cloned(), range.end.as_deref()?.clone());
    let is_from_zero = start.is_none() && matches!(bare(index), Expr::Range(_));
    let value = if is_from_zero { code!(0 #range) } else { bare(index).to_token_stream() };
    let inclusive = matches!(range.limits, RangeLimits::Closed(_));
    Some(Axis { value, shape: Shape::Range { start, end: Some(end), inclusive }, is_certain: false })
}

/// `y[start..][..len]`, as one range.
fn range_in_two_steps(first: &Expr, second: &Step) -> Option<Axis> {
    let (Expr::Range(outer), Step::Index(inner, _)) = (bare(first), second) else { return None };
    let Expr::Range(inner) = bare(inner) else { return None };
    let (base, end, limits) = (outer.start.as_ref()?, inner.end.as_ref()?, inner.limits);
    let start = inner.start.as_deref().cloned().unwrap_or_else(|| parse_quote!(0));
    let shape = Shape::Range {
        start: Some(sum(base, &start)),
        end: Some(sum(base, end)),
        inclusive: matches!(limits, RangeLimits::Closed(_)),
    };
    let value = code!(match (#base, #start, #end) {
        (base, start, end) => __batch::usize::saturating_add(base, start)
            #limits __batch::usize::saturating_add(base, end),
    });
    Some(Axis { value, shape, is_certain: false })
}
