//! Many short loops from several callers at once, some of which panic. Every result is checked, and so is memory.

use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use batch::batch;
use test_support::{Watched, pool};

use crate::checked::checked_loops;
use crate::isolation::{PATIENCE, isolated_with};
use crate::tracked::{Tracked, caught, throw};

const CALLERS: usize = 4;
const ROUNDS: usize = 10;
const LONGEST: usize = 96;
/// Rayon's queues and its workers' teams come and go. One byte lost for each panic of the long soak is far more.
const SLACK_BYTES: isize = 24 << 10;

static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);

#[global_allocator]
static ALLOCATOR: Watched = Watched(|bytes| _ = LIVE_BYTES.fetch_add(bytes, Relaxed));

/// One loop, drawn at random.
struct Trial {
    len: usize,
    seed: usize,
    /// Iterations from here on panic.
    panics_from: usize,
    caller: Option<usize>,
    is_shared: AtomicUsize,
}

impl Trial {
    fn value(&self, i: usize) -> usize {
        self.seed ^ (i * i)
    }

    fn visit(&self, i: usize) -> usize {
        if rayon::current_thread_index() != self.caller {
            self.is_shared.store(1, Relaxed);
        }
        if i >= self.panics_from { throw(i) } else { self.value(i) }
    }

    #[rustfmt::skip]
    fn run(&self, kind: usize) -> Vec<usize> {
        let (len, mut y) = (self.len, vec![0; self.len]);
        match kind {
            0 => batch!(min_batch = 1, for i in 0..len { y[i] = self.visit(i); }),
            1 => batch!(min_batch = 2, schedule = dynamic, for (i, y) in y.iter_mut().enumerate() { *y += self.visit(i); }),
            2 => batch!(min_batch = 1, schedule = stride, scatter(y), for i in 0..len { y[std::hint::black_box(i)] += self.visit(i); }),
            3 => batch!(min_batch = 1, accumulate(y), for i in 0..len { y[i % len] += self.visit(i); }),
            4 => {
                let items: Vec<_> = (0..len).map(|i| Tracked::new(i, false)).collect();
                y.clear();
                batch!(min_batch = 1, for item in items { y.push(self.visit(item.number)); });
            }
            5 => {
                let mut sum = 0.0;
                batch!(min_batch = 1, schedule = even, for i in 0..len { y[i] = self.visit(i); sum += y[i] as f64; });
                assert_eq!(sum, y.iter().sum::<usize>() as f64);
            }
            6 => batch!(min_batch = 1, for (row, cells) in y.chunks_mut(32).enumerate() {
                batch!(min_batch = 1, for j in 0..cells.len() { cells[j] = self.visit(32 * row + j); });
            }),
            _ => batch!(for i in 0..len { y[i] = self.visit(i); }),
        }
        y
    }
}

#[derive(Default)]
struct Tally {
    loops: AtomicUsize,
    shared: AtomicUsize,
    panicked: AtomicUsize,
}

fn call(loops: usize, mut state: u64, tally: &Tally) {
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % limit
    };
    assert!(checked_loops(2) >= 2);
    for _ in 0..loops {
        let len = 1 + below(LONGEST);
        let panics_from = if below(100) == 0 { below(len) } else { len };
        let caller = rayon::current_thread_index();
        let trial = Trial { len, seed: below(1 << 20), panics_from, caller, is_shared: AtomicUsize::new(0) };
        let expected =
            if panics_from < len { Err(panics_from) } else { Ok((0..len).map(|i| trial.value(i)).collect()) };
        let kind = below(8);
        assert_eq!(caught(|| trial.run(kind)), expected, "a loop of kind {kind}");
        tally.loops.fetch_add(1, Relaxed);
        tally.shared.fetch_add(trial.is_shared.into_inner(), Relaxed);
        tally.panicked.fetch_add(usize::from(expected.is_err()), Relaxed);
    }
}

fn soak(loops: usize) {
    let (tally, pools, each) = (Tally::default(), [pool(2), pool(3)], loops / ROUNDS / CALLERS);
    let mut live_bytes = [0; ROUNDS];
    for (round, live_bytes) in live_bytes.iter_mut().enumerate() {
        let call = |caller: usize| call(each, (round * CALLERS + caller) as u64, &tally);
        // A thread that lasts and one that does not share the global pool. Two more are workers of other pools.
        thread::scope(|scope| {
            let callers = [
                scope.spawn(|| call(0)),
                scope.spawn(|| pools[0].install(|| call(1))),
                scope.spawn(|| pools[1].install(|| call(2))),
            ];
            call(3);
            callers.into_iter().for_each(|caller| caller.join().unwrap());
        });
        assert_eq!(Tracked::live(), 0);
        *live_bytes = LIVE_BYTES.load(Relaxed);
    }
    let [ran, shared, panicked] = [tally.loops, tally.shared, tally.panicked].map(AtomicUsize::into_inner);
    eprintln!(
        "{ran} loops, {shared} on several threads, {panicked} panicked; live bytes by round: {live_bytes:?}"
    );
    assert!(ran == loops && panicked > 0);
    // The first half lets every worker make its teams.
    let (early, late) = live_bytes.split_at(ROUNDS / 2);
    let growth = late.iter().max().unwrap() - early.iter().max().unwrap();
    assert!(growth < SLACK_BYTES, "memory grew by {growth} bytes");
}

#[test]
fn twenty_thousand_loops() {
    isolated_with(&[], PATIENCE, || soak(20_000));
}

#[test]
#[ignore = "`.ci/faults` runs it, in release mode"]
fn ten_million_loops() {
    isolated_with(&[], Duration::from_secs(1800), || soak(10_000_000));
}
