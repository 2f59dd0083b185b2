//! The procedural macros of `batch-loops`. Use them through that crate.
