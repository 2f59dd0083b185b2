//! Running a group of iterations in lockstep, and looking at those of the parallel loop before they run.
//!
//! Contract: that of [`Lockstep`]. Items that are looked at are only lent, and then forgotten. Of the arguments,
//! lanes share only what is read; what is written is lent to one iteration at a time.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::arg::Arg;
use super::space::Space;
use crate::index::listed::Checks;
use crate::kernel::exit::Flow;
use crate::kernel::version::Version;
use crate::lockstep::lanes::{EachLane, Width};
use crate::lockstep::plain::{fits_lanes, fits_stack};
use crate::lockstep::{count_group, to_finish};
use crate::nest::group::RowCounters;
use crate::nest::point::Brand;
use crate::nest::{Nest, Point, Variables};
use crate::view::lent::{Lent, Sealed};

/// Runs lockstep code in a function of its own, which all versions of a kernel share. A panic is for the iterations
/// to repeat, one by one, so that the lowest wins. With `HAS_AXES` the usual layouts get a function to themselves, and
/// `lanes` is told whether it is that one.
#[inline(always)]
pub fn in_lockstep<const HAS_AXES: bool, R, const V: usize>(
    results: &mut Option<R>,
    point: Point<'_, V>,
    lanes: impl FnOnce(bool) -> Option<R>,
) {
    if const { !fits_stack::<R>() } {
        // The results stay `None`, so the compiler gives them no room.
        return;
    }
    if const { HAS_AXES } && point.has_usual_layouts() {
        drop(caught(
            results,
            #[inline(always)]
            || lanes(true),
        ));
    } else {
        drop(caught(
            results,
            #[inline(always)]
            || lanes(false),
        ));
    }
}

/// The closure and the results stay in place, since a copy of either would wait for its stores.
#[inline(always)]
fn caught<R>(results: &mut Option<R>, lanes: impl FnOnce() -> Option<R>) -> std::thread::Result<()> {
    /// # Safety
    ///
    /// The CPU has these features.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt"))]
    #[inline(never)]
    unsafe fn lockstep<R>(results: &mut Option<R>, lanes: &mut Option<impl FnOnce() -> Option<R>>) {
        let Some(lanes) = lanes.take() else { return };
        *results = lanes().inspect(|_| count_group());
    }

    *results = None;
    if Version::choose(Checks::Unlisted, false) < Version::Proved {
        return Ok(());
    }
    let lanes = &mut Some(lanes);
    // SAFETY: the CPU has these features.
    catch_unwind(AssertUnwindSafe(|| unsafe { lockstep(results, lanes) }))
}

/// Lets a closure take an attribute, which it can only as an argument.
#[inline(always)]
fn inlined<T, R, F: FnOnce(T) -> R>(closure: F) -> F {
    closure
}

/// Ends a turn of a loop in lockstep. It keeps the compiler from vectorising along that loop, instead of across lanes.
#[inline(always)]
pub fn end_turn() {
    #[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
    // SAFETY: it is empty.
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags))
    };
}

/// Where a chunk stands, for [`Lockstep::look_ahead`].
pub struct Upcoming<'a, S: Space, A: Arg, N, const V: usize> {
    pub(super) space: &'a S,
    pub(super) nest: &'a Nest<N, V>,
    pub(super) view: &'a mut A::View,
    pub(super) cursor: S::Cursor,
    pub(super) position: u64,
    pub(super) offset: u64,
    /// How many of the iterations are to be finished with these results.
    pub(super) count: usize,
    /// Those that the kernel makes.
    pub(super) checks: Checks,
}

/// `L` consecutive iterations that have not run.
pub struct Together<'v, S: Space, A: Arg, N, const V: usize, const L: usize> {
    upcoming: Upcoming<'v, S, A, N, V>,
    has_written: &'v mut bool,
    /// Or the points of one loop could pass for those of another around it.
    brand: Brand<'v>,
}

impl<'v, S: Space, A: Arg, N: Variables, const V: usize, const L: usize> Together<'v, S, A, N, V, L>
where
    Width<L>: EachLane<L>,
{
    /// The arguments, of which only those that are read can be opened.
    #[inline(always)]
    pub fn views(&self) -> Sealed<'v, '_, A::View> {
        Sealed::new(self.upcoming.view)
    }

    #[inline(always)]
    fn start(&self, lane: usize) -> Point<'v, V> {
        assert!(lane < L);
        let Upcoming { space, nest, cursor, offset, checks, .. } = self.upcoming;
        nest.start(space, &cursor, offset + lane as u64, checks)
    }

    /// The point of the first lane, and the way to those of the others.
    #[inline(always)]
    pub fn points(&self) -> (Point<'v, V>, RowCounters<'v, V, L>) {
        let values = Width.__batch_each(
            #[inline(always)]
            |lane| self.start(lane).values(),
        );
        (self.start(0), RowCounters::new(values, N::COUNTERS))
    }

    /// The lanes whose iterations it is to finish. The others come again in the next group.
    #[inline(always)]
    pub fn finished(&self) -> std::ops::Range<usize> {
        0..self.upcoming.count.min(L)
    }

    /// Whether [`Self::visit`] may be called.
    #[inline(always)]
    pub fn can_visit(&self) -> bool {
        A::ENTERS_FREELY
    }

    /// Lends the arguments to one lane's iteration.
    #[inline(always)]
    pub fn visit<R>(
        &mut self,
        lane: usize,
        visit: impl for<'w> FnOnce(Lent<'w, A::View>, Point<'w, V>) -> R,
    ) -> R {
        assert!(A::ENTERS_FREELY && lane < L);
        let Upcoming { space, nest, cursor, position, offset, checks, .. } = self.upcoming;
        let (position, offset) = (position + lane as u64, offset + lane as u64);
        // SAFETY: the iteration is the chunk's, all is proved, and these arguments take positions in any order.
        unsafe { A::enter::<S, true>(self.upcoming.view, space, &cursor, position, offset) };
        visit(Lent::new(self.upcoming.view), nest.start(space, &cursor, offset, checks))
    }

    /// The same, to write. From then on the iterations cannot be repeated.
    #[inline(always)]
    pub fn commit(&mut self, lane: usize, write: impl for<'w> FnOnce(Lent<'w, A::View>, Point<'w, V>)) {
        *self.has_written = true;
        self.visit(lane, write);
    }
}

