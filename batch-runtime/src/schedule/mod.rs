//! Deciding how a loop is cut, how many threads it gets, and who runs which chunk.

mod audit;
pub mod cutoff;
pub mod cuts;
pub mod job;
pub mod options;
pub mod plan;
mod workers;
