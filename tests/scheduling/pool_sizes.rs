//! Every size of pool gives the plain loop's result.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use batch::batch;
use test_support::{Meeting, on_pool};

const LARGEST_POOL: usize = 130;

/// Lengths on both sides of one iteration for each thread, and a prime that leaves uneven shares.
fn lengths(threads: usize) -> [usize; 5] {
    [threads - 1, threads, threads + 1, 2 * threads + 1, 10_007]
}

fn float_sum(len: usize) -> f64 {
    let mut sum = 0.0;
    batch!(
        min_batch = 1,
        for i in 0..len {
            sum += (i as f64).sin() * 1e3;
        }
    );
    sum
}

fn each_schedule_runs_each_iteration_once(len: usize) {
    macro_rules! check {
        ($($schedule:ident)*) => {$(
            let visits: Vec<_> = (0..len).map(|_| AtomicU8::new(0)).collect();
            let mut squares = vec![0; len];
            batch!(min_batch = 1, schedule = $schedule, for i in 0..len {
                visits[i].fetch_add(1, Relaxed);
                squares[i] = i * i;
            });
            assert!(visits.into_iter().all(|visits| visits.into_inner() == 1), "{}", stringify!($schedule));
            assert!(squares.into_iter().eq((0..len).map(|i| i * i)), "{}", stringify!($schedule));
        )*};
    }
    check!(auto even stride dynamic);
}

fn reductions_match_the_plain_loop(len: usize) {
    let (mut total, mut order, mut bins) = (0, Vec::new(), [0; 7]);
    batch!(
        min_batch = 1,
        accumulate(bins),
        for i in 0..len {
            total += i;
            order.push(i);
            bins[i % 7] += 1;
        }
    );
    assert_eq!(total, (0..len).sum::<usize>());
    assert!(order.into_iter().eq(0..len));
    assert_eq!(bins, std::array::from_fn(|bin| (bin..len).step_by(7).count()));
    assert_eq!(float_sum(len).to_bits(), batch::serial(|| float_sum(len)).to_bits());
}

fn first_from(least: usize, len: usize) -> Option<usize> {
    batch!(
        min_batch = 1,
        for i in 0..len {
            if i >= least {
                return Some(i);
            }
        }
    );
    None
}

#[test]
fn pools_of_1_to_130_threads_give_the_plain_results() {
    for threads in 1..=LARGEST_POOL {
        on_pool(threads, || {
            for len in lengths(threads) {
                each_schedule_runs_each_iteration_once(len);
                reductions_match_the_plain_loop(len);
                assert_eq!(first_from(len / 3, len), (len > 0).then_some(len / 3));
            }
        });
    }
}

#[test]
fn every_thread_of_a_pool_takes_part() {
    for threads in [1, 2, 3, 7, 8, 33, 64, 65, 128, LARGEST_POOL] {
        let sum_on = |threads: usize, len: usize| {
            let (meeting, mut sum) = (Meeting::of(threads), 0.0);
            batch!(
                min_batch = 1,
                for i in 0..len {
                    meeting.arrive();
                    sum += (i as f64).sin() * 1e3;
                }
            );
            assert_eq!(meeting.threads(), threads);
            sum.to_bits()
        };
        let len = 1000 * threads;
        assert_eq!(
            on_pool(threads, || sum_on(threads, len)),
            batch::serial(|| sum_on(1, len)),
            "{threads} threads"
        );
    }
}
