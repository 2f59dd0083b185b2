//! Data, pools, and the comparison of a loop with its plain twin.

pub mod meeting;
pub mod twin;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use meeting::Meeting;
pub(crate) use twin::same;

pub const POOL_SIZES: [usize; 4] = [1, 2, 3, 7];

/// Runs `work` on a pool of its own, so that other tests do not take its threads.
pub fn on_pool<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

pub fn on_each_pool(work: impl Fn() + Sync) {
    for threads in POOL_SIZES {
        on_pool(threads, &work);
    }
}

/// Scattered integers below `limit`.
pub fn keys(len: usize, limit: usize) -> Vec<usize> {
    (1..=len as u64).map(|i| (i.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 33) as usize % limit).collect()
}

/// Whole numbers from -11 to 11, whose sums are exact in any order.
pub fn floats(len: usize) -> Vec<f64> {
    keys(len, 23).into_iter().map(|key| key as f64 - 11.0).collect()
}

pub fn matrix(rows: usize, columns: usize) -> Vec<Vec<f64>> {
    floats(rows * columns).chunks(columns).map(<[f64]>::to_vec).collect()
}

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

/// The message with which `work` must panic.
pub fn panic_message<R>(work: impl FnOnce() -> R) -> String {
    let payload = catch_unwind(AssertUnwindSafe(work)).err().expect("it should panic");
    payload
        .downcast_ref::<&str>()
        .map(|text| text.to_string())
        .unwrap_or_else(|| *payload.downcast().unwrap())
}
