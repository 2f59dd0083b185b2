//! From a loop's length, cost and options to its chunks and threads.

use std::ops::Range;

use super::cutoff;
use super::cuts::{Cuts, Grouping, MAX_PARTS};
use super::options::{Options, Schedule};
use crate::team::{Team, pool};

/// Under `auto` and `dynamic`, a chunk is at least this many nanoseconds, so that claiming it costs little.
const CHUNK_NANOS: u64 = 4000;
const MOST_CHUNKS_A_THREAD: usize = 64;
/// A longer loop runs in waves, so that all threads work near its start and an early exit or panic ends it soon.
const LONGEST_WAVE: u64 = 1 << 28;
const FIRST_WAVE: u64 = 1 << 16;

/// What a loop's arguments and reductions ask of its schedule.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// Not every access is known to be in order, so the loop runs the kernel that checks each one in full.
    pub(crate) full_checks: bool,
    /// `state`: exactly this many chunks.
    pub(crate) exact_chunks: Option<usize>,
    /// Something is kept for each chunk.
    pub(crate) bounded_chunks: bool,
    /// Each chunk has a private copy of an array.
    pub(crate) few_chunks: bool,
    /// The result depends on the cuts, so they must not depend on timing.
    pub(crate) repeatable_chunks: bool,
    /// A float reduction: chunks are whole blocks.
    pub(crate) blocks: bool,
    /// `local`: each thread joins once.
    pub(crate) one_wave: bool,
    /// The body has a `break`, `return` or `?`.
    pub(crate) may_exit: bool,
}

impl Needs {
    /// Whether the loop may simply run as one chunk.
    #[inline(always)]
    pub(crate) fn allows_one_chunk(&self) -> bool {
        self.exact_chunks.is_none() && !self.repeatable_chunks
    }
}

/// The stretches that a loop of `len` iterations runs one after another. Nearly always there is one.
pub(crate) fn waves(len: u64, options: &Options, needs: &Needs) -> impl Iterator<Item = Range<u64>> + use<> {
    let in_waves = len > LONGEST_WAVE
        && matches!(options.schedule, Schedule::Auto | Schedule::Dynamic)
        && options.min_batch.is_none_or(|min_batch| min_batch <= FIRST_WAVE / 2)
        && needs.allows_one_chunk()
        && !(needs.few_chunks || needs.one_wave);
    let wave_from = move |start: u64| {
        let size = if in_waves { start.clamp(FIRST_WAVE, LONGEST_WAVE) } else { len };
        // The last wave takes what would be too little for one of its own.
        (start < len).then(|| start..if (len - start) / 2 < size { len } else { start + size })
    };
    std::iter::successors(wave_from(0), move |wave| wave_from(wave.end))
}

/// How one wave runs.
pub(crate) struct Plan {
    pub(crate) cuts: Cuts,
    pub(crate) schedule: Schedule,
    /// The threads, the caller included. With more than one there is a team.
    pub(crate) threads: usize,
    pub(crate) team: Option<Team>,
    /// The expected nanoseconds on one thread.
    pub(crate) estimate: Option<u64>,
}

impl Plan {
    pub(crate) fn new(
        wave: Range<u64>,
        len: u64,
        estimate: Option<u64>,
        options: &Options,
        needs: &Needs,
    ) -> Self {
        let wave_len = wave.end - wave.start;
        let has_blocks = needs.blocks && needs.exact_chunks.is_none();
        let grouping = has_blocks.then(|| Grouping::new(wave.start, wave_len));
        let min_batch = options.min_batch.unwrap_or(1);
        let room = grouping.map_or(wave_len / min_batch, |grouping| grouping.most_chunks(min_batch));
        let limit = if needs.bounded_chunks { MAX_PARTS } else { u32::MAX as usize };
        let most_chunks = room.clamp(1, limit as u64) as usize;

        let pool_size = if most_chunks > 1 { pool::size() } else { 1 };
        let allowed =
            pool_size.min(options.threads).min(most_chunks).min(needs.exact_chunks.unwrap_or(usize::MAX));
        let (threads, team) = gather(allowed, pool_size, estimate.filter(|_| options.min_batch.is_none()));

        let schedule = options.schedule;
        let chunks_for = |threads: usize, each: usize| {
            let each = if threads == 1 || needs.few_chunks || schedule == Schedule::Even { 1 } else { each };
            // A multiple of the threads keeps their shares even; with only a few to go round, use them all.
            if threads * each <= most_chunks { threads * each } else { most_chunks }
        };
        let chunks = match needs.exact_chunks {
            Some(chunks) => chunks,
            None if needs.repeatable_chunks => chunks_for(allowed, 8),
            None if schedule == Schedule::Stride => chunks_for(threads, MOST_CHUNKS_A_THREAD),
            None => {
                let affordable = estimate.map_or(u64::MAX, |nanos| nanos / CHUNK_NANOS / threads as u64);
                chunks_for(threads, affordable.clamp(1, MOST_CHUNKS_A_THREAD as u64) as usize)
            }
        };
        Self { cuts: Cuts::new(wave, len, grouping, chunks), schedule, threads, team, estimate }
    }
}

/// Chooses the number of threads. Without an estimate, the loop is offered to all that are allowed.
fn gather(allowed: usize, pool_size: usize, estimate: Option<u64>) -> (usize, Option<Team>) {
    let threads = estimate.map_or(allowed, |nanos| cutoff::useful_threads(nanos, allowed));
    if threads == 1 || pool::is_serial() || estimate.is_some_and(cutoff::is_crowded) {
        return (1, None);
    }
    match Team::take(pool_size) {
        Some(team) if team.is_awake() || estimate.is_none_or(cutoff::repays_waking) => (threads, Some(team)),
        Some(team) => {
            team.put_back();
            (1, None)
        }
        None => (1, None),
    }
}
