//! Reductions: how partial results start, and how they are joined in index order.

pub mod arithmetic;
pub mod best;
pub mod copies;
pub mod custom;
pub mod extreme;
pub mod kind;
pub mod levels;
pub mod ordered;
pub mod picks;
pub mod primitive;
pub mod saturating;
pub mod toll;

use std::sync::Mutex;

use toll::{Division, Toll};

/// What only [`Reducer::first`] takes, through `&mut`. The lock just makes a reducer `Sync`.
struct ForFirst<T>(Mutex<Option<T>>);

impl<T> ForFirst<T> {
    #[inline(always)]
    fn new(value: Option<T>) -> Self {
        Self(Mutex::new(value))
    }

    #[inline(always)]
    fn take(&mut self) -> Option<T> {
        self.0.get_mut().ok()?.take()
    }
}

/// Where an accumulated array's updates go. A kernel has a copy of its body for each but the last, without the tests.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// Into the array.
    InArray,
    /// Into a private copy.
    InCopy,
    /// Into the array, until enough have come to repay a copy.
    Counted,
    /// Into logs, likewise.
    Logged,
}

/// One reduction, or a tuple of them.
pub trait Reducer {
    /// The result of some consecutive iterations.
    type Partial;
    /// Whether the result is the same however the iterations are grouped.
    const EXACT: bool = true;
    /// Whether iterations may be reordered too, and partials are cheap enough to keep in vector lanes.
    const LANES: bool = false;
    /// Whether its partials have a [`Stage`].
    const HAS_STAGES: bool = false;

    /// The result of no iterations.
    fn identity(&self) -> Self::Partial;
    /// Joins the results of two adjacent stretches.
    fn merge(&self, earlier: Self::Partial, later: Self::Partial) -> Self::Partial;
    /// What the first chunk starts from. It is called once, before `identity`.
    #[inline(always)]
    fn first(&mut self, _: Division) -> Self::Partial {
        self.identity()
    }
    /// What a chunk starts from, if this thread has just run the one before. It may take over what that one has left,
    /// where the joined result is the same as with `identity`.
    #[inline(always)]
    fn follow(&self, _earlier: &mut Self::Partial) -> Self::Partial {
        self.identity()
    }
    /// Adds what its partials cost, and says if the cuts show in its result.
    #[inline(always)]
    fn charge(&self, _: &mut Toll) {}
    /// Whether a partial is in this stage, if it has any.
    #[inline(always)]
    fn is_in(_: &Self::Partial, _: Stage) -> bool {
        true
    }
}

impl Reducer for () {
    type Partial = ();
    const LANES: bool = true;

    #[inline(always)]
    fn identity(&self) {}

    #[inline(always)]
    fn merge(&self, (): (), (): ()) {}
}

/// Several reductions are nested pairs, filled up with `()`.
impl<A: Reducer, B: Reducer> Reducer for (A, B) {
    type Partial = (A::Partial, B::Partial);
    const EXACT: bool = A::EXACT && B::EXACT;
    const LANES: bool = A::LANES && B::LANES;
    const HAS_STAGES: bool = A::HAS_STAGES || B::HAS_STAGES;

    #[inline(always)]
    fn identity(&self) -> Self::Partial {
        (self.0.identity(), self.1.identity())
    }

    #[inline(always)]
    fn merge(&self, earlier: Self::Partial, later: Self::Partial) -> Self::Partial {
        (self.0.merge(earlier.0, later.0), self.1.merge(earlier.1, later.1))
    }

    #[inline(always)]
    fn first(&mut self, division: Division) -> Self::Partial {
        (self.0.first(division), self.1.first(division))
    }

    #[inline(always)]
    fn follow(&self, earlier: &mut Self::Partial) -> Self::Partial {
        (self.0.follow(&mut earlier.0), self.1.follow(&mut earlier.1))
    }

    #[inline(always)]
    fn charge(&self, toll: &mut Toll) {
        self.0.charge(toll);
        self.1.charge(toll);
    }

    #[inline(always)]
    fn is_in(partial: &Self::Partial, stage: Stage) -> bool {
        A::is_in(&partial.0, stage) && B::is_in(&partial.1, stage)
    }
}
