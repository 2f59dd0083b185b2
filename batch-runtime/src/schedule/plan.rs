//! From a loop's length, cost and options to its chunks and threads.

use std::ops::Range;

use super::cutoff::{self, LONG_NANOS, Site};
use super::cuts::{Cuts, Grouping, MAX_PARTS, divide};
use super::nesting::is_deep;
use super::options::{Options, Schedule};
use super::workers;
use crate::team::{Team, pool};

/// Under `auto` and `dynamic`, a chunk is at least this many nanoseconds, so that claiming it costs little.
const CHUNK_NANOS: u64 = 4000;
/// A short loop whose shares have been uneven gets a few chunks for each thread, down to this size.
const SMALL_CHUNK_NANOS: u64 = 250;
const SMALL_CHUNKS_A_THREAD: u64 = 6;
const MOST_CHUNKS_A_THREAD: usize = 64;
/// A longer loop runs in waves, so that all threads work near its start and an early exit or panic ends it soon.
const LONGEST_WAVE: u64 = 1 << 28;
const FIRST_WAVE: u64 = 1 << 16;

/// What a loop's arguments and reductions ask of its schedule.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// Its inner loops are too short to gain from wide vectors.
    pub(crate) has_short_rows: bool,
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
    /// An argument's iterations are not plainly apart.
    pub(crate) wants_search: bool,
}

impl Needs {
    /// Whether the loop may simply run as one chunk.
    #[inline(always)]
    pub(crate) fn allows_one_chunk(&self) -> bool {
        self.exact_chunks.is_none() && !self.repeatable_chunks
    }

    /// Whether this call should, without a plan.
    #[inline(always)]
    pub(crate) fn runs_alone(&self, len: u64, site: &Site, options: &Options) -> bool {
        self.allows_one_chunk() && (options.min_batch.is_none() && site.is_short(len) || is_deep(len))
    }
}

/// The stretch from `start` on that runs next, of a loop of `len` iterations. Nearly always it is all of it.
#[inline(always)]
fn wave_from(start: u64, len: u64, options: &Options, needs: &Needs) -> Range<u64> {
    let suits_options = matches!(options.schedule, Schedule::Auto | Schedule::Dynamic)
        && options.min_batch.is_none_or(|min_batch| min_batch <= FIRST_WAVE / 2);
    // Waves are part of the grouping of a float reduction, on which the options must have no bearing.
    let in_waves = len > LONGEST_WAVE
        && (suits_options || needs.blocks)
        && needs.allows_one_chunk()
        && !(needs.few_chunks || needs.one_wave || options.is_in_order);
    let size = start.clamp(FIRST_WAVE, LONGEST_WAVE);
    // The last wave takes what would be too little for one of its own.
    start..if in_waves && (len - start) / 2 >= size { start + size } else { len }
}

/// How one wave runs.
pub(crate) struct Plan<'a> {
    pub(crate) site: &'a Site,
    pub(crate) cuts: Cuts,
    pub(crate) schedule: Schedule,
    /// The threads, the caller included. With more than one there is a team.
    pub(crate) threads: usize,
    pub(crate) team: Option<Team>,
    /// The expected nanoseconds on one thread.
    pub(crate) estimate: Option<u64>,
    pub(crate) is_measured: bool,
    /// See [`Options::in_order`]. There is then one thread.
    pub(crate) is_in_order: bool,
    /// Whether a thread takes the last chunks of another's share, which keeps the two off each other's cache
    /// lines. A loop that may end early wants its first chunks done first.
    pub(crate) steals_from_end: bool,
}

impl<'a> Plan<'a> {
    /// The cuts of the first wave, if this thread runs it alone.
    #[inline(never)]
    pub(crate) fn cuts_alone(len: u64, site: &'a Site, options: &Options, needs: &Needs) -> Cuts {
        pool::serial(|| Self::new(0, len, site, options, needs).cuts)
    }

