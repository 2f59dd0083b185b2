//! Device loops against plain ones.
//!
//! Every test runs on the CPU device. With the feature `gpu` it also runs on each wgpu adapter, and fails if there
//! is none. With `cuda` it runs on each CUDA GPU, and always on the CUDA source built as host code.
//! Tests that lower a loop for a mock device need one of the two features.
//! `BATCH_DEVICE` narrows the devices to one.

#![deny(warnings)]
// These spellings are what is being tested.
#![allow(clippy::unnecessary_cast, clippy::manual_clamp, clippy::nonminimal_bool, clippy::needless_late_init)]

mod arithmetic;
mod broadcasts;
mod choice;
#[cfg(any(feature = "gpu", feature = "cuda"))]
mod commands;
mod control;
mod corners;
mod dependents;
mod errors;
mod functions;
mod grids;
mod guards;
mod halos;
#[cfg(feature = "cuda")]
mod host_cuda;
mod launches;
mod layout;
mod maths;
mod mock;
mod ownership;
mod random;
mod reductions;
#[cfg(any(feature = "gpu", feature = "cuda"))]
mod refusals;
mod rivals;
#[cfg(all(target_os = "linux", feature = "cuda"))]
mod stand_in;
mod support;
mod transfers;
