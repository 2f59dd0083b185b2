//! Reading an expression as a polynomial.

use syn::{Expr, Member};

use super::{Algebra, Atom, Key};
use crate::nest::arithmetic::Arithmetic;
use crate::nest::polynomial::Polynomial;
use crate::parse::perfect::MOST_AXES;
use crate::scan::{BindingId, Change, Definition, Guard, LONGEST_CHAIN, Mark, MarkId};
use crate::syntax::calls::calls_only;
use crate::syntax::methods::Operator;
use crate::syntax::methods::Role;
use crate::syntax::{bare, integer_literal};

impl Algebra<'_> {
    /// A variable over the indices of `start..end`.
    pub fn range(
        &mut self,
        start: Option<&Expr>,
        end: Option<&Expr>,
        inclusive: bool,
        variable: Option<Expr>,
        guard: Guard,
    ) -> Polynomial {
        let start_expr = start.cloned();
        let start = start.map_or_else(Polynomial::default, |start| self.polynomial(start, guard));
        let mut ends = Vec::new();
        if let Some(end) = end {
            self.upper_bounds(end, guard, &mut ends);
        }
        let ends: Vec<_> = ends.iter().map(|end| end.plus(&Polynomial::constant(inclusive.into()))).collect();
        let name = variable.as_ref().map(|name| self.body.identity(name));
        let key = Key::Range { variable: name, start: start.clone(), ends: ends.clone() };
        self.intern(key, || Atom::Inner { start, ends, variable, start_expr })
    }

    /// The operands of `a.min(b)`, or else the expression itself.
    fn upper_bounds(&mut self, end: &Expr, guard: Guard, bounds: &mut Vec<Polynomial>) {
        match Arithmetic::of(self.body, self.body.through_lets(end)) {
            Some(Arithmetic::Binary { operator: Operator::Min, operands, .. })
                if bounds.len() < 8 && self.chain < LONGEST_CHAIN =>
            {
                self.chain += 1;
                operands.into_iter().for_each(|operand| self.upper_bounds(operand, guard, bounds));
                self.chain -= 1;
            }
            _ => bounds.push(self.polynomial(end, guard)),
        }
    }

    pub fn polynomial(&mut self, expr: &Expr, guard: Guard) -> Polynomial {
        let understood = self.arithmetic(bare(expr), guard).filter(Polynomial::is_tame);
        understood.unwrap_or_else(|| self.whole(expr, expr, guard))
    }

    /// An expression as one atom, which is the same as any other with the tokens of `key`.
    fn whole(&mut self, expr: &Expr, key: &Expr, guard: Guard) -> Polynomial {
        let (dependence, expr) = (self.dependence(expr), expr.clone());
        let key = self.body.identity(bare(key));
        match dependence.is_invariant() {
            true => {
                let whole = self.intern(Key::Invariant(key), || Atom::Invariant(expr));
                whole.atoms().for_each(|atom| self.guards.entry(atom).or_default().push(guard));
                whole
            }
            false => self.intern(Key::Opaque(key, guard.tests_counter), || Atom::Opaque {
                expr,
                dependence,
                guard,
            }),
        }
    }

    fn arithmetic(&mut self, expr: &Expr, guard: Guard) -> Option<Polynomial> {
        if let Some(id) = self.body.mark_in(expr) {
            return self.of_mark(id, expr, guard);
        } else if let Expr::Field(field) = expr {
            return self.axis_of_point(&field.base, &field.member);
        }
        match Arithmetic::of(self.body, expr)? {
            Arithmetic::Literal(value) => Some(Polynomial::constant(value)),
            Arithmetic::Binary { operator, operands: [left, right], .. } => {
                self.binary(left, operator, right, guard)
            }
            Arithmetic::Negation(operand) => {
                Some(Polynomial::default().minus(&self.polynomial(operand, guard)))
            }
            Arithmetic::Cast { operand, .. } => match self.dependence(operand).is_invariant() {
                // The operand may be a float, so the cast stays on it.
                true if integer_literal(operand).is_none() => Some(self.whole(expr, operand, guard)),
                _ => Some(self.polynomial(operand, guard)).filter(|operand| !self.is_fractional(operand)),
            },
            Arithmetic::Conversion { operand, .. } => Some(self.polynomial(operand, guard)),
            Arithmetic::Clamp(_) => None,
        }
    }

    /// `p.0`, in `for p in batch::grid(..)`.
    fn axis_of_point(&mut self, point: &Expr, member: &Member) -> Option<Polynomial> {
        let Mark::Bound(binding, _) = &self.body.marks[self.body.mark_in(point)?] else { return None };
        match (&self.body.bindings[*binding].definition, member) {
            (Definition::Counter { group, axis: None }, Member::Unnamed(axis))
                if (axis.index as usize) < MOST_AXES =>
            {
                Some(self.counter((*group, axis.index as usize)))
            }
            _ => None,
        }
    }

    /// Whether an operand of a cast is no sum of integers: some part of it is not a counter or made of them.
    fn is_fractional(&self, operand: &Polynomial) -> bool {
        !operand.atoms().any(|atom| matches!(self.atoms[atom], Atom::Counter(_) | Atom::Inner { .. }))
    }

    pub(super) fn binary(
        &mut self,
        left: &Expr,
        op: Operator,
        right: &Expr,
        guard: Guard,
    ) -> Option<Polynomial> {
        if !matches!(op, Operator::Add | Operator::Sub | Operator::Mul | Operator::Shl) {
            return None;
        }
        let (a, b) = (self.polynomial(left, guard), self.polynomial(right, guard));
        match op {
            Operator::Add => Some(a.plus(&b)),
            Operator::Sub => Some(a.minus(&b)),
            Operator::Mul => (self.is_invariant(&a) || self.is_invariant(&b)).then(|| a.times(&b)),
            _ => match b.literal() {
                Some(bits) => (0..48).contains(&bits).then(|| a.times(&Polynomial::constant(1 << bits))),
                None if self.is_invariant(&b) && !self.is_invariant(&a) => {
                    let power = Expr::Verbatim(quote::quote!(1i64 << (#right)));
                    Some(a.times(&self.whole(&power, &power, guard)))
                }
                None => None,
            },
        }
    }

    fn of_mark(&mut self, id: MarkId, expr: &Expr, guard: Guard) -> Option<Polynomial> {
        let body = self.body;
        if self.chain >= LONGEST_CHAIN {
            return None;
        }
        self.chain += 1;
        let polynomial = match (&body.marks[id], self.written.temporaries.get(&id)) {
            (Mark::Bound(binding, _), _) => self.of_binding(*binding, expr),
            (_, Some(&assignment)) => Some(self.polynomial(&body.assignment(assignment).value, guard)),
            _ => None,
        };
        self.chain -= 1;
        polynomial
    }

    /// A variable that starts at `x` and moves by a row's length `w`, as `x + w * row`.
    fn down_a_column(&mut self, id: BindingId, name: &Expr) -> Option<Polynomial> {
        let (body, binding) = (self.body, &self.body.bindings[id]);
        let (Definition::Let { init: first, is_whole: true, .. } | Definition::Inner { start: first, .. }) =
            &binding.definition
        else {
            return None;
        };
        let (step, others) = binding.increments.split_first()?;
        if !self.dependence(step).is_invariant()
            || others.iter().any(|other| body.identity(other) != body.identity(step))
        {
            return None;
        }
        let (start, stride) = (self.polynomial(first, binding.guard), self.polynomial(step, binding.guard));
        let counter = start.atoms().find(|&atom| matches!(self.atoms[atom], Atom::Counter(_)))?;
        let (pitch, rest) = start.split(counter);
        let (pitch, size) = (pitch.literal()?.unsigned_abs(), stride.literal().map(i64::unsigned_abs));
        let has_length = matches!(&binding.definition, Definition::Inner { end: Some(end), .. } if !self.dependence(end).counters.is_empty());
        if has_length || self.dependence_of(&rest).unknown || size.is_some_and(|size| size <= pitch.max(4)) {
            return None;
        }
        let stride =
            if binding.change == Change::Falls { Polynomial::default().minus(&stride) } else { stride };
        let row = crate::syntax::code!(__batch::steps_between(&(#first), &#name, &(#step)));
        let rows = self.intern(Key::Rows(id), || Atom::Inner {
            start: Polynomial::default(),
            ends: Vec::new(),
            variable: Some(Expr::Verbatim(row)),
            start_expr: None,
        });
        Some(start.plus(&stride.times(&rows)))
    }

    fn of_binding(&mut self, id: BindingId, name: &Expr) -> Option<Polynomial> {
        if let Some(known) = self.of_bindings.get(&id) {
            return Some(known.clone());
        }
        let binding = &self.body.bindings[id];
        if let Some(column) = self.down_a_column(id, name) {
            self.of_bindings.insert(id, column.clone());
            return Some(column);
        }
        let start = match &binding.definition {
            Definition::Counter { group, axis } => self.counter((*group, (*axis)?)),
            Definition::Let { init, pattern, is_whole: true, .. } => {
                // `let n: usize = w.into()` has no type without its pattern.
                let needs_pattern = matches!(**pattern, syn::Pat::Type(_))
                    && binding.change == Change::Never
                    && !calls_only(self.body.source(init), &|name| Role::AsksShape.has(name));
                let understood = self.arithmetic(bare(init), binding.guard).filter(Polynomial::is_tame);
                // An atom goes by the variable's name, which a step can pass along without computing it again.
                understood.unwrap_or_else(|| {
                    match (self.dependence(init).is_invariant() && !needs_pattern)
                        || binding.change != Change::Never
                    {
                        true => self.whole(init, init, binding.guard),
                        false => self.whole(name, init, binding.guard),
                    }
                })
            }
            Definition::Inner { start, end, inclusive } => {
                self.range(Some(start), end.as_ref(), *inclusive, Some(name.clone()), binding.guard)
            }
            _ => return None,
        };
        // A running index is taken to move one way from where it starts.
        let moved = self.intern(Key::Moved(id), || Atom::Inner {
            start: Polynomial::default(),
            ends: Vec::new(),
            variable: None,
            start_expr: None,
        });
        let polynomial = match binding.change {
            Change::Never => start,
            Change::Falls => start.minus(&moved),
            Change::Otherwise => start.plus(&moved),
        };
        self.of_bindings.insert(id, polynomial.clone());
        Some(polynomial)
    }
}
