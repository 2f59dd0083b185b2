//! `accumulate`: the first chunk updates the array itself, and a later one logs its updates or makes a private copy.
//!
//! A later chunk's *early* updates are too few to repay a copy. They reach the array one by one and in order: at once
//! if this thread has run all that comes before, and otherwise from a log. The rest are summed in a copy. How many are
//! early does not depend on timing, so neither do the bits.

use std::mem;
use std::sync::Arc;

use super::levels::Mirror;
use super::toll::{Division, LOG_NANOS, Regrouping, Toll, copy_nanos};
use super::{ForFirst, Reducer, Stage};

/// A copy that costs less than this is made at once, since logs must be allocated too.
const CHEAP_COPY_NANOS: u64 = 600;
/// A wave of an iterator has few items, so it can log this many updates of each.
const FEW_UPDATES: u32 = 16;

/// The early updates of one number in an element: a position on each of `N` levels, and a partial of one update.
pub fn log_of<const N: usize, R: Reducer>(_: &R) -> Vec<([usize; N], R::Partial)> {
    Vec::new()
}

/// Takes a partial out of a copy.
#[inline(always)]
pub fn take_partial<R: Reducer>(reducer: &R, partial: &mut R::Partial) -> R::Partial {
    mem::replace(partial, reducer.identity())
}

/// The reducer of one accumulated array. `R` reduces one element, field by field. `H` is a mirror with nothing in it
/// but the shape, `P` one of partials, and `L` holds the logs.
pub struct Copies<'a, A: ?Sized, R, H, P, L> {
    array: ForFirst<&'a mut A>,
    copier: Copier<A, R, H, P>,
    logs: fn(&R) -> L,
    join: fn(&mut A, &R, &mut P),
    replay: fn(&mut A, L),
    /// For the chunks that start while another thread has the array.
    shape: Option<Arc<H>>,
    copy_nanos: u64,
    /// The updates of an iteration, and whether inner loops make it more by an unknown factor.
    updates: (u32, bool),
    early: u64,
}

/// How to make a copy.
struct Copier<A: ?Sized, R, H, P> {
    element: R,
    shape_of: fn(&A) -> H,
    mirror: fn(&H, &R) -> P,
}

impl<A: ?Sized, R: Copy, H, P> Copy for Copier<A, R, H, P> {}

impl<A: ?Sized, R: Copy, H, P> Clone for Copier<A, R, H, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A: ?Sized, R, H, P> Copier<A, R, H, P> {
    /// Where a chunk's further updates go. It has either the array, or logs and a shape.
    #[cold]
    #[inline(never)]
    fn spill<L>(self, array: Option<&A>, aside: Option<Box<Aside<H, P, L>>>) -> Box<Aside<H, P, L>> {
        let mut aside = aside.unwrap_or_else(|| Box::new(Aside { logs: None, copy: None }));
        aside.copy = Some(match (array, &aside.logs) {
            (Some(array), _) => (self.mirror)(&(self.shape_of)(array), &self.element),
            (None, Some((shape, _))) => (self.mirror)(shape, &self.element),
            (None, None) => unreachable!("a chunk without the array has logs"),
        });
        aside
    }
}

/// One chunk's updates.
pub struct Tally<'a, A: ?Sized, R, H, P, L> {
    /// It changes only between iterations, so that a copy of the body can rely on it.
    stage: Stage,
    /// It is here if all earlier chunks have been joined into it.
    array: Option<&'a mut A>,
    copy: Option<P>,
    /// The updates that may still be early.
    left: u64,
    aside: Option<Box<Aside<H, P, L>>>,
    copier: Copier<A, R, H, P>,
}

/// What calls change. It is on the heap, so that the rest of a tally can stay in registers.
struct Aside<H, P, L> {
    logs: Option<(Arc<H>, L)>,
    /// A copy that was made within the current iteration.
    copy: Option<P>,
}

#[cold]
fn past_early_updates() {}

