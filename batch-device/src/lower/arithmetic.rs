//! Operators and casts, with Rust's meaning in a release build.
//!
//! `usize` and `isize` have 32 bits here and more on the host, so where they would wrap a check fails.

use BinaryOp::{Add, BitAnd, BitOr, BitXor, Div, Eq, Ge, Gt, Le, Lt, Mul, Ne, Rem, Shl, Shr, Sub};

use super::{Lowering, Result, unsupported};
use crate::ir::{Id, Op, Origin, Proof};
use crate::syntax::BinaryOp;
use crate::types::Scalar;

pub(super) const OVERFLOW: &str = "a `usize` or an `isize` overflowed; on a GPU they have 32 bits";

impl Lowering<'_> {
    pub(super) fn scalar(&self, id: Id) -> Result<Scalar> {
        let refusal =
            || unsupported("here a device has operators only for primitives; call a `#[function]` instead");
        self.program.scalar(id).ok_or_else(refusal)
    }

    pub(super) fn require_same_type(&self, left: Id, right: Id) -> Result<()> {
        if self.scalar(left)? == self.scalar(right)? {
            return Ok(());
        }
        Err(unsupported("a device has no operators between different types; cast one side"))
    }

    pub(super) fn constant_bits(&self, id: Id) -> Option<u64> {
        match self.program.values[id].op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub(super) fn constant_number(&self, id: Id) -> Option<f64> {
        let scalar = self.program.scalar(id)?;
        let value = scalar.float(self.constant_bits(id)?);
        // A larger integer may have been rounded.
        (!scalar.is_long() || value.abs() < 2_f64.powi(53)).then_some(value)
    }

    /// The device's own operation, with no check.
    pub(super) fn raw(&mut self, op: BinaryOp, left: Id, right: Id) -> Id {
        if op.compares() {
            return self.scalar_op(Op::Binary(op, left, right), Scalar::Bool);
        }
        self.op(Op::Binary(op, left, right), self.ty(left))
    }

    pub(super) fn raw_with(&mut self, op: BinaryOp, left: Id, right: f64) -> Id {
        let right = self.number(right, self.program.scalar(left).unwrap_or(Scalar::U32));
        self.raw(op, left, right)
    }

    pub(super) fn select(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        self.op(Op::Select { condition, then, otherwise }, self.ty(then))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Id, right: Id) -> Result<Id> {
        let scalar = self.scalar(left)?;
        if !matches!(op, Shl | Shr) {
            self.require_same_type(left, right)?;
        }
        if scalar.is_float() {
            return Ok(self.fold(op, left, right, scalar).unwrap_or_else(|| self.raw(op, left, right)));
        }
        if scalar == Scalar::Bool && matches!(op, Add | Sub | Mul | Shl) {
            return Err(unsupported("a `bool` has no arithmetic; cast it"));
        }
        if matches!(op, Div | Rem) {
            self.check_divisor(left, right, scalar);
        }
        let right = if matches!(op, Shl | Shr) { self.shift_amount(right, scalar)? } else { right };
        let result = self.raw(op, left, right);
        if scalar.is_narrowed()
            && let Some(holds) = self.does_not_wrap(op, [left, right, result], scalar)
        {
            self.check(holds, Proof::Exact(result), OVERFLOW);
        }
        Ok(result)
    }

    /// In 32 bits. That of a short integer is reduced here, where the analysis of ranges sees it.
    fn shift_amount(&mut self, amount: Id, shifted: Scalar) -> Result<Id> {
        let narrow = if shifted.is_narrowed() { Scalar::Usize } else { Scalar::U32 };
        let is_small = self.constant_bits(amount).is_some_and(|amount| amount < shifted.width().into());
        let amount = if self.scalar(amount)?.is_long() { self.cast(amount, narrow)? } else { amount };
        Ok(if is_small || shifted.width() >= 32 {
            amount
        } else {
            self.raw_with(BitAnd, amount, (shifted.width() - 1).into())
        })
    }

    /// Keeps `T::from_f64(1.0 / 3.0)` from needing `f64` on the device. For `f32`, rounding twice is exact.
    fn fold(&mut self, op: BinaryOp, left: Id, right: Id, scalar: Scalar) -> Option<Id> {
        let (left, right) = (self.constant_number(left)?, self.constant_number(right)?);
        let result = match op {
            Add => left + right,
            Sub => left - right,
            Mul => left * right,
            Div => left / right,
            _ => return None,
        };
        Some(self.number(result, scalar))
    }

    fn check_divisor(&mut self, left: Id, right: Id, scalar: Scalar) {
        let holds = self.raw_with(Ne, right, 0.0);
        self.check(holds, Proof::Positive(right), "attempt to divide by zero");
        if scalar.is_signed() {
            let holds = self.is_not_min_and_minus_one(left, right);
            self.check(holds, Proof::Positive(right), "attempt to divide with overflow");
        }
    }

    fn is_not_min_and_minus_one(&mut self, first: Id, second: Id) -> Id {
        let least = self.program.scalar(first).map_or(0, |scalar| scalar.limits().0);
        let (first, second) = (self.raw_with(Ne, first, least as f64), self.raw_with(Ne, second, -1.0));
        self.raw(BitOr, first, second)
    }

    fn does_not_wrap(&mut self, op: BinaryOp, [left, right, result]: [Id; 3], scalar: Scalar) -> Option<Id> {
        Some(match (op, scalar.is_signed()) {
            (Add, false) => self.raw(Ge, result, left),
            (Sub, false) => self.raw(Ge, left, right),
            (Add | Sub, true) => {
                let negative = self.raw_with(Lt, right, 0.0);
                let moved_that_way = self.raw(if op == Add { Lt } else { Gt }, result, left);
                self.raw(Eq, negative, moved_that_way)
            }
            (Mul, signed) => {
                let zero = self.raw_with(Eq, left, 0.0);
                let (one, mut trivial) = (self.number(1.0, scalar), zero);
                if signed {
                    trivial = self.raw_with(Eq, left, -1.0);
                    trivial = self.raw(BitOr, zero, trivial);
                }
                let divisor = self.select(trivial, one, left);
                let quotient = self.raw(Div, result, divisor);
                let undone = self.raw(Eq, quotient, right);
                let holds = self.raw(BitOr, trivial, undone);
                if !signed {
                    return Some(holds);
                }
                let negatable = self.is_not_min_and_minus_one(right, left);
                self.raw(BitAnd, holds, negatable)
            }
            (Shl | Shr, _) => {
                let amount = self.scalar_op(Op::Cast(right), Scalar::U32);
                let short = self.raw_with(Lt, amount, 32.0);
                if op == Shr {
                    return Some(short);
                }
                let back = self.raw(Shr, result, right);
                let undone = self.raw(Eq, back, left);
                self.raw(BitAnd, short, undone)
            }
            _ => return None,
        })
    }

    pub(super) fn neg(&mut self, operand: Id) -> Result<Id> {
        let scalar = self.scalar(operand)?;
        match self.constant_number(operand) {
            Some(value) if scalar.is_float() || value != scalar.limits().0 as f64 => {
                Ok(self.number(-value, scalar))
            }
            _ if scalar.is_float() => Ok(self.scalar_op(Op::Neg(operand), scalar)),
            _ => {
                let zero = self.number(0.0, scalar);
                self.binary(Sub, zero, operand)
            }
        }
    }

    pub(super) fn not(&mut self, operand: Id) -> Result<Id> {
        let scalar = self.scalar(operand)?;
        if scalar == Scalar::Usize {
            return Err(unsupported(
                "`!` on a `usize` needs more than a GPU's 32 bits; use a `u32` or a `u64`",
            ));
        }
        let ones = self.scalar_op(Op::Constant(scalar.wrap(u64::MAX)), scalar);
        Ok(self.raw(BitXor, operand, ones))
    }

    /// `convert` has the casts from a float to a `usize` or an `isize`.
    pub(super) fn cast(&mut self, operand: Id, to: Scalar) -> Result<Id> {
        if let Some(discriminant) = self.discriminant(operand, to) {
            return discriminant;
        }
        let from = self.scalar(operand)?;
        if from == to {
            return Ok(operand);
        }
        if to == Scalar::Bool {
            return Err(unsupported("a number cannot be cast to `bool`; compare it"));
        }
        if let (Some(value), true) = (self.constant_number(operand), to.is_float()) {
            return Ok(self.number(value, to));
        }
        // The host rounds a captured `f64`, which a device without that type could not.
        if let (&Op::Param(param), Scalar::F64, Scalar::F32) = (&self.program.values[operand].op, from, to)
            && let Origin::Scalar { argument, position } = self.program.params[param].0
        {
            return Ok(self.param(Origin::Rounded { argument, position }, to));
        }
        if from.is_float() && !to.is_float() && to.width() < 32 {
            let (whole, (least, greatest)) = (self.scalar_op(Op::Cast(operand), Scalar::I32), to.limits());
            let raised = self.raw_with(BinaryOp::Max, whole, least as f64);
            let bounded = self.raw_with(BinaryOp::Min, raised, greatest as f64);
            return self.cast(bounded, to);
        }
        let result = self.scalar_op(Op::Cast(operand), to);
        if to.is_narrowed() && from.is_long() {
            let back = self.scalar_op(Op::Cast(result), from);
            let holds = self.raw(Eq, back, operand);
            self.check(holds, Proof::Exact(result), OVERFLOW);
        } else if to.is_narrowed() && from.is_signed() != to.is_signed() {
            let signed = if from.is_signed() { operand } else { result };
            let zero = self.number(0.0, self.scalar(signed)?);
            let holds = self.raw(Le, zero, signed);
            self.check(holds, Proof::Exact(result), OVERFLOW);
        }
        Ok(result)
    }
}
