//! What is known about a program's integers once the arguments of a launch are.
//!
//! This removes the checks that cannot fail, so that a launch need not wait for their outcome, and it gives
//! [`crate::ownership`] its indices.

use crate::grid::{Axis, MAX_RANK};
use crate::ir::{Id, Op, Program, Proof};
use crate::syntax::BinaryOp;
use crate::types::Scalar;

/// Both ends included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    fn hull(values: [i128; 4]) -> Self {
        let [a, b, c, d] = values;
        Self { low: a.min(b).min(c).min(d), high: a.max(b).max(c).max(d) }
    }

    pub fn between(a: i128, b: i128) -> Self {
        Self { low: a.min(b), high: a.max(b) }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }

    fn corners(self, other: Self, op: fn(i128, i128) -> i128) -> Self {
        let (Self { low, high }, Self { low: from, high: to }) = (self, other);
        Self::hull([op(low, from), op(low, to), op(high, from), op(high, to)])
    }

    fn scaled(self, factor: i128) -> Self {
        Self::between(self.low * factor, self.high * factor)
    }

    fn point(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn width(self) -> i128 {
        self.high - self.low
    }
}

/// A value as `rest` plus, for each axis of the grid, a slope times the position on that axis.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub slopes: [i128; MAX_RANK],
    pub rest: Interval,
    /// Every value of `rest` is `rest.low` plus a multiple of this.
    pub stride: i128,
    /// Of the whole value.
    pub range: Interval,
    /// The operation that gave it never wraps.
    exact: bool,
}

pub fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

impl Form {
    fn opaque(low: i128, high: i128) -> Self {
        // An empty range belongs to code that never runs, of which anything may be assumed.
        let range = Interval { low, high: high.max(low) };
        Self { slopes: [0; MAX_RANK], rest: range, stride: range.width().min(1), range, exact: true }
    }

    fn over(range: Interval) -> Self {
        Self::opaque(range.low, range.high)
    }

    fn plus(self, other: Self) -> Self {
        Self {
            slopes: std::array::from_fn(|axis| self.slopes[axis] + other.slopes[axis]),
            rest: self.rest.plus(other.rest),
            stride: gcd(self.stride, other.stride),
            range: self.range.plus(other.range),
            exact: true,
        }
    }

    fn scaled(self, factor: i128) -> Self {
        Self {
            slopes: self.slopes.map(|slope| slope * factor),
            rest: self.rest.scaled(factor),
            stride: self.stride * factor.abs(),
            range: self.range.scaled(factor),
            exact: true,
        }
    }

    /// Fits the result of an operation on unbounded integers into its type.
    fn narrowed(self, scalar: Scalar, checked: bool) -> Self {
        let (least, greatest) = scalar.limits();
        let Interval { low, high } = self.range;
        let exact = least <= low && high <= greatest;
        if !exact && !checked {
            return Self { exact, ..Self::opaque(least, greatest) };
        }
        let range = Interval { low: low.clamp(least, greatest), high: high.clamp(least, greatest) };
        let mut terms = self.slopes.into_iter().chain([self.rest.low, self.rest.high, self.stride]);
        // Keeps later products far from overflowing.
        let form = if terms.any(|term| term.abs() > 1 << 40) { Self::over(range) } else { self };
        Self { range, exact, ..form }
    }
}

pub struct Ranges<'a> {
    program: &'a Program,
    axes: &'a [Axis],
    params: &'a [u64],
    /// By value. `None` where nothing is known beyond the type.
    forms: Vec<Option<Box<Form>>>,
}

impl<'a> Ranges<'a> {
    pub fn new(program: &'a Program, axes: &'a [Axis], params: &'a [u64]) -> Self {
        let mut ranges = Self { program, axes, params, forms: Vec::with_capacity(program.values.len()) };
        for (id, value) in program.values.iter().enumerate() {
            let integer = program.scalar(id).filter(|scalar| !scalar.is_float());
            let form = integer
                .and_then(|scalar| Some(ranges.unbounded(id, scalar)?.narrowed(scalar, value.checked)));
            ranges.forms.push(form.map(Box::new));
        }
        ranges
    }

