//! Arrays that any iteration may write once it has claimed the element: under `scatter`, or where no proof is found.
//!
//! That such kernels have no data race rests on this file, and on `accumulate` for the arrays that it updates.

use BinaryOp::{Add, BitAnd, BitOr, Eq, Le, Max, Shl};

use super::{Lowering, Result};
use crate::ir::{ExtraContent, Id, Op, Place, Proof, Root, Sharing, Statement};
use crate::syntax::BinaryOp;
use crate::types::{Scalar, Type};

/// A claim is zero, or twice an iteration's rank, plus 1 if it has written. This one stands for several readers.
const READERS: u32 = u32::MAX - 1;

impl Lowering<'_> {
    pub(super) fn sharing(&self, array: usize) -> Sharing {
        self.sharing.get(&array).copied().unwrap_or(Sharing::Proved)
    }

    /// Tries until no other thread has come between the load and the store.
    pub(super) fn replace(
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
        let place = Place::from(Root::Element { array: claims, index: vec![offset], offset });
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
