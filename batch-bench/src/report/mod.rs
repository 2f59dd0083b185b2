//! What is made of the figures.

pub mod chart;
pub mod tables;
