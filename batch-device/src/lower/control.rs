//! Branches, loops and jumps. WGSL has no labels, so a jump out of several loops raises a flag and breaks:
//!
//! ```text
//! 'a: loop { loop { break 'a; } }   =>   loop { loop { flag = true; break; } if flag { break; } }
//! ```

use BinaryOp::{Add, Div, Ge, Le, Lt, Mul, Ne, Sub};

use super::{Lowering, Result, Term, unsupported};
use crate::ir::{Id, Op, Place, Proof, Statement};
use crate::syntax::{Adapter, BinaryOp, Expr, ITERATION, Label, Pattern, Range};
use crate::types::{Scalar, Type};

#[derive(Clone, Copy)]
pub enum Jump {
    Break,
    Continue,
}

/// A loop that is being lowered.
pub struct Scope {
    label: Label,
    result: Place,
    /// Jumps that pass through it, each with its flag.
    passing: Vec<(Place, Label, Jump)>,
}

/// The values of a range as `first + position * step`, all in wrapping `u32`s.
struct Progression {
    first: Id,
    step: Id,
    count: Id,
}

/// Loops count in 32 bits, and fail where that is too few.
pub fn counted_as(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::I64 => Scalar::Isize,
        Scalar::U64 => Scalar::Usize,
        other => other,
    }
}

