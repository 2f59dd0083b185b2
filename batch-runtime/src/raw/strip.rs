//! Running a *strip* of iterations through their inner loops together, in place: the loops are exchanged.
//!
//! Contract: that of [`Lockstep`]. Items are only lent, and then forgotten. The arguments are lent to one iteration at a
//! time.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use super::arg::Arg;
use super::lockstep::{Lockstep, Upcoming};
use super::space::Space;
use crate::lockstep::count_group;
use crate::nest::group::RowCounters;
use crate::nest::point::Brand;
use crate::nest::{Point, Variables};
use crate::view::lent::{Lent, Sealed};

/// The most iterations of a strip: several cache lines of each row, so that they are fetched ahead.
const WIDEST: usize = 64;
/// Fewer would not fill the vectors.
const NARROWEST: u64 = 8;

/// Consecutive iterations that have not run.
pub struct Strip<'v, S: Space, A: Arg, N, const V: usize>(Upcoming<'v, S, A, N, V>, Brand<'v>);

impl<'v, S: Space, A: Arg, N: Variables, const V: usize> Strip<'v, S, A, N, V> {
    /// The arguments, of which only those that are read can be opened.
    #[inline(always)]
    pub fn views(&self) -> Sealed<'v, '_, A::View> {
        Sealed::new(self.0.view)
    }

    /// The point at which a lane starts.
    #[inline(always)]
    pub fn start(&self, lane: usize) -> Point<'v, V> {
        assert!(self.lanes().contains(&lane));
        let Upcoming { space, nest, cursor, offset, checks, .. } = self.0;
        nest.start(space, &cursor, offset + lane as u64, checks)
    }

    /// Its lanes.
    #[inline(always)]
    pub fn lanes(&self) -> std::ops::Range<usize> {
        0..self.0.count.min(WIDEST)
    }

    /// Lends a lane its item and the arguments, with its inner loops where those of `point` are.
    #[inline(always)]
    pub fn visit<R>(
        &mut self,
        (lane, point): (usize, Point<'v, V>),
        visit: impl for<'w> FnOnce(&S::Item, Lent<'w, A::View>, Point<'w, V>) -> R,
    ) -> R {
        let point = RowCounters::new([self.start(lane).values()], N::COUNTERS).at(point, 0);
        let Upcoming { space, cursor, position, offset, .. } = self.0;
        let (position, offset) = (position + lane as u64, offset + lane as u64);
        // SAFETY: `start` has checked the lane, all is proved, and these arguments take positions in any order.
        unsafe { A::enter::<S, true>(self.0.view, space, &cursor, position, offset) };
        // SAFETY: the space repeats its items, and this one is gone before it is made again.
        let item = ManuallyDrop::new(unsafe { space.item(&cursor, offset) });
        visit(&item, Lent::new(self.0.view), point.for_one_visit())
    }

    /// A value for each lane. The last one stands in for those that the strip lacks.
    #[inline(always)]
    pub fn each<R>(
        &mut self,
        point: Point<'v, V>,
        value: impl for<'w> Fn(usize, &S::Item, Lent<'w, A::View>, Point<'w, V>) -> R,
    ) -> [R; WIDEST] {
        std::array::from_fn(
            #[inline(always)]
            |lane| {
                let lane = lane.min(self.lanes().end - 1);
                self.visit(
                    (lane, point),
                    #[inline(always)]
                    |item, views, point| value(lane, item, views, point),
                )
            },
        )
    }
}

/// The closure that runs whole strips, or declines before it has written.
pub struct Strips<P>(pub(super) P);

impl<S, A, N, M, O, G, E, P, const V: usize> Lockstep<S, A, N, M, O, G, E, V> for Strips<P>
where
    S: Space,
    A: Arg,
    P: Fn(Strip<'_, S, A, N, V>) -> Option<()>,
{
    const WIDTH: usize = if A::ENTERS_FREELY { WIDEST } else { 0 };
    type Results = ();

    #[inline(always)]
    fn to_finish(left: u64) -> Option<usize> {
        (A::ENTERS_FREELY && left >= NARROWEST).then(|| left.min(WIDEST as u64) as usize)
    }

    /// Nothing in a strip can panic in one lane alone, so it runs inside the kernel, where arguments do not alias.
    #[inline(always)]
    unsafe fn look_ahead(&self, upcoming: Upcoming<'_, S, A, N, V>, results: &mut Option<()>) {
        *results = (self.0)(Strip(upcoming, PhantomData)).inspect(|()| count_group());
    }
}
