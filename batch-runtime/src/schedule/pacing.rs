//! Whether a loop that takes its items in order runs them as they come or in waves, and how many at a time.
//!
//! Waves cost a buffer, and gain only on the part of the body that is shared. No model knows either, so a site runs
//! in one way for a while, tries the other briefly, and keeps the faster.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::options::Options;
use crate::profile::{self, Alone, Label};
use crate::team::pool;

/// A wave this long hides its start and its join.
const WAVE_NANOS: u64 = 1_000_000;
/// What a wave may hold: items, their bytes, and the records of inner loops.
const MOST_ITEMS: u64 = 1 << 14;
const MOST_BYTES: u64 = 1 << 20;
const MOST_RECORDS: u64 = 1 << 16;
/// A thread's items in the first wave, and in a later one of slow items, which may be uneven.
const FIRST_ITEMS: u64 = 2;
const FEWEST_ITEMS: u64 = 16;
/// The first and least wave where sizes may not depend on the pool.
const FIRST_STEADY: u64 = 64;
const GROWTH: u64 = 8;

/// The items of a plain turn, which ends in a look at the clock.
const LONGEST_TURN: u64 = 1 << 15;
/// The first turn at a cheap site is a cheap call's worth of items, and is timed in only one of so many calls.
const CALLS_A_TIMING: u32 = 31;
const CLOCK_NANOS: u64 = 40;

/// How long the faster way runs, and each of the two if it is the slower.
const LEAD_NANOS: u64 = 50_000_000;
const WAVE_TRIAL_NANOS: u64 = 2_000_000;
const PLAIN_TRIAL_NANOS: u64 = 200_000;
/// Waves cannot gain on an item or a call that is cheaper than this.
const CHEAP_ITEM_NANOS: u64 = 25;
const CHEAP_CALL_NANOS: u64 = 2000;
/// They cannot lose if each item and record takes this long.
const DEAR_ITEM_NANOS: u64 = 5000;
/// Costs are kept in 1/1024 ns.
const FRACTION_BITS: u32 = 10;

/// What one such loop in the source has cost. Its numbers only steer, so callers may overwrite each other's.
pub struct Pacing {
    is_plain: AtomicBool,
    /// The items of an untimed turn, or zero unless the site is cheap.
    untimed: AtomicU64,
    /// How long the current phase lasts, and its sums so far.
    length: AtomicU64,
    nanos: AtomicU64,
    turns: AtomicU64,
    items: AtomicU64,
    records: AtomicU64,
    /// The cost of an item in the last phase, and in the last one that ran in the other way.
    cost: AtomicU64,
    rival: AtomicU64,
    label: Label,
}

impl Pacing {
    /// A site that has not been measured.
    pub const fn new(label: Label) -> Self {
        Self {
            label,
            is_plain: AtomicBool::new(false),
            untimed: AtomicU64::new(0),
            length: AtomicU64::new(0),
            nanos: AtomicU64::new(0),
            turns: AtomicU64::new(0),
            items: AtomicU64::new(0),
            records: AtomicU64::new(0),
            cost: AtomicU64::new(u64::MAX),
            rival: AtomicU64::new(u64::MAX),
        }
    }

    fn record(&self, nanos: u64, items: u64, records: u64) {
        let add = |sum: &AtomicU64, more: u64| {
            let total = sum.load(Relaxed).saturating_add(more);
            sum.store(total, Relaxed);
            total
        };
        let (nanos, turns) = (add(&self.nanos, nanos), add(&self.turns, 1));
        let (items, records) = (add(&self.items, items), add(&self.records, records));
        if nanos < self.length.load(Relaxed) {
            return;
        }
        [&self.nanos, &self.turns, &self.items, &self.records].iter().for_each(|sum| sum.store(0, Relaxed));
        let (cost, is_plain) =
            (nanos.saturating_mul(1 << FRACTION_BITS) / items, self.is_plain.load(Relaxed));
        let is_settled = match is_plain {
            true => nanos / items < CHEAP_ITEM_NANOS || nanos / turns < CHEAP_CALL_NANOS,
            false => {
                nanos / items.saturating_add(records) >= DEAR_ITEM_NANOS && nanos / turns >= PLAIN_TRIAL_NANOS
            }
        };
        self.cost.store(cost.max(1), Relaxed);
        let untimed = ((CHEAP_CALL_NANOS << FRACTION_BITS) / cost.max(1)).clamp(1, LONGEST_TURN);
        self.untimed.store(if is_plain && is_settled && !profile::is_on() { untimed } else { 0 }, Relaxed);
        let trial = if is_plain && !is_settled { WAVE_TRIAL_NANOS } else { PLAIN_TRIAL_NANOS };
        let has_lost = !is_settled && self.rival.swap(cost, Relaxed) < cost;
        self.length.store(if has_lost { LEAD_NANOS } else { trial }, Relaxed);
        self.is_plain.store(is_plain == is_settled, Relaxed);
    }
}

