//! Indices that cut the counter up with `/` and `%`, as affine ones in its digits.
//!
//! ```text
//! y[(i % w) * h + i / w]      i = d0 + w * d1           y[h * d0 + d1]
//! t[(c - 1) / 2] = t[c]       c - 1 = d0 + 2 * d1       t[d1] = t[d0 + 2 * d1 + 1]
//! ```
//!
//! Like any footprint this is a guess, against which the runtime checks each access.

use syn::{BinOp, Expr};

use super::arrays::Access;
use crate::nest::algebra::{Algebra, Atom};
use crate::nest::arithmetic::Arithmetic;
use crate::nest::form::Form;
use crate::nest::polynomial::{AtomId, Polynomial};
use crate::parse::header::Header;
use crate::parse::perfect::MOST_AXES;
use crate::scan::Guard;
use crate::syntax::integer_literal;
use crate::syntax::methods::Operator;

/// How many operations on the counter, and how many inner loops, are followed.
const DEEPEST: usize = 8;

/// The digits of `counter + shift`. They stand in forms as the axes of the counter's group, the lowest first.
pub struct Digits {
    pub group: usize,
    pub shift: Polynomial,
    /// What one of each digit is worth. Each divides the next.
    weights: Vec<Polynomial>,
}

/// `(counter + shift) % above / below`.
struct Piece {
    group: usize,
    shift: Polynomial,
    below: Polynomial,
    above: Option<Polynomial>,
}

impl Digits {
    /// The radix of each digit but the highest.
    pub fn radices(&self) -> Vec<Polynomial> {
        self.weights.windows(2).filter_map(|pair| pair[1].divided_by(&pair[0])).collect()
    }

    fn value_of(&self, algebra: &mut Algebra<'_>, piece: &Piece) -> Option<Polynomial> {
        let place = |weight: &Polynomial| self.weights.iter().position(|known| known == weight);
        let end = piece.above.as_ref().map_or(Some(self.weights.len()), place)?;
        let mut sum = Polynomial::default();
        for axis in place(&piece.below)?..end {
            let factor = self.weights[axis].divided_by(&piece.below)?;
            sum = sum.plus(&factor.times(&algebra.counter((self.group, axis))));
        }
        // The counter itself is its digits, less the shift.
        let is_whole = piece.above.is_none() && piece.below.literal() == Some(1);
        let rest = piece.shift.minus(&self.shift);
        (piece.group == self.group && (is_whole || rest.is_zero())).then(|| sum.plus(&rest))
    }

    /// An index with digits in place of the counter and its pieces.
    fn substitute(&self, algebra: &mut Algebra<'_>, index: &Polynomial, depth: usize) -> Option<Polynomial> {
        let (mut rest, mut result) = (index.clone(), Polynomial::default());
        while let Some(atom) =
            rest.atoms().filter(|&id| !matches!(algebra.atoms[id], Atom::Invariant(_))).max()
        {
            let value = match &algebra.atoms[atom] {
                Atom::Inner { start, ends, variable, start_expr } => {
                    let (limits, depth) =
                        ([std::slice::from_ref(start), ends].concat(), depth.checked_sub(1)?);
                    let (variable, start_expr) = (variable.clone(), start_expr.clone());
                    let limits = limits.iter().map(|limit| self.substitute(algebra, limit, depth));
                    let mut ends = limits.collect::<Option<Vec<_>>>()?;
                    algebra.atoms.push(Atom::Inner { start: ends.remove(0), ends, variable, start_expr });
                    Polynomial::atom(algebra.atoms.len() - 1)
                }
                Atom::Counter(_) => {
                    let whole = piece_of_atom(algebra, atom, DEEPEST)?;
                    self.value_of(algebra, &whole)?
                }
                _ => piece_of_atom(algebra, atom, DEEPEST)
                    .and_then(|piece| self.value_of(algebra, &piece))
                    .unwrap_or_else(|| Polynomial::atom(atom)),
            };
            let (factor, others) = rest.split(atom);
            (rest, result) = (others, result.plus(&factor.times(&value)));
        }
        Some(result.plus(&rest)).filter(Polynomial::is_tame)
    }
}

/// Finds the digits that tell the writes apart. If there are such, the sites' forms are in terms of them.
pub fn recognise(algebra: &mut Algebra<'_>, header: &Header, sites: &mut [Access]) -> Option<Digits> {
    let pieces = pieces(algebra, sites)?;
    let Piece { group, shift, .. } = pieces.first()?;
    let mut weights = vec![Polynomial::constant(1)];
    for weight in pieces.iter().flat_map(|piece| [Some(&piece.below), piece.above.as_ref()]).flatten() {
        if !weights.contains(weight) {
            weights.insert(weights.partition_point(|lower| weight.is_multiple_of(lower)), weight.clone());
        }
    }
    let (count, digits) = (weights.len(), Digits { group: *group, shift: shift.clone(), weights });
    if header.groups[*group].rank != 1
        || !(2..=MOST_AXES).contains(&count)
        || digits.radices().len() + 1 != count
    {
        return None;
    }
    // A step may keep the lowest digit still. Segments allow any step, but no access at the counter itself.
    let may_step_over =
        !header.groups[*group].is_dense && sites.iter().any(|site| !site.counters().is_empty());
    let mut all_forms = Vec::new();
    for site in &*sites {
        let indices = site.polynomials.iter().map(|index| digits.substitute(algebra, index, DEEPEST));
        let indices = indices.collect::<Option<Vec<_>>>()?;
        let has_counter = indices
            .iter()
            .flat_map(Polynomial::atoms)
            .any(|atom| matches!(algebra.atoms[atom], Atom::Counter(_)));
        let forms: Vec<Form> = indices.iter().map(|index| Form::new(algebra, index, has_counter)).collect();
        let has_digit = |axis| forms.iter().any(|form| form.strides.contains_key(&(*group, axis)));
        let is_owned = forms.iter().all(|form| form.opaque.is_empty())
            && (usize::from(may_step_over)..count).all(has_digit);
        (is_owned || !site.writes).then_some(())?;
        all_forms.push(forms);
    }
    sites.iter_mut().zip(all_forms).for_each(|(site, forms)| site.forms = forms);
    Some(digits)
}

