//! Segments whose bounds are items of the header.

use batch::batch;
use test_support::{assert_panics, offsets, same};

#[test]
fn zipped_offsets_and_windows() {
    same!({
        let start = offsets(40);
        let (mut values, mut sums) = (Vec::from_iter(0..start[40]), [0; 40]);
        batch!(for (lo, hi) in start.iter().zip(&start[1..]) {
            for k in *lo..*hi {
                values[k] += hi - lo;
            }
        });
        batch!(for (row, ends) in start.windows(2).enumerate() {
            values[ends[0]..ends[1]].reverse();
            sums[row] = ends[1] - ends[0];
        });
        batch!(for (sum, ends) in sums.iter_mut().zip(start.windows(2)).rev() {
            for k in ends[0]..ends[1] {
                values[k] *= 3;
                *sum += values[k];
            }
        });
        (values, sums)
    });
}

#[test]
fn pairs_structs_and_copies() {
    #[derive(Clone, Copy)]
    struct Run {
        first: usize,
        len: usize,
    }
    same!({
        let start = offsets(40);
        let pairs = Vec::from_iter(start.windows(2).map(|ends| (ends[0], ends[1])));
        let runs = Vec::from_iter(pairs.iter().map(|&(lo, hi)| Run { first: lo, len: hi - lo }));
        let mut values = vec![1; start[40]];
        batch!(for &(lo, hi) in &pairs {
            values[lo..hi].fill(lo);
        });
        batch!(for (n, run) in runs.iter().copied().enumerate().skip(2).step_by(3) {
            for j in 0..run.len {
                values[run.first + j] += n * j;
            }
        });
        values
    });
}

#[test]
fn bounds_that_overlap_are_a_conflict() {
    assert_panics("conflict on `values`: iteration 1 uses index 6", || {
        let (pairs, mut values) = ([(0, 3), (3, 7), (6, 9), (9, 12)], [0; 12]);
        batch!(
            min_batch = 1,
            for &(lo, hi) in &pairs {
                for k in lo..hi {
                    values[k] += 1;
                }
            }
        );
        values
    });
}