impl Lowering<'_> {
    pub(super) fn nested(&mut self, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Statement>> {
        let outer = std::mem::take(&mut self.block);
        fill(self)?;
        Ok(std::mem::replace(&mut self.block, outer))
    }

    fn store_result(&mut self, result: &Place, expr: &Expr) -> Result<()> {
        self.value(expr).and_then(|value| self.store(result, value))
    }

    pub(super) fn branch(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Result<Term> {
        let condition = self.read(condition)?;
        self.choose(condition, |this| this.value(then), |this| this.value(otherwise))
    }

    pub(super) fn choose(
        &mut self,
        condition: Id,
        then: impl FnOnce(&mut Self) -> Result<Id>,
        otherwise: impl FnOnce(&mut Self) -> Result<Id>,
    ) -> Result<Term> {
        let result = self.variable();
        let then = self.nested(|this| then(this).and_then(|value| this.store(&result, value)))?;
        let otherwise = self.nested(|this| otherwise(this).and_then(|value| this.store(&result, value)))?;
        self.block.push(Statement::If(condition, then, otherwise));
        self.moved(Term::Place(result))
    }

    pub(super) fn labelled(&mut self, label: Label, body: &Expr) -> Result<Term> {
        self.repeat(label, |this| this.leave(label, body).map(drop))
    }

    pub(super) fn repeat(
        &mut self,
        label: Label,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Term> {
        let result = self.variable();
        self.frame.loops.push(Scope { label, result: result.clone(), passing: Vec::new() });
        let body = self.nested(body)?;
        let passing = self.frame.loops.pop().map(|scope| scope.passing).unwrap_or_default();
        for (flag, ..) in &passing {
            let lowered = self.number(0.0, Scalar::Bool);
            self.store(flag, lowered)?;
        }
        self.block.push(Statement::Loop(body));
        for (flag, label, jump) in passing {
            let raised = self.load(Term::Place(flag))?;
            let onward = self.nested(|this| this.jump(label, jump))?;
            self.block.push(Statement::If(raised, onward, Vec::new()));
        }
        self.moved(Term::Place(result))
    }

    pub(super) fn leave(&mut self, label: Label, value: &Expr) -> Result<Term> {
        let scope = self.frame.loops.iter().find(|scope| scope.label == label);
        let result = scope.ok_or_else(|| unsupported("a `break` has no loop"))?.result.clone();
        self.store_result(&result, value)?;
        self.jump(label, Jump::Break).map(|()| self.unit())
    }

    pub(super) fn jump(&mut self, label: Label, jump: Jump) -> Result<()> {
        let innermost = self.frame.loops.last().map(|scope| scope.label);
        let statement = match jump {
            _ if label == ITERATION => Statement::Return,
            Jump::Break if innermost == Some(label) => Statement::Break,
            Jump::Continue if innermost == Some(label) => Statement::Continue,
            _ => {
                let raised = self.number(1.0, Scalar::Bool);
                let flag = self.variable_holding(raised)?;
                let scope = self.frame.loops.last_mut().ok_or_else(|| unsupported("a jump has no loop"))?;
                scope.passing.push((flag, label, jump));
                Statement::Break
            }
        };
        self.block.push(statement);
        Ok(())
    }

    pub(super) fn count(
        &mut self,
        label: Label,
        range: &Range,
        body: impl FnOnce(&mut Self, Id) -> Result<Term>,
    ) -> Result<Term> {
        let (start, end) = (self.read(&range.start)?, self.read(&range.end)?);
        let declared = self.scalar(start)?;
        self.require_same_type(start, end)?;
        let scalar = counted_as(declared);
        let (start, end) = (self.cast(start, scalar)?, self.cast(end, scalar)?);
        let Progression { first, step, count } = self.progression(start, end, range)?;
        let zero = self.number(0.0, Scalar::U32);
        let next = self.variable_holding(zero)?;
        self.repeat(label, |this| {
            let position = this.load(Term::Place(next.clone()))?;
            let done = this.raw(Ge, position, count);
            this.block.push(Statement::If(done, vec![Statement::Break], Vec::new()));
            // Advancing first lets `continue` be the language's own.
            let following = this.raw_with(Add, position, 1.0);
            this.store(&next, following)?;
            let distance = this.raw(Mul, position, step);
            let bits = this.raw(Add, first, distance);
            let value = this.scalar_op(Op::Cast(bits), scalar);
            let counter =
                this.scalar_op(Op::Within { value, start, end, inclusive: range.inclusive }, scalar);
            let counter = this.cast(counter, declared)?;
            body(this, counter).map(drop)
        })
    }

    pub(super) fn each(
        &mut self,
        label: Label,
        pattern: &Pattern,
        array: &Expr,
        body: &Expr,
    ) -> Result<Term> {
        let array = self.term(array).and_then(|array| self.moved(array))?;
        let Some(Type::Array(_, len)) = self.type_of(&array) else {
            return Err(unsupported("a device loops only over ranges and fixed arrays; use indices"));
        };
        let [start, end] = [0, len as u64].map(|end| Expr::Constant(Type::Scalar(Scalar::Usize), vec![end]));
        let is_borrowed = matches!(array, Term::Borrowed(_));
        self.count(label, &Range { start, end, inclusive: false, adapters: Vec::new() }, |this, index| {
            let item = match this.item(array, index, "a loop")? {
                Term::Place(place) if is_borrowed => Term::Borrowed(place),
                copy => copy,
            };
            this.bind(pattern, item).and_then(|()| this.term(body))
        })
    }

    fn progression(&mut self, start: Id, end: Id, range: &Range) -> Result<Progression> {
        let any = self.raw(if range.inclusive { Le } else { Lt }, start, end);
        let (mut first, end_bits) = (self.cast(start, Scalar::U32)?, self.cast(end, Scalar::U32)?);
        let (zero, mut step) = (self.number(0.0, Scalar::U32), self.number(1.0, Scalar::U32));
        let mut last_position = self.raw(Sub, end_bits, first);
        if !range.inclusive {
            last_position = self.raw_with(Sub, last_position, 1.0);
        }
        for adapter in &range.adapters {
            match adapter {
                Adapter::Rev => {
                    let distance = self.raw(Mul, last_position, step);
                    first = self.raw(Add, first, distance);
                    step = self.raw(Sub, zero, step);
                }
                Adapter::StepBy(factor) => {
                    let factor = self.read(factor).and_then(|factor| self.cast(factor, Scalar::U32))?;
                    let holds = self.raw(Ne, factor, zero);
                    self.check(holds, Proof::Positive(factor), "`step_by` was given zero");
                    last_position = self.raw(Div, last_position, factor);
                    step = self.raw(Mul, step, factor);
                }
            }
        }
        let count = self.raw_with(Add, last_position, 1.0);
        if range.inclusive {
            let (counted, none) = (self.raw(Ne, count, zero), self.not(any)?);
            let holds = self.raw(BinaryOp::BitOr, counted, none);
            self.check(holds, Proof::Short(start, end), "an inner loop has 2³² iterations");
        }
        Ok(Progression { first, step, count: self.select(any, count, zero) })
    }
}
