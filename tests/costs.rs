//! The memory and the copies that options take follow the work and the threads, and not the array or the shares.
//!
//! The allocator counts for the whole process, so this is the only test of its binary.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::SeqCst};

use batch::batch;
use test_support::{Meeting, Watched, keys, on_pool, permutation};

static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);
static MOST_BYTES: AtomicIsize = AtomicIsize::new(0);

#[global_allocator]
static ALLOCATOR: Watched = Watched(|bytes| {
    MOST_BYTES.fetch_max(LIVE_BYTES.fetch_add(bytes, SeqCst) + bytes, SeqCst);
});

const BINS: usize = 200_000;
const ARRAY: usize = BINS * size_of::<f64>();
/// Far less than any table with an entry for each bin but one of bits.
const LITTLE: usize = ARRAY / 16;

/// Checks the most heap that a loop holds at once, on its first call and on later ones.
#[track_caller]
fn holds_at_most(bytes: usize, mut call: impl FnMut(&Meeting)) {
    for _ in 0..3 {
        let (meeting, before) = (Meeting::of_pool(), LIVE_BYTES.load(SeqCst));
        MOST_BYTES.store(before, SeqCst);
        call(&meeting);
        let held = (MOST_BYTES.load(SeqCst) - before) as usize;
        assert!(held <= bytes, "{held} bytes on {} threads", rayon::current_num_threads());
    }
}

#[test]
fn memory_follows_the_work_and_the_threads() {
    for threads in [1, 2, 5] {
        on_pool(threads, || {
            rayon::broadcast(|_| {});
            few_updates_of_many_bins();
            many_updates_take_a_copy_for_each_further_thread(threads);
            states_share_their_threads_copy(threads);
            an_iterators_logs_end_at_a_copy(threads);
            few_elements_of_a_large_array();
            assignments_take_a_bit_for_each_element(threads);
            a_table_is_made_for_each_further_thread(threads);
            pushes_use_the_room_that_there_is();
        });
    }
}

fn few_updates_of_many_bins() {
    let (key, mut counts, mut sums) = (keys(300, BINS - 3), vec![0u64; BINS], vec![[0.0; 2]; BINS]);
    holds_at_most(LITTLE, |_| {
        batch!(
            accumulate(counts),
            for &k in &key {
                counts[k] += 1;
            }
        )
    });
    holds_at_most(LITTLE, |meeting| {
        batch!(
            min_batch = 1,
            accumulate(counts, sums),
            for &k in &key {
                meeting.arrive();
                counts[k] += 1;
                sums[k][0] += 0.5;
            }
        )
    });
    holds_at_most(LITTLE, |meeting| {
        batch!(
            min_batch = 1,
            accumulate(sums),
            for &k in &key {
                meeting.arrive();
                for near in k..k + 3 {
                    sums[near][1] += 0.5;
                }
            }
        )
    });
    let total = |field: usize| sums.iter().map(|sum| sum[field]).sum::<f64>();
    assert_eq!((counts.iter().sum::<u64>(), total(0), total(1)), (1800, 450.0, 1350.0));
}

fn many_updates_take_a_copy_for_each_further_thread(threads: usize) {
    let mut sums = vec![0.0; BINS];
    // The logs of the early updates come to about as much as the copy.
    holds_at_most(3 * (threads - 1) * ARRAY + LITTLE, |meeting| {
        batch!(
            min_batch = 1,
            accumulate(sums),
            for _ in 0..threads {
                meeting.arrive();
                for k in 0..3 * BINS {
                    sums[k % BINS] += 0.5;
                }
            }
        )
    });
    assert!(sums.iter().all(|&sum| sum == 4.5 * threads as f64));
}

