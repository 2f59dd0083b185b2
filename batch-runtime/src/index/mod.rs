//! Indices as numbers: how far they reach, and whether those of two iterations meet.
//!
//! There is no `unsafe` here, but memory safety rests on these answers. A wrong "apart" lets two threads, of the CPU
//! or of a GPU, race on one element; a wrong "in bounds" removes a check that was needed. So every doubt must end in
//! "may meet" or "unknown", and no sum may overflow. `tests` compares the answers with enumeration.

pub mod access;
pub mod affine;
pub mod apart;
pub mod bounds;
pub mod digits;
pub mod expression;
pub mod extent;
pub mod footprint;
pub mod int;
pub mod interval;
pub mod listed;
mod sum;
#[cfg(test)]
mod tests;
pub mod ticks;

/// Whether `len` elements from `start` are within `0..room`.
#[inline(always)]
pub(crate) fn fits(start: u64, len: u64, room: u64) -> bool {
    start <= room && len <= room - start
}