    pub fn proves(&self, proof: Proof) -> bool {
        match proof {
            Proof::None => false,
            Proof::InBounds(index, len) => self.form(index).range.high < self.form(len).range.low,
            Proof::Ordered(low, high) => self.form(low).range.high <= self.form(high).range.low,
            Proof::Short(start, end) => {
                self.form(end).range.high - self.form(start).range.low < u32::MAX.into()
            }
            Proof::Exact(id) => self.form(id).exact,
            Proof::Positive(id) => self.form(id).range.low > 0,
        }
    }

    pub fn form(&self, id: Id) -> Form {
        self.forms[id].as_deref().copied().unwrap_or_else(|| {
            let (least, greatest) = self.program.scalar(id).unwrap_or(Scalar::U32).limits();
            Form { exact: false, ..Form::opaque(least, greatest) }
        })
    }

    fn unbounded(&self, id: Id, scalar: Scalar) -> Option<Form> {
        let point = |bits| Form::opaque(scalar.integer(bits), scalar.integer(bits));
        Some(match self.program.values[id].op {
            Op::Constant(bits) => point(bits),
            Op::Param(param) => point(self.params[param]),
            Op::Counter(axis) => {
                let Axis { start, step, .. } = self.axes[axis];
                let mut form = Form::opaque(start, start);
                form.slopes[axis] = step;
                Form { range: Interval::between(start, self.axes[axis].last()), ..form }
            }
            Op::Within { start, end, inclusive, .. } => self.within(start, end, inclusive),
            Op::Cast(operand) if !self.program.scalar(operand)?.is_float() => self.form(operand),
            Op::Select { then, otherwise, .. } => {
                let (then, otherwise) = (self.form(then).range, self.form(otherwise).range);
                Form::over(Interval::hull([then.low, then.high, otherwise.low, otherwise.high]))
            }
            Op::Binary(op, left, right) if !op.compares() => binary(op, self.form(left), self.form(right))?,
            _ => return None,
        })
    }

    fn within(&self, start: Id, end: Id, inclusive: bool) -> Form {
        let (start, end, excess) = (self.form(start), self.form(end), i128::from(!inclusive));
        let absolute = Form::opaque(start.range.low, end.range.high - excess);
        // In `i * w..(i + 1) * w` the ends move together.
        let length = end.plus(start.scaled(-1));
        let spread =
            self.axes.iter().zip(length.slopes).map(|(axis, slope)| (slope * axis.last_position()).max(0));
        let relative = Form::opaque(0, length.rest.high + spread.sum::<i128>() - excess);
        if relative.range.width() >= absolute.range.width() {
            return absolute;
        }
        Form { range: absolute.range, ..start.plus(relative) }
    }
}

fn binary(op: BinaryOp, left: Form, right: Form) -> Option<Form> {
    let (a, b) = (left.range, right.range);
    let shift = b.point().filter(|amount| (0..32).contains(amount));
    Some(match (op, a.point(), b.point()) {
        (BinaryOp::Add, ..) => left.plus(right),
        (BinaryOp::Sub, ..) => left.plus(right.scaled(-1)),
        (BinaryOp::Mul, _, Some(factor)) => left.scaled(factor),
        (BinaryOp::Mul, Some(factor), _) => right.scaled(factor),
        (BinaryOp::Mul, ..) => Form::over(a.corners(b, |a, b| a * b)),
        (BinaryOp::Div, ..) if b.low > 0 => Form::over(a.corners(b, |a, b| a / b)),
        (BinaryOp::Rem, ..) if a.low >= 0 && b.low > 0 => Form::opaque(0, a.high.min(b.high - 1)),
        (BinaryOp::BitAnd, ..) if a.low >= 0 && b.low >= 0 => Form::opaque(0, a.high.min(b.high)),
        (BinaryOp::Shl, ..) => left.scaled(1 << shift?),
        (BinaryOp::Shr, ..) => Form::opaque(a.low >> shift?, a.high >> shift?),
        (BinaryOp::Min, ..) => Form::over(a.corners(b, i128::min)),
        (BinaryOp::Max, ..) => Form::over(a.corners(b, i128::max)),
        _ => return None,
    })
}
