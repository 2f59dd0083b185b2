//! How loops are given to threads. Nothing here asserts a time.

mod backtraces;
mod cutoff;
mod memory;
mod neighbours;
mod pool_sizes;
mod profile;
