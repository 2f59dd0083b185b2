//! Planning a loop, collecting its chunks' partial results, and joining them in index order.
//!
//! This depends only on the types of the results, so that loops without reductions all share one copy.
//!
//! Contract: a slot is touched only by the thread that has its run of chunks, until the wave has ended.

use std::alloc::{self, Layout};
use std::mem::MaybeUninit;
use std::panic::resume_unwind;
use std::sync::atomic::AtomicU64;
use std::{ptr, slice};

use super::job::{Feed, Job, Panic, Task};
use crate::kernel::Outcome;
use crate::kernel::exit::Flow;
use crate::reduce::Reducer;
use crate::reduce::toll::Division;
use crate::schedule::cuts::{Chunk, Cuts, Pieces};
use crate::schedule::earliest::Earliest;
use crate::schedule::nesting::Depth;

pub(super) type Cut<O, G> =
    unsafe fn(*mut (), &Cuts, Option<Division>) -> (*const O, *const G, Option<<O as Reducer>::Partial>);
type Partials<O, G> = (<O as Reducer>::Partial, <G as Reducer>::Partial);

/// How a chunk is taken in pieces, and where each piece's grouped partial goes.
pub struct Pace<'a, P> {
    /// With a float reduction, the pieces are its blocks.
    pub(super) walk: Pieces,
    /// Where other threads announce the earliest chunk that has ended the loop.
    pub(super) stop: &'a AtomicU64,
    /// The slot of the chunk's first block. If null, partials are folded as they come.
    pub(super) slots: *mut Option<P>,
}

impl<P> Pace<'_, P> {
    #[inline(always)]
    pub(super) fn alone(walk: Pieces) -> Self {
        static NEVER: AtomicU64 = AtomicU64::new(u64::MAX);
        Self { walk, stop: &NEVER, slots: ptr::null_mut() }
    }
}

/// Where the threads of a wave leave their results. A slot is touched only by the thread that has its run.
pub(super) struct Results<'a, O: Reducer, G: Reducer, E> {
    ordered: &'a O,
    grouped: &'a G,
    /// One for each run, or null where a run leaves nothing but its blocks.
    runs: *mut Option<Partials<O, G>>,
    /// One for each block, or null where one thread folds them as they come.
    blocks: *mut Option<G::Partial>,
    exit: Earliest<E>,
}

impl<O: Reducer, G: Reducer, E> Results<'_, O, G, E> {
    /// # Safety
    ///
    /// This thread has the chunk to itself.
    #[inline]
    pub(super) unsafe fn begin<'f>(
        &self,
        chunk: &Chunk,
        feed: &Feed<'f>,
    ) -> (Pace<'f, G::Partial>, Partials<O, G>) {
        let has_slots = !G::EXACT && !self.blocks.is_null();
        let block = first_block(feed.cuts(), chunk);
        let slots = if has_slots { self.blocks.wrapping_add(block) } else { ptr::null_mut() };
        let walk = match feed.cuts().grouping() {
            _ if G::EXACT => Pieces::by(feed.first_piece()),
            Some(grouping) => grouping.walk(!has_slots),
            None => Pieces::by(u64::MAX),
        };
        let pace = Pace { walk, stop: feed.stop(), slots };
        if size_of::<Partials<O, G>>() == 0 || self.runs.is_null() {
            return (pace, (self.ordered.identity(), self.grouped.identity()));
        }
        // SAFETY: there is a slot for each run, and this thread has the current one.
        if let Some(partials) = unsafe { (*self.runs.wrapping_add(feed.run())).take() } {
            return (pace, partials);
        }
        // SAFETY: and the one that the chunk follows.
        let earlier = feed.follows().and_then(|run| unsafe { (*self.runs.wrapping_add(run)).as_mut() });
        let ordered = match earlier {
            Some((earlier, _)) => self.ordered.follow(earlier),
            None => self.ordered.identity(),
        };
        (pace, (ordered, self.grouped.identity()))
    }

    /// # Safety
    ///
    /// This thread has the chunk to itself.
    #[inline]
    pub(super) unsafe fn end(
        &self,
        chunk: &Chunk,
        feed: &Feed<'_>,
        (ordered, grouped, flow): Outcome<O, G, E>,
    ) {
        if size_of::<Partials<O, G>>() != 0 && !self.runs.is_null() {
            // SAFETY: there is a slot for each run.
            unsafe { *self.runs.wrapping_add(feed.run()) = Some((ordered, grouped)) };
        }
        if let Flow::Exit(exit) = flow {
            feed.stop_here();
            self.exit.offer(chunk.start, exit);
        }
    }
}

/// Under `state` there is no grouping, and each chunk is a block.
#[inline]
fn first_block(cuts: &Cuts, chunk: &Chunk) -> usize {
    if cuts.grouping().is_some() { chunk.block } else { chunk.index }
}

