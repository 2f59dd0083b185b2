//! Arrays that any iteration may write: by atomics under `accumulate`, and after a claim under `scatter` or
//! where no proof is found.
//!
//! That such kernels have no data race rests on this file.

use BinaryOp::{Add, BitAnd, BitOr, BitXor, Eq, Le, Max, Shl, Sub};

use super::reductions::operands;
use super::{Lowering, Result, unsupported};
use crate::ir::{ExtraContent, Id, Op, Place, Proof, Root, Sharing, Statement};
use crate::syntax::{BinaryOp, Expr};
use crate::types::{Scalar, Type};

/// A claim is zero, or twice an iteration's rank, plus 1 if it has written. This one stands for several readers.
const READERS: u32 = u32::MAX - 1;

impl Lowering<'_> {
    pub(super) fn sharing(&self, array: usize) -> Sharing {
        self.sharing.get(&array).copied().unwrap_or(Sharing::Proved)
    }

    /// The array under `accumulate` that this is a part of.
    pub(super) fn accumulated(&self, place: &Expr) -> Option<usize> {
        match place {
            Expr::Field(base, ..) | Expr::Index(base, ..) | Expr::Deref(base) => self.accumulated(base),
            &Expr::Capture(array) => (self.sharing(array) == Sharing::Atomic).then_some(array),
            _ => None,
        }
    }

    pub(super) fn not_an_update(&self, array: usize) -> batch_runtime::Error {
        let name = self.names[array];
        unsupported(format!(
            "under `accumulate` a device only updates the numbers in `{name}`, as in `{name}[k].x += x`"
        ))
    }

    /// The macro has checked that the array is named in the value only as the target itself.
    pub(super) fn accumulate(
        &mut self,
        array: usize,
        op: Option<BinaryOp>,
        target: &Expr,
        value: &Expr,
    ) -> Result<()> {
        let (op, term) = match (op, operands(value)) {
            (Some(op), _) => (op, value),
            (None, Some((op, left, right))) if self.accumulated(right) == Some(array) && op != Sub => {
                (op, left)
            }
            (None, Some((op, left, right))) => {
                if self.accumulated(left) != Some(array) {
                    self.accumulate(array, None, target, left)?;
                }
                (op, right)
            }
            (None, None) => return Err(self.not_an_update(array)),
        };
        let (term, place) = (self.read(term)?, self.target(target)?);
        let scalar = self.scalar(term)?;
        if self.type_at(&place) != Some(Type::Scalar(scalar)) {
            return Err(self.not_an_update(array));
        }
        self.note_access(&place, true);
        // The others have no instruction, or need a check before they store.
        let is_word = !scalar.is_float() && scalar.width() >= 32;
        match op {
            BitAnd | BitOr | BitXor if is_word => drop(self.scalar_op(Op::Update(op, place, term), scalar)),
            Add if is_word => {
                let old = self.scalar_op(Op::Update(Add, place, term), scalar);
                // For its check of a `usize`.
                self.binary(Add, old, term)?;
            }
            Sub if is_word && !scalar.is_narrowed() => {
                let zero = self.number(0.0, scalar);
                let negated = self.raw(Sub, zero, term);
                self.scalar_op(Op::Update(Add, place, negated), scalar);
            }
            _ => self.replace(place, scalar, |this, old| this.binary(op, old, term))?,
        }
        Ok(())
    }

    /// Tries until no other thread has come between the load and the store.
    fn replace(
        &mut self,
        place: Place,
        scalar: Scalar,
        new: impl FnOnce(&mut Self, Id) -> Result<Id>,
    ) -> Result<()> {
        let attempt = self.nested(|this| {
            let old = this.scalar_op(Op::Load(place.clone()), scalar);
            let new = new(this, old)?;
            let is_done = this.scalar_op(Op::Replace { place, old, new }, Scalar::Bool);
            this.block.push(Statement::If(is_done, vec![Statement::Break], Vec::new()));
            Ok(())
        })?;
        self.block.push(Statement::Loop(attempt));
        Ok(())
    }

    /// Ends the iteration if another has used this element, and either writes it.
    pub(super) fn claim(&mut self, array: usize, offset: Id, writes: bool) -> Result<()> {
        let claims = self.extra(&Type::Scalar(Scalar::U32), ExtraContent::Claims(array));
        self.sharing.insert(claims, Sharing::Atomic);
        let place =
            Place { root: Root::Element { array: claims, index: vec![offset], offset }, steps: Vec::new() };
        self.note_access(&place, true);
        let (position, last) = (self.position(0), self.number((READERS / 2 - 2).into(), Scalar::U32));
        let fits = self.raw(Le, position, last);
        self.check(fits, Proof::None, "a GPU checks the writes of at most 2³¹ iterations");
        let rank = self.raw_with(Add, position, 1.0);
        let reading = self.raw_with(Shl, rank, 1.0);
        let writing = self.raw_with(BitOr, reading, 1.0);
        let fault = format!("conflict on `{}`", self.names[array]);
        let is_available = |this: &mut Self, old| {
            let owner = this.raw_with(BitOr, old, 1.0);
            let (is_free, is_own) = (this.raw_with(Eq, old, 0.0), this.raw(Eq, owner, writing));
            this.raw(BitOr, is_free, is_own)
        };
        if writes {
            let old = self.scalar_op(Op::Update(Max, place, writing), Scalar::U32);
            let holds = is_available(self, old);
            self.check(holds, Proof::Unclaimed(offset), fault);
            return Ok(());
        }
        self.replace(place, Scalar::U32, |this, old| {
            let (is_available, written) = (is_available(this, old), this.raw_with(BitAnd, old, 1.0));
            let is_unwritten = this.raw_with(Eq, written, 0.0);
            let holds = this.raw(BitOr, is_available, is_unwritten);
            this.check(holds, Proof::Unclaimed(offset), fault);
            let (own, shared) = (this.raw(Max, old, reading), this.number(READERS.into(), Scalar::U32));
            Ok(this.select(is_available, own, shared))
        })
    }
}
