//! The devices of `batch-loops`. Use them through that crate.
//!
//! The macros describe a body (`syntax`), with types that rustc infers (`inference`). On its first launch it
//! is lowered (`lower`) to a small program (`ir`). Each launch works out the ranges of that program's integers
//! (`ranges`), checks who owns each write (`ownership`) and picks a `variant`, which is printed (`emit`) and
//! compiled once, then queued (`dispatch`) on a `backend`.

#![deny(unsafe_code)]

mod array;
#[allow(missing_docs)]
mod backend;
mod cache;
#[allow(missing_docs)]
mod capture;
mod device;
mod dispatch;
#[allow(missing_docs)]
mod emit;
#[allow(missing_docs)]
mod grid;
mod halo;
mod handwritten;
mod host;
#[allow(missing_docs)]
mod inference;
mod ir;
#[allow(missing_docs)]
mod launch;
mod lower;
mod ownership;
mod plain;
mod ranges;
mod real;
#[allow(missing_docs)]
mod syntax;
mod transfer;
#[allow(missing_docs)]
mod types;
mod variant;

pub use array::Array;
pub use cache::Kernel;
pub use device::Device;
pub use plain::Plain;
pub use real::Real;

/// What expansions and this project's tests use.
#[doc(hidden)]
pub mod private {
    pub use std::boxed::Box;
    pub use std::vec;

    #[cfg(feature = "cuda")]
    pub use crate::backend::cuda::compile_to_ptx;
    pub use crate::backend::{Backend, Dispatch, Handle, Properties};
    pub use crate::capture::{Argument, Capture, Destination, Impossible};
    pub use crate::device::with_backend;
    pub use crate::emit::{Language, Source};
    pub use crate::grid::{Axis, Grid, Operand};
    pub use crate::handwritten::Handwritten;
    pub use crate::inference::*;
    pub use crate::launch::{Site, check_on_cpu, launch, on_cpu};
    pub use crate::plain::{ScalarType, zero};
    pub use crate::syntax::*;
    pub use crate::types::Type;
    pub use crate::{Device, Plain};
}
