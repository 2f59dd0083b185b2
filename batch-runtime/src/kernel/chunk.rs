//! The loop over one chunk: the code that runs hot.

use std::hint::black_box;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::exit::Flow;
use super::vector::Body;
use super::{Loop, Outcome};
use crate::arg::{Arg, Lent};
use crate::index::listed::Checks;
use crate::nest::{Point, Variables};
use crate::reduce::Reducer;
use crate::schedule::cuts::{LANES, Walk};
use crate::space::{Space, discard};

/// With a float reduction, lanes are folded and `stop` is read after this many iterations at most.
const LONGEST_RUN: u64 = 4096;
/// Otherwise `stop` is read at doubling intervals, up to this.
const LONGEST_PIECE: u64 = 1 << 16;

/// How a chunk is taken in pieces, and where each piece's grouped partial goes.
pub struct Pace<'a, P> {
    /// With a float reduction, the pieces are its blocks.
    pub(super) walk: Walk,
    /// Where other threads announce the earliest chunk that has ended the loop.
    pub(super) stop: &'a AtomicU64,
    /// The slot of the chunk's first block. If null, partials are folded as they come.
    pub(super) slots: *mut Option<P>,
}

impl<P> Pace<'_, P> {
    #[inline(always)]
    pub(super) fn alone(walk: Walk) -> Self {
        static NEVER: AtomicU64 = AtomicU64::new(u64::MAX);
        Self { walk, stop: &NEVER, slots: ptr::null_mut() }
    }
}

/// One chunk, and what it works on.
pub struct Work<'a, L, O, G> {
    pub(super) start: u64,
    pub(super) end: u64,
    pub(super) pace: Pace<'a, G>,
    pub(super) local: &'a mut L,
    pub(super) ordered: O,
    pub(super) grouped: G,
}

/// Drops the items that a chunk does not reach, also when it unwinds.
pub(super) struct Unreached<'a, S: Space> {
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
    pub(super) unsafe fn new(space: &'a S, positions: Range<u64>) -> Self {
        Self { space, next: positions.start, end: positions.end }
    }

    #[inline(always)]
    pub(super) fn hand_on(self) {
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

impl<'w, S, N, A, L: 'w, I, O, G, K, E, const NESTED: bool, const V: usize>
    Body<A::View, Work<'w, L, O::Partial, G::Partial>> for Loop<'_, S, N, A, I, O, G, K, E, NESTED, V>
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
{
    type Output = Outcome<O, G, E>;
    // An inner loop ends in a stretch that its vectors do not fill. With 512 bits that costs more than the width gains.
    const IS_WIDE: bool = !NESTED && S::IS_WIDE && A::IS_WIDE;

    #[inline(always)]
    unsafe fn run<const PROVEN: bool>(
        &self,
        mut view: A::View,
        work: Work<'w, L, O::Partial, G::Partial>,
        checks: Checks,
    ) -> Self::Output {
        let Work { start, end, mut pace, local, mut ordered, grouped: mut total } = work;
        let (space, reducer) = (&self.space, &self.grouped);
        let mut unreached = Unreached { space, next: start, end };
        let mut cursor = space.seek(start);
        let mut position = start;
        let mut flow = Flow::Next;
        let is_stopped = || pace.stop.load(Relaxed) < start;

        macro_rules! iteration {
            ($offset:expr, $partial:expr) => {{
                // SAFETY: the offset is within the run and the chunk, for which the view was lent.
                unsafe { A::enter::<S, PROVEN>(&mut view, space, &cursor, position + $offset, $offset) };
                if S::OWNS_ITEMS {
                    unreached.next += 1;
                }
                // SAFETY: likewise, and each position comes by once.
                let item = unsafe { space.item(&cursor, $offset) };
                let point = self.nest.start(space, &cursor, $offset, checks);
                flow = (self.kernel)(item, Lent::new(&mut view), point, local, &mut ordered, $partial);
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
                let mut run = space.run(&cursor).min(piece_end - position);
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
                while offset < run {
                    // Each iteration's terms are summed apart, as they are when it is a block of its own.
                    let mut own = reducer.identity();
                    let has_left = iteration!(offset, if G::EXACT { &mut partial } else { &mut own });
                    if !G::EXACT {
                        partial = reducer.merge(partial, own);
                    }
                    if has_left {
                        break 'piece;
                    }
                    offset += 1;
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

#[inline(always)]
fn identities<G: Reducer>(reducer: &G) -> [G::Partial; LANES] {
    macro_rules! sixteen {
        ($($lane:tt)*) => { [$({ let _ = $lane; reducer.identity() }),*] };
    }
    sixteen!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
}

/// Folds halves onto each other, as vector registers of any width can.
#[inline(always)]
fn fold_lanes<G: Reducer>(reducer: &G, lanes: [G::Partial; LANES]) -> G::Partial {
    macro_rules! halve {
        ($lanes:expr, $($low:ident)* / $($high:ident)*) => {{
            let [$($low,)* $($high),*] = $lanes;
            [$(reducer.merge($low, $high)),*]
        }};
    }
    let lanes = halve!(lanes, a b c d e f g h / i j k l m n o p);
    let lanes = halve!(lanes, a b c d / e f g h);
    let [total] = halve!(halve!(lanes, a b / c d), a / b);
    total
}
