//! Device loops against plain ones.
//!
//! Every test runs on the CPU device and on the interpreter. With the feature `gpu` it also runs on each wgpu adapter,
//! and fails if there is none. With `cuda` it runs on each CUDA GPU, and always on the CUDA source built as host code.
//! `BATCH_DEVICE` narrows the devices to one.

#![deny(warnings)]
// These spellings are what is being tested.
#![allow(clippy::unnecessary_cast, clippy::manual_clamp, clippy::nonminimal_bool, clippy::needless_late_init)]

mod accuracy;
mod arithmetic;
mod best;
mod broadcasts;
mod choice;
mod closures;
mod commands;
mod control;
mod corners;
mod dependents;
mod enums;
mod errors;
mod floats;
mod forged;
mod functions;
mod grids;
mod guards;
mod halos;
#[cfg(feature = "cuda")]
mod host_cuda;
mod integers;
mod launches;
mod layout;
mod maths;
mod mock;
mod operators;
mod ownership;
mod random;
mod reductions;
mod refusals;
mod rivals;
mod sharing;
#[cfg(all(target_os = "linux", feature = "cuda"))]
mod stand_in;
mod support;
mod tables;
mod transfers;
