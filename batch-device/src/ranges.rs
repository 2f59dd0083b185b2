//! What is known about a program's integers once the arguments of a launch are.
//!
//! This removes the checks that cannot fail, so that a launch need not wait for their outcome, and it gives
//! [`crate::ownership`] its indices. So a kernel's memory safety rests on this file, though it has no `unsafe`.

mod guards;

use std::array::from_fn;

use batch_runtime::__internal::{Affine, Interval};

use crate::grid::{Axis, MAX_RANK};
use crate::ir::{Id, Op, Program, Proof};
use crate::syntax::BinaryOp;
use crate::types::Scalar;

/// How many multiples of unknown values, such as the variables of inner loops, one integer keeps apart.
pub const INNER_TERMS: usize = 6;

/// Two descriptions of an integer. Each holds, and either may be the tighter.
#[derive(Clone, Copy, Debug)]
pub struct Known {
    /// In the positions on the grid's axes.
    pub affine: Affine<MAX_RANK, INNER_TERMS>,
    pub range: Interval,
    /// The operation that gave it never wraps.
    exact: bool,
}

impl Known {
    fn over(range: Interval) -> Self {
        Self { affine: Affine::new(range, [0; MAX_RANK]), range, exact: true }
    }

    /// An empty range belongs to code that never runs, of which anything may be assumed.
    fn from_to(low: i64, high: i64) -> Self {
        Self::over(Interval::between(low, high.max(low)))
    }

    fn any(scalar: Scalar) -> Self {
        let (least, greatest) = scalar.limits();
        // Of a long integer, only values that fit in 32 bits are followed.
        let (least, greatest) = (least.max(i32::MIN.into()), greatest.min(u32::MAX.into()));
        Self { exact: false, ..Self::from_to(least as i64, greatest as i64) }
    }

    fn new(affine: Option<Affine<MAX_RANK, INNER_TERMS>>, range: Interval) -> Self {
        affine.map_or_else(|| Self::over(range), |affine| Self { affine, range, exact: true })
    }

    fn plus(self, other: Self) -> Option<Self> {
        Some(Self::new(self.affine.plus(other.affine), self.range.plus(other.range)?))
    }

    fn scaled(self, factor: i64) -> Option<Self> {
        Some(Self::new(self.affine.scaled(factor), self.range.scaled(factor)?))
    }

    /// Fits the result of an operation on unbounded integers into its type.
    fn narrowed(self, scalar: Scalar, checked: bool) -> Self {
        let any = Self::any(scalar);
        let exact = any.range.hull(self.range) == any.range;
        if !exact && !checked {
            return any;
        }
        let clamp = |end: i64| end.clamp(any.range.low(), any.range.high());
        Self { range: Interval::between(clamp(self.range.low()), clamp(self.range.high())), exact, ..self }
    }
}

pub struct Ranges<'a> {
    program: &'a Program,
    axes: &'a [Axis],
    params: &'a [u64],
    /// By value. `None` where nothing is known beyond the type.
    known: Vec<Option<Box<Known>>>,
}

impl<'a> Ranges<'a> {
    /// No axis may be empty.
    pub fn new(program: &'a Program, axes: &'a [Axis], params: &'a [u64]) -> Self {
        let mut ranges = Self { program, axes, params, known: Vec::with_capacity(program.values.len()) };
        for id in 0..program.values.len() {
            ranges.known.push(ranges.derive(id));
        }
        ranges
    }

    /// From what is known of its operands.
    fn derive(&self, id: Id) -> Option<Box<Known>> {
        let scalar = self.program.scalar(id).filter(|scalar| !scalar.is_float())?;
        let known = self.unbounded(id, scalar)?.narrowed(scalar, self.program.values[id].checked);
        (known.exact || !scalar.is_long()).then(|| Box::new(known))
    }

    pub fn proves(&self, proof: Proof) -> bool {
        let range = |id| self.known(id).range;
        match proof {
            Proof::None | Proof::Unclaimed(_) | Proof::Unchanged => false,
            Proof::Ordered(id, _) | Proof::Ordered(_, id) | Proof::Positive(id)
                if self.followed(id).is_none() =>
            {
                false
            }
            Proof::InBounds(index, len) => range(index).high() < range(len).low(),
            Proof::Ordered(low, high) => range(low).high() <= range(high).low(),
            Proof::Short(start, end) => range(end).high() - range(start).low() < u32::MAX.into(),
            Proof::Exact(id) => self.known(id).exact,
            Proof::Positive(id) => range(id).low() > 0,
        }
    }