/// What a loop allows.
#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    /// Its result is the same in either way.
    Free,
    /// The waves show in its result, so they depend neither on timing nor on the pool.
    Steady,
    /// It may not run ahead.
    Plain,
}

/// The next stretch of a loop, with its most items.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Turn {
    Plain(u64),
    Wave(u64),
}

/// The turns of one call.
pub(crate) struct Pacer {
    site: &'static Pacing,
    options: Options,
    manner: Manner,
    if_plain: Alone,
    /// The items of the last wave, or those that the next may have.
    wave: u64,
    is_in_wave: bool,
    is_first: bool,
    started: Option<Instant>,
    /// For the profile, the time of the current wave's parallel part.
    parallel: Duration,
}

/// The threads that a loop may use, or that it would outside `batch::serial`.
pub(crate) fn threads_for(options: &Options) -> usize {
    if options.threads == 1 { 1 } else { pool::size().min(options.threads) }
}

impl Pacer {
    #[inline(always)]
    pub(crate) fn new(site: &'static Pacing, options: Options, manner: Manner) -> Self {
        let if_plain = if manner == Manner::Plain { Alone::InOrder } else { Alone::Plain };
        Self {
            site,
            options,
            manner,
            if_plain,
            wave: 0,
            is_in_wave: false,
            is_first: true,
            started: None,
            parallel: Duration::ZERO,
        }
    }

    #[inline(always)]
    pub(crate) fn next(&mut self) -> Turn {
        thread_local!(static CALLS: Cell<u32> = const { Cell::new(0) });
        let untimed = self.site.untimed.load(Relaxed);
        if std::mem::take(&mut self.is_first)
            && untimed != 0
            && self.manner == Manner::Free
            && self.options.min_batch.is_none()
        {
            // The number is prime, so that sites which are called in turn all get theirs.
            CALLS.set((CALLS.get() + 1) % CALLS_A_TIMING);
            if CALLS.get() != 0 {
                return Turn::Plain(untimed);
            }
        }
        let turn = self.choose();
        self.is_in_wave = matches!(turn, Turn::Wave(_));
        self.started = (self.manner == Manner::Free || profile::is_on()).then(Instant::now);
        turn
    }

    fn choose(&mut self) -> Turn {
        if self.manner == Manner::Free && (pool::is_serial() || threads_for(&self.options) == 1) {
            self.if_plain = if pool::is_serial() { Alone::Serial } else { Alone::Limited };
            self.manner = Manner::Plain;
        }
        match self.manner {
            Manner::Plain => Turn::Plain(LONGEST_TURN),
            Manner::Free if self.options.min_batch.is_none() && self.site.is_plain.load(Relaxed) => {
                let items = (PLAIN_TRIAL_NANOS << FRACTION_BITS) / self.site.cost.load(Relaxed);
                Turn::Plain(items.clamp(1, LONGEST_TURN))
            }
            Manner::Free => {
                let each = FIRST_ITEMS.max(self.options.min_batch.unwrap_or(1));
                self.wave = self.wave.max(each.saturating_mul(threads_for(&self.options) as u64));
                Turn::Wave(self.wave)
            }
            Manner::Steady => {
                self.wave = self.wave.max(FIRST_STEADY);
                Turn::Wave(self.wave)
            }
        }
    }

