//! The scheduling options of a loop.

/// Which thread runs which chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// Even shares; a thread that finishes takes over chunks that another has not started.
    Auto,
    /// One fixed contiguous share for each thread.
    Even,
    /// Chunks dealt out in turn.
    Stride,
    /// Chunks taken on demand, in order.
    Dynamic,
}

/// `min_batch`, `threads` and `schedule`, and what the macro knows of the body's cost.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub(crate) min_batch: Option<u64>,
    pub(crate) threads: usize,
    pub(crate) schedule: Schedule,
    pub(crate) is_light: bool,
    pub(crate) makes_calls: bool,
    pub(crate) is_in_order: bool,
}

impl Options {
    /// What a loop without options gets.
    pub const DEFAULT: Self = Self {
        min_batch: None,
        threads: usize::MAX,
        schedule: Schedule::Auto,
        is_light: false,
        makes_calls: false,
        is_in_order: false,
    };

    /// Sets `min_batch`.
    #[inline]
    #[track_caller]
    #[must_use]
    pub fn min_batch(self, iterations: usize) -> Self {
        assert!(
            iterations != 0,
            "`min_batch` is 0; give at least 1, or leave it out for the automatic cut-off"
        );
        Self { min_batch: Some(iterations as u64), ..self }
    }

    /// Sets `threads`.
    #[inline]
    #[track_caller]
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        assert!(threads != 0, "`threads` is 0; give at least 1, which is the calling thread");
        Self { threads, ..self }
    }

    /// Says that the body is nothing but arithmetic, so that a float reduction may use long blocks.
    #[inline]
    #[must_use]
    pub fn light(self) -> Self {
        Self { is_light: true, ..self }
    }

    /// Says that the body may call a function that is not inlined, such as `exp`.
    #[inline]
    #[must_use]
    pub fn calling(self) -> Self {
        Self { makes_calls: true, ..self }
    }

    /// If `is_needed`, runs the loop on the calling thread, each chunk going on from the partials of the one before.
    #[inline]
    #[must_use]
    pub fn in_order(self, is_needed: bool) -> Self {
        Self { is_in_order: self.is_in_order || is_needed, ..self }
    }

    /// Sets `schedule`.
    #[inline]
    #[must_use]
    pub fn schedule(self, schedule: Schedule) -> Self {
        Self { schedule, ..self }
    }
}