/// Whether writes that are in terms of digits may rise, or fall, steadily with the counter.
pub fn may_keep_order(sites: &[Access]) -> bool {
    sites.iter().filter(|site| site.writes).flat_map(|site| &site.forms).all(|form| {
        let strides: Vec<&Polynomial> = form.strides.values().collect();
        strides.windows(2).all(|pair| {
            let (low, high) = (pair[0], pair[1]);
            low.is_negative() == high.is_negative() && (low == high || !low.is_multiple_of(high))
        })
    })
}

/// Whether a write has a quotient of the counter, which no block of a fixed size could hold.
pub fn has_quotient(algebra: &mut Algebra<'_>, sites: &[Access]) -> bool {
    pieces(algebra, sites).is_some_and(|pieces| pieces.iter().any(|piece| piece.above.is_none()))
}

/// The terms of the writes that are not affine in the counter, if all are pieces of it.
fn pieces(algebra: &mut Algebra<'_>, sites: &[Access]) -> Option<Vec<Piece>> {
    let forms = sites.iter().filter(|site| site.writes).flat_map(|site| &site.forms);
    forms.flat_map(|form| &form.opaque).map(|&atom| piece_of_atom(algebra, atom, DEEPEST)).collect()
}

fn piece_of_atom(algebra: &mut Algebra<'_>, atom: AtomId, depth: usize) -> Option<Piece> {
    match &algebra.atoms[atom] {
        &Atom::Counter((group, 0)) => {
            Some(Piece { group, shift: Polynomial::default(), below: Polynomial::constant(1), above: None })
        }
        Atom::Opaque { expr, guard, .. } => {
            let (expr, guard) = (expr.clone(), *guard);
            piece_of_operation(algebra, &expr, guard, depth.checked_sub(1)?)
        }
        _ => None,
    }
}

fn piece_of_operation(algebra: &mut Algebra<'_>, expr: &Expr, guard: Guard, depth: usize) -> Option<Piece> {
    let (body, expr) = (algebra.body, algebra.body.through_lets(expr));
    let (operator, dividend, divisor) = match (Arithmetic::of(body, expr), expr) {
        (Some(Arithmetic::Cast { operand, .. }), _) => {
            return piece_of_operation(algebra, operand, guard, depth.checked_sub(1)?);
        }
        (Some(Arithmetic::Binary { operator: Operator::Shr, operands: [left, right], .. }), _) => {
            let bits = integer_literal(right).filter(|bits| (0..48).contains(bits))?;
            (Operator::Div, left, Polynomial::constant(1 << bits))
        }
        (
            Some(Arithmetic::Binary {
                operator: operator @ (Operator::Div | Operator::Rem),
                operands: [left, right],
                ..
            }),
            _,
        ) => (operator, left, algebra.polynomial(right, guard)),
        (_, Expr::Binary(binary)) if matches!(binary.op, BinOp::BitAnd(_)) => {
            let radix =
                integer_literal(&binary.right)?.checked_add(1).filter(|radix| radix.count_ones() == 1)?;
            (Operator::Rem, &*binary.left, Polynomial::constant(radix))
        }
        _ => return None,
    };
    let dividend = algebra.polynomial(dividend, guard);
    let piece = piece_of_sum(algebra, &dividend, depth)?;
    let weight = Some(piece.below.times(&divisor))
        .filter(|weight| algebra.is_invariant(weight) && weight.is_tame())?;
    Some(match operator {
        Operator::Div => Piece { below: weight, ..piece },
        _ => Piece { above: Some(weight), ..piece },
    })
}

/// A piece, the counter with a shift, or the remainder `i - i / w * w`.
fn piece_of_sum(algebra: &mut Algebra<'_>, sum: &Polynomial, depth: usize) -> Option<Piece> {
    let varies = |&atom: &AtomId| !matches!(algebra.atoms[atom], Atom::Invariant(_));
    let atom = sum.atoms().filter(varies).max()?;
    let ((factor, rest), piece) = (sum.split(atom), piece_of_atom(algebra, atom, depth)?);
    if factor.literal() == Some(1) {
        let may_shift = matches!(algebra.atoms[atom], Atom::Counter(_)) && algebra.is_invariant(&rest);
        return (may_shift || rest.is_zero()).then(|| Piece { shift: piece.shift.plus(&rest), ..piece });
    }
    let whole = piece_of_sum(algebra, &rest, depth.checked_sub(1)?)?;
    let is_remainder = factor.times(&whole.below).plus(&piece.below).is_zero()
        && (whole.group, &whole.shift, &whole.above) == (piece.group, &piece.shift, &piece.above);
    is_remainder.then_some(Piece { above: Some(piece.below), ..whole })
}