    /// Runs the parallel part of a wave, which the profile counts as a call.
    #[inline(always)]
    pub(crate) fn in_parallel<R>(&mut self, part: impl FnOnce() -> R) -> R {
        let (started, result) = (profile::is_on().then(Instant::now), part());
        self.parallel = started.map_or(Duration::ZERO, |started| started.elapsed());
        result
    }

    /// Ends a turn. A wave has kept `bytes` for each of its items, and some further records.
    #[inline(always)]
    pub(crate) fn end(&mut self, items: u64, bytes: usize, records: u64) {
        if items != 0 && (self.is_in_wave || self.started.is_some()) {
            self.learn(items, bytes as u64, records);
        }
    }

    fn learn(&mut self, items: u64, bytes: u64, records: u64) {
        let nanos =
            self.started.map(|started| (started.elapsed().as_nanos() as u64).saturating_sub(CLOCK_NANOS));
        match nanos.filter(|_| profile::is_on()) {
            Some(nanos) if self.is_in_wave => profile::note_in_order(
                self.site.label,
                Duration::from_nanos(nanos).saturating_sub(self.parallel),
            ),
            Some(nanos) => profile::note_call(self.site.label, nanos, Err(self.if_plain)),
            None => {}
        }
        // What only the profile has timed must not move the waves.
        let nanos = nanos.filter(|_| self.manner == Manner::Free);
        if let Some(nanos) = nanos.filter(|_| self.options.min_batch.is_none()) {
            self.site.record(nanos, items, records);
        }
        if self.is_in_wave {
            let scaled = |wanted: u64, had: u64| items.saturating_mul(wanted) / had.max(1);
            let by_time = nanos.map_or(u64::MAX, |nanos| {
                scaled(WAVE_NANOS, nanos).max(FEWEST_ITEMS * threads_for(&self.options) as u64)
            });
            let by_memory = MOST_ITEMS.min(MOST_BYTES / bytes.max(1)).min(scaled(MOST_RECORDS, records));
            self.wave = by_time.min(by_memory).min(items.saturating_mul(GROWTH));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of a simulated second that a site spends in waves, given the nanoseconds of an item in each way.
    fn share_in_waves(site: &Pacing, plain: u64, in_waves: u64) -> f64 {
        let mut spent = [0, 0];
        while spent[0] + spent[1] < 1_000_000_000 {
            let is_plain = site.is_plain.load(Relaxed);
            let cost = if is_plain { plain } else { in_waves };
            let items = (if is_plain { PLAIN_TRIAL_NANOS } else { WAVE_NANOS } / cost).max(1);
            site.record(items * cost, items, 0);
            spent[usize::from(is_plain)] += items * cost;
        }
        spent[0] as f64 / (spent[0] + spent[1]) as f64
    }

    #[test]
    #[cfg_attr(miri, ignore = "it is long, and has no unsafe code")]
    fn a_site_keeps_the_faster_way_and_follows_a_change() {
        let site = Pacing::new(Label::NONE);
        for (plain, in_waves) in [(1, 5), (2000, 1100), (100, 150), (1_000_000, 500_000), (3, 4)] {
            let share = share_in_waves(&site, plain, in_waves);
            assert!(if plain < in_waves { share < 0.1 } else { share > 0.9 }, "{plain}, {in_waves}: {share}");
        }
        assert_eq!(share_in_waves(&site, 3, 4), 0.0);
    }

    #[test]
    fn steady_waves_grow_up_to_what_they_may_hold() {
        static SITE: Pacing = Pacing::new(Label::NONE);
        let sizes = |bytes: usize, records_each: u64| {
            let mut pacer = Pacer::new(&SITE, Options::DEFAULT, Manner::Steady);
            [(); 5].map(|()| {
                let Turn::Wave(items) = pacer.next() else { panic!("a steady loop has only waves") };
                pacer.end(items, bytes, items * records_each);
                items
            })
        };
        assert_eq!(sizes(8, 0), [64, 512, 4096, 16384, 16384]);
        assert_eq!(sizes(1024, 0), [64, 512, 1024, 1024, 1024]);
        assert_eq!(sizes(8, 256), [64, 256, 256, 256, 256]);
    }
}
