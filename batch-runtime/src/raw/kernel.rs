//! A loop's kernel: the way from a call of it to its result, and the loop over one chunk, which runs hot.
//!
//! Contract: each position is run or discarded once, with arguments that were prepared, cut and lent for it.

mod deep;
mod laned;
mod large;
mod staged;
mod stream;

use std::hint::{assert_unchecked, black_box};
use std::marker::PhantomData;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

use super::arg::Arg;
use super::job::{Feed, Functions, Task};
use super::lockstep::{Lockstep, Upcoming};
use super::results::{Pace, Results, execute};
use super::space::{Space, discard, iterations, release, run_before};
use super::vector::{Body, Spread};
use crate::index::listed::Checks;
use crate::kernel::exit::{Exits, Flow};
use crate::kernel::lanes::{fold_lanes, identities};
use crate::kernel::version::Version;
use crate::kernel::{Carried, Outcome, Shared};
use crate::lockstep::IS_ON;
use crate::nest::{Nest, Point, Variables};
use crate::reduce::Reducer;
use crate::reduce::toll::Division;
use crate::schedule::cutoff::{Site, Stopwatch};
use crate::schedule::cuts::{Chunk, Cuts, Grouping, LANES, Pieces};
use crate::schedule::nesting::is_deep;
use crate::schedule::options::Options;
use crate::schedule::plan::Needs;
use crate::view::lent::Lent;

/// A loop that is ready to run. `NESTED` says that its body has loops of its own.
pub struct Loop<'r, S, N, A, I, O, G, K, E, const NESTED: bool, const V: usize, P = ()> {
    body: Iterations<S, N, A, O, G, K, E, NESTED, V, P>,
    args: A,
    make_local: I,
    ordered: &'r mut O,
    /// The version of the kernel that the arguments and the CPU allow.
    version: Version,
}

/// The part of a loop that the code for a chunk reads. A short call puts nothing else in memory.
struct Iterations<S, N, A, O, G, K, E, const NESTED: bool, const V: usize, P> {
    space: S,
    nest: Nest<N, V>,
    grouped: G,
    kernel: K,
    lockstep: P,
    types: PhantomData<fn(A, O) -> E>,
}

