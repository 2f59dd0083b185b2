//! Inputs.

use ndarray::{Array, Dimension, IntoDimension};

/// Scattered bytes.
pub fn pixels(len: usize) -> Vec<u8> {
    (1..=len as u64)
        .map(|i| (i.wrapping_mul(i + 7).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8)
        .collect()
}

/// Multiples of 1/256 below 1. Sums of their products are exact, so a regrouped sum equals the plain one.
pub fn values(len: usize) -> Vec<f64> {
    pixels(len).into_iter().map(|level| f64::from(level) / 256.0).collect()
}

pub fn singles(len: usize) -> Vec<f32> {
    values(len).into_iter().map(|value| value as f32).collect()
}

pub fn rows(n: usize) -> Vec<Vec<f64>> {
    values(n * n).chunks(n).map(<[f64]>::to_vec).collect()
}

pub fn array<D: Dimension>(shape: impl IntoDimension<Dim = D>) -> Array<f64, D> {
    let shape = shape.into_dimension();
    Array::from_shape_vec(shape.clone(), values(shape.size())).expect("there is a value for each element")
}
