//! Inputs that are the same in every run.

/// Scattered integers below `limit`.
pub fn keys(len: usize, limit: usize) -> Vec<usize> {
    (1..=len as u64).map(|i| (i.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 33) as usize % limit).collect()
}

/// Whole numbers from -11 to 11, whose sums are exact in any order.
pub fn floats(len: usize) -> Vec<f64> {
    keys(len, 23).into_iter().map(|key| key as f64 - 11.0).collect()
}

/// Rows of [`floats`].
pub fn matrix(rows: usize, columns: usize) -> Vec<Vec<f64>> {
    floats(rows * columns).chunks(columns).map(<[f64]>::to_vec).collect()
}

/// The numbers below `len`, shuffled.
pub fn permutation(len: usize) -> Vec<usize> {
    let (ranks, mut order) = (keys(len, usize::MAX), Vec::from_iter(0..len));
    order.sort_by_key(|&i| ranks[i]);
    order
}

/// The offsets of `rows` segments of up to four elements, some of them empty.
pub fn offsets(rows: usize) -> Vec<usize> {
    let lengths = keys(rows, 5);
    (0..=rows).map(|row| lengths[..row].iter().sum()).collect()
}
