//! Deciding how a loop is cut and how many threads it gets. `raw::job` carries the plan out.

mod audit;
pub mod cutoff;
pub mod cuts;
pub mod earliest;
pub mod nesting;
pub mod options;
pub mod pacing;
pub mod plan;
pub mod trial;
pub mod workers;