    /// Plans the wave that begins at `start`.
    #[inline(always)]
    pub(crate) fn new(start: u64, len: u64, site: &'a Site, options: &Options, needs: &Needs) -> Self {
        let wave = wave_from(start, len, options, needs);
        let wave_len = wave.end - wave.start;
        let has_blocks = needs.blocks && needs.exact_chunks.is_none();
        let grouping = has_blocks.then(|| Grouping::new(wave.start, wave_len, options.is_light));
        let min_batch = options.min_batch.unwrap_or(1);
        let room = grouping.map_or(divide(wave_len, min_batch), |grouping| grouping.most_chunks(min_batch));
        let limit = if needs.bounded_chunks { MAX_PARTS } else { u32::MAX as usize };
        let most_chunks = room.clamp(1, limit as u64) as usize;

        let estimate = site.estimate(wave_len);
        let is_long = estimate.is_none_or(|nanos| nanos >= LONG_NANOS);
        let is_automatic = options.min_batch.is_none();
        let is_audited = is_automatic && !is_long && site.audit.wants_a_call_alone();
        let stays_alone = is_audited || (is_automatic && site.is_short(wave_len)) || pool::is_serial();

        // Asking for the pool's size starts the global pool, so only a loop that depends on the answer asks.
        let most_threads = options.threads.min(most_chunks).min(needs.exact_chunks.unwrap_or(usize::MAX));
        let is_cut_by_pool = needs.repeatable_chunks && needs.exact_chunks.is_none();
        let needs_pool = most_threads > 1 && !options.is_in_order && (is_cut_by_pool || !stays_alone);
        let pool_size = if needs_pool { pool::size() } else { 1 };
        let allowed = pool_size.min(most_threads);
        let (threads, team) = if stays_alone {
            (1, None)
        } else {
            gather(allowed, pool_size, estimate.filter(|_| is_automatic))
        };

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
            None => chunks_for(threads, affordable_chunks(site, estimate, threads)),
        };
        // With one chunk each there is nothing to claim.
        let schedule = if threads == 1 || chunks == threads { Schedule::Even } else { schedule };
        let is_measured = pool::HAS_CLOCK && (is_long || is_audited || cutoff::is_due());
        Self {
            site,
            cuts: Cuts::new(wave, len, grouping, chunks),
            schedule,
            threads,
            team,
            estimate,
            is_measured,
            is_in_order: options.is_in_order,
            steals_from_end: !needs.may_exit,
        }
    }
}

/// How many chunks each thread may claim, at a small cost beside its share.
#[inline]
fn affordable_chunks(site: &Site, estimate: Option<u64>, threads: usize) -> usize {
    let share = estimate.map_or(u64::MAX, |nanos| divide(nanos, threads as u64));
    if share < 2 * CHUNK_NANOS && !site.is_uneven() {
        return 1;
    }
    let small = if site.is_uneven() { (share / SMALL_CHUNK_NANOS).min(SMALL_CHUNKS_A_THREAD) } else { 0 };
    (share / CHUNK_NANOS).max(small).clamp(1, MOST_CHUNKS_A_THREAD as u64) as usize
}

/// Chooses the number of threads. Without an estimate, the loop is offered to all that are allowed.
#[inline(always)]
fn gather(allowed: usize, pool_size: usize, estimate: Option<u64>) -> (usize, Option<Team>) {
    let threads = estimate.map_or(allowed, |nanos| cutoff::useful_threads(nanos, allowed));
    if threads == 1 || estimate.is_some_and(workers::is_crowded) {
        return (1, None);
    }
    match Team::take(pool_size) {
        Some(team) if team.is_awake() || estimate.is_none_or(workers::repays_waking) => (threads, Some(team)),
        Some(team) => {
            team.put_back();
            (1, None)
        }
        None => (1, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where the first waves end, and where the blocks of each begin.
    fn grouping(len: u64, options: Options) -> Vec<(u64, Vec<u64>)> {
        let needs = Needs { blocks: true, bounded_chunks: true, ..Needs::default() };
        let (site, mut waves, mut start) = (Site::new(), Vec::new(), 0);
        while start < len && waves.len() < 20 {
            let cuts = pool::serial(|| Plan::new(start, len, &site, &options, &needs)).cuts;
            let blocks = Cuts::new(start..cuts.end(), len, cuts.grouping(), cuts.blocks());
            start = cuts.end();
            waves.push((start, (0..blocks.chunks()).map(|block| blocks.chunk(block).start).collect()));
        }
        waves
    }

    #[test]
    fn options_do_not_regroup_a_float_sum_of_any_length() {
        for len in [LONGEST_WAVE, LONGEST_WAVE + 1, 5 * LONGEST_WAVE + 3, u64::MAX] {
            let expected = grouping(len, Options::DEFAULT);
            assert_eq!(expected.len() > 1, len > LONGEST_WAVE);
            for schedule in [Schedule::Auto, Schedule::Even, Schedule::Stride, Schedule::Dynamic] {
                for (min_batch, threads) in [(1, 1), (1, 5), (40_000, 2), (1 << 27, 3), (usize::MAX, 2)] {
                    let options = Options::DEFAULT.schedule(schedule).min_batch(min_batch).threads(threads);
                    assert!(grouping(len, options) == expected, "{len} iterations, {options:?}");
                }
            }
        }
    }
}
