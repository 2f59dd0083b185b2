//! The macro crate's modules as an ordinary library, since a program cannot link to a procedural macro.

#[path = "../batch-macros/src/analyze/mod.rs"]
mod analyze;
#[path = "../batch-macros/src/attribute.rs"]
mod attribute;
#[path = "../batch-macros/src/broadcast/mod.rs"]
mod broadcast;
#[path = "../batch-macros/src/device/mod.rs"]
mod device;
#[path = "../batch-macros/src/emit/mod.rs"]
mod emit;
#[path = "../batch-macros/src/expand.rs"]
mod expand;
#[path = "../batch-macros/src/explain.rs"]
mod explain;
#[path = "../batch-macros/src/halo/mod.rs"]
mod halo;
#[path = "../batch-macros/src/header.rs"]
mod header;
#[path = "../batch-macros/src/input/mod.rs"]
mod input;
#[path = "../batch-macros/src/scan/mod.rs"]
mod scan;
#[path = "../batch-macros/src/stress/mod.rs"]
mod stress;
#[path = "../batch-macros/src/syntax.rs"]
mod syntax;

pub use stress::{check_generated, check_text};
