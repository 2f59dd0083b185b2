//! A crate through which another reaches `batch`, without depending on it.

pub use batch as parallel;
