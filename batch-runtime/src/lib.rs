//! The runtime of `batch-loops`. Use it through that crate.

mod error;

pub use error::{Error, ErrorKind};
