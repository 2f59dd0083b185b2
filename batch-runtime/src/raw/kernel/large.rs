//! Loops whose results are large. They pass by value through many frames, so each thread moves to a spare stack.
//!
//! Contract: that of the functions which these stand in for.

use crate::team::stack;

use super::{
    Feed, Flow, Lent, Lockstep, Loop, Options, Outcome, Point, Reducer, Site, Space, Spread, Variables,
};

/// Results up to this many bytes stay on the thread's own stack.
const ORDINARY_BYTES: usize = 8 << 10;
/// More copies of a result than a debug build keeps at once. Pages that are never touched cost nothing.
const COPIES: usize = 192;
/// What the body itself may use: as much as a main thread has.
const BODY_BYTES: usize = 8 << 20;

impl<S, N, A, L, I, O, G, K, E, P, const NESTED: bool, const V: usize>
    Loop<'_, S, N, A, I, O, G, K, E, NESTED, V, P>
where
    S: Space,
    A: Spread,
    I: Fn() -> L,
    O: Reducer,
    G: Reducer,
    N: Variables,
    K: for<'v> Fn(
        S::Item,
        Lent<'v, A::View>,
        Point<'v, V>,
        &mut L,
        &mut O::Partial,
        &mut G::Partial,
    ) -> Flow<E>,
    P: Lockstep<S, A, N, L, O::Partial, G::Partial, E, V>,
{
    pub(super) const IS_LARGE: bool = size_of::<Outcome<O, G, E>>() > ORDINARY_BYTES;
    const STACK_BYTES: usize =
        size_of::<Outcome<O, G, E>>().saturating_mul(COPIES).saturating_add(BODY_BYTES);

    /// # Safety
    ///
    /// As for `run_here`.
    #[inline(never)]
    pub(super) unsafe fn run_on_spare_stack(self, site: &Site, options: Options) -> Outcome<O, G, E> {
        // SAFETY: the caller's promise.
        *stack::with_room(Self::STACK_BYTES, || Box::new(unsafe { self.run_here::<false>(site, options) }))
    }

    /// # Safety
    ///
    /// As for `work`.
    pub(super) unsafe fn work_on_spare_stack(shared: *const (), results: *const (), feed: &mut Feed<'_>) {
        // SAFETY: the caller's promise.
        stack::with_room(Self::STACK_BYTES, || unsafe { Self::work(shared, results, feed) });
    }
}
