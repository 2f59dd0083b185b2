//! Loops, scalar reductions and in-place broadcasts allocate nothing while the workers are awake.
//!
//! The allocator counts for the whole process, so this is the only test of its binary.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use batch::{batch, broadcast};
use test_support::{Meeting, Watched};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static ALLOCATOR: Watched = Watched(|bytes| {
    ALLOCATIONS.fetch_add(usize::from(bytes > 0), SeqCst);
});

fn allocations_in(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.load(SeqCst);
    work();
    ALLOCATIONS.load(SeqCst) - before
}

/// Checks that a loop can be called many times in a row, with a worker in each call, without allocating.
///
/// Waking a worker may allocate, and one falls asleep whenever the system holds the caller up. So one clean
/// stretch is enough; an allocation by the loop itself would be in all of them.
#[track_caller]
fn check(mut call: impl FnMut(&Meeting)) {
    let mut stretch = || {
        for _ in 0..STRETCH {
            call(&Meeting::of(2));
        }
    };
    assert!((0..2000).any(|_| allocations_in(&mut stretch) == 0));
}

const STRETCH: usize = 4;

#[test]
fn only_what_is_asked_for_by_name_allocates() {
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global().unwrap();
    assert!(allocations_in(|| drop(std::hint::black_box(Box::new(0)))) > 0);
    loops_and_scalar_reductions();
    broadcasts_with_inlined_callees();
    broadcasts_with_separate_callees();
}

macro_rules! broadcasts {
    ($name:ident, #[$inlining:meta]) => {
        fn $name() {
            struct Partition {
                tot: f64,
                liquid: f64,
            }

            impl Partition {
                #[$inlining]
                fn new(thermo: &(f64, &Meeting), state: f64) -> Self {
                    thermo.1.arrive();
                    Self { tot: state, liquid: state * thermo.0 }
                }
            }

            #[$inlining]
            fn rate(names: &[String; 1], partition: Partition) -> f64 {
                names[0].len() as f64 * partition.liquid
            }

            let (names, rho, states, mut s) =
                (["ice".to_owned()], vec![2.0; 256], vec![4.0; 256], vec![0.0; 256]);
            check(|meeting| {
                let thermo = (0.5, meeting);
                broadcast!(min_batch = 1, s = rho * rate(&names, Partition::new(&thermo, states)));
            });
            assert_eq!(s, [12.0; 256]);
            check(|meeting| {
                let thermo = (0.5, meeting);
                broadcast!(min_batch = 1, s = rho * Partition::new(&thermo, states).tot);
            });
            assert_eq!(s, [8.0; 256]);
        }
    };
}

broadcasts!(broadcasts_with_inlined_callees, #[inline(always)]);
broadcasts!(broadcasts_with_separate_callees, #[inline(never)]);

fn loops_and_scalar_reductions() {
    let (n, x, mut y, mut rows) = (256, vec![1.5; 256], vec![0.0; 256], vec![vec![0.0; 256]; 2]);
    let start = Vec::from_iter((0..=n).step_by(4));
    let (mut sum, mut count, mut best, mut at) = (0.0, 0u64, 0.0, 0);
    check(|meeting| {
        batch!(
            min_batch = 1,
            for i in 0..n {
                meeting.arrive();
                y[i] += 2.0 * x[i];
            }
        )
    });
    check(|meeting| {
        batch!(
            min_batch = 1,
            for v in &x {
                meeting.arrive();
                sum += v;
                count += 1;
            }
        )
    });
    check(|meeting| {
        batch!(
            min_batch = 1,
            schedule = dynamic,
            for i in 0..n {
                meeting.arrive();
                if y[i] > best {
                    best = y[i];
                    at = i;
                }
            }
        )
    });
    check(|meeting| {
        batch!(
            min_batch = 1,
            for i in 0..n {
                meeting.arrive();
                rows[1][i] = rows[0][i] + x[i];
            }
        )
    });
    check(|meeting| {
        batch!(
            min_batch = 1,
            for row in 0..n / 4 {
                meeting.arrive();
                y[start[row]..start[row + 1]].fill(1.0);
            }
        )
    });
    assert_eq!((sum, at), (1.5 * count as f64, 0));

    // A loop that stays on its caller has nobody to wake.
    let alone = || {
        batch!(
            threads = 1,
            for i in 0..n {
                y[i] += x[i];
                sum += y[i];
            }
        )
    };
    assert_eq!(allocations_in(alone), 0);
}
