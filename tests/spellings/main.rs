//! Everyday ways to write a loop, and the remedies that errors give for those that are refused.

// The plain copies are the loops that people write.
#![allow(clippy::manual_memcpy)]

mod bails;
mod bounds;
mod data_indices;
mod lints;
mod pointers;
mod references;
mod remedies;
