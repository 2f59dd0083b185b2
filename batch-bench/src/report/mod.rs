//! What is made of the figures.

pub mod chart;
pub mod table;
pub mod targets;
