//! Minima and maxima whose every partial starts from the incoming value.
//!
//! For a primitive that is harmless. Equal values of another type can be told apart, and a later partial's copy of
//! the incoming value would win a tie against an earlier term. So there it only holds the place of the first term.

use std::borrow::Borrow;
use std::marker::PhantomData;

use super::Reducer;
use super::primitive::Primitive;

/// The reducer. `pick` joins an earlier and a later value.
pub struct Extreme<T, F, L> {
    incoming: T,
    pick: F,
    ties: PhantomData<L>,
}

/// Its partial result.
pub struct Best<T, L> {
    /// What the variable's name stands for.
    pub value: T,
    ties: L,
}

/// What a partial keeps beside its value, to settle ties.
pub trait Ties<T>: Default {
    /// See [`Reducer::EXACT`].
    const EXACT: bool;
    /// See [`Reducer::LANES`].
    const LANES: bool;
    /// Whether the value only holds a place.
    fn is_vacant(&self) -> bool;
}

/// Ties do not show, so lanes may be used.
#[derive(Default)]
pub struct PrimitiveLanes;

/// Ties may show, so order is kept.
#[derive(Default)]
pub struct InOrder {
    has_term: bool,
}

impl<T: Primitive> Ties<T> for PrimitiveLanes {
    // Floats are exact too, but the compiler vectorises them only when they are given lanes.
    const EXACT: bool = T::EXACT;
    const LANES: bool = true;

    #[inline(always)]
    fn is_vacant(&self) -> bool {
        false
    }
}

impl<T> Ties<T> for InOrder {
    const EXACT: bool = true;
    const LANES: bool = false;

    #[inline(always)]
    fn is_vacant(&self) -> bool {
        !self.has_term
    }
}

/// A partial that is told of each term before the body compares it with the value, or assigns it.
#[diagnostic::on_unimplemented(
    message = "`batch!` cannot infer a minimum or maximum of `{X}` terms here",
    note = "convert the term to the variable's type, or write the option `reduce(variable, identity, |a, b| ..)`"
)]
pub trait Admits<X> {
    /// Passes a term on, unless it has become the value.
    #[inline(always)]
    fn admit(&mut self, term: X) -> Option<X> {
        Some(term)
    }
}

/// An array destination of `broadcast!` has no partial.
impl<X> Admits<X> for () {}

impl<T, X> Admits<X> for Best<T, PrimitiveLanes> {}

#[diagnostic::do_not_recommend]
impl<T: Clone, X: Borrow<T>> Admits<X> for Best<T, InOrder> {
    #[inline(always)]
    fn admit(&mut self, term: X) -> Option<X> {
        if std::mem::replace(&mut self.ties.has_term, true) {
            return Some(term);
        }
        self.value = term.borrow().clone();
        None
    }
}

#[allow(missing_docs, reason = "see `BestSoFar`; primitives need none of it")]
impl<T> Best<T, PrimitiveLanes> {
    #[inline(always)]
    pub fn note_new(&mut self) {}

    #[inline(always)]
    pub fn show_incoming(&mut self) {}

    #[inline(always)]
    pub fn start_anew_if(&mut self, beats_incoming: bool) -> bool {
        beats_incoming
    }
}

impl<T, F: Fn(T, T) -> T, L: Ties<T>> Extreme<T, F, L> {
    #[inline(always)]
    pub(super) fn new(incoming: T, pick: F) -> Self {
        Self { incoming, pick, ties: PhantomData }
    }

    /// The variable's value after the loop.
    #[inline(always)]
    pub fn finish(self, best: Best<T, L>) -> T {
        if L::LANES || best.ties.is_vacant() { best.value } else { (self.pick)(self.incoming, best.value) }
    }
}

impl<T: Clone, F: Clone, L> Clone for Extreme<T, F, L> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self { incoming: self.incoming.clone(), pick: self.pick.clone(), ties: PhantomData }
    }
}

impl<T: Clone, F: Fn(T, T) -> T, L: Ties<T>> Reducer for Extreme<T, F, L> {
    type Partial = Best<T, L>;
    const EXACT: bool = L::EXACT;
    const LANES: bool = L::LANES;

    #[inline(always)]
    fn identity(&self) -> Best<T, L> {
        Best { value: self.incoming.clone(), ties: L::default() }
    }

    #[inline(always)]
    fn merge(&self, earlier: Best<T, L>, later: Best<T, L>) -> Best<T, L> {
        match (earlier.ties.is_vacant(), later.ties.is_vacant()) {
            (_, true) => earlier,
            (true, false) => later,
            (false, false) => Best { value: (self.pick)(earlier.value, later.value), ties: later.ties },
        }
    }
}
