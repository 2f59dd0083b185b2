//! `broadcast!`: one loop over the common shape of some operands.
//!
//! The macro hoists each `operand` and `destination`, and method lookup tells arrays from scalars. `raw::broadcast`
//! checks their shapes, and a walk through memory becomes the space of an ordinary loop, with its cut-off, its vector
//! dispatch and its reductions.

pub mod destination;
pub mod indexed;
pub mod operand;
pub mod partial;
