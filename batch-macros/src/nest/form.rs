//! One axis of an access as an affine form: `Σ stride * counter + Σ stride * step + constant + Σ factor * span`.

use std::collections::BTreeMap;

use syn::Expr;

use super::algebra::{Algebra, Atom, CounterId};
use super::polynomial::{AtomId, Polynomial};

/// An inner term with a literal factor up to this is within one iteration's block, as a pixel's channels are.
pub const SMALL_FACTOR: i64 = 16;
/// How deep the bounds of inner loops are followed through each other.
const DEEPEST_BOUNDS: usize = 6;

/// The range of a term, as arithmetic that runs before the loop.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Bounds {
    Point(Polynomial),
    Counter(CounterId),
    /// From zero up.
    Natural,
    Any,
    /// From the lowest of one to the highest of the other.
    Through(Box<Bounds>, Box<Bounds>),
    Least(Vec<Bounds>),
    /// A sum of multiples.
    Sum(Vec<(Polynomial, Bounds)>),
    Hull(Vec<Bounds>),
}

impl Bounds {
    /// The lowest and highest value, if they are literals.
    pub fn literal(&self) -> Option<(i64, i64)> {
        match self {
            Self::Point(value) => value.literal().map(|value| (value, value)),
            Self::Through(first, last) => Some((first.literal()?.0, last.literal()?.1)),
            Self::Sum(terms) => terms.iter().try_fold((0i64, 0i64), |(low, high), (factor, term)| {
                let (factor, (a, b)) = (factor.literal()?, term.literal()?);
                let (a, b) = (a.checked_mul(factor)?, b.checked_mul(factor)?);
                let (a, b) = if factor < 0 { (b, a) } else { (a, b) };
                Some((low.checked_add(a)?, high.checked_add(b)?))
            }),
            Self::Hull(parts) => {
                parts.iter().map(Self::literal).reduce(|a, b| Some((a?.0.min(b?.0), a?.1.max(b?.1))))?
            }
            _ => None,
        }
    }

    fn is_open(&self) -> bool {
        matches!(self, Self::Natural) || matches!(self, Self::Through(_, last) if **last == Self::Natural)
    }
}

/// A term that strides over what other iterations own. Each access passes its value: `value - from`.
#[derive(Clone)]
pub struct InnerStep {
    pub stride: Polynomial,
    pub bounds: Bounds,
    pub value: Expr,
    pub from: Option<Expr>,
}

#[derive(Clone, Default)]
pub struct Form {
    pub strides: BTreeMap<CounterId, Polynomial>,
    pub constant: Polynomial,
    pub spans: Vec<(Polynomial, Bounds)>,
    pub steps: Vec<InnerStep>,
    /// The terms that vary with a counter in some way that is not affine. They are among the spans or steps.
    pub opaque: Vec<AtomId>,
}

impl Form {
    /// `has_counter` says whether a counter stands directly in some axis of the access.
    pub fn new(algebra: &Algebra<'_>, index: &Polynomial, has_counter: bool) -> Self {
        let mut form = Self::default();
        // Each term's factor and range, and, if the body can pass it, its value and what that is counted from.
        let mut terms = Vec::new();
        let mut rest = index.clone();
        // An atom's start is made of earlier atoms, so taking the latest first ends.
        while let Some(id) = rest.atoms().filter(|&id| !matches!(algebra.atoms[id], Atom::Invariant(_))).max()
        {
            let (factor, others) = rest.split(id);
            rest = others;
            match &algebra.atoms[id] {
                Atom::Counter(counter) => drop(form.strides.insert(*counter, factor)),
                Atom::Invariant(_) => {}
                Atom::Opaque { expr, dependence, .. } => {
                    form.opaque.extend((!dependence.counters.is_empty()).then_some(id));
                    terms.push((factor, Bounds::Natural, Some((expr.clone(), None))));
                }
                Atom::Inner { start, ends, variable, start_expr } => {
                    let lengths = ends.iter().map(|end| end.minus(start).minus(&Polynomial::constant(1)));
                    let lengths: Vec<_> =
                        lengths.filter(|length| algebra.is_invariant(length)).map(Bounds::Point).collect();
                    let moves = !algebra.dependence_of(start).counters.is_empty();
                    let moved = rest.plus(&factor.times(start));
                    // A tile or a band moves with the counter. The rows of a triangle all lie within one square.
                    if moves && (!has_counter || !lengths.is_empty() || variable.is_none()) && moved.is_tame()
                    {
                        rest = moved;
                        let bounds = Bounds::Through(
                            Bounds::Point(Polynomial::default()).into(),
                            least(lengths).into(),
                        );
                        terms.push((
                            factor,
                            bounds,
                            variable.clone().map(|value| (value, start_expr.clone())),
                        ));
                    } else {
                        terms.push((
                            factor,
                            bounds_of_atom(algebra, id, 0),
                            variable.clone().map(|value| (value, None)),
                        ));
                    }
                }
            }
        }
        form.constant = rest;
        for (factor, bounds, value) in terms {
            match value {
                Some((value, from)) if !form.encloses(&factor) => {
                    form.steps.push(InnerStep { stride: factor, bounds, value, from })
                }
                _ => form.spans.push((factor, bounds)),
            }
        }
        form
    }

