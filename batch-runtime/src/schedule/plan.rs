//! From a loop's length, cost and options to its chunks and threads.

use std::ops::Range;

use super::cutoff::{self, LONG_NANOS, Site};
use super::cuts::{Cuts, Grouping, MAX_PARTS, divide};
use super::nesting::is_deep;
use super::options::{Options, Schedule};
use super::workers;
use crate::profile::Alone;
use crate::reduce::toll::{Division, LOG_NANOS, Regrouping, Toll};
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
/// The least work that may repay allocating and joining partials, or sharing claims.
const LEAST_DEAR_NANOS: u64 = 4000;
/// Where the cuts are fixed and partials are small, each thread gets up to this many, for balance.
const FIXED_CHUNKS_A_THREAD: usize = 8;
/// While a copy for each element of a `state` costs no more than this in all, the pool has no bearing on the cuts.
const STATE_COPIES_NANOS: u64 = 400_000;

/// What a loop's arguments and reductions ask of its schedule.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// Its inner loops are too short to gain from wide vectors.
    pub(crate) has_short_rows: bool,
    /// `state`: exactly this many chunks.
    pub(crate) exact_chunks: Option<usize>,
    /// Something is kept for each chunk.
    pub(crate) bounded_chunks: bool,
    /// What its partials and claims cost.
    pub(crate) toll: Toll,
    /// What it is expected to take, where an argument sizes its tables by that.
    pub(crate) last_nanos: u64,
    /// Its body has loops.
    pub(crate) is_nested: bool,
    /// How many of its iterations run in lockstep, or zero.
    pub(crate) lanes: u8,
    /// It has scratch that each thread must make.
    pub(crate) has_locals: bool,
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
    pub(crate) fn allows_one_chunk(&self, len: u64, options: &Options) -> bool {
        self.exact_chunks.is_none() && self.most_fixed_runs(len, options).is_none_or(|runs| runs == 1)
    }

    /// Whether this call is too cheap to share.
    #[inline(always)]
    pub(crate) fn is_short(&self, site: &Site, len: u64) -> bool {
        site.is_short(len)
            || self.toll.is_dear && site.estimate(len).is_some_and(|nanos| nanos < LEAST_DEAR_NANOS)
    }

    /// If the result may depend on the cuts, the most runs that the loop may have.
    #[inline(always)]
    fn most_fixed_runs(&self, len: u64, options: &Options) -> Option<u64> {
        let affordable = || self.toll.affordable(len, !options.makes_calls && options.min_batch.is_none());
        match self.toll.regrouping {
            Regrouping::Unseen => None,
            Regrouping::Avoidable => Some(affordable()).filter(|&runs| runs > 1),
            Regrouping::Seen if options.min_batch.is_some() => Some(u64::MAX),
            Regrouping::Seen => Some(affordable()),
        }
    }

    /// Whether this call should, without a plan.
    #[inline(always)]
    pub(crate) fn runs_alone(&self, len: u64, site: &Site, options: &Options) -> bool {
        self.allows_one_chunk(len, options)
            && (options.min_batch.is_none() && self.is_short(site, len) || is_deep(len))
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
        && needs.exact_chunks.is_none()
        && needs.toll.regrouping == Regrouping::Unseen
        && !(needs.toll.is_large || needs.one_wave || options.is_in_order);
    let size = start.clamp(FIRST_WAVE, LONGEST_WAVE);
    // The last wave takes what would be too little for one of its own.
    start..if in_waves && (len - start) / 2 >= size { start + size } else { len }
}

/// How one wave runs.
pub(crate) struct Plan<'a> {
    pub(crate) site: &'a Site,
    pub(crate) cuts: Cuts,
    /// The runs of consecutive chunks that threads take, each with one partial. Only `state` makes them longer than
    /// one chunk.
    pub(crate) runs: usize,
    /// Whether the runs are the same on each call.
    pub(crate) is_fixed: bool,
    pub(crate) schedule: Schedule,
    /// The threads, the caller included. With more than one there is a team.
    pub(crate) threads: usize,
    pub(crate) team: Option<Team>,
    /// The expected nanoseconds on one thread.
    pub(crate) estimate: Option<u64>,
    pub(crate) is_measured: bool,
    /// Why a measured wave has one thread, if it has.
    pub(crate) if_alone: Alone,
    /// Whether the measurement must wait for the partials to be joined.
    pub(crate) is_dear: bool,
    /// Whether a thread takes the last chunks of another's share, which keeps the two off each other's cache
    /// lines. A loop that may end early wants its first chunks done first.
    pub(crate) steals_from_end: bool,
}