    fn followed(&self, id: Id) -> Option<Known> {
        let is_lost = self.known[id].is_none() && self.program.scalar(id).is_some_and(Scalar::is_long);
        (!is_lost).then(|| self.known(id))
    }

    /// Of an integer that is not long. Its range is within 32 bits.
    pub fn known(&self, id: Id) -> Known {
        let any = || Known::any(self.program.scalar(id).unwrap_or(Scalar::U32));
        self.known[id].as_deref().copied().unwrap_or_else(any)
    }

    /// How many positions each axis of the grid has. Those beyond its rank have one.
    pub fn counts(&self) -> [u64; MAX_RANK] {
        from_fn(|axis| self.axes.get(axis).map_or(1, |axis| axis.count as u64))
    }

    fn unbounded(&self, id: Id, scalar: Scalar) -> Option<Known> {
        let point = |bits| Some(Known::over(Interval::point(scalar.integer(bits).try_into().ok()?)));
        match self.program.values[id].op {
            Op::Constant(bits) => point(bits),
            Op::Param(param) => point(self.params[param]),
            Op::Counter(axis) => {
                let [start, step] = [self.axes[axis].start, self.axes[axis].step].map(i64::try_from);
                let mut slopes = [0; MAX_RANK];
                slopes[axis] = step.ok()?;
                let affine = Affine::new(Interval::point(start.ok()?), slopes);
                Some(Known::new(Some(affine), affine.reach(&self.counts())?))
            }
            Op::Within { start, end, inclusive, .. } => Some(self.within(start, end, inclusive)),
            Op::Cast(operand) if !self.program.scalar(operand)?.is_float() => self.followed(operand),
            Op::Select { then, otherwise, .. } => {
                Some(Known::over(self.followed(then)?.range.hull(self.followed(otherwise)?.range)))
            }
            Op::Binary(op, left, right) if !op.compares() => {
                binary(op, self.followed(left)?, self.followed(right)?)
            }
            _ => None,
        }
    }

    fn within(&self, start: Id, end: Id, inclusive: bool) -> Known {
        let (start, excess) = (self.known(start), i64::from(!inclusive));
        let absolute = Known::from_to(start.range.low(), self.known(end).range.high() - excess);
        // In `i * w..(i + 1) * w` the ends move together.
        let relative = || {
            let along = Known::from_to(0, self.longest(&start, end)? - excess);
            let is_tighter = along.range.high() < absolute.range.high() - absolute.range.low();
            start.affine.plus(along.affine).filter(|_| is_tighter)
        };
        Known::new(relative(), absolute.range)
    }

    /// The most by which `end` exceeds `start`. A tile that ends at `(start + 8).min(n)` is no longer than 8.
    fn longest(&self, start: &Known, end: Id) -> Option<i64> {
        let operands = match self.program.values[end].op {
            Op::Binary(BinaryOp::Min, left, right) => [left, right],
            _ => [end; 2],
        };
        let length = |end| self.known(end).affine.plus(start.affine.scaled(-1)?)?.reach(&self.counts());
        operands.into_iter().chain([end]).filter_map(length).map(Interval::high).min()
    }
}

fn binary(op: BinaryOp, left: Known, right: Known) -> Option<Known> {
    let (a, b) = (left.range, right.range);
    let shift = b.only_value().filter(|amount| (0..32).contains(amount));
    match (op, a.only_value(), b.only_value()) {
        (BinaryOp::Add, ..) => left.plus(right),
        (BinaryOp::Sub, ..) => left.plus(right.scaled(-1)?),
        (BinaryOp::Mul, _, Some(factor)) => left.scaled(factor),
        (BinaryOp::Mul, Some(factor), _) => right.scaled(factor),
        (BinaryOp::Mul, ..) => a.times(b).map(Known::over),
        (BinaryOp::Div, ..) if b.low() > 0 => Some(Known::over(a.at_corners(b, |a, b| a / b))),
        (BinaryOp::Rem, ..) if a.low() >= 0 && b.low() > 0 => {
            Some(Known::from_to(0, a.high().min(b.high() - 1)))
        }
        (BinaryOp::BitAnd, ..) if a.low() >= 0 && b.low() >= 0 => {
            Some(Known::from_to(0, a.high().min(b.high())))
        }
        (BinaryOp::Shl, ..) => left.scaled(1 << shift?),
        (BinaryOp::Shr, ..) => Some(Known::from_to(a.low() >> shift?, a.high() >> shift?)),
        (BinaryOp::Min, ..) => Some(Known::over(a.at_corners(b, i64::min))),
        (BinaryOp::Max, ..) => Some(Known::over(a.at_corners(b, i64::max))),
        _ => None,
    }
}
