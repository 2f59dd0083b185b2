//! Giving a loop its lockstep code.

use super::{Arg, Flow, Iterations, Lent, Loop, Point, Reducer, Space};
use crate::raw::lockstep::{Laned, Together};
use crate::raw::strip::{Strip, Strips};

impl<'r, S, N, A, M, I, O, G, K, E, const NESTED: bool, const V: usize>
    Loop<'r, S, N, A, I, O, G, K, E, NESTED, V>
where
    S: Space,
    A: Arg,
    I: Fn() -> M,
    O: Reducer,
    G: Reducer,
{
    /// `lanes` starts `L` iterations together, or declines. `rest` is the kernel for what is left of each.
    #[inline(always)]
    #[allow(clippy::type_complexity, reason = "it is the same loop")]
    pub fn with_lanes<const L: usize, R, P, T>(
        self,
        lanes: P,
        rest: T,
    ) -> Loop<'r, S, N, A, I, O, G, K, E, NESTED, V, Laned<P, T, L>>
    where
        P: Fn(Together<'_, S, A, N, V, L>, &[S::Item; L]) -> Option<R>,
        T: for<'v> Fn(
            S::Item,
            Lent<'v, A::View>,
            Point<'v, V>,
            &mut M,
            &mut O::Partial,
            &mut G::Partial,
            (&R, usize),
        ) -> Flow<E>,
    {
        self.in_lockstep(Laned(lanes, rest))
    }

    /// `strips` runs whole iterations together, or declines.
    #[inline(always)]
    pub fn with_strips<P>(self, strips: P) -> Loop<'r, S, N, A, I, O, G, K, E, NESTED, V, Strips<P>>
    where
        P: Fn(Strip<'_, S, A, N, V>) -> Option<()>,
    {
        self.in_lockstep(Strips(strips))
    }

    #[inline(always)]
    fn in_lockstep<P>(self, lockstep: P) -> Loop<'r, S, N, A, I, O, G, K, E, NESTED, V, P> {
        let Self {
            body: Iterations { space, nest, grouped, kernel, types, .. },
            args,
            make_local,
            ordered,
            version,
        } = self;
        let body = Iterations { space, nest, grouped, kernel, lockstep, types };
        Loop { body, args, make_local, ordered, version }
    }
}
