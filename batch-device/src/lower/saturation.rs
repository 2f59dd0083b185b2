//! Casts of floats to `usize` and `isize`, which saturate sooner here than on the host. That is an error only where
//! it could show, so `(x as usize).min(9)` is none.

use BinaryOp::{BitAnd, BitOr, Ge, Lt, Ne};

use super::arithmetic::OVERFLOW;
use super::{Lowering, Result, Term};
use crate::ir::{Id, Op, Proof};
use crate::syntax::{BinaryOp, Expr};
use crate::types::Scalar;

/// Unless `is_exact`, the value is at an end of its type, and the host's lies beyond.
#[derive(Clone, Copy)]
pub struct Saturated {
    pub value: Id,
    is_exact: Id,
}

impl Lowering<'_> {
    pub(super) fn convert(&mut self, operand: &Expr, to: Scalar) -> Result<Term> {
        let operand = self.read(operand)?;
        if !to.is_narrowed() || !self.program.scalar(operand).is_some_and(Scalar::is_float) {
            return self.cast(operand, to).map(Term::Value);
        }
        let (least, greatest) = to.limits();
        let mut outside = self.raw_with(Ge, operand, (greatest + 1) as f64);
        if to.is_signed() {
            let below = self.raw_with(Lt, operand, least as f64);
            outside = self.raw(BitOr, outside, below);
        }
        let (value, is_exact) = (self.scalar_op(Op::Cast(operand), to), self.not(outside)?);
        Ok(Term::Saturated(Saturated { value, is_exact }))
    }

    /// Fails unless `holds`, which it does whenever `witness` is at no end of its type.
    fn require(&mut self, holds: Id, witness: Id) -> Result<()> {
        let limit = self.number((u32::MAX - 1).into(), Scalar::Usize);
        let proof =
            if self.scalar(witness)?.is_signed() { Proof::None } else { Proof::Ordered(witness, limit) };
        self.check(holds, proof, OVERFLOW);
        Ok(())
    }

    pub(super) fn exactly(&mut self, saturated: Saturated) -> Result<Id> {
        self.require(saturated.is_exact, saturated.value).map(|()| saturated.value)
    }

    /// The value as the device has it, and if that may be inexact, whether it is not.
    pub(super) fn roughly(&mut self, term: Term) -> Result<(Id, Option<Id>)> {
        match term {
            Term::Saturated(Saturated { value, is_exact }) => Ok((value, Some(is_exact))),
            term => Ok((self.load(term)?, None)),
        }
    }

    pub(super) fn compare(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Result<Id> {
        let (left, left_is_exact) = self.term(left).and_then(|term| self.roughly(term))?;
        let (right, right_is_exact) = self.term(right).and_then(|term| self.roughly(term))?;
        for (is_exact, other) in [(left_is_exact, right), (right_is_exact, left)] {
            let Some(is_exact) = is_exact else { continue };
            let differ = self.raw(Ne, left, right);
            let holds = self.raw(BitOr, is_exact, differ);
            self.require(holds, other)?;
        }
        self.binary(op, left, right)
    }

    /// `min` or `max`.
    pub(super) fn extreme(&mut self, op: BinaryOp, left: Term, right: Term) -> Result<Term> {
        let ((left, first), (right, second)) = (self.roughly(left)?, self.roughly(right)?);
        let value = self.binary(op, left, right)?;
        let Some(both) = first.into_iter().chain(second).reduce(|a, b| self.raw(BitAnd, a, b)) else {
            return Ok(Term::Value(value));
        };
        let (least, greatest) = self.scalar(value)?.limits();
        let mut inside = self.raw_with(Ne, value, greatest as f64);
        if least < 0 {
            let above = self.raw_with(Ne, value, least as f64);
            inside = self.raw(BitAnd, inside, above);
        }
        Ok(Term::Saturated(Saturated { value, is_exact: self.raw(BitOr, both, inside) }))
    }
}
