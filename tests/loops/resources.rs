//! What a loop holds: its items, and its threads' stacks.

use std::hint::black_box;
use std::ops::AddAssign;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use batch::batch;
use test_support::{Meeting, on_each_pool, on_pool, same};

/// Counts how often it is dropped.
struct Ticket<'a>(&'a AtomicUsize);

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
}

/// Gives `work` two lists of tickets, and a number that is missing. It may panic.
#[track_caller]
fn assert_each_is_dropped_once(work: impl Fn(Vec<Ticket<'_>>, [Ticket<'_>; 9], Option<usize>) -> Option<()>) {
    let drops: [AtomicUsize; 40] = std::array::from_fn(|_| AtomicUsize::new(0));
    let (long, short) =
        (drops[9..].iter().map(Ticket).collect(), std::array::from_fn(|at| Ticket(&drops[at])));
    assert!(!matches!(catch_unwind(AssertUnwindSafe(|| work(long, short, None))), Ok(Some(()))));
    assert_eq!(drops.map(AtomicUsize::into_inner), [1; 40]);
}

macro_rules! headers_drop {
    ($(|$long:pat_param, $short:pat_param, $missing:pat_param| $header:expr;)*) => {$(
        assert_each_is_dropped_once(|$long, $short, $missing| {
            batch!(for _ in $header {});
            Some(())
        });
    )*};
}

fn fail() -> usize {
    resume_unwind(Box::new(()))
}

#[test]
fn a_header_that_leaves_drops_each_item_once() {
    headers_drop! {
        |long, _, n| long.into_iter().skip(n?);
        |_, short, n| short.into_iter().skip(2).step_by(n?);
        |long, _, n| long.into_iter().skip(3).rev().step_by(4).take(5).enumerate().skip(1).take(n?);
        |long, short, n| long.into_iter().rev().zip(short).step_by(2).zip(0..n?);
        |long, short, n| short.into_iter().zip(long.into_iter().step_by(3).skip(40).take(n?));
    }
}

#[test]
fn a_header_that_panics_drops_each_item_once() {
    headers_drop! {
        |long, short, _| long.into_iter().take(20).zip(short).skip(fail());
        |long, _, _| long.into_iter().rev().step_by(black_box(0));
    }
}

#[test]
fn an_option_that_panics_drops_each_item_once() {
    assert_each_is_dropped_once(|long, _, _| {
        let mut shares = [0; 2];
        batch!(
            state(share = &mut shares[fail()..]),
            for _ in long.into_iter().skip(4) {
                *share += 1;
            }
        );
        Some(())
    });
}

#[test]
fn an_item_that_panics_while_it_is_skipped_spares_no_other() {
    struct Fuse<'a>(#[expect(dead_code, reason = "it is only dropped")] Ticket<'a>, bool);

    impl Drop for Fuse<'_> {
        fn drop(&mut self) {
            self.1.then(fail);
        }
    }

    headers_drop! {
        |long, _, _| Vec::from_iter(long.into_iter().zip(0..).map(|(ticket, at)| Fuse(ticket, at == 2))).into_iter().skip(5);
    }
}

/// A table of 256 kB.
#[derive(Clone, Copy)]
struct Table([u64; 1 << 15]);

impl Table {
    const EMPTY: Self = Self([0; 1 << 15]);

    fn marking(at: usize) -> Self {
        let mut table = Self::EMPTY;
        table.0[at] = at as u64 + 1;
        table
    }

    fn head(&self) -> Vec<u64> {
        self.0[..24].to_vec()
    }
}

impl AddAssign for Table {
    fn add_assign(&mut self, other: Self) {
        (0..24).for_each(|at| self.0[at] += other.0[at]);
    }
}

