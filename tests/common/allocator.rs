//! The path by which `tests/halo` includes the allocator.

pub use test_support::Watched;
