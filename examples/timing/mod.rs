//! Runs the two versions of an example, and prints their times.

use std::time::Instant;

pub fn both<R>(plain: impl FnOnce() -> R, batched: impl FnOnce() -> R) -> (R, R) {
    let ((plain, plain_ms), (batched, batched_ms)) = (timed(plain), timed(batched));
    let (speedup, threads) = (plain_ms / batched_ms, rayon::current_num_threads());
    println!("plain    {plain_ms:8.1} ms");
    println!("batched  {batched_ms:8.1} ms   {speedup:.1} times as fast, on {threads} threads");
    if cfg!(debug_assertions) {
        println!("This is a debug build; add --release for times that mean something.");
    }
    (plain, batched)
}

fn timed<R>(work: impl FnOnce() -> R) -> (R, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}