/// Runs `work` as a program's main thread would, with a pool of ordinary workers.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn with_workers(work: fn(&Meeting)) {
    let spawn = |worker: rayon::ThreadBuilder| {
        let bytes = if worker.index() == 0 { 8 << 20 } else { 2 << 20 };
        std::thread::Builder::new().stack_size(bytes).spawn(|| worker.run()).map(drop)
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).spawn_handler(spawn).build().unwrap();
    // Inlined, its frame would be on every worker.
    pool.broadcast(|on| (on.index() == 0).then(|| black_box(work)(&Meeting::of(3))));
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn large_partial_results_fit_any_worker() {
    with_workers(|meeting| {
        let mut sum = Table::EMPTY;
        batch!(
            min_batch = 1,
            for i in 0..24 {
                meeting.arrive();
                sum += Table::marking(i);
            }
        );
        assert_eq!(sum.head(), Vec::from_iter(1..=24));
    });
    with_workers(|meeting| {
        let mut seen = Table::EMPTY;
        let join = |mut earlier: Table, later| {
            earlier += later;
            earlier
        };
        batch!(
            min_batch = 1,
            reduce(seen, Table::EMPTY, join),
            for i in 0..24 {
                meeting.arrive();
                seen.0[i] = i as u64 + 1;
            }
        );
        assert_eq!(seen.head(), Vec::from_iter(1..=24));
    });
    with_workers(|meeting| {
        let (mut least, mut best) = (usize::MAX, Table::EMPTY);
        batch!(
            min_batch = 1,
            for i in 0..24_usize {
                meeting.arrive();
                let (distance, table) = (i.abs_diff(17), Table::marking(i));
                if distance < least {
                    least = distance;
                    best = table;
                }
            }
        );
        assert_eq!((least, best.head()), (0, Table::marking(17).head()));
    });
    with_workers(|meeting| {
        let mut best = Table::EMPTY;
        batch!(
            min_batch = 1,
            for i in 0..24 {
                meeting.arrive();
                let table = Table::marking(i);
                if table.0[17] > best.0[17] {
                    best = table;
                }
            }
        );
        assert_eq!(best.head(), Table::marking(17).head());
    });
    with_workers(|meeting| {
        let mut last = Table::EMPTY;
        batch!(
            min_batch = 1,
            for i in 0..24 {
                meeting.arrive();
                last = Table::marking(i);
            }
        );
        assert_eq!(last.head(), Table::marking(23).head());
    });
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_loop_with_a_large_result_can_nest_and_panic() {
    fn inner(at: usize) -> Table {
        let mut sum = Table::EMPTY;
        batch!(for _ in 0..2 {
            sum += Table::marking(at);
        });
        // A backtrace walks from one stack to the next.
        drop(std::backtrace::Backtrace::force_capture());
        if sum.0[5] > 0 { resume_unwind(Box::new(sum.0[5])) } else { sum }
    }

    with_workers(|meeting| {
        let mut sum = Table::EMPTY;
        let run = || {
            batch!(
                min_batch = 1,
                for i in 0..24 {
                    meeting.arrive();
                    sum += inner(i);
                }
            )
        };
        assert_eq!(catch_unwind(AssertUnwindSafe(run)).unwrap_err().downcast_ref(), Some(&12_u64));
    });
}

/// The number of nodes in a comb with this many teeth, and the lowest address of a frame.
fn comb(teeth: usize, lowest: &AtomicUsize) -> f64 {
    let mut nodes = 1.0;
    lowest.fetch_min(black_box(&raw const teeth).addr(), Relaxed);
    if teeth > 0 {
        batch!(for side in 0..2 {
            nodes += comb(if side == 0 { teeth - 1 } else { 0 }, lowest);
        });
    }
    nodes
}

#[test]
fn a_level_of_recursion_takes_little_stack() {
    let (levels, bytes) = if cfg!(debug_assertions) { (60, 16 << 10) } else { (1000, 1 << 10) };
    on_each_pool(|| assert_eq!(comb(levels, &AtomicUsize::new(0)), (2 * levels + 1) as f64));
    on_pool(1, || {
        let [shallow, deep] = [levels / 2, levels].map(|levels| {
            let lowest = AtomicUsize::new(usize::MAX);
            comb(levels, &lowest);
            lowest.into_inner()
        });
        let each = (shallow - deep) / (levels / 2);
        assert!(each < bytes, "{each} bytes a level");
    });
}

#[test]
fn a_reduction_is_grouped_alike_at_any_depth() {
    fn brackets(levels: usize, words: &[String]) -> Option<String> {
        let mut text = String::new();
        if levels > 0 {
            batch!(
                min_batch = 1,
                for _ in 0..1 {
                    text = brackets(levels - 1, words)?;
                }
            );
            return Some(text);
        }
        let (join, mut counts) = (|earlier, later| format!("({earlier} {later})"), vec![0; words.len()]);
        batch!(
            reduce(text, String::new(), join),
            for (at, word) in words.to_vec().into_iter().enumerate() {
                counts[at] += 1;
                text.push(word.chars().next()?);
            }
        );
        counts.iter().all(|&count| count == 1).then_some(text)
    }

    let mut words = Vec::from_iter((0..100).map(|number| format!("{}", number % 7)));
    on_each_pool(|| assert_eq!(brackets(30, &words).unwrap(), brackets(0, &words).unwrap()));
    words[60].clear();
    on_each_pool(|| assert_eq!(brackets(30, &words), None));
}

#[test]
fn a_long_loop_at_the_end_of_a_recursion_is_shared() {
    fn descend(levels: usize, meeting: &Meeting) {
        match levels {
            0 => batch!(
                min_batch = 1,
                for _ in 0..5000 {
                    meeting.arrive();
                }
            ),
            _ => batch!(
                min_batch = 1,
                for _ in 0..1 {
                    descend(levels - 1, meeting);
                }
            ),
        }
    }

    on_pool(3, || descend(40, &Meeting::of(2)));
}

/// Its `chunks` counts rows.
struct Image(Vec<u32>);

impl std::ops::Deref for Image {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

impl Image {
    fn chunks(&self, rows: usize) -> std::slice::Chunks<'_, u32> {
        self.0.chunks(5 * rows)
    }

    fn iter(&self) -> std::slice::Iter<'_, u32> {
        self.0[7..].iter()
    }
}

