//! Variables that keep the best value of a comparison, which may be a partial order.

use std::marker::PhantomData;
use std::mem;

use super::Reducer;
use crate::types::TypeOf;

/// `if candidate < best { best = candidate; at = i; }`, where `C` holds the companions such as `at`.
#[derive(Clone)]
pub struct BestBy<T, C, F, A> {
    incoming: T,
    companions: C,
    beats: F,
    are_incomparable: A,
}

/// The state of a [`BestBy`] after some iterations.
///
/// Which of two incomparable candidates wins depends on what earlier chunks have found, so both are kept.
pub struct BestSoFar<T, P> {
    /// The best value so far.
    pub value: T,
    /// What was assigned along with it.
    pub companions: P,
    is_new: bool,
    incoming: T,
    set_aside: Vec<(T, P)>,
}

impl<T: Clone, P: Default> BestSoFar<T, P> {
    /// Follows an assignment of the value.
    #[inline(always)]
    pub fn note_new(&mut self) {
        self.is_new = true;
    }

    /// Lets the user's test see the incoming value, until [`Self::start_anew_if`].
    #[inline(always)]
    pub fn show_incoming(&mut self) {
        mem::swap(&mut self.value, &mut self.incoming);
    }

    /// Sets the best value aside, if a candidate that is incomparable with it has beaten the incoming one.
    #[inline(always)]
    pub fn start_anew_if(&mut self, beats_incoming: bool) -> bool {
        self.show_incoming();
        if beats_incoming && mem::take(&mut self.is_new) {
            let value = mem::replace(&mut self.value, self.incoming.clone());
            self.set_aside.push((value, mem::take(&mut self.companions)));
        }
        beats_incoming
    }
}

impl<T, P> BestSoFar<T, P> {
    #[inline(always)]
    fn candidates(self) -> impl Iterator<Item = (T, P)> {
        self.set_aside.into_iter().chain(self.is_new.then_some((self.value, self.companions)))
    }
}

impl<T: Clone, C: Reducer, F: Fn(T, T) -> bool, A: Fn(T, T) -> bool> BestBy<T, C, F, A> {
    /// `beats` is the user's comparison. Both closures get a later value and an earlier one.
    #[inline(always)]
    pub fn new(incoming: &T, companions: C, beats: F, are_incomparable: A) -> Self {
        Self { incoming: incoming.clone(), companions, beats, are_incomparable }
    }

    /// The value that the plain loop assigns last, and its companions.
    #[inline(always)]
    pub fn winner(&self, best: BestSoFar<T, C::Partial>) -> Option<(T, C::Partial)> {
        if best.set_aside.is_empty() {
            return best.is_new.then_some((best.value, best.companions));
        }
        best.candidates().reduce(|earlier, later| {
            if (self.beats)(later.0.clone(), earlier.0.clone()) { later } else { earlier }
        })
    }

    /// The variable's value after the loop.
    #[inline(always)]
    pub fn finish(self, best: BestSoFar<T, C::Partial>) -> T {
        self.winner(best).map_or(self.incoming, |(value, _)| value)
    }

    #[inline(always)]
    fn offer(&self, best: &mut BestSoFar<T, C::Partial>, (value, companions): (T, C::Partial)) {
        if !best.is_new || (self.beats)(value.clone(), best.value.clone()) {
            (best.value, best.companions, best.is_new) = (value, companions, true);
        } else if (self.are_incomparable)(value.clone(), best.value.clone()) {
            let earlier =
                (mem::replace(&mut best.value, value), mem::replace(&mut best.companions, companions));
            best.set_aside.push(earlier);
        }
    }
}

impl<T: Clone, C: Reducer, F: Fn(T, T) -> bool, A: Fn(T, T) -> bool> Reducer for BestBy<T, C, F, A> {
    type Partial = BestSoFar<T, C::Partial>;

