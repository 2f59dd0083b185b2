//! `m = m.max(x)` and its kin, where `max` may be the user's own. It is called with its operands in order.

use std::marker::PhantomData;

use super::Reducer;
use super::arithmetic::Term;

/// The reducer.
pub struct Picks<T, F>(F, PhantomData<fn() -> T>);

/// Its partial result: what stands on each side of the variable.
pub struct Sides<T, F> {
    pick: F,
    left: Option<T>,
    right: Option<T>,
}

impl<T, F> Picks<T, F> {
    #[inline(always)]
    pub(super) fn new(pick: F) -> Self {
        Self(pick, PhantomData)
    }
}

impl<T, F: Copy> Copy for Picks<T, F> {}

impl<T, F: Copy> Clone for Picks<T, F> {
    fn clone(&self) -> Self {
        *self
    }
}

#[inline(always)]
fn join<T>(left: Option<T>, right: Option<T>, pick: impl Fn(T, T) -> T) -> Option<T> {
    match (left, right) {
        (Some(left), Some(right)) => Some(pick(left, right)),
        (left, right) => left.or(right),
    }
}

impl<T: Clone, F: Fn(T, T) -> T + Copy> Sides<T, F> {
    /// `m = m.max(x)`.
    #[inline(always)]
    pub fn apply(&mut self, term: impl Term<T>) {
        self.right = join(self.right.take(), Some(term.into_term()), self.pick);
    }

    /// `m = x.max(m)`.
    #[inline(always)]
    pub fn prepend(&mut self, term: impl Term<T>) {
        self.left = join(Some(term.into_term()), self.left.take(), self.pick);
    }

    /// Brings the result into the user's variable.
    #[inline(always)]
    pub fn finish(self, variable: &mut T) {
        if let Some(right) = self.right {
            *variable = (self.pick)(variable.clone(), right);
        }
        if let Some(left) = self.left {
            *variable = (self.pick)(left, variable.clone());
        }
    }
}

impl<T, F: Fn(T, T) -> T + Copy> Reducer for Picks<T, F> {
    type Partial = Sides<T, F>;

    #[inline(always)]
    fn identity(&self) -> Sides<T, F> {
        Sides { pick: self.0, left: None, right: None }
    }

    #[inline(always)]
    fn merge(&self, earlier: Sides<T, F>, later: Sides<T, F>) -> Sides<T, F> {
        let (left, right) =
            (join(later.left, earlier.left, self.0), join(earlier.right, later.right, self.0));
        Sides { pick: self.0, left, right }
    }
}

/// Its `min` and `max` are those of `Ord` where that is in scope, so that the user's import of it counts as used.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct UsesOrd;

/// What answers where it is not.
pub struct WithoutOrd;

impl std::ops::Deref for UsesOrd {
    type Target = WithoutOrd;

    fn deref(&self) -> &WithoutOrd {
        &WithoutOrd
    }
}

#[allow(missing_docs, reason = "they do nothing")]
impl WithoutOrd {
    pub fn min(&self, _: UsesOrd) {}
    pub fn max(&self, _: UsesOrd) {}
}
