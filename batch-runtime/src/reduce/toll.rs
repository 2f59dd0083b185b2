//! What splitting a loop costs beyond the hand-off, as far as its types, sizes and text tell.
//!
//! Nothing here depends on timing, since it may fix the cuts, and with them the bits of a result.

/// What a partial on the heap costs, however small it is.
const ALLOCATION_NANOS: u64 = 300;
/// Up to this size a copy stays in cache, and the allocator hands out pages that are in memory already.
const CACHED_BYTES: u64 = 128 << 10;
/// Logging one update, and replaying it.
pub(crate) const LOG_NANOS: u64 = 6;
/// What it costs to plan a loop and run it in chunks.
const PLAN_NANOS: u64 = 700;

/// The nanoseconds to fill and join a copy of this many bytes.
#[inline(always)]
pub(crate) fn copy_nanos(bytes: usize) -> u64 {
    let bytes = bytes as u64;
    ALLOCATION_NANOS + if bytes <= CACHED_BYTES { bytes / 8 } else { bytes / 8 * 3 }
}

/// Whether the cuts show in the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Regrouping {
    #[default]
    Unseen,
    /// They do if chunks get copies. With logs the result is the plain loop's.
    Avoidable,
    Seen,
}

/// The sum over a loop's reductions and arguments.
#[derive(Clone, Copy, Debug, Default)]
pub struct Toll {
    /// For each further partial.
    pub(crate) copy_nanos: u64,
    /// The updates in the text of an iteration, which a chunk may log in place of making a copy.
    pub(crate) updates: u32,
    pub(crate) regrouping: Regrouping,
    /// Whether a partial is too large to make several for each thread.
    pub(crate) is_large: bool,
    /// Whether the text sets no bound on what an iteration puts into a partial, or on its size.
    pub(crate) is_open: bool,
    /// Whether sharing may cost more than it gains at any length, which only a trial shows.
    pub(crate) is_dear: bool,
    /// Whether each access costs several times as much once threads share the loop.
    pub(crate) is_locked: bool,
}

impl Toll {
    #[inline(always)]
    pub(crate) fn regroup(&mut self, regrouping: Regrouping) {
        self.regrouping = self.regrouping.max(regrouping);
    }

    /// The most partials that `len` iterations pay for, even on one thread. `is_plain` says that the body has
    /// neither loops nor calls.
    #[inline(always)]
    pub(crate) fn affordable(&self, len: u64, is_plain: bool) -> u64 {
        let nanos = match self.regrouping {
            Regrouping::Seen if self.is_open && !is_plain => return u64::MAX,
            Regrouping::Seen if !is_plain => len.saturating_mul(4),
            _ => len.saturating_mul(self.updates.max(1).into()),
        };
        let each = self.copy_nanos.saturating_add(PLAN_NANOS);
        if nanos / 2 < each {
            return 1;
        }
        let copies = nanos / each;
        // A body that makes calls is likely to take longer than we dare to assume for the first cut.
        if is_plain { 1 + (copies / 2).min(copies.isqrt()) } else { copies.saturating_mul(2) }
    }
}

/// How a loop is cut, as a reducer needs to know it.
#[derive(Clone, Copy)]
pub struct Division {
    /// Whether a partial may have to start while another thread has the first.
    pub(crate) is_shared: bool,
    /// Whether the cuts are the same on each call.
    pub(crate) is_fixed: bool,
    /// About how many iterations a partial covers, or zero if that is unknown.
    pub(crate) span: u64,
}

impl Division {
    /// One partial for all. An iterator's waves start from this too: where their cuts show, they are fixed.
    pub(crate) const NONE: Self = Self { is_shared: false, is_fixed: true, span: 0 };
}
