//! What the macro's lockstep code is written with: variables that have a value in each lane, masks, and the
//! questions by which types confirm that it is plain arithmetic.
//!
//! That code only computes. Its results go to the rest of each iteration, which runs singly and in order. So a group
//! may overlap the next, and one that declines or panics is simply run as it was written.

pub mod lanes;
pub mod mask;
pub mod plain;

/// Without optimisation lanes only cost time. The feature is for the project's own tests.
pub const IS_ON: bool = cfg!(any(not(debug_assertions), feature = "count-lockstep"));

#[cfg(all(feature = "count-lockstep", debug_assertions))]
mod count {
    use std::cell::Cell;

    thread_local!(static GROUPS: Cell<u64> = const { Cell::new(0) });

    pub(crate) fn count_group() {
        GROUPS.set(GROUPS.get() + 1);
    }

    /// How many groups this thread has run in lockstep, in builds that count them.
    pub fn lockstep_groups() -> Option<u64> {
        Some(GROUPS.get())
    }
}

#[cfg(not(all(feature = "count-lockstep", debug_assertions)))]
mod count {
    #[inline(always)]
    pub(crate) fn count_group() {}

    /// How many groups this thread has run in lockstep, in builds that count them.
    pub fn lockstep_groups() -> Option<u64> {
        None
    }
}

pub(crate) use count::count_group;
pub use count::lockstep_groups;

/// How many of the next `width` iterations to finish, out of `left`. The odd ones go first, so that every lane is an
/// iteration that is yet to run.
#[inline(always)]
pub(crate) fn to_finish(left: u64, width: usize) -> Option<usize> {
    (IS_ON && left >= width as u64).then(|| ((left - 1) % width as u64) as usize + 1)
}
