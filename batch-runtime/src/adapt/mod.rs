//! How the types of other crates, and a user's own, enter a loop: a file for each.

#[cfg(feature = "ndarray")]
mod ndarray;
mod owned;
mod range;
mod slice;
mod source;
