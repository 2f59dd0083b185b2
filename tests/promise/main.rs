//! Loops at the edge of what `batch!` accepts. Each gives the plain loop's result or panics, on every pool alike.

#![forbid(unsafe_code)]

mod broadcasts;
mod fixed_indices;
mod large_bodies;
mod macro_jumps;
mod reductions;
mod segments;
mod support;
mod user_arrays;
mod values;
