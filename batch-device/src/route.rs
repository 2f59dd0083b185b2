//! `a.b.c` in a broadcast, where any step may be the array, and the rest the fields of its elements.

use crate::capture::Elements;
use crate::inference::Slot;
use crate::syntax::Expr;

/// No array has been met before this value.
pub struct Route<'a, T>(pub &'a T);

/// The array, and how many fields of its element lead to an `F`.
pub struct Inside<'a, A, F>(&'a A, usize, Slot<F>);

impl<'a, A: Elements> Route<'a, A> {
    pub fn field<F>(self, _: impl FnOnce(&A::Element) -> &F) -> Inside<'a, A, F> {
        Inside(self.0, 1, Slot::NEW)
    }
}

pub trait RouteFallback<'a, T> {
    fn field<F>(self, step: impl FnOnce(&'a T) -> &'a F) -> Route<'a, F>
    where
        T: 'a;
}

impl<'a, T> RouteFallback<'a, T> for Route<'a, T> {
    fn field<F>(self, step: impl FnOnce(&'a T) -> &'a F) -> Route<'a, F> {
        Route(step(self.0))
    }
}

impl<'a, T> Route<'a, T> {
    /// What is captured, and how many of the fields belong to its elements. The slot gets the last field's type.
    pub fn end(self, _: Slot<T>) -> (&'a T, usize) {
        (self.0, 0)
    }
}

impl<'a, A, T> Inside<'a, A, T> {
    pub fn field<F>(self, _: impl FnOnce(&T) -> &F) -> Inside<'a, A, F> {
        Inside(self.0, self.1 + 1, Slot::NEW)
    }

    pub fn end(self, _: Slot<T>) -> (&'a A, usize) {
        (self.0, self.1)
    }
}

/// An operand with the last `count` of these fields.
pub fn last_fields(operand: Expr, names: &[&'static str], count: usize) -> Expr {
    let last = names.iter().skip(names.len().saturating_sub(count));
    last.fold(operand, |base, name| Expr::Field(Box::new(base), name, None))
}
