//! The macro crate's modules as an ordinary library, since a program cannot link to a procedural macro.

#[path = "../batch-macros/src/emit/mod.rs"]
mod emit;
#[path = "../batch-macros/src/front/mod.rs"]
mod front;
#[path = "../batch-macros/src/nest/mod.rs"]
mod nest;
#[path = "../batch-macros/src/parse/mod.rs"]
mod parse;
#[path = "../batch-macros/src/plan/mod.rs"]
mod plan;
#[path = "../batch-macros/src/scan/mod.rs"]
mod scan;
#[path = "../batch-macros/src/stress/mod.rs"]
mod stress;
#[path = "../batch-macros/src/syntax/mod.rs"]
mod syntax;

pub use stress::{check_generated, check_text};