    /// An axis about which nothing is known.
    pub fn any() -> Self {
        Self { spans: vec![(Polynomial::constant(1), Bounds::Any)], ..Self::default() }
    }

    /// Whether a term with this factor stays between one iteration's start and the next one's.
    fn encloses(&self, factor: &Polynomial) -> bool {
        let size = factor.literal().map(i64::unsigned_abs);
        size == Some(1)
            || !self.strides.is_empty()
                && self.strides.values().all(|stride| match (stride.literal(), size) {
                    (Some(stride), Some(size)) => size <= stride.unsigned_abs(),
                    (None, Some(size)) if size <= SMALL_FACTOR as u64 => true,
                    _ => stride.is_multiple_of(factor),
                })
    }

    /// The range of everything but the counters and the steps.
    pub fn offsets(&self) -> Bounds {
        let is_rising = |(factor, bounds): &(Polynomial, Bounds)| {
            bounds.is_open() && factor.literal().is_none_or(|factor| factor > 0)
        };
        let has_rising = self.spans.iter().any(is_rising);
        let has_open = self.spans.iter().any(|(_, bounds)| bounds.is_open());
        // On an axis that no counter owns, nothing is gained by a guess.
        let has_open = has_open || self.spans.iter().any(|(_, bounds)| *bounds == Bounds::Any);
        if has_open && self.strides.is_empty() && self.steps.is_empty() && self.constant.literal().is_some() {
            return Bounds::Any;
        }
        let spans = self.spans.iter().filter(|span| !has_rising || is_rising(span) || !span.1.is_open());
        Bounds::Sum(
            [(Polynomial::constant(1), Bounds::Point(self.constant.clone()))]
                .into_iter()
                .chain(spans.cloned())
                .collect(),
        )
    }

    /// If the offsets have no end in one direction, whether that is upwards.
    pub fn open_end_rises(&self) -> Option<bool> {
        let open = self.spans.iter().filter(|(_, bounds)| bounds.is_open());
        open.map(|(factor, _)| factor.literal().is_none_or(|factor| factor > 0)).max()
    }

    /// Gives up knowing how a counter moves this axis, and keeps only its range.
    pub fn blur(&mut self, counter: CounterId, bounds: Bounds) {
        if let Some(stride) = self.strides.remove(&counter) {
            self.spans.push((stride, bounds));
        }
    }

    pub fn is_point(&self) -> bool {
        self.spans.is_empty() && self.steps.is_empty()
    }

    /// The indices that it covers, without the text that gives them.
    pub fn footprint(&self) -> Footprint {
        let steps = self.steps.iter().map(|step| (step.stride.clone(), step.bounds.clone())).collect();
        Footprint { strides: self.strides.clone(), offsets: self.offsets(), steps }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub struct Footprint {
    strides: BTreeMap<CounterId, Polynomial>,
    offsets: Bounds,
    steps: Vec<(Polynomial, Bounds)>,
}

fn least(mut bounds: Vec<Bounds>) -> Bounds {
    match bounds.len() {
        0 => Bounds::Natural,
        1 => bounds.remove(0),
        _ => Bounds::Least(bounds),
    }
}

fn bounds_of_atom(algebra: &Algebra<'_>, id: AtomId, depth: usize) -> Bounds {
    match &algebra.atoms[id] {
        Atom::Counter(counter) => Bounds::Counter(*counter),
        Atom::Inner { start, ends, .. } if depth < DEEPEST_BOUNDS => {
            let lasts =
                ends.iter().map(|end| bounds_of(algebra, &end.minus(&Polynomial::constant(1)), depth + 1));
            // A start that is not understood, as in `j in (i + colour) % 2 + 1..n`, is at least zero.
            let is_clear = start.atoms().all(|atom| !matches!(algebra.atoms[atom], Atom::Opaque { .. }));
            let first = if is_clear { bounds_of(algebra, start, depth + 1) } else { Bounds::Natural };
            Bounds::Through(first.into(), least(lasts.collect()).into())
        }
        _ => Bounds::Natural,
    }
}

fn bounds_of(algebra: &Algebra<'_>, polynomial: &Polynomial, depth: usize) -> Bounds {
    let (mut rest, mut terms) = (polynomial.clone(), Vec::new());
    while let Some(id) = rest.atoms().filter(|&id| !matches!(algebra.atoms[id], Atom::Invariant(_))).max() {
        let (factor, others) = rest.split(id);
        terms.push((factor, bounds_of_atom(algebra, id, depth)));
        rest = others;
    }
    if terms.is_empty() {
        return Bounds::Point(rest);
    }
    terms.push((Polynomial::constant(1), Bounds::Point(rest)));
    Bounds::Sum(terms)
}