/// Runs a loop on as many threads as it repays.
///
/// # Safety
///
/// The task's functions and `cut` belong to its kernel, which threads may share. Partials and exits are `Send`.
#[inline(never)]
pub(super) unsafe fn execute<O: Reducer, G: Reducer, E>(task: &Task<'_>, cut: Cut<O, G>) -> Outcome<O, G, E> {
    let _depth = Depth::enter();
    let (mut start, mut joined) = (0, None);
    loop {
        let mut job = Job::new(task, start);
        let cuts = job.cuts();
        let blocks = if !G::EXACT && cuts.chunks() > 1 { cuts.blocks().max(cuts.chunks()) } else { 0 };
        let keeps_nothing = size_of::<O::Partial>() == 0 && (size_of::<G::Partial>() == 0 || blocks > 0);
        let runs = if keeps_nothing { 0 } else { job.runs() };
        start = cuts.end();
        let flow = with_slots((runs, blocks), |runs, blocks| {
            // SAFETY: the caller's promise, and each wave comes by once.
            unsafe { run_wave(task.kernel, cut, &mut job, runs, blocks, &mut joined) }
        });
        if start == task.len || !matches!(flow, Ok(Flow::Next)) {
            if let Some(discard) = task.functions.discard {
                // SAFETY: the later waves will not run.
                unsafe { discard(task.kernel, start..task.len) };
            }
            let flow = flow.unwrap_or_else(|panic| resume_unwind(panic));
            let (ordered, grouped) = joined.expect("a wave that did not panic has a result");
            return (ordered, grouped, flow);
        }
    }
}

/// Runs one wave, and joins its partials onto `joined`.
///
/// # Safety
///
/// As for [`execute`], and the wave has not run before. The slices are empty, or have a slot for each.
#[inline]
unsafe fn run_wave<O: Reducer, G: Reducer, E>(
    kernel: *mut (),
    cut: Cut<O, G>,
    job: &mut Job<'_>,
    runs: &mut [Option<Partials<O, G>>],
    blocks: &mut [Option<G::Partial>],
    joined: &mut Option<Partials<O, G>>,
) -> Result<Flow<E>, Panic> {
    // SAFETY: no thread is running between waves.
    let (ordered, grouped, first) =
        unsafe { cut(kernel, job.cuts(), joined.is_none().then(|| job.division())) };
    // SAFETY: the reducers are only read until the next call of `cut`.
    let ordered = unsafe { &*ordered };
    // SAFETY: likewise.
    let grouped = unsafe { &*grouped };
    if let Some(slot) = runs.first_mut() {
        *slot = first.map(|first| (first, grouped.identity()));
    }
    let mut results = Results::<O, G, E> {
        ordered,
        grouped,
        runs: pointer_or_null(runs),
        blocks: pointer_or_null(blocks),
        exit: const { Earliest::new() },
    };
    // SAFETY: the caller's promise, and `results` is of the type that `work` expects.
    let panic = unsafe { job.run((&raw const results).cast()) };

    let exit = results.exit.take();
    let exit_at = exit.as_ref().map_or(u64::MAX, |&(position, _)| position);
    if let Some((_, panic)) = panic.filter(|&(position, _)| position <= exit_at) {
        return Err(panic);
    }

    // Chunks after the exit may have run, but the plain loop would not have reached them.
    let has_slots = !(runs.is_empty() && blocks.is_empty());
    let late = if exit.is_some() && has_slots { job.cuts().first_after(exit_at) } else { None };
    let (reached_runs, reached_blocks) = late.map_or((usize::MAX, usize::MAX), |late| {
        let is_reached = |&run: &usize| job.chunks_of(run).start < late.index;
        ((0..job.runs()).take_while(is_reached).count(), first_block(job.cuts(), &late))
    });
    let merge = |a: Option<Partials<O, G>>, b: Partials<O, G>| match a {
        Some(a) => (ordered.merge(a.0, b.0), grouped.merge(a.1, b.1)),
        None => b,
    };
    let mut wave = None;
    for at in 0..runs.len().min(reached_runs) {
        if let Some(partials) = runs[at].take() {
            wave = Some(merge(wave, partials));
        }
    }
    let mut wave = wave.unwrap_or_else(|| (ordered.identity(), grouped.identity()));
    for at in 0..blocks.len().min(reached_blocks) {
        if let Some(block) = blocks[at].take() {
            wave.1 = grouped.merge(wave.1, block);
        }
    }
    *joined = Some(merge(joined.take(), wave));
    job.settle();
    Ok(exit.map_or(Flow::Next, |(_, exit)| Flow::Exit(exit)))
}

#[inline]
fn pointer_or_null<T>(slots: &mut [T]) -> *mut T {
    if slots.is_empty() { ptr::null_mut() } else { slots.as_mut_ptr() }
}