impl<'a> Plan<'a> {
    /// The cuts of the first wave, if this thread runs it alone.
    #[inline(never)]
    pub(crate) fn cuts_alone(len: u64, site: &'a Site, options: &Options, needs: &Needs) -> (Cuts, Division) {
        let plan = pool::serial(|| Self::new(0, len, site, options, needs));
        let division = Division { is_shared: plan.runs > 1, ..plan.division() };
        (plan.cuts, division)
    }

    /// What the reducers need to know of it.
    #[inline]
    pub(crate) fn division(&self) -> Division {
        let span = divide(self.cuts.len(), self.runs as u64);
        Division { is_shared: self.threads > 1, is_fixed: self.is_fixed, span }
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

        let (toll, is_automatic) = (&needs.toll, options.min_batch.is_none());
        let measured = site.estimate(wave_len);
        let estimate = measured.or_else(|| first_guess(wave_len, options, needs));
        let is_long = measured.is_none_or(|nanos| nanos >= LONG_NANOS);
        let is_audited = is_automatic && !is_long && site.audit.wants_a_call_alone();
        let is_tried =
            toll.is_dear && is_automatic && measured.is_some_and(|nanos| site.trial.wants_alone(nanos));
        let is_cheap = || {
            needs.is_short(site, wave_len)
                || measured.is_none() && estimate.is_some_and(|nanos| nanos < LONG_NANOS || toll.is_locked)
        };
        let stays_alone = is_audited || is_tried || (is_automatic && is_cheap()) || pool::is_serial();

        // Asking for the pool's size starts the global pool, so only a loop that depends on the answer asks.
        let most_fixed = needs.most_fixed_runs(wave_len, options);
        let most_runs = if options.is_in_order { 1 } else { needs.exact_chunks.unwrap_or(most_chunks) };
        let by_state = needs.exact_chunks.filter(|&states| {
            most_fixed.is_some() && toll.copy_nanos.saturating_mul(states as u64) <= STATE_COPIES_NANOS
        });
        let most_threads = options.threads.min(most_chunks).min(most_runs);
        let is_cut_by_pool = most_fixed.is_some() && by_state.is_none();
        let needs_pool = most_threads > 1 && most_fixed != Some(1) && (is_cut_by_pool || !stays_alone);
        let pool_size = if needs_pool { pool::size() } else { 1 };
        let allowed = pool_size.min(most_threads);

        let schedule = options.schedule;
        let runs_for = |threads: usize, each: usize| {
            let each = if threads == 1 || schedule == Schedule::Even { 1 } else { each };
            // A multiple of the threads keeps their shares even; with only a few to go round, use them all.
            (threads * each).min(most_runs)
        };
        let fixed_runs = most_fixed.and_then(|most| {
            let wanted = match by_state {
                Some(states) => states.min(most_runs),
                None => runs_for(allowed, fixed_chunks_a_thread(wave_len, allowed, options, needs)),
            };
            // A body that may be slow does better with logs on all threads than with copies on a few.
            let is_slow = options.makes_calls || !is_automatic;
            let prefers_logs = toll.regrouping == Regrouping::Avoidable && is_slow && most < wanted as u64;
            (!prefers_logs).then_some(most.min(wanted as u64) as usize)
        });
        let (threads, team) = match (estimate.filter(|_| is_automatic), fixed_runs) {
            _ if stays_alone => (1, None),
            (estimate, Some(runs)) => gather(allowed.min(runs), pool_size, estimate),
            (None, None) => gather(allowed, pool_size, None),
            (Some(nanos), None) => gather(allowed.min(repaid(toll, wave_len, nanos)), pool_size, Some(nanos)),
        };

        // Cuts that the user can see stay as they are.
        let has_free_cuts = is_automatic && fixed_runs.is_none() && needs.exact_chunks.is_none();
        let lanes = if has_free_cuts { u64::from(needs.lanes.max(1)) } else { 1 };
        let groups_a_thread =
            || divide(wave_len, lanes * threads as u64).clamp(1, MOST_CHUNKS_A_THREAD as u64) as usize;
        let runs = fixed_runs.unwrap_or_else(|| match needs.exact_chunks {
            _ if toll.is_large || threads == 1 => threads,
            Some(states) => states,
            None if schedule == Schedule::Stride => runs_for(threads, MOST_CHUNKS_A_THREAD),
            None if lanes == 1 => runs_for(threads, affordable_chunks(site, measured, threads)),
            None => runs_for(threads, affordable_chunks(site, measured, threads).min(groups_a_thread())),
        });
        // With one run each there is nothing to claim.
        let schedule = if threads == 1 || runs == threads { Schedule::Even } else { schedule };
        let is_measured = pool::HAS_CLOCK && (is_long || is_audited || is_tried || cutoff::is_due());
        let if_alone = match () {
            () if !is_measured || threads > 1 => Alone::Late,
            () if options.is_in_order => Alone::InOrder,
            () if pool::is_serial() => Alone::Serial,
            () if most_threads == 1 || needs_pool && pool_size == 1 => Alone::Limited,
            () if is_automatic && is_cheap() => Alone::Short,
            () if is_tried || fixed_runs == Some(1) => Alone::Copies,
            () if is_audited => Alone::Compared,
            () if estimate.is_some_and(|nanos| repaid(toll, wave_len, nanos) == 1) => Alone::Copies,
            () => Alone::Unavailable,
        };
        Self {
            site,
            if_alone,
            cuts: Cuts::new(wave, len, grouping, needs.exact_chunks.unwrap_or(runs)).in_groups_of(lanes),
            runs,
            is_fixed: fixed_runs.is_some(),
            schedule,
            threads,
            team,
            estimate,
            is_measured,
            is_dear: toll.is_dear,
            steals_from_end: !needs.may_exit,
        }
    }
}