/// Where one update goes.
pub enum Route<'t, A: ?Sized, R, H, P: ?Sized, L> {
    /// Into the user's array, as a reduction of one term.
    Real(&'t mut A, R),
    /// Into a mirror of it, whose elements are partial results.
    Private(&'t mut P),
    /// Into a log, once the shape has shown that it is in bounds.
    Logged(&'t H, &'t mut L, R),
}

/// A tally, while one iteration has it. The compiler cannot tell that updates leave the tally itself alone, so this
/// has copies of what they need.
pub struct OpenTally<'t, A: ?Sized, R, H, P: Mirror, L> {
    stage: Stage,
    array: Option<&'t mut A>,
    copy: Option<&'t mut P::Contents>,
    left: u64,
    copier: Copier<A, R, H, P>,
    aside: &'t mut Option<Box<Aside<H, P, L>>>,
}

impl<A: ?Sized, R: Copy, H, P: Mirror, L> OpenTally<'_, A, R, H, P, L> {
    /// Where the next update goes.
    #[inline(always)]
    pub fn route(&mut self) -> Route<'_, A, R, H, P::Contents, L> {
        const MISSING: &str = "a tally has what its stage needs";
        let element = self.copier.element;
        if self.stage == Stage::InArray {
            return Route::Real(self.array.as_mut().expect(MISSING), element);
        } else if self.stage == Stage::InCopy {
            return Route::Private(self.copy.as_mut().expect(MISSING));
        }
        if self.left != 0 {
            self.left -= 1;
            if self.stage == Stage::Counted {
                return Route::Real(self.array.as_mut().expect(MISSING), element);
            }
            let (shape, logs) = self.aside.as_mut().and_then(|aside| aside.logs.as_mut()).expect(MISSING);
            return Route::Logged(shape, logs, element);
        }
        past_early_updates();
        if self.aside.as_ref().is_none_or(|aside| aside.copy.is_none()) {
            *self.aside = Some(self.copier.spill(self.array.as_deref(), self.aside.take()));
        }
        Route::Private(self.aside.as_mut().and_then(|aside| aside.copy.as_mut()).expect(MISSING).contents())
    }

    /// What [`Tally::close`] takes.
    #[inline(always)]
    pub fn remainder(self) -> Option<u64> {
        matches!(self.stage, Stage::Counted | Stage::Logged).then_some(self.left)
    }
}

impl<A: ?Sized, R: Copy, H, P, L> Tally<'_, A, R, H, P, L> {
    /// Starts an iteration.
    #[inline(always)]
    pub fn open(&mut self) -> OpenTally<'_, A, R, H, P, L>
    where
        P: Mirror,
    {
        OpenTally {
            stage: self.stage,
            array: self.array.as_deref_mut(),
            copy: self.copy.as_mut().map(P::contents),
            left: self.left,
            copier: self.copier,
            aside: &mut self.aside,
        }
    }

    /// Ends one. If `MAY_SPILL`, a copy that it has made becomes the stage of the next. Otherwise the stage is the same
    /// for all, which the compiler makes use of.
    #[inline(always)]
    pub fn close<const MAY_SPILL: bool>(&mut self, remainder: Option<u64>) {
        let Some(left) = remainder else { return };
        self.left = left;
        if MAY_SPILL
            && left == 0
            && let Some(copy) = self.aside.as_mut().and_then(|aside| aside.copy.take())
        {
            (self.stage, self.copy) = (Stage::InCopy, Some(copy));
        }
    }
}

impl<'a, A: ?Sized, R: Copy, H, P, L> Copies<'a, A, R, H, P, L> {
    /// `weigh` gives the bytes of a copy. `join` adds a copy to the array, and `replay` the logs.
    #[inline(always)]
    #[allow(clippy::too_many_arguments, reason = "only expansions call it")]
    pub fn new(
        array: &'a mut A,
        element: R,
        updates: (u32, bool),
        weigh: impl FnOnce(&A) -> usize,
        shape_of: fn(&A) -> H,
        mirror: fn(&H, &R) -> P,
        logs: fn(&R) -> L,
        join: fn(&mut A, &R, &mut P),
        replay: fn(&mut A, L),
    ) -> Self {
        let (copy_nanos, copier) = (copy_nanos(weigh(array)), Copier { element, shape_of, mirror });
        let array = ForFirst::new(Some(array));
        Self { array, copier, logs, join, replay, shape: None, copy_nanos, updates, early: 0 }
    }

