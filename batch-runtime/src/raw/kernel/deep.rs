//! A `reduce` loop deep in a recursion. It keeps the chunks of its plan, and runs them in turn with little stack.
//!
//! Contract: that of the kernel.

use std::ptr;

use super::{
    Flow, Lent, Lockstep, Loop, Needs, Options, Outcome, Pace, Pieces, Point, Reducer, Site, Space, Spread,
    Unreached, Variables, iterations,
};
use crate::schedule::plan::Plan;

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
    /// Gives what `execute` would, where no float sum, `state` or order is involved.
    ///
    /// # Safety
    ///
    /// The arguments are prepared, the loop is one wave, and its items are released and run nowhere else.
    #[inline(never)]
    pub(super) unsafe fn run_in_turn(
        &mut self,
        site: &Site,
        options: &Options,
        needs: &Needs,
    ) -> Outcome<O, G, E> {
        let len = iterations(&self.body.space);
        let (cuts, division) = Plan::cuts_alone(len, site, options, needs);
        // SAFETY: no other thread has the loop.
        let (.., mut first) = unsafe { Self::cut(ptr::from_mut(self).cast(), &cuts, Some(division)) };
        // SAFETY: each chunk is taken from it before it runs.
        let mut unreached = unsafe { Unreached::new(&self.body.space, 0..len) };
        let (mut local, mut joined, mut index) = ((self.make_local)(), None, 0);
        loop {
            let chunk = cuts.chunk(index);
            let partials =
                (first.take().unwrap_or_else(|| self.ordered.identity()), self.body.grouped.identity());
            unreached.next = chunk.end;
            let pace = Pace::alone(Pieces::by(u64::MAX));
            // SAFETY: the arguments are cut, and each chunk comes by once.
            let (mut ordered, mut grouped, flow) =
                unsafe { self.run_chunk(chunk, pace, &mut local, partials) };
            if let Some((earlier_ordered, earlier_grouped)) = joined {
                ordered = self.ordered.merge(earlier_ordered, ordered);
                grouped = self.body.grouped.merge(earlier_grouped, grouped);
            }
            if chunk.end == len || matches!(flow, Flow::Exit(_)) {
                return (ordered, grouped, flow);
            }
            (joined, index) = (Some((ordered, grouped)), index + 1);
        }
    }
}
