//! Planning a loop, collecting its chunks' partial results, and joining them in index order.
//!
//! This depends only on the types of the results, so that loops without reductions all share one copy.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::panic::resume_unwind;
use std::{ptr, slice};

use super::Outcome;
use super::chunk::Pace;
use super::exit::Flow;
use crate::reduce::Reducer;
use crate::schedule::cutoff::{self, Site};
use crate::schedule::cuts::{Chunk, Cuts, MAX_PARTS};
use crate::schedule::job::{self, Earliest, Feed, Task};
use crate::schedule::options::Options;
use crate::schedule::plan::{Needs, Plan, waves};

type Cut<O, G> = unsafe fn(*mut (), &Cuts, bool) -> (*const O, *const G, Option<<O as Reducer>::Partial>);
type Partials<O, G> = (<O as Reducer>::Partial, <G as Reducer>::Partial);

/// A loop with the types of its space, arguments and kernel erased.
pub(super) struct Request<'a, O: Reducer, G> {
    pub(super) site: &'a Site,
    pub(super) options: Options,
    pub(super) needs: Needs,
    pub(super) len: u64,
    pub(super) kernel: *mut (),
    pub(super) cut: Cut<O, G>,
    pub(super) work: unsafe fn(*const (), *const (), &mut Feed<'_>),
    pub(super) discard: Option<unsafe fn(*const (), Range<u64>)>,
}

