//! Run an ordinary `for` loop on every core.

pub use batch_runtime::{Error, ErrorKind};