/// Puts a loop together. `kernel` is one iteration: it gets the item, the hoisted arguments, the point
/// at which it starts, the thread's `local` values, and the partials of the reductions.
#[inline(always)]
#[allow(clippy::too_many_arguments, reason = "only expansions call it")]
pub fn assemble<'r, const NESTED: bool, const V: usize, S, N, A, L, I, O, G, K, E>(
    space: S,
    nest: Nest<N, V>,
    args: A,
    make_local: I,
    ordered: &'r mut O,
    grouped: G,
    _exit: &Exits<E>,
    kernel: K,
) -> Loop<'r, S, N, A, I, O, G, K, E, NESTED, V>
where
    S: Space,
    A: Arg,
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
{
    let body = Iterations { space, nest, grouped, kernel, lockstep: (), types: PhantomData };
    Loop { body, args, make_local, ordered, version: Version::Baseline }
}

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
    /// Runs a loop that has at least one iteration. `IS_LIGHT` says that its body is only arithmetic, with no loop.
    #[inline(always)]
    #[track_caller]
    pub fn run<const IS_LIGHT: bool>(self, site: &Site, options: Options) -> Outcome<O, G, E>
    where
        (I, K, O, G): Shared,
        P: Sync,
        (O::Partial, G::Partial, E): Carried,
    {
        if const { S::STREAMS } {
            // SAFETY: the bounds above hold.
            unsafe { S::stream(&mut { self }, site, options) }
        } else if const { Self::IS_LARGE } {
            // SAFETY: likewise.
            unsafe { self.run_on_spare_stack(site, options) }
        } else {
            // SAFETY: likewise.
            unsafe { self.run_here::<IS_LIGHT>(site, options) }
        }
    }

    /// # Safety
    ///
    /// The bounds of [`Self::run`] hold.
    #[inline(always)]
    #[track_caller]
    unsafe fn run_here<const IS_LIGHT: bool>(mut self, site: &Site, options: Options) -> Outcome<O, G, E> {
        let len = iterations(&self.body.space);
        assert!(len != 0, "batch: an empty loop is not run");
        let mut needs = Needs {
            bounded_chunks: size_of::<(O::Partial, G::Partial)>() != 0,
            is_nested: NESTED,
            lanes: if IS_ON { P::WIDTH as u8 } else { 0 },
            has_locals: size_of::<L>() != 0,
            blocks: !G::EXACT,
            one_wave: size_of::<L>() != 0,
            may_exit: size_of::<Flow<E>>() != 0,
            ..Needs::default()
        };
        self.ordered.charge(&mut needs.toll);
        if const { NESTED && A::HAS_USUAL } {
            needs.last_nanos = site.estimate(len).unwrap_or(0);
        }
        release(&mut self.body.space);
        // SAFETY: a panic ends the loop before it has begun.
        let unreached = unsafe { Unreached::new(&self.body.space, 0..len) };
        self.args.prepare(&self.body.space, &mut needs);
        if !(A::MAY_SEARCH && needs.wants_search) {
            self.version =
                Self::choose(&mut self.body.nest, &self.body.space, &mut self.args, &needs, &options);
        }
        unreached.hand_on();
        let is_ready = !A::MAY_SEARCH || self.version != Version::Baseline;
        if is_ready && needs.runs_alone(len, site, &options) {
            let (args, start) = (&self.args, (self.version, &self.make_local, self.ordered));
            // SAFETY: `run_alone` asks once, for the whole space, and the arguments needed no search.
            let lend = |space: &S, chunk: &Chunk| unsafe { args.lend_proved(space, chunk) };
            // Only a flat run of adjacent elements, with no float sum, wins back the call by its wide vectors.
            if const { IS_LIGHT && !(S::IS_WIDE && A::IS_WIDE && G::EXACT) }
                && len <= Grouping::SINGLY_IF_LIGHT
                && self.version >= Version::Proved
            {
                // SAFETY: the arguments are prepared and need no checks, and the items are released.
                return unsafe { Self::run_alone::<true>(&{ self.body }, len, start, lend, site, &options) };
            }
            // The body is moved, since a reference to any part of `self` would keep all of it in memory.
            // SAFETY: the arguments are prepared, and the items are released.
            return unsafe { Self::run_alone::<false>(&{ self.body }, len, start, lend, site, &options) };
        }
        // SAFETY: likewise.
        unsafe { { self }.run_planned(site, options, needs) }
    }

    /// The version that the prepared arguments allow.
    #[inline(always)]
    fn choose(nest: &mut Nest<N, V>, space: &S, args: &mut A, needs: &Needs, options: &Options) -> Version {
        let checks = args.checks(&nest.measure(space));
        Version::choose(if needs.has_short_rows { Checks::All } else { checks }, options.makes_calls)
    }

    /// Runs the whole loop as one chunk. `INLINE` compiles it where it stands, as the plain loop would be.
    ///
    /// # Safety
    ///
    /// The `len` items are released and run nowhere else. `lend` lends the prepared arguments, which allow the version.
    /// With `INLINE`, that is at least [`Version::Proved`], and the loop is short enough to be summed in order.
    #[inline(always)]
    unsafe fn run_alone<const INLINE: bool>(
        body: &Iterations<S, N, A, O, G, K, E, NESTED, V, P>,
        len: u64,
        (version, make_local, ordered): (Version, &I, &mut O),
        lend: impl FnOnce(&S, &Chunk) -> (A::Direct, A::Side),
        site: &Site,
        options: &Options,
    ) -> Outcome<O, G, E> {
        let stopwatch =
            Stopwatch::start(site, || if INLINE { "its kernel inlined" } else { version.describe() });
        // SAFETY: a panic ends the loop before it has begun.
        let unreached = unsafe { Unreached::new(&body.space, 0..len) };
        let (ordered, grouped) = (ordered.first(Division::NONE), body.grouped.identity());
        let local = &mut make_local();
        unreached.hand_on();
        let (direct, side) =
            lend(&body.space, &Chunk { index: 0, start: 0, end: len, block: 0, is_whole: true });
        let outcome = if INLINE {
            // SAFETY: the caller's promise.
            unsafe { Self::run_inline(body, A::view(direct, side), local, (ordered, grouped)) }
        } else {
            let pace = Pace::alone(if G::EXACT {
                Pieces::by(u64::MAX)
            } else {
                Grouping::new(0, len, options.is_light).walk(true)
            });
            let work = Work { start: 0, end: len, pace, ordered, grouped };
            // SAFETY: likewise.
            unsafe { A::call(version, body, work, local, direct, side) }
        };
        stopwatch.stop(site, len);
        outcome
    }

    /// The whole loop in order, with its proofs and the caller's own vectors. A debug build keeps it out of line.
    ///
    /// # Safety
    ///
    /// The view was lent for the whole space, and its arguments asked for no checks. The space has at most
    /// [`Grouping::SINGLY_IF_LIGHT`] items.
    #[inline]
    unsafe fn run_inline(
        body: &Iterations<S, N, A, O, G, K, E, NESTED, V, P>,
        view: A::View,
        local: &mut L,
        (ordered, grouped): (O::Partial, G::Partial),
    ) -> Outcome<O, G, E> {
        let (end, pace) = (iterations(&body.space), Pace::alone(Pieces::in_order(u64::MAX)));
        // SAFETY: the caller's promise.
        unsafe { assert_unchecked(end <= Grouping::SINGLY_IF_LIGHT) };
        // SAFETY: the caller's promise.
        unsafe {
            body.run::<true>(view, Work { start: 0, end, pace, ordered, grouped }, local, Checks::Unlisted)
        }
    }

    /// Runs a loop that is not short, or whose arguments need more than a glance. It is called cold, since only
    /// short loops feel how their caller is laid out.
    ///
    /// # Safety
    ///
    /// The bounds of [`Self::run`] hold, the arguments are prepared, and the items are released and run nowhere else.
    #[cold]
    #[inline(never)]
    #[track_caller]
    unsafe fn run_planned(&mut self, site: &Site, options: Options, needs: Needs) -> Outcome<O, G, E> {
        let len = iterations(&self.body.space);
        if A::MAY_SEARCH && needs.wants_search {
            // SAFETY: a panic ends the loop before it has begun.
            let unreached = unsafe { Unreached::new(&self.body.space, 0..len) };
            self.args.search_further(&self.body.space);
            self.version =
                Self::choose(&mut self.body.nest, &self.body.space, &mut self.args, &needs, &options);
            unreached.hand_on();
        }
        if A::MAY_SEARCH && needs.runs_alone(len, site, &options) {
            // SAFETY: `run_alone` asks once, for the whole space.
            let lend = |space: &S, chunk: &Chunk| unsafe { self.args.lend(space, chunk) };
            let start = (self.version, &self.make_local, &mut *self.ordered);
            // SAFETY: the caller's promise.
            return unsafe { Self::run_alone::<false>(&self.body, len, start, lend, site, &options) };
        }
        if const { !O::EXACT && G::EXACT }
            && needs.exact_chunks.is_none()
            && !options.is_in_order
            && is_deep(len)
        {
            // SAFETY: the arguments are prepared, and a loop this short is one wave.
            return unsafe { self.run_in_turn(site, &options, &needs) };
        }
        let functions = &const {
            let work = if Self::IS_LARGE { Self::work_on_spare_stack } else { Self::work };
            Functions { work, discard: if S::OWNS_ITEMS { Some(Self::discard) } else { None } }
        };
        let version = Some(self.version);
        let task = Task { site, options, needs, len, version, kernel: ptr::from_mut(self).cast(), functions };
        // SAFETY: the functions are those of this type, and `self` outlives the call. Threads may share it:
        // `Space` and `Arg` promise so, and the bounds of `run` cover the rest.
        let run = || unsafe { execute::<O, G, E>(&task, Self::cut) };
        if const { !A::CHECKS_LATE } {
            return run();
        }
        match catch_unwind(AssertUnwindSafe(run)) {
            Ok(outcome) => outcome,
            Err(panic) => {
                // An update may have overflowed only because it met the value of an iteration in conflict.
                if panic.downcast_ref::<&str>().is_some_and(|message| message.ends_with("with overflow")) {
                    self.args.check_late();
                }
                resume_unwind(panic)
            }
        }
    }

    /// # Safety
    ///
    /// The arguments are prepared and cut, and the chunk's positions are run or discarded nowhere else.
    #[inline(always)]
    unsafe fn run_chunk(
        &self,
        chunk: Chunk,
        pace: Pace<'_, G::Partial>,
        local: &mut L,
        (ordered, grouped): (O::Partial, G::Partial),
    ) -> Outcome<O, G, E> {
        // SAFETY: the caller's promise.
        let (direct, side) = unsafe { self.args.lend(&self.body.space, &chunk) };
        let work = Work { start: chunk.start, end: chunk.end, pace, ordered, grouped };
        // SAFETY: the arguments were lent for these positions, and the version came from them.
        unsafe { A::call(self.version, &self.body, work, local, direct, side) }
    }

    /// Readies the arguments for a wave, and lends out the reducers.
    ///
    /// # Safety
    ///
    /// `shared` is the pointer that `run` made, and no thread is using it.
    unsafe fn cut(
        shared: *mut (),
        cuts: &Cuts,
        first: Option<Division>,
    ) -> (*const O, *const G, Option<O::Partial>) {
        // SAFETY: the caller's promise.
        let this = unsafe { &mut *shared.cast::<Self>() };
        // SAFETY: a panic ends the loop before this wave and the later ones.
        let unreached =
            unsafe { Unreached::new(&this.body.space, cuts.chunk(0).start..iterations(&this.body.space)) };
        this.args.cut(&this.body.space, cuts);
        let first = first.map(|division| this.ordered.first(division));
        unreached.hand_on();
        (ptr::from_ref(this.ordered), &raw const this.body.grouped, first)
    }

    /// The trampoline: one thread's part of the loop. See `Functions::work`.
    unsafe fn work(shared: *const (), results: *const (), feed: &mut Feed<'_>) {
        // SAFETY: `execute` passes the pointer that `run` made.
        let this = unsafe { &*shared.cast::<Self>() };
        // SAFETY: and one to its results.
        let results = unsafe { &*results.cast::<Results<'_, O, G, E>>() };
        let mut local = None;
        while let Some(chunk) = feed.next() {
            // SAFETY: the feed has given this chunk to this thread alone.
            let unreached = unsafe { Unreached::new(&this.body.space, chunk.start..chunk.end) };
            let local = local.get_or_insert_with(&this.make_local);
            // SAFETY: likewise.
            let (pace, partials) = unsafe { results.begin(&chunk, feed) };
            unreached.hand_on();
            // SAFETY: likewise, and `execute` has called `cut`.
            let outcome = unsafe { this.run_chunk(chunk, pace, local, partials) };
            // SAFETY: likewise.
            unsafe { results.end(&chunk, feed, outcome) };
        }
    }

    /// See `Functions::discard`.
    unsafe fn discard(shared: *const (), positions: Range<u64>) {
        // SAFETY: `execute` passes the pointer that `run` made.
        let this = unsafe { &*shared.cast::<Self>() };
        // SAFETY: the feed has claimed these positions, and will not run them.
        unsafe { discard(&this.body.space, positions) };
    }
}