    #[inline(always)]
    fn in_array(&self, array: Option<&'a mut A>) -> Tally<'a, A, R, H, P, L> {
        Tally { stage: Stage::InArray, array, copy: None, left: 0, aside: None, copier: self.copier }
    }

    fn later(&self, array: Option<&'a mut A>, logs: Option<(Arc<H>, L)>) -> Tally<'a, A, R, H, P, L> {
        let aside = logs.map(|logs| Box::new(Aside { logs: Some(logs), copy: None }));
        let stage = if array.is_some() { Stage::Counted } else { Stage::Logged };
        let mut tally = Tally { stage, left: self.early, aside, ..self.in_array(array) };
        if self.early == 0 {
            tally.aside = Some(self.copier.spill(tally.array.as_deref(), tally.aside.take()));
            tally.close::<true>(Some(0));
        }
        tally
    }

    /// Brings all that a tally holds into the array.
    fn add(&self, array: &mut A, copy: Option<P>, aside: Option<Box<Aside<H, P, L>>>) {
        let (logs, spilt) = aside.map_or((None, None), |aside| (aside.logs, aside.copy));
        if let Some((_, logs)) = logs {
            (self.replay)(array, logs);
        }
        if let Some(mut copy) = copy.or(spilt) {
            (self.join)(array, &self.copier.element, &mut copy);
        }
    }

    /// Takes the array from a tally that has it, with all of the tally's updates in it.
    #[inline(always)]
    fn settle(&self, tally: &mut Tally<'a, A, R, H, P, L>) -> Option<&'a mut A> {
        let array = tally.array.take()?;
        if tally.stage != Stage::InArray {
            self.add(array, tally.copy.take(), tally.aside.take());
        }
        Some(array)
    }

    /// Completes the array after the loop.
    #[inline(always)]
    pub fn finish(&self, mut tally: Tally<'a, A, R, H, P, L>) {
        self.settle(&mut tally);
    }
}

impl<'a, A: ?Sized, R: Reducer + Copy, H, P, L> Reducer for Copies<'a, A, R, H, P, L> {
    type Partial = Tally<'a, A, R, H, P, L>;
    const EXACT: bool = R::EXACT;
    const HAS_STAGES: bool = true;

    #[inline(always)]
    fn is_in(tally: &Self::Partial, stage: Stage) -> bool {
        tally.stage == stage
    }

    #[inline(always)]
    fn charge(&self, toll: &mut Toll) {
        let (updates, is_nested) = self.updates;
        toll.copy_nanos = toll.copy_nanos.saturating_add(self.copy_nanos);
        toll.updates = toll.updates.saturating_add(updates);
        (toll.is_large, toll.is_dear) = (true, true);
        if !R::EXACT {
            // Logs without a bound could outgrow any array, so there must be cuts after which to make copies.
            toll.regroup(if is_nested { Regrouping::Seen } else { Regrouping::Avoidable });
        }
        toll.is_open |= is_nested;
    }

    #[inline(always)]
    fn first(&mut self, division: Division) -> Self::Partial {
        let array = self.array.take().expect("a loop has one first chunk");
        if division.is_shared {
            self.shape = Some(Arc::new((self.copier.shape_of)(array)));
        }
        let (worth_a_copy, (updates, is_nested)) = (self.copy_nanos / LOG_NANOS, self.updates);
        let has_short_logs = division.span == 0 && !is_nested && updates <= FEW_UPDATES;
        self.early = match division.span.saturating_mul(updates.into()) {
            _ if !R::EXACT && (!division.is_fixed || has_short_logs) => u64::MAX,
            updates if updates >= worth_a_copy || self.copy_nanos < CHEAP_COPY_NANOS => 0,
            _ => worth_a_copy,
        };
        self.in_array(Some(array))
    }

    fn identity(&self) -> Self::Partial {
        let shape = self.shape.clone().expect("`first` kept the shape");
        self.later(None, Some((shape, (self.logs)(&self.copier.element))))
    }

    fn follow(&self, earlier: &mut Self::Partial) -> Self::Partial {
        match self.settle(earlier) {
            None => self.identity(),
            array if R::EXACT || self.early == u64::MAX => self.in_array(array),
            array => self.later(array, None),
        }
    }

    fn merge(&self, mut earlier: Self::Partial, later: Self::Partial) -> Self::Partial {
        // Partials are joined from the first onwards, so one without the array has passed it on.
        let Some(array) = self.settle(&mut earlier) else { return later };
        self.add(array, later.copy, later.aside);
        self.in_array(Some(array))
    }
}