/// Lends two lists of empty slots, of these lengths: on the stack, unless they are large or many.
#[inline(always)]
fn with_slots<A, B, R>(
    counts: (usize, usize),
    work: impl FnOnce(&mut [Option<A>], &mut [Option<B>]) -> R,
) -> R {
    if size_of::<(A, B)>() == 0 && counts == (0, 0) {
        return work(&mut [], &mut []);
    }
    let lists = Layout::array::<Option<A>>(counts.0)
        .and_then(|first| first.extend(Layout::array::<Option<B>>(counts.1)?));
    let (layout, second_offset) = lists.expect("the partial results fit in memory");
    let (mut work, mut result) = (Some(work), None);
    with_room(layout, &mut |room| {
        // SAFETY: the layout has room for this list at its start.
        let first = unsafe { SlotList::new(room.cast(), counts.0) };
        // SAFETY: and for this one at its offset.
        let second = unsafe { SlotList::new(room.wrapping_add(second_offset).cast(), counts.1) };
        result = work.take().map(|work| work(first.0, second.0));
    });
    result.expect("the room was lent")
}

/// Drops whatever is left in the slots.
struct SlotList<'a, T>(&'a mut [Option<T>]);

impl<T> SlotList<'_, T> {
    /// # Safety
    ///
    /// The memory is aligned and has room for `count` slots, and nothing else uses it while these live.
    #[inline(always)]
    unsafe fn new(room: *mut Option<T>, count: usize) -> Self {
        for at in 0..count {
            // SAFETY: the caller's promise.
            unsafe { room.wrapping_add(at).write(None) };
        }
        // SAFETY: likewise, and the slots have just been written.
        Self(unsafe { slice::from_raw_parts_mut(room, count) })
    }
}

impl<T> Drop for SlotList<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the slots are initialised, and are not used again.
        unsafe { std::ptr::drop_in_place(self.0) };
    }
}

/// Lends uninitialised memory. It knows no types, so that it is compiled once for all loops.
fn with_room(layout: Layout, work: &mut dyn FnMut(*mut u8)) {
    const KB: usize = 1024;
    match layout.size() {
        _ if layout.align() > align_of::<Room<0>>() => on_heap(layout, work),
        size if size <= 128 => on_stack::<128>(work),
        size if size <= 512 => on_stack::<512>(work),
        size if size <= 2 * KB => on_stack::<{ 2 * KB }>(work),
        size if size <= 8 * KB => on_stack::<{ 8 * KB }>(work),
        size if size <= 24 * KB => on_stack::<{ 24 * KB }>(work),
        size if size <= 64 * KB => on_stack::<{ 64 * KB }>(work),
        size if size <= 160 * KB => on_stack::<{ 160 * KB }>(work),
        _ => on_heap(layout, work),
    }
}

#[repr(align(128))]
struct Room<const BYTES: usize>([u8; BYTES]);

/// Kept out of line, so that only loops that need the room reserve it.
#[inline(never)]
fn on_stack<const BYTES: usize>(work: &mut dyn FnMut(*mut u8)) {
    work(MaybeUninit::<Room<BYTES>>::uninit().as_mut_ptr().cast());
}

#[cold]
fn on_heap(layout: Layout, work: &mut dyn FnMut(*mut u8)) {
    struct Allocation(*mut u8, Layout);

    impl Drop for Allocation {
        fn drop(&mut self) {
            // SAFETY: it was allocated below, with this layout.
            unsafe { alloc::dealloc(self.0, self.1) };
        }
    }

    let layout =
        Layout::from_size_align(layout.size().max(1), layout.align()).expect("a byte fits in memory");
    // SAFETY: the size is not zero.
    let room = unsafe { alloc::alloc(layout) };
    if room.is_null() {
        alloc::handle_alloc_error(layout);
    }
    let allocation = Allocation(room, layout);
    work(allocation.0);
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::with_slots;

    #[repr(align(256))]
    struct Aligned(Rc<()>);

    #[test]
    fn slots_of_every_size_are_empty_apart_and_dropped() {
        let owner = Rc::new(());
        for counts in [(0, 0), (1, 0), (0, 1), (3, 100), (1024, 1024), (5000, 1024), (30_000, 7)] {
            with_slots::<Rc<()>, (u8, Rc<()>), ()>(counts, |first, second| {
                assert_eq!((first.len(), second.len()), counts);
                first.iter_mut().for_each(|slot| assert!(slot.replace(Rc::clone(&owner)).is_none()));
                second.iter_mut().for_each(|slot| assert!(slot.replace((7, Rc::clone(&owner))).is_none()));
                assert_eq!(Rc::strong_count(&owner), 1 + counts.0 + counts.1);
            });
            with_slots::<u8, Aligned, ()>(counts, |_, second| {
                assert!(second.as_ptr().is_aligned());
                second.fill_with(|| Some(Aligned(Rc::clone(&owner))));
                assert!(second.iter().flatten().all(|slot| Rc::ptr_eq(&slot.0, &owner)));
            });
            assert_eq!(Rc::strong_count(&owner), 1);
        }
    }
}