/// What a loop that has not been measured is taken to cost. Offering it to every thread is harmless where that costs
/// only their time, but a body without loops or calls would not make up for copies or claims.
#[inline]
fn first_guess(len: u64, options: &Options, needs: &Needs) -> Option<u64> {
    let has_extras = needs.toll.is_dear || needs.toll.regrouping != Regrouping::Unseen || needs.has_locals;
    (has_extras && !options.makes_calls).then(|| len.saturating_mul(2))
}

/// The threads whose logs or copies this much work repays, where timing may decide.
#[inline]
fn repaid(toll: &Toll, len: u64, nanos: u64) -> usize {
    let updates = len.saturating_mul(u64::from(toll.updates) * if toll.is_open { 4 } else { 1 });
    if toll.copy_nanos == 0 || toll.updates != 0 && nanos / (2 * LOG_NANOS) >= updates {
        return usize::MAX;
    }
    match toll.regrouping {
        // Copies are joined in turn, so `t` threads take `nanos / t + (t - 1) * copy_nanos`.
        Regrouping::Unseen => (nanos / toll.copy_nanos).isqrt().clamp(1, MAX_PARTS as u64) as usize,
        _ => 1,
    }
}

/// How many chunks each thread gets where the cuts are fixed, and so are made even if one thread runs them all.
#[inline]
fn fixed_chunks_a_thread(len: u64, threads: usize, options: &Options, needs: &Needs) -> usize {
    let asks_for_several = matches!(options.schedule, Schedule::Stride | Schedule::Dynamic);
    match needs.toll.is_large {
        true if needs.toll.updates != 0 || !asks_for_several => 1,
        false if !asks_for_several && !needs.is_nested && options.min_batch.is_none() => {
            (divide(len, threads as u64) / 64).clamp(1, FIXED_CHUNKS_A_THREAD as u64) as usize
        }
        _ => FIXED_CHUNKS_A_THREAD,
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
