//! The updates of an array under `accumulate`, each as one atomic operation for each of its terms.
//!
//! ```text
//! y[k] = y[k] + a + b   =>   let (read, a, b, written) = (&y[k], a, b, &y[k]);
//!                            check(read == written); add(written, a); add(written, b);
//! ```

use BinaryOp::{Add, BitAnd, BitOr, BitXor, Eq, Sub};

use super::reductions::operands;
use super::{Lowering, Result, unsupported};
use crate::ir::{Id, Op, Place, Projection, Proof, Root, Sharing, Statement};
use crate::syntax::{BinaryOp, Expr};
use crate::types::Type;

/// Whether these assign anything but the variables from `first_own` on.
fn have_effects(statements: &[Statement], first_own: usize) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::Store(place, _) => {
            !matches!(place.root, Root::Variable(variable) if variable >= first_own)
        }
        Statement::If(_, then, otherwise) => {
            have_effects(then, first_own) || have_effects(otherwise, first_own)
        }
        Statement::Loop(body) => have_effects(body, first_own),
        _ => false,
    })
}

/// The computed values that select a place.
fn indices(place: &Place) -> impl Iterator<Item = Id> {
    let offset = if let Root::Element { offset, .. } = place.root { Some(offset) } else { None };
    let inner = place.steps.iter().filter_map(|step| match *step {
        Projection::Index(index) => Some(index),
        Projection::Member(_) => None,
    });
    offset.into_iter().chain(inner)
}

impl Lowering<'_> {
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

    /// The macro has checked that the value names the array only once, and spells that place as the target.
    pub(super) fn accumulate(
        &mut self,
        array: usize,
        op: Option<BinaryOp>,
        target: &Expr,
        value: &Expr,
    ) -> Result<()> {
        if let Some(op) = op {
            let (term, place) = (self.read(value)?, self.target(target)?);
            return self.update(array, place, op, term);
        }
        let (first_statement, first_variable) = (self.block.len(), self.program.variables.len());
        let mut terms = Vec::new();
        let (read, written) = (self.collect_terms(array, value, &mut terms)?, self.target(target)?);
        // No proof removes this check, and a launch waits for a kernel that has one.
        if have_effects(&self.block[first_statement..], first_variable) {
            self.require_same_place(array, &read, &written);
        }
        terms.into_iter().try_for_each(|(op, term)| self.update(array, written.clone(), op, term))
    }

    /// Evaluates the operands of `y[k] + a + b` or `a.max(y[k])` in order, and gives the place of the array's.
    fn collect_terms(
        &mut self,
        array: usize,
        value: &Expr,
        terms: &mut Vec<(BinaryOp, Id)>,
    ) -> Result<Place> {
        let (op, left, right) = operands(value).ok_or_else(|| self.not_an_update(array))?;
        if self.accumulated(right) == Some(array) && op != Sub {
            terms.push((op, self.read(left)?));
            return self.target(right);
        }
        let read = match self.accumulated(left) == Some(array) {
            true => self.target(left)?,
            false => self.collect_terms(array, left, terms)?,
        };
        terms.push((op, self.read(right)?));
        Ok(read)
    }

    fn require_same_place(&mut self, array: usize, read: &Place, written: &Place) {
        let fault = format!(
            "conflict on `{}`: the index changed between the read and the write, so this is no update",
            self.names[array]
        );
        for (before, after) in indices(read).zip(indices(written)) {
            let holds = self.raw(Eq, before, after);
            self.check(holds, Proof::Unchanged, &fault);
        }
    }

    fn update(&mut self, array: usize, place: Place, op: BinaryOp, term: Id) -> Result<()> {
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
}