/// The part of a loop's body that runs in lockstep, and the rest of it, which gets the `local` values `M` and the
/// partials `O` and `G`. A loop without lanes has `()`.
pub trait Lockstep<S: Space, A: Arg, N, M, O, G, E, const V: usize> {
    /// The number of lanes, or zero.
    const WIDTH: usize = 0;
    /// The fewest turns of inner loops in a chunk that repay its groups.
    const LEAST_TURNS: u64 = 0;
    /// What all lanes hand to the rest of their iterations.
    type Results;

    /// How many of the `left` iterations the next group finishes, if they are enough for one.
    #[inline(always)]
    fn to_finish(left: u64) -> Option<usize> {
        to_finish(left, Self::WIDTH)
    }

    /// # Safety
    ///
    /// The space repeats its items. [`Self::to_finish`] gave the count, for those that are within the cursor's run and the
    /// view's chunk, and have not been taken. The checks are what the arguments asked for, and at most [`Checks::Strides`].
    unsafe fn look_ahead(&self, _: Upcoming<'_, S, A, N, V>, _results: &mut Option<Self::Results>) {}

    /// Runs the rest of one lane's iteration.
    fn finish<'v>(
        &self,
        _: (S::Item, Lent<'v, A::View>, Point<'v, V>),
        _: (&mut M, &mut O, &mut G),
        _: (&Self::Results, usize),
    ) -> Flow<E> {
        Flow::Next
    }
}

impl<S: Space, A: Arg, N, M, O, G, E, const V: usize> Lockstep<S, A, N, M, O, G, E, V> for () {
    type Results = ();
}

/// The two closures of a loop with `L` lanes.
pub struct Laned<P, T, const L: usize>(pub(super) P, pub(super) T);

impl<S, A, N, M, O, G, E, P, T, R, const V: usize, const L: usize> Lockstep<S, A, N, M, O, G, E, V>
    for Laned<P, T, L>
where
    S: Space,
    A: Arg,
    N: Variables,
    Width<L>: EachLane<L>,
    P: Fn(Together<'_, S, A, N, V, L>, &[S::Item; L]) -> Option<R>,
    T: for<'v> Fn(S::Item, Lent<'v, A::View>, Point<'v, V>, &mut M, &mut O, &mut G, (&R, usize)) -> Flow<E>,
{
    const WIDTH: usize = if fits_lanes::<S::Item>() && fits_stack::<R>() { L } else { 0 };
    const LEAST_TURNS: u64 = 128;
    type Results = R;

    #[inline(always)]
    unsafe fn look_ahead(&self, upcoming: Upcoming<'_, S, A, N, V>, results: &mut Option<R>) {
        // The lanes get a copy, or the kernel could no longer keep the view in registers.
        // SAFETY: it stands for a reborrow. It is not dropped, and it is only entered if that keeps no state.
        let mut view = ManuallyDrop::new(unsafe { std::ptr::read(upcoming.view) });
        let (upcoming, mut has_written) = (Upcoming { view: &mut *view, ..upcoming }, false);
        let is_usual = upcoming.checks == Checks::Unlisted;
        let lanes = inlined(
            #[inline(always)]
            |checks: Checks| {
                let (space, cursor, offset) = (upcoming.space, upcoming.cursor, upcoming.offset);
                // SAFETY: the caller's promise. They are gone before any of them is made again.
                let item = |lane: usize| unsafe { space.item(&cursor, offset + lane as u64) };
                let (items, upcoming) =
                    (ManuallyDrop::new(Width.__batch_each(item)), Upcoming { checks, ..upcoming });
                (self.0)(Together { upcoming, has_written: &mut has_written, brand: PhantomData }, &items)
            },
        );
        let outcome = if const { A::HAS_STRIDES } && is_usual {
            caught(
                results,
                #[inline(always)]
                || lanes(Checks::Unlisted),
            )
        } else {
            caught(
                results,
                #[inline(always)]
                || lanes(Checks::Strides),
            )
        };
        match outcome {
            _ if !has_written || results.is_some() => {}
            Ok(()) => unreachable!("batch: lanes declined after they had written"),
            Err(panic) => resume_unwind(panic),
        }
    }

    #[inline(always)]
    fn finish<'v>(
        &self,
        (item, views, point): (S::Item, Lent<'v, A::View>, Point<'v, V>),
        (local, ordered, grouped): (&mut M, &mut O, &mut G),
        lane: (&R, usize),
    ) -> Flow<E> {
        (self.1)(item, views, point, local, ordered, grouped, lane)
    }
}
