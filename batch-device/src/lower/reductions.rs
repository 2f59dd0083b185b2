//! Assignments to captured scalars. Each thread starts from the identity and keeps a total of its own.

use BinaryOp::{Add, BitAnd, BitOr, BitXor, Max, Min, Mul, Sub};

use super::arithmetic::OVERFLOW;
use super::{Lowering, Result, Term, unsupported};
use crate::ir::{Place, Proof, Root};
use crate::reduction::Reduction;
use crate::syntax::{BinaryOp, Callee, Expr};
use crate::types::{Scalar, Type};

/// Reads an expression as one operation on two operands.
pub fn operands(expr: &Expr) -> Option<(BinaryOp, &Expr, &Expr)> {
    let is = |expr: &Expr, value: u64| matches!(expr, Expr::Constant(Type::Scalar(Scalar::Bool), bits) if *bits == [value]);
    match expr {
        Expr::Binary(op, left, right) => Some((*op, left, right)),
        // `||` and `&&`.
        Expr::If(left, then, right) if is(then, 1) => Some((BitOr, left, right)),
        Expr::If(left, right, otherwise) if is(otherwise, 0) => Some((BitAnd, left, right)),
        Expr::Call(Callee::Builtin(name), args) => {
            let methods = [
                ("min", Min),
                ("max", Max),
                ("wrapping_add", Add),
                ("wrapping_sub", Sub),
                ("wrapping_mul", Mul),
            ];
            let (_, op) = methods.into_iter().find(|(known, _)| known == name)?;
            Some((op, args.first()?, args.get(1)?))
        }
        _ => None,
    }
}

impl Lowering<'_> {
    /// The argument that this expression is, unless that is an array.
    pub(super) fn captured_value(&self, expr: &Expr) -> Option<usize> {
        let argument = match expr {
            Expr::Capture(argument) => *argument,
            Expr::Operand(operand) => self.operands[*operand],
            Expr::Deref(inner) => return self.captured_value(inner),
            _ => return None,
        };
        self.captures[argument].is_value().then_some(argument)
    }

    /// `sum += a`, or with no operator `sum = sum + a + b`, `sum = a + sum` and `top = top.max(a)`.
    pub(super) fn reduce(&mut self, accumulator: usize, op: Option<BinaryOp>, value: &Expr) -> Result<()> {
        if let Some(op) = op {
            self.contribute(accumulator, op, value)?;
            let own = self.program.reductions.iter_mut().filter(|known| known.argument == accumulator);
            own.for_each(|reduction| reduction.keeps_nan = matches!(op, Min | Max));
            return Ok(());
        }
        let (op, left, right) = operands(value).ok_or_else(|| self.not_a_reduction(accumulator))?;
        if self.captured_value(right) == Some(accumulator) && op != Sub {
            return self.contribute(accumulator, op, left);
        }
        if self.captured_value(left) != Some(accumulator) {
            self.reduce(accumulator, None, left)?;
        }
        self.contribute(accumulator, op, right)
    }

    fn contribute(&mut self, argument: usize, op: BinaryOp, term: &Expr) -> Result<()> {
        let term = self.read(term)?;
        let scalar = self.scalar(term)?;
        let combine = if op == Sub { Add } else { op };
        let reductions = &mut self.program.reductions;
        let total = reductions.iter().position(|known| known.argument == argument).unwrap_or_else(|| {
            reductions.push(Reduction { argument, combine, scalar, keeps_nan: false, contest: None });
            reductions.len() - 1
        });
        if reductions[total].combine != combine
            || reductions[total].contest.is_some()
            || !matches!(combine, Add | Mul | BitAnd | BitOr | BitXor | Min | Max)
        {
            return Err(self.not_a_reduction(argument));
        }
        // The others have an identity, or partial results, that 32 bits cannot stand for.
        if scalar.is_narrowed()
            && !(scalar == Scalar::Usize && matches!(op, Add | Min | Max | BitOr | BitXor))
        {
            return Err(unsupported(format!(
                "a GPU cannot reduce into `{}` at the host's width; make it a `u32` or an `i32`",
                self.names[argument]
            )));
        }
        if (scalar, op) == (Scalar::Usize, Min) {
            // The identity must stand for "no contribution" alone.
            let limit = self.number((u32::MAX - 1).into(), scalar);
            let holds = self.raw(BinaryOp::Le, term, limit);
            self.check(holds, Proof::Ordered(term, limit), OVERFLOW);
        }
        let place = Place::from(Root::Total(total));
        let so_far = self.load(Term::Place(place.clone()))?;
        let result = self.binary(op, so_far, term)?;
        self.store(&place, result)
    }

    pub(super) fn refuse_reads_of_accumulators(&self) -> Result<()> {
        let read =
            self.program.reductions.iter().find(|reduction| self.read.get(reduction.argument) == Some(&true));
        read.map_or(Ok(()), |reduction| Err(self.not_a_reduction(reduction.argument)))
    }

    pub(super) fn not_a_reduction(&self, argument: usize) -> batch_runtime::Error {
        unsupported(format!(
            "`{}` is not a reduction that a device can run; use only one of `+=`, `*=`, `&=`, `|=`, `^=`, `min` \
             and `max` on it, and read it after the loop",
            self.names[argument]
        ))
    }
}
