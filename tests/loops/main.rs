//! What `batch!` does with each kind of loop.

// Expansions must hold no `unsafe`, and raise no warning in the user's code.
#![deny(unsafe_code)]

mod accumulate;
mod apart;
mod attribute;
mod axes;
mod blocks;
mod captures;
mod conflicts;
mod cuts;
mod drops;
mod elements;
mod exits;
mod explain;
mod failures;
mod fast_math;
mod fixed_indices;
mod grids;
mod headers;
mod large_bodies;
mod lockstep;
#[cfg(feature = "ndarray")]
mod ndarrays;
mod options;
mod ordered;
mod own_names;
mod partials;
mod reductions;
mod replay;
mod reproducible;
mod resources;
mod scatter;
mod segments;
mod short;
mod spellings;
mod syntax;
mod term_order;
mod threads;
mod unowned_reads;
mod user_types;