/// With a float reduction, lanes are folded and `stop` is read after this many iterations at most.
const LONGEST_RUN: u64 = 4096;
/// Otherwise `stop` is read at doubling intervals, up to this.
const LONGEST_PIECE: u64 = 1 << 16;

/// One chunk, and what it works on.
pub struct Work<'a, O, G> {
    start: u64,
    end: u64,
    pace: Pace<'a, G>,
    ordered: O,
    grouped: G,
}

/// Drops the items that a chunk does not reach, also when it unwinds.
struct Unreached<'a, S: Space> {
    space: &'a S,
    next: u64,
    end: u64,
}

impl<'a, S: Space> Unreached<'a, S> {
    /// Guards positions while user code readies something for them.
    ///
    /// # Safety
    ///
    /// The positions are within the space, and none runs unless [`Self::hand_on`] is called first.
    #[inline(always)]
    unsafe fn new(space: &'a S, positions: Range<u64>) -> Self {
        Self { space, next: positions.start, end: positions.end }
    }

    #[inline(always)]
    fn hand_on(self) {
        std::mem::forget(self);
    }
}

impl<S: Space> Drop for Unreached<'_, S> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the chunk owns these positions, and `next` is past every item that it has taken.
        unsafe { discard(self.space, self.next..self.end) };
    }
}

