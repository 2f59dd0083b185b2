//! Indexing, with its checks of bounds: the elements of device arrays, and the items of fixed ones.

use super::{Lowering, Result, Term, unsupported};
use crate::ir::{Id, Op, Origin, Place, Projection, Proof, Root};
use crate::syntax::{BinaryOp, Expr};
use crate::types::{Scalar, Type};

impl Lowering<'_> {
    pub(super) fn index(&mut self, base: &Expr, index: &Expr, text: &str) -> Result<Term> {
        let (base, index) = (self.term(base)?, self.read(index)?);
        if let Term::Host(host) = base {
            return Err(self.stays_on_the_host(host));
        }
        let Term::Array(array) = base else { return self.item(base, index, text) };
        let index = match self.ty(index) {
            Type::Array(item, rank) => (0..rank)
                .map(|axis| {
                    let axis = self.number(axis as f64, Scalar::Usize);
                    self.extract(index, Projection::Index(axis), &item)
                })
                .collect(),
            _ => vec![index],
        };
        self.element(array, index, text)
    }

    pub(super) fn item(&mut self, base: Term, index: Id, text: &str) -> Result<Term> {
        let Some(Type::Array(item, len)) = self.type_of(&base) else {
            return Err(unsupported(format!(
                "a device cannot call the `Index` behind `{text}`; use a `#[function]`"
            )));
        };
        let bound = self.number(len as f64, Scalar::Usize);
        self.check_bounds(index, bound, text)?;
        // WGSL refuses a constant index beyond the end, even where it is never reached.
        let is_inside = self.constant_bits(index).is_some_and(|index| index < len as u64);
        let index = if is_inside { index } else { self.raw_with(BinaryOp::Min, index, len as f64 - 1.0) };
        self.project(base, Projection::Index(index), &item)
    }

    fn check_bounds(&mut self, index: Id, len: Id, text: &str) -> Result<()> {
        if self.program.scalar(index) != Some(Scalar::Usize) {
            return Err(unsupported(format!("the index in `{text}` is not a `usize`")));
        }
        let holds = self.raw(BinaryOp::Lt, index, len);
        self.check(holds, Proof::InBounds(index, len), format!("index out of bounds in `{text}`"));
        Ok(())
    }

    pub(super) fn rank(&self, array: usize) -> usize {
        self.arguments[array].array().map_or(0, |array| array.shape.len())
    }

    fn element(&mut self, array: usize, index: Vec<Id>, text: &str) -> Result<Term> {
        if index.len() != self.rank(array) {
            return Err(unsupported(format!("`{text}` needs one index for each axis")));
        }
        let mut extents = Vec::new();
        for (axis, &position) in index.iter().enumerate() {
            extents.push(self.param(Origin::Extent { argument: array, axis }, Scalar::Usize));
            self.check_bounds(position, extents[axis], text)?;
        }
        let offset = self.flatten(&index, &extents);
        Ok(Term::Place(Place::from(Root::Element { array, index, offset })))
    }

    /// Adds the constants of `[i - 1, j]` last, so that the points of a stencil share their products. The parts
    /// may wrap, but not their sum: an array has fewer than 2³² elements.
    fn flatten(&mut self, index: &[Id], extents: &[Id]) -> Id {
        let (mut offset, mut shifts) = (None, Vec::new());
        for (axis, &position) in index.iter().enumerate() {
            let centre = match self.program.values[position].op {
                Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), centre, shift)
                    if self.constant_bits(shift).is_some() =>
                {
                    let stride = |shift, &extent| self.raw(BinaryOp::Mul, shift, extent);
                    shifts.push((op, extents[axis + 1..].iter().fold(shift, stride)));
                    centre
                }
                _ => position,
            };
            let row = offset.map(|outer| self.raw(BinaryOp::Mul, outer, extents[axis]));
            offset = Some(row.map_or(centre, |row| self.raw(BinaryOp::Add, row, centre)));
        }
        let centre = offset.expect("an array has an axis");
        shifts.into_iter().fold(centre, |offset, (op, shift)| self.raw(op, offset, shift))
    }

    pub(super) fn operand(&mut self, operand: usize) -> Result<Term> {
        let argument = self.operands[operand];
        let Term::Array(array) = self.capture(argument) else { return Ok(self.capture(argument)) };
        let missing_axes = self.program.counters.len() - self.rank(array);
        let mut index = Vec::new();
        for axis in 0..self.rank(array) {
            let counter = self.scalar_op(Op::Counter(missing_axes + axis), Scalar::Usize);
            let advance = self.param(Origin::Advance { operand, axis }, Scalar::Usize);
            index.push(self.binary(BinaryOp::Mul, counter, advance)?);
        }
        if let [position] = &mut index[..] {
            let offset = self.param(Origin::Offset { operand }, Scalar::Usize);
            *position = self.binary(BinaryOp::Add, *position, offset)?;
        }
        self.element(array, index, self.names[array])
    }
}