/// Where the threads of a wave leave their results. A slot is touched only by the thread that runs its chunk.
pub(super) struct Results<'a, O: Reducer, G: Reducer, E> {
    ordered: &'a O,
    grouped: &'a G,
    /// One for each chunk, or null where partials hold nothing.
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
        let slots = if self.blocks.is_null() { self.blocks } else { self.blocks.wrapping_add(chunk.block) };
        let pace = Pace {
            grouping: feed.cuts().grouping(),
            piece: feed.first_piece(),
            stop: Some(feed.stop()),
            slots,
        };
        let slot = if chunk.index == 0 { self.chunks } else { ptr::null_mut() };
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
        if !self.chunks.is_null() {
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
/// The request's functions belong to its kernel, which threads may share, and partials and exits are `Send`.
#[inline(never)]
pub(super) unsafe fn execute<O: Reducer, G: Reducer, E>(request: &Request<'_, O, G>) -> Outcome<O, G, E> {
    let mut joined = None;
    for wave in waves(request.len, &request.options, &request.needs) {
        let (wave_len, wave_end) = (wave.end - wave.start, wave.end);
        let estimate = request.site.estimate(wave_len);
        let mut plan = Plan::new(wave, request.len, estimate, &request.options, &request.needs);
        let chunks = if request.needs.bounded_chunks { plan.cuts.chunks() } else { 0 };
        let blocks = if plan.cuts.chunks() > 1 { plan.cuts.blocks() } else { 0 };
        let flow = with_slots(chunks, |chunks| {
            // SAFETY: the caller's promise, and each wave comes by once.
            with_slots(blocks, |blocks| unsafe { run_wave(request, &mut plan, chunks, blocks, &mut joined) })
        });
        if wave_end == request.len || !matches!(flow, Ok(Flow::Next)) {
            if let Some(discard) = request.discard {
                // SAFETY: the later waves will not run.
                unsafe { discard(request.kernel, wave_end..request.len) };
            }
            let flow = flow.unwrap_or_else(|panic| resume_unwind(panic));
            let (ordered, grouped) = joined.expect("a wave that did not panic has a result");
            return (ordered, grouped, flow);
        }
    }
    unreachable!("the last wave ends the loop")
}

/// Runs one wave, and joins its partials onto `joined`.
///
/// # Safety
///
/// As for [`execute`], and the wave has not run before. The slices are empty, or have a slot for each.
unsafe fn run_wave<O: Reducer, G: Reducer, E>(
    request: &Request<'_, O, G>,
    plan: &mut Plan,
    chunks: &mut [Option<Partials<O, G>>],
    blocks: &mut [Option<G::Partial>],
    joined: &mut Option<Partials<O, G>>,
) -> Result<Flow<E>, job::Panic> {
    // SAFETY: no thread is running between waves.
    let (ordered, grouped, first) = unsafe { (request.cut)(request.kernel, &plan.cuts, joined.is_none()) };
    // SAFETY: the reducers are only read until the next call of `cut`.
    let ordered = unsafe { &*ordered };
    // SAFETY: likewise.
    let grouped = unsafe { &*grouped };
    if let Some(slot) = chunks.first_mut() {
        *slot = first.map(|first| (first, grouped.identity()));
    }
    let results = Results::<O, G, E> {
        ordered,
        grouped,
        chunks: pointer_or_null(chunks),
        blocks: pointer_or_null(blocks),
        exit: Earliest::new(),
    };
    let Request { kernel, work, discard, .. } = *request;
    let task = Task { kernel, results: (&raw const results).cast(), work, discard };
    let is_measured = cutoff::should_measure(plan.estimate);
    // SAFETY: the caller's promise, and `results` is of the type that `work` expects.
    let ending = unsafe { job::run(plan, task, is_measured) };

    let exit = results.exit.into_inner();
    let exit_at = exit.as_ref().map_or(u64::MAX, |&(position, _)| position);
    match ending.panic {
        Some((position, panic)) if position <= exit_at => return Err(panic),
        _ if is_measured => request.site.record(plan.cuts.len(), ending.busy_nanos, ending.threads),
        _ => {}
    }

    // Chunks after the exit may have run, but the plain loop would not have reached them.
    let late = exit
        .as_ref()
        .and_then(|_| (0..chunks.len()).map(|at| plan.cuts.chunk(at)).find(|c| c.start > exit_at));
    let (reached_chunks, reached_blocks) =
        late.map_or((usize::MAX, usize::MAX), |late| (late.index, late.block));
    let merge = |a: Partials<O, G>, b: Partials<O, G>| (ordered.merge(a.0, b.0), grouped.merge(a.1, b.1));
    let wave = chunks.iter_mut().take(reached_chunks).filter_map(Option::take).reduce(merge);
    let (wave_ordered, wave_grouped) = wave.unwrap_or_else(|| (ordered.identity(), grouped.identity()));
    let blocks = blocks.iter_mut().take(reached_blocks).filter_map(Option::take);
    let wave = (wave_ordered, blocks.fold(wave_grouped, |total, block| grouped.merge(total, block)));
    *joined = Some(match joined.take() {
        Some(earlier) => merge(earlier, wave),
        None => wave,
    });
    Ok(exit.map_or(Flow::Next, |(_, exit)| Flow::Exit(exit)))
}

fn pointer_or_null<T>(slots: &mut [T]) -> *mut T {
    if slots.is_empty() { ptr::null_mut() } else { slots.as_mut_ptr() }
}

/// Lends `count` empty slots: from the stack, unless they are large or many.
#[inline]
fn with_slots<T, R>(count: usize, work: impl FnOnce(&mut [Option<T>]) -> R) -> R {
    const LARGEST_ON_STACK: usize = 128;
    const FEW: usize = 16;
    let mut work = Some(work);
    let mut work = |slots: &mut [Option<T>]| work.take().expect("it is called once")(slots);
    match count {
        0 => work(&mut []),
        _ if size_of::<Option<T>>() > LARGEST_ON_STACK || count > MAX_PARTS => {
            work(&mut (0..count).map(|_| None).collect::<Vec<_>>())
        }
        1..=FEW => on_stack::<T, R, FEW>(count, &mut work),
        _ => on_stack::<T, R, MAX_PARTS>(count, &mut work),
    }
}

/// Kept out of line, so that only loops that need the room reserve it.
#[inline(never)]
fn on_stack<T, R, const ROOM: usize>(count: usize, work: &mut impl FnMut(&mut [Option<T>]) -> R) -> R {
    struct Emptied<'a, T>(&'a mut [Option<T>]);

    impl<T> Drop for Emptied<'_, T> {
        fn drop(&mut self) {
            if std::mem::needs_drop::<T>() {
                self.0.fill_with(|| None);
            }
        }
    }

    let mut room = [const { MaybeUninit::<Option<T>>::uninit() }; ROOM];
    for slot in &mut room[..count] {
        slot.write(None);
    }
    // SAFETY: the first `count` slots have just been written.
    work(Emptied(unsafe { slice::from_raw_parts_mut(room.as_mut_ptr().cast(), count) }).0)
}