    #[inline(always)]
    fn identity(&self) -> Self::Partial {
        BestSoFar {
            value: self.incoming.clone(),
            companions: self.companions.identity(),
            is_new: false,
            incoming: self.incoming.clone(),
            set_aside: Vec::new(),
        }
    }

    #[inline(always)]
    fn merge(&self, mut earlier: Self::Partial, later: Self::Partial) -> Self::Partial {
        for candidate in later.set_aside {
            self.offer(&mut earlier, candidate);
        }
        if later.is_new {
            self.offer(&mut earlier, (later.value, later.companions));
        }
        earlier
    }
}

/// `m = if m > x { m } else { x }`. Unlike a maximum it takes a NaN, and forgets all that came before.
pub struct Kept<T, F> {
    keeps: F,
    is_partly_ordered: bool,
    value: PhantomData<fn() -> T>,
}

/// The state of a [`Kept`] after some iterations.
pub struct KeptSoFar<T, F> {
    keeps: F,
    value: Option<T>,
    /// Values that gave way to an incomparable one. An earlier value must outlast these too.
    displaced: Vec<T>,
    /// Otherwise a value that is incomparable with itself is a NaN, and so with any other.
    is_partly_ordered: bool,
    has_forgotten: bool,
}

impl<T, F: Fn(&T, &T) -> bool + Copy> Kept<T, F> {
    /// `keeps` is the user's comparison, of the value so far with a new one. The variable is passed for its type.
    #[inline(always)]
    pub fn new(_variable: &T, keeps: F, is_partly_ordered: bool) -> Self {
        Self { keeps, is_partly_ordered, value: PhantomData }
    }
}

impl<T: PartialOrd, F: Fn(&T, &T) -> bool> KeptSoFar<T, F> {
    /// The type of the variable.
    #[inline(always)]
    pub fn type_of_value(&self) -> TypeOf<T> {
        TypeOf(PhantomData)
    }

    /// The user's assignment.
    #[inline(always)]
    pub fn offer(&mut self, value: T) {
        if !self.value.as_ref().is_some_and(|held| (self.keeps)(held, &value)) {
            self.has_forgotten |= !self.is_partly_ordered && value.partial_cmp(&value).is_none();
            self.give_way_to(value);
        }
    }

    #[inline(always)]
    fn give_way_to(&mut self, value: T) {
        if let Some(held) = self.value.take()
            && self.is_partly_ordered
            && held.partial_cmp(&value).is_none()
        {
            self.displaced.push(held);
        }
        self.value = Some(value);
    }

    #[inline(always)]
    fn spares(&self, earlier: &T) -> bool {
        !self.has_forgotten
            && self.displaced.iter().chain(&self.value).all(|value| (self.keeps)(earlier, value))
    }

    /// Brings the result into the user's variable.
    #[inline(always)]
    pub fn finish(self, variable: &mut T) {
        if !self.spares(variable)
            && let Some(value) = self.value
        {
            *variable = value;
        }
    }
}

impl<T: PartialOrd, F: Fn(&T, &T) -> bool + Copy> Reducer for Kept<T, F> {
    type Partial = KeptSoFar<T, F>;

    #[inline(always)]
    fn identity(&self) -> KeptSoFar<T, F> {
        KeptSoFar {
            keeps: self.keeps,
            value: None,
            displaced: Vec::new(),
            is_partly_ordered: self.is_partly_ordered,
            has_forgotten: false,
        }
    }

    #[inline(always)]
    fn merge(&self, mut earlier: KeptSoFar<T, F>, later: KeptSoFar<T, F>) -> KeptSoFar<T, F> {
        if !earlier.value.as_ref().is_some_and(|value| later.spares(value)) {
            earlier.has_forgotten |= later.has_forgotten;
            earlier.displaced.extend(later.displaced);
            later.value.into_iter().for_each(|value| earlier.give_way_to(value));
        }
        earlier
    }
}