fn states_share_their_threads_copy(threads: usize) {
    let (mut uses, mut counts, mut sums) = ([0; 200], vec![0u64; BINS], vec![0.0; BINS]);
    holds_at_most(2 * 3 * (threads - 1) * ARRAY + LITTLE, |meeting| {
        batch!(
            min_batch = 1,
            state(used = &mut uses),
            accumulate(counts, sums),
            for i in 0..200 {
                meeting.arrive();
                *used += 1;
                for k in (i % 40..BINS).step_by(40) {
                    counts[k] += 1;
                    sums[k] += 0.5;
                }
            }
        )
    });
    assert_eq!((uses, counts, sums), ([3; 200], vec![15; BINS], vec![7.5; BINS]));
}

fn an_iterators_logs_end_at_a_copy(threads: usize) {
    let (rounds, mut sums) = (BTreeSet::from_iter(0..20), vec![0.0; BINS / 4]);
    holds_at_most(3 * (threads - 1) * ARRAY / 4 + LITTLE, |_| {
        batch!(
            min_batch = 1,
            accumulate(sums),
            for _ in &rounds {
                for k in 0..BINS / 4 {
                    sums[k] += 0.5;
                }
            }
        )
    });
    assert!(sums.iter().all(|&sum| sum == 30.0));
}

fn few_elements_of_a_large_array() {
    let (to, mut y, mut pairs) = (permutation(BINS), vec![0u64; BINS], vec![(0u8, 0u8); BINS]);
    holds_at_most(LITTLE, |_| {
        batch!(
            scatter(y),
            for &k in &to[..300] {
                y[k] = y[k] * 2 + 1;
            }
        )
    });
    // Each array has a table, and the order of the claims decides whether that grows once more.
    holds_at_most(2 * LITTLE, |meeting| {
        batch!(
            min_batch = 1,
            scatter(y, pairs),
            for &k in &to[..300] {
                meeting.arrive();
                y[k] += 1;
                pairs[k] = (pairs[k].0 + 1, 0);
            }
        )
    });
    assert_eq!((y.iter().sum::<u64>(), pairs[to[299]].0), (3000, 3));
}

fn assignments_take_a_bit_for_each_element(threads: usize) {
    let (to, mut y) = (permutation(BINS), vec![0; BINS]);
    holds_at_most(threads * BINS / 8 + (8 << 10), |meeting| {
        batch!(
            min_batch = 1,
            scatter(y),
            for i in 0..BINS {
                meeting.arrive();
                y[to[i]] = i;
            }
        )
    });
    assert!((0..BINS).all(|i| y[to[i]] == i));
}

fn a_table_is_made_for_each_further_thread(threads: usize) {
    fn add(mut earlier: Vec<f64>, later: Vec<f64>) -> Vec<f64> {
        earlier.iter_mut().zip(later).for_each(|(earlier, later)| *earlier += later);
        earlier
    }
    let (key, made, mut table) = (keys(300, BINS), AtomicUsize::new(0), vec![0.0; BINS]);
    let empty = || {
        made.fetch_add(1, SeqCst);
        vec![0.0; BINS]
    };
    batch!(
        reduce(table, empty(), add),
        for &k in &key {
            table[k] += 1.0;
        }
    );
    assert_eq!(made.load(SeqCst), 0);
    let meeting = Meeting::of_pool();
    batch!(
        min_batch = 1,
        reduce(table, empty(), add),
        for &k in &key {
            meeting.arrive();
            table[k] += 1.0;
        }
    );
    // One more stands in the variable while its value is joined.
    assert_eq!(made.load(SeqCst), if threads == 1 { 0 } else { threads });
    assert_eq!(table.iter().sum::<f64>(), 600.0);
}

fn pushes_use_the_room_that_there_is() {
    let mut kept = Vec::with_capacity(3 * BINS);
    holds_at_most(LITTLE, |_| {
        batch!(
            threads = 1,
            for i in 0..BINS {
                kept.push(i);
            }
        )
    });
    assert!(kept.into_iter().eq((0..3 * BINS).map(|i| i % BINS)));
}
