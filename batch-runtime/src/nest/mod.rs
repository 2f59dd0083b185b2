//! The variables of a nest: their ranges before the loop, and their values where the body stands.
//!
//! An array's accesses are proved over the ranges. A [`Point`] can only be within them, and belongs to one iteration
//! of one loop, so an access at a point needs no check.

mod closed;
pub mod group;
pub mod number;
pub mod point;
pub mod variables;

pub use point::Point;
pub use variables::{Measured, Nest, Variables};
