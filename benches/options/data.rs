//! Inputs.

fn mixed(seed: usize) -> usize {
    let bits = (seed as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((bits ^ bits >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as usize
}

/// Random numbers below `limit`.
pub fn keys(len: usize, limit: usize) -> Vec<usize> {
    (0..len).map(|at| mixed(at) % limit).collect()
}

/// Different random numbers below `limit`.
pub fn places(len: usize, limit: usize) -> Vec<usize> {
    let mut all = Vec::from_iter(0..limit);
    (0..len).for_each(|at| all.swap(at, at + mixed(at) % (limit - at)));
    all[..len].to_vec()
}

/// Multiples of 1/256 below 1. Their sums are exact, so a regrouped one equals the plain one.
pub fn values(len: usize) -> Vec<f64> {
    keys(len, 256).into_iter().map(|level| level as f64 / 256.0).collect()
}
