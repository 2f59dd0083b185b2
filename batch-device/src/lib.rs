//! The devices of `batch-loops`. Use them through that crate.
//!
//! The macros describe a body (`syntax`), with types that rustc infers (`inference`). On its first launch it
//! is lowered (`lower`) to a small program (`ir`). A launch's `plan` works out the ranges of that program's integers
//! (`ranges`), checks who owns each write (`ownership`) and picks a `variant`, which is printed (`emit`) and
//! compiled once, then queued (`dispatch`) on a `backend`. The tests also run programs in an `interpreter`.
//!
//! Those stages need the feature `lowering`, which `gpu` and `cuda` turn on. Without it the only device is the CPU,
//! which runs the ordinary expansion, and descriptions are type-checked but never read.

#![deny(unsafe_code)]
#![cfg_attr(not(feature = "lowering"), allow(dead_code, reason = "only lowering reads a description"))]

mod array;
#[allow(missing_docs)]
mod backend;
#[allow(unsafe_code, reason = "takes numbers for their bytes")]
mod bytes;
#[allow(missing_docs)]
mod capture;
mod choice;
#[allow(missing_docs)]
mod companions;
mod device;
#[allow(missing_docs)]
mod grid;
mod halo;
mod handwritten;
mod host;
#[allow(missing_docs)]
mod inference;
mod kernel;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod math;
#[cfg(feature = "ndarray")]
mod nd;
#[allow(missing_docs)]
mod operators;
#[allow(missing_docs)]
mod parts;
mod plain;
mod real;
mod reduction;
#[allow(missing_docs)]
mod route;
#[allow(missing_docs)]
mod site;
#[allow(missing_docs)]
mod syntax;
mod transfer;
#[allow(missing_docs)]
mod types;

#[cfg(feature = "lowering")]
mod cache;
#[cfg(feature = "lowering")]
mod dispatch;
#[cfg(feature = "lowering")]
mod emit;
#[cfg(feature = "lowering")]
mod extras;
#[cfg(feature = "lowering")]
mod interpreter;
#[cfg(feature = "lowering")]
mod ir;
#[cfg(feature = "lowering")]
mod launch;
#[cfg(feature = "lowering")]
mod lower;
#[cfg(feature = "lowering")]
mod ownership;
#[cfg(feature = "lowering")]
mod plan;
#[cfg(feature = "lowering")]
mod ranges;
#[cfg(feature = "lowering")]
mod relevance;
#[cfg(feature = "lowering")]
mod spares;
#[cfg(feature = "lowering")]
mod variant;

#[cfg(not(feature = "lowering"))]
#[path = "no_launch.rs"]
mod launch;

pub use array::Array;
pub use device::Device;
pub use kernel::Kernel;
pub use plain::Plain;
pub use real::Real;

/// What expansions and this project's tests use.
#[doc(hidden)]
pub mod private {
    pub use std::boxed::Box;
    pub use std::vec;

    #[cfg(feature = "cuda")]
    pub use crate::backend::nvrtc::Nvrtc;
    pub use crate::backend::{Backend, Dispatch, Handle, Language, Properties, REDUCTION_GROUPS, Source};
    pub use crate::capture::{Argument, Capture, Companion, Destination, Impossible};
    pub use crate::companions::*;
    pub use crate::device::with_backend;
    pub use crate::grid::{Axis, Grid, Operand};
    pub use crate::halo::DomainCompanions;
    pub use crate::handwritten::Handwritten;
    pub use crate::inference::*;
    #[cfg(feature = "lowering")]
    pub use crate::interpreter::interpreter;
    pub use crate::launch::launch;
    pub use crate::operators::*;
    pub use crate::parts::*;
    pub use crate::plain::{ScalarType, zero};
    pub use crate::route::*;
    pub use crate::site::{Site, check_on_cpu, on_cpu};
    pub use crate::syntax::*;
    pub use crate::types::Type;
    pub use crate::{Device, Plain};

    /// The traits whose methods a description calls.
    pub mod prelude {
        pub use super::{
            ArrayCompanions as _, Companion as _, Destination as _, DomainCompanions as _, LentCapture as _,
            LentCollection as _, LentPointer as _, LentStruct as _, LentText as _, LentValue as _,
            MarkedOperator as _, OptionCompanions as _, PrimitiveCompanions as _, PrimitiveOperator as _,
            ProbeFallback as _, RouteFallback as _, StructuralOperator as _, UnmarkedLeft as _,
            UnmarkedRight as _,
        };
    }
}
