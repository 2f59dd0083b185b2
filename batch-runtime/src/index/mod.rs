//! Indices as numbers: how far they reach, and whether those of two iterations meet.
//!
//! There is no `unsafe` here, but the views rest on these answers: a wrong "in bounds" or "apart" is a data race.

pub mod accesses;
pub mod apart;
pub mod bounds;
pub mod expression;
pub mod footprint;
pub mod interval;
mod sum;

/// Whether `len` elements from `start` are within `0..room`.
#[inline(always)]
pub(crate) fn fits(start: u64, len: u64, room: u64) -> bool {
    start <= room && len <= room - start
}