impl<'w, S, N, A, L, O, G, K, E, P, const NESTED: bool, const V: usize>
    Body<A::View, Work<'w, O::Partial, G::Partial>, L> for Iterations<S, N, A, O, G, K, E, NESTED, V, P>
where
    S: Space,
    A: Arg,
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
    type Output = Outcome<O, G, E>;
    // An inner loop ends in a stretch that its vectors do not fill. With 512 bits that costs more than the width gains.
    const IS_WIDE: bool = !NESTED && S::IS_WIDE && A::IS_WIDE && !std::mem::needs_drop::<O::Partial>();

    #[inline(always)]
    unsafe fn run<const PROVEN: bool>(
        &self,
        mut view: A::View,
        work: Work<'w, O::Partial, G::Partial>,
        local: &mut L,
        checks: Checks,
    ) -> Self::Output {
        let Work { start, end, mut pace, mut ordered, grouped: mut total } = work;
        let (space, reducer) = (&self.space, &self.grouped);
        let mut unreached = Unreached { space, next: start, end };
        let mut cursor = space.seek(start);
        let mut position = start;
        let mut flow = Flow::Next;
        let is_stopped = || pace.stop.load(Relaxed) < start;

        let mut has_lanes = checks <= Checks::Strides
            && N::unknown::<S>(0, 0) == 0
            && (P::LEAST_TURNS == 0 || self.nest.most_turns(end - start) >= P::LEAST_TURNS);
        // The results of a group, and the lanes that are yet to be finished. A group may span several pieces.
        // A variable that only dead code uses takes no stack, even in a debug build.
        let mut kept;
        let mut results = if const { IS_ON && P::WIDTH != 0 } {
            kept = None;
            Some(&mut kept)
        } else {
            None
        };
        let mut unfinished = 0..0;

        macro_rules! call {
            ($item:expr, $point:expr, $partial:expr) => {
                (self.kernel)($item, Lent::new(&mut view), $point, local, &mut ordered, $partial)
            };
            ($item:expr, $point:expr, $partial:expr, $lane:expr) => {
                self.lockstep.finish(
                    ($item, Lent::new(&mut view), $point),
                    (local, &mut ordered, $partial),
                    $lane,
                )
            };
        }
        macro_rules! iteration {
            ($offset:expr, $partial:expr $(, $lane:expr)?) => {{
                // SAFETY: the offset is within the run and the chunk, for which the view was lent.
                unsafe { A::enter::<S, PROVEN>(&mut view, space, &cursor, position + $offset, $offset) };
                if S::OWNS_ITEMS {
                    unreached.next += 1;
                }
                // SAFETY: likewise, and each position comes by once.
                let item = unsafe { space.item(&cursor, $offset) };
                let point = self.nest.start(space, &cursor, $offset, checks);
                flow = staged::by_stage!(&view, &ordered, call!(item, point, $partial $(, $lane)?));
                matches!(flow, Flow::Exit(_))
            }};
        }

        loop {
            let piece_end = if G::EXACT {
                end.min(position.saturating_add(pace.walk.piece))
            } else {
                pace.walk.block_end(position, end)
            };
            let mut partial = reducer.identity();
            'piece: while position < piece_end {
                // SAFETY: the cursor is at this position, which is within the piece.
                let mut run = unsafe { run_before(space, &cursor, position, piece_end) };
                let mut offset = 0;
                if !G::EXACT {
                    run = run.min(LONGEST_RUN);
                }
                if !G::EXACT && G::LANES && !NESTED && run >= pace.walk.least_for_lanes {
                    let mut lanes: [G::Partial; LANES] = identities(reducer);
                    'lanes: while run - offset >= LANES as u64 {
                        let mut lane = 0;
                        while lane < LANES {
                            if iteration!(offset + lane as u64, &mut lanes[lane]) {
                                break 'lanes;
                            }
                            lane += 1;
                        }
                        offset += LANES as u64;
                    }
                    // The compiler takes its vector width from where the lanes end up: a fold suggests 128 bits.
                    partial = reducer.merge(partial, fold_lanes(reducer, black_box(lanes)));
                    if matches!(flow, Flow::Exit(_)) {
                        break;
                    }
                }
                macro_rules! singly {
                    ($($lane:expr)?) => {{
                        // Each iteration's terms are summed apart, as they are when it is a block of its own.
                        let mut own = reducer.identity();
                        let has_left = iteration!(offset, if G::EXACT { &mut partial } else { &mut own } $(, $lane)?);
                        if !G::EXACT {
                            partial = reducer.merge(partial, own);
                        }
                        if has_left {
                            break 'piece;
                        }
                        offset += 1;
                    }};
                }
                while const { PROVEN && IS_ON && P::WIDTH != 0 && S::REPEATS } && has_lanes && offset < run {
                    let Some(results) = results.as_deref_mut() else { break };
                    if unfinished.is_empty() {
                        let left = space.run(&cursor).min(end - position) - offset;
                        let Some(count) = P::to_finish(left) else { break };
                        let (nest, view, position) = (&self.nest, &mut view, position + offset);
                        let upcoming =
                            Upcoming { space, nest, view, cursor, position, offset, count, checks };
                        // SAFETY: the conditions of this loop, and `left`.
                        unsafe { self.lockstep.look_ahead(upcoming, results) };
                        (has_lanes, unfinished) = (results.is_some(), 0..count);
                    }
                    let Some(results) = &*results else { break };
                    let last = unfinished.start + (run - offset).min(unfinished.len() as u64) as usize;
                    for lane in unfinished.start..last.min(P::WIDTH) {
                        singly!((results, lane));
                    }
                    unfinished.start = last;
                }
                while offset < run {
                    singly!();
                }
                space.advance(&mut cursor, run);
                position += run;
                if !G::EXACT && run == LONGEST_RUN && is_stopped() {
                    break;
                }
            }
            if G::EXACT || pace.slots.is_null() {
                total = reducer.merge(total, partial);
            } else {
                // SAFETY: the chunk owns a slot for each of its blocks, and they are visited in order.
                unsafe { *pace.slots = Some(partial) };
                pace.slots = pace.slots.wrapping_add(1);
            }
            if position == end || matches!(flow, Flow::Exit(_)) || is_stopped() {
                return (ordered, total, flow);
            }
            if G::EXACT && pace.walk.piece < LONGEST_PIECE {
                pace.walk.piece *= 2;
            }
        }
    }
}
