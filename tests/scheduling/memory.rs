//! The runtime's memory depends on the threads, and not on the iterations.

use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use batch::batch;
use test_support::{Meeting, Watched};

thread_local! {
    /// Other tests run in this process, so only the threads of this one's pool are counted.
    static IS_COUNTED: Cell<bool> = const { Cell::new(false) };
}
static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);
static MOST_BYTES: AtomicIsize = AtomicIsize::new(0);

fn count(bytes: isize) {
    if IS_COUNTED.get() {
        MOST_BYTES.fetch_max(LIVE_BYTES.fetch_add(bytes, Relaxed) + bytes, Relaxed);
    }
}

#[global_allocator]
static ALLOCATOR: Watched = Watched(count);

const BINS: usize = 512;

/// The most heap that a loop with scratch, private copies and two scalar reductions holds at once.
fn peak_bytes(threads: usize, len: usize) -> usize {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads);
    let pool = builder.start_handler(|_| IS_COUNTED.set(true)).exit_handler(|_| IS_COUNTED.set(false));
    let pool = pool.build().unwrap();
    pool.broadcast(|_| {});
    pool.install(|| {
        let (meeting, mut bins, mut sum, mut count) = (Meeting::of(threads), vec![0u64; BINS], 0.0, 0);
        let before = LIVE_BYTES.load(Relaxed);
        MOST_BYTES.store(before, Relaxed);
        batch!(
            min_batch = 1,
            accumulate(bins),
            local(scratch = vec![0u64; BINS]),
            for i in 0..len {
                if scratch[0] == 0 {
                    meeting.arrive();
                    scratch[0] = 1;
                }
                bins[i % BINS] += 1;
                sum += 0.5;
                count += 1;
            }
        );
        assert_eq!((bins.iter().sum::<u64>(), sum, count), (len as u64, len as f64 / 2.0, len));
        (MOST_BYTES.load(Relaxed) - before) as usize
    })
}

#[test]
fn memory_grows_with_threads_and_not_with_iterations() {
    const ARRAY: usize = BINS * size_of::<u64>();
    for threads in [1, 2, 8, 32] {
        for len in [10_000, 3_000_000] {
            // A thread has its scratch and its copy. The rest is for its mailbox, and for rayon's queues.
            let (peak, least, most) = (peak_bytes(threads, len), threads * ARRAY, (4 * threads + 4) * ARRAY);
            assert!((least..=most).contains(&peak), "{peak} bytes for {len} iterations on {threads} threads");
        }
    }
}