#[test]
fn a_receiver_keeps_its_own_methods_beside_those_of_its_slice() {
    same!({
        let (image, mut seen) = (Image((0..200).collect()), Vec::new());
        batch!(for rows in batch::items(image.chunks(2)) {
            seen.push(rows[0]);
        });
        batch!(for pixel in image.iter() {
            seen.push(*pixel);
        });
        batch!(for pair in image.windows(2) {
            seen.push(pair[1]);
        });
        seen
    });
}

#[test]
fn a_slice_is_cut_through_any_pointer() {
    fn halves<'a>(numbers: &'a mut [u64]) -> Vec<&'a [u64]> {
        let mut parts: Vec<&'a [u64]> = Vec::new();
        batch!(for part in numbers.chunks(2) {
            parts.push(part);
        });
        parts
    }

    let (locked, mut sum) = (std::sync::Mutex::new(vec![1_u64; 8]), 0_u64);
    batch!(for part in locked.lock().unwrap().chunks_mut(2) {
        part[1] = 2;
    });
    let (shared, borrowed) = (std::rc::Rc::new(locked.into_inner().unwrap()), &&[4_u64, 5, 6][..]);
    batch!(for (a, b) in shared.rchunks(2).zip(borrowed.windows(2)) {
        sum += a[1] * b[1];
    });
    batch!(for part in [5_000_000_000, 1].chunks(1) {
        let first: u64 = part[0];
        sum += first;
    });
    assert_eq!((sum, halves(&mut [1, 2, 3])), (5_000_000_023, vec![&[1, 2][..], &[3]]));
}
