//! Patterns: whether one matches, and what it binds.

use super::{Lowering, Result, Term, unsupported};
use crate::ir::{Id, Op, Statement};
use crate::syntax::{Arm, BinaryOp, Expr, Limit, Pattern};
use crate::types::Scalar;

impl Lowering<'_> {
    pub(super) fn declare(&mut self, pattern: &Pattern, value: Option<&Expr>) -> Result<()> {
        if let Some(value) = value {
            let term = self.term(value)?;
            return self.bind(pattern, term);
        }
        match pattern {
            Pattern::Ignore | Pattern::Unit(_) | Pattern::Compare(_) | Pattern::Any(_) => Ok(()),
            Pattern::Both(name, inner) => self.declare(name, None).and_then(|()| self.declare(inner, None)),
            Pattern::Bind { local, .. } => {
                let variable = self.variable();
                self.frame.locals.insert(*local, Term::Place(variable));
                Ok(())
            }
            Pattern::Deref(inner) => self.declare(inner, None),
            Pattern::Fields(fields) | Pattern::Variant(_, fields) => {
                fields.iter().try_for_each(|(_, field)| self.declare(field, None))
            }
            Pattern::Items(items) => items.iter().try_for_each(|item| self.declare(item, None)),
        }
    }

    pub(super) fn bind(&mut self, pattern: &Pattern, term: Term) -> Result<()> {
        // The parts of a `&mut` are bound as `&mut` too. Before edition 2024, `mut` there makes a copy.
        let inherit = |pattern: &Pattern, part| match (&term, part) {
            (_, part) if matches!(pattern, Pattern::Bind { mutable: true, .. }) => part,
            (Term::Borrowed(_), Term::Place(place)) => Term::Borrowed(place),
            (_, part) => part,
        };
        match pattern {
            Pattern::Bind { local, mutable } => {
                let term = match self.moved(term)? {
                    Term::Closure(closure) => self.duplicate(closure)?,
                    term if *mutable && term.is_value() => {
                        self.load(term).and_then(|value| self.variable_holding(value)).map(Term::Place)?
                    }
                    term => term,
                };
                self.frame.locals.insert(*local, term);
            }
            Pattern::Deref(inner) => self.bind(inner, term.dereferenced())?,
            _ => {
                for (inner, part) in self.subpatterns(pattern, &term)? {
                    self.bind(
                        inner,
                        if matches!(pattern, Pattern::Both(..)) { part } else { inherit(inner, part) },
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Each pattern directly inside this one, with what it is matched against.
    fn subpatterns<'p>(&mut self, pattern: &'p Pattern, term: &Term) -> Result<Vec<(&'p Pattern, Term)>> {
        let (whole, fields) = match pattern {
            Pattern::Variant(name, fields) if !fields.is_empty() && self.is_enum(term) => {
                (self.field(term.clone(), name)?, fields)
            }
            Pattern::Variant(_, fields) | Pattern::Fields(fields) => (term.clone(), fields),
            Pattern::Items(items) => {
                let item = |(position, item)| {
                    let index = self.number(position as f64, Scalar::Usize);
                    Ok((item, self.item(term.clone(), index, "a pattern")?))
                };
                return items.iter().enumerate().map(item).collect();
            }
            Pattern::Deref(inner) => return Ok(vec![(inner, term.clone().dereferenced())]),
            Pattern::Both(name, inner) => return Ok(vec![(name, term.clone()), (inner, term.clone())]),
            _ => return Ok(Vec::new()),
        };
        fields.iter().map(|(name, field)| Ok((field, self.field(whole.clone(), name)?))).collect()
    }

    fn is_enum(&self, term: &Term) -> bool {
        self.type_of(term).is_some_and(|ty| ty.variants().is_some())
    }

    fn matches(&mut self, pattern: &Pattern, term: &Term) -> Result<Id> {
        let mut tests = Vec::new();
        match pattern {
            Pattern::Unit(_) if self.type_of(term).is_some_and(|ty| ty.is_unit()) => {}
            Pattern::Unit(name) => tests.push(self.is_variant(term, name)?),
            Pattern::Variant(name, _) if self.is_enum(term) => tests.push(self.is_variant(term, name)?),
            Pattern::Compare(comparisons) => {
                let value = self.load(term.clone())?;
                for (op, limit) in comparisons {
                    let limit = self.limit(limit, value)?;
                    tests.push(if *op == BinaryOp::Eq {
                        self.equal(value, limit)?
                    } else {
                        self.binary(*op, value, limit)?
                    });
                }
            }
            Pattern::Any(alternatives) => {
                let each =
                    alternatives.iter().map(|each| self.matches(each, term)).collect::<Result<Vec<_>>>()?;
                tests.extend(each.into_iter().reduce(|any, next| self.raw(BinaryOp::BitOr, any, next)));
            }
            _ => {}
        }
        for (inner, part) in self.subpatterns(pattern, term)? {
            if !matches!(inner, Pattern::Ignore | Pattern::Bind { .. }) {
                tests.push(self.matches(inner, &part)?);
            }
        }
        let all = tests.into_iter().reduce(|all, next| self.raw(BinaryOp::BitAnd, all, next));
        Ok(all.unwrap_or_else(|| self.number(1.0, Scalar::Bool)))
    }

    fn limit(&mut self, limit: &Limit, matched: Id) -> Result<Id> {
        let text = match limit {
            Limit::Constant(constant) => return self.read(constant),
            Limit::Literal(text) => text,
        };
        let scalar = self.scalar(matched)?;
        let bits = match scalar {
            Scalar::F32 => text.parse().ok().map(|value: f32| value.to_bits().into()),
            Scalar::F64 => text.parse().ok().map(f64::to_bits),
            _ => text.parse().ok().map(|value: i128| value as u64),
        };
        let bits = bits.ok_or_else(|| unsupported(format!("a device cannot read the pattern `{text}`")))?;
        if scalar.fits(bits) {
            Ok(self.scalar_op(Op::Constant(bits), scalar))
        } else {
            Err(scalar.too_wide("a pattern", bits))
        }
    }

    pub(super) fn let_else(&mut self, pattern: &Pattern, value: &Expr, otherwise: &Expr) -> Result<Term> {
        let term = self.term(value)?;
        let fails = self.matches(pattern, &term).and_then(|matches| self.not(matches))?;
        self.only_if(fails, |this| this.term(otherwise).map(drop))?;
        self.bind(pattern, term).map(|()| self.unit())
    }

    /// The arms follow each other under a flag, since WGSL limits how deep blocks nest.
    pub(super) fn arms(&mut self, arms: &[Arm]) -> Result<Term> {
        let [no, yes] = [0.0, 1.0].map(|truth| self.number(truth, Scalar::Bool));
        let (result, is_open) = (self.variable(), self.variable_holding(yes)?);
        for arm in arms {
            let still_open = self.load(Term::Place(is_open.clone()))?;
            self.only_if(still_open, |this| {
                this.under(&arm.conditions, &mut |this| {
                    this.store(&is_open, no)?;
                    this.value(&arm.body).and_then(|value| this.store(&result, value))
                })
            })?;
        }
        self.moved(Term::Place(result))
    }

    fn under(
        &mut self,
        conditions: &[(Option<Pattern>, Expr)],
        body: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some(((pattern, value), rest)) = conditions.split_first() else { return body(self) };
        let term = self.term(value)?;
        let holds = match pattern {
            Some(pattern) => self.matches(pattern, &term)?,
            None => self.load(term.clone())?,
        };
        self.only_if(holds, |this| {
            pattern.iter().try_for_each(|pattern| this.bind(pattern, term.clone()))?;
            this.under(rest, body)
        })
    }

    pub(super) fn only_if(
        &mut self,
        condition: Id,
        fill: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let then = self.nested(fill)?;
        self.block.push(Statement::If(condition, then, Vec::new()));
        Ok(())
    }
}
