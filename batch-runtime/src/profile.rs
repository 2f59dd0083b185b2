//! `BATCH_PROFILE=1`: a table of what each loop has cost, and why it stayed on one thread.
//!
//! The cut-off times some calls anyway. With a profile it times them all, so without one the hot paths hold no test.

#[allow(unsafe_code)]
#[path = "raw/at_exit.rs"]
mod at_exit;

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::Write;
use std::panic::Location;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Duration;

use self::at_exit::at_exit;

/// What the macro knows of a loop.
#[derive(Clone, Copy)]
pub struct Label {
    place: Option<&'static Location<'static>>,
    lanes: &'static str,
}

impl Label {
    /// That of kernels which no macro has made.
    pub(crate) const NONE: Self = Self { place: None, lanes: "" };

    /// That of a loop at the caller's place, with a remark on its lanes.
    #[track_caller]
    pub const fn here(lanes: &'static str) -> Self {
        Self { place: Some(Location::caller()), lanes }
    }
}

/// Why a call ran on one thread.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Alone {
    Short,
    Deep,
    Serial,
    InOrder,
    Limited,
    Compared,
    Copies,
    Unavailable,
    Late,
    Plain,
}

impl Alone {
    fn describe(self) -> &'static str {
        match self {
            Self::Short => "too little work to share",
            Self::Deep => "deep inside other parallel loops",
            Self::Serial => "`batch::serial` or BATCH_SERIAL",
            Self::InOrder => "it must run in order",
            Self::Limited => "its length, `min_batch`, `threads` or the pool allows one thread",
            Self::Compared => "timed alone, to compare",
            Self::Copies => "copies or claims would cost more than they gain",
            Self::Unavailable => "the workers were asleep or busy",
            Self::Late => "no worker came in time",
            Self::Plain => "no faster in waves",
        }
    }
}

#[derive(Default)]
struct LoopCosts {
    calls: u64,
    time: Duration,
    /// The part of that which waves have spent outside their parallel parts.
    in_order: Duration,
    most_threads: usize,
    alone: BTreeMap<Alone, u64>,
    vectors: BTreeMap<&'static str, u64>,
    lanes: &'static str,
}

type Ledger = BTreeMap<Option<&'static Location<'static>>, LoopCosts>;

static LEDGER: Mutex<Ledger> = Mutex::new(BTreeMap::new());

#[inline]
pub(crate) fn is_on() -> bool {
    static IS_ON: LazyLock<bool> = LazyLock::new(|| {
        let is_set = is_set("BATCH_PROFILE");
        if is_set {
            at_exit(print);
        }
        is_set
    });
    *IS_ON
}

/// Whether a switch in the environment is on.
pub(crate) fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0")
}

#[cold]
fn update(label: Label, change: impl FnOnce(&mut LoopCosts)) {
    let mut rows = LEDGER.lock().unwrap_or_else(PoisonError::into_inner);
    let row = rows.entry(label.place).or_default();
    row.lanes = row.lanes.max(label.lanes);
    change(row);
}

/// Counts a call, on some threads or alone.
pub(crate) fn note_call(label: Label, nanos: u64, threads: Result<usize, Alone>) {
    update(label, |row| {
        row.calls += 1;
        row.time += Duration::from_nanos(nanos);
        row.most_threads = row.most_threads.max(threads.unwrap_or(1));
        if let Err(why) = threads {
            *row.alone.entry(why).or_default() += 1;
        }
    });
}

/// Counts what a wave has spent before and after its parallel part.
pub(crate) fn note_in_order(label: Label, time: Duration) {
    update(label, |row| {
        row.time += time;
        row.in_order += time;
    });
}

/// Counts the version of the kernel that a call runs.
pub(crate) fn note_vectors(label: Label, vectors: &'static str) {
    update(label, |row| *row.vectors.entry(vectors).or_default() += 1);
}

extern "C" fn print() {
    let rows = LEDGER.lock().unwrap_or_else(PoisonError::into_inner);
    // A panic here would abort, and there is nobody left to tell.
    _ = write!(std::io::stderr(), "{}", Report(&rows));
}

struct Report<'a>(&'a Ledger);

impl Display for Report<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |place: Option<&Location<'_>>| {
            place
                .map_or_else(|| "batch::run".to_owned(), |place| format!("{}:{}", place.file(), place.line()))
        };
        let mut rows = Vec::from_iter(self.0.iter().map(|(&place, row)| (name(place), row)));
        rows.sort_by_key(|(_, row)| std::cmp::Reverse(row.time));
        let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        writeln!(out, "{:width$} {:>9} {:>10} {:>7}", "loop", "calls", "time", "threads")?;
        for (name, LoopCosts { calls, time, in_order, most_threads, alone, vectors, lanes }) in rows {
            writeln!(out, "{name:width$} {calls:>9} {:>10} {most_threads:>7}", format!("{time:.1?}"))?;
            if !in_order.is_zero() {
                writeln!(out, "    {in_order:.1?} on one thread: taking items, and `ordered` statements")?;
            }
            alone.iter().try_for_each(|(why, calls)| {
                writeln!(out, "    {calls} on one thread: {}", why.describe())
            })?;
            vectors.iter().try_for_each(|(vectors, calls)| writeln!(out, "    {calls} with {vectors}"))?;
            if !lanes.is_empty() {
                writeln!(out, "    {lanes}")?;
            }
        }
        Ok(())
    }
}
