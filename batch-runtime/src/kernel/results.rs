//! Planning a loop, collecting its chunks' partial results, and joining them in index order.
//!
//! This depends only on the types of the results, so that loops without reductions all share one copy.

use std::panic::resume_unwind;
use std::ptr;

use super::Outcome;
use super::chunk::Pace;
use super::exit::Flow;
use super::slots::with_slots;
use crate::reduce::Reducer;
use crate::schedule::cuts::{Chunk, Cuts, Walk};
use crate::schedule::job::{self, Earliest, Feed, Job, Task};

pub(super) type Cut<O, G> =
    unsafe fn(*mut (), &Cuts, bool) -> (*const O, *const G, Option<<O as Reducer>::Partial>);
type Partials<O, G> = (<O as Reducer>::Partial, <G as Reducer>::Partial);

/// Where the threads of a wave leave their results. A slot is touched only by the thread that runs its chunk.
pub(super) struct Results<'a, O: Reducer, G: Reducer, E> {
    ordered: &'a O,
    grouped: &'a G,
    /// One for each chunk, or null where a chunk leaves nothing but its blocks.
    chunks: *mut Option<Partials<O, G>>,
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
        let slots = if has_slots { self.blocks.wrapping_add(chunk.block) } else { ptr::null_mut() };
        let walk = match feed.cuts().grouping() {
            _ if G::EXACT => Walk::by(feed.first_piece()),
            Some(grouping) => grouping.walk(!has_slots),
            None => Walk::by(u64::MAX),
        };
        let pace = Pace { walk, stop: feed.stop(), slots };
        let slot =
            if chunk.index == 0 && size_of::<O::Partial>() != 0 { self.chunks } else { ptr::null_mut() };
        // SAFETY: the first slot is the first chunk's, and the pointer is null or valid.
        let first = unsafe { slot.as_mut() }.and_then(Option::take);
        (pace, first.unwrap_or_else(|| (self.ordered.identity(), self.grouped.identity())))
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
        if size_of::<Partials<O, G>>() != 0 && !self.chunks.is_null() {
            // SAFETY: there is a slot for each chunk.
            unsafe { *self.chunks.wrapping_add(chunk.index) = Some((ordered, grouped)) };
        }
        if let Flow::Exit(exit) = flow {
            feed.stop_here();
            self.exit.offer(chunk.start, exit);
        }
    }
}

/// Runs a loop on as many threads as it repays.
///
/// # Safety
///
/// The task's functions and `cut` belong to its kernel, which threads may share. Partials and exits are `Send`.
#[inline(never)]
pub(super) unsafe fn execute<O: Reducer, G: Reducer, E>(task: &Task<'_>, cut: Cut<O, G>) -> Outcome<O, G, E> {
    let (mut start, mut joined) = (0, None);
    loop {
        let mut job = Job::new(task, start);
        let cuts = job.cuts();
        let blocks = if !G::EXACT && cuts.chunks() > 1 { cuts.blocks() } else { 0 };
        let keeps_nothing = size_of::<O::Partial>() == 0 && (size_of::<G::Partial>() == 0 || blocks > 0);
        let chunks = if keeps_nothing { 0 } else { cuts.chunks() };
        start = cuts.end();
        let flow = with_slots((chunks, blocks), |chunks, blocks| {
            // SAFETY: the caller's promise, and each wave comes by once.
            unsafe { run_wave(task.kernel, cut, &mut job, chunks, blocks, &mut joined) }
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
    chunks: &mut [Option<Partials<O, G>>],
    blocks: &mut [Option<G::Partial>],
    joined: &mut Option<Partials<O, G>>,
) -> Result<Flow<E>, job::Panic> {
    // SAFETY: no thread is running between waves.
    let (ordered, grouped, first) = unsafe { cut(kernel, job.cuts(), joined.is_none()) };
    // SAFETY: the reducers are only read until the next call of `cut`.
    let ordered = unsafe { &*ordered };
    // SAFETY: likewise.
    let grouped = unsafe { &*grouped };
    if let Some(slot) = chunks.first_mut() {
        *slot = first.map(|first| (first, grouped.identity()));
    }
    let mut results = Results::<O, G, E> {
        ordered,
        grouped,
        chunks: pointer_or_null(chunks),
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
    let has_slots = !(chunks.is_empty() && blocks.is_empty());
    let late = if exit.is_some() && has_slots { job.cuts().first_after(exit_at) } else { None };
    let (reached_chunks, reached_blocks) =
        late.map_or((usize::MAX, usize::MAX), |late| (late.index, late.block));
    let merge = |a: Option<Partials<O, G>>, b: Partials<O, G>| match a {
        Some(a) => (ordered.merge(a.0, b.0), grouped.merge(a.1, b.1)),
        None => b,
    };
    let mut wave = None;
    for at in 0..chunks.len().min(reached_chunks) {
        if let Some(partials) = chunks[at].take() {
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
    Ok(exit.map_or(Flow::Next, |(_, exit)| Flow::Exit(exit)))
}

#[inline]
fn pointer_or_null<T>(slots: &mut [T]) -> *mut T {
    if slots.is_empty() { ptr::null_mut() } else { slots.as_mut_ptr() }
}
