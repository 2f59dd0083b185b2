//! Indices that come from data, within what the iteration's other accesses show it to own.

use batch::batch;
use test_support::{assert_panics, offsets, same};

#[test]
fn within_a_block() {
    same!({
        let (w, mut counts) = (8, vec![9; 8 * 30]);
        let keys = Vec::from_iter((0..30 * 20).map(|k| k / 20 * 8 + k * 5 % 7));
        batch!(for b in 0..30 {
            counts[b * w..(b + 1) * w].fill(0);
            for k in b * 20..(b + 1) * 20 {
                counts[keys[k]] += 1;
            }
        });
        batch!(for b in 0..30 {
            for j in 0..w {
                counts[b * w + j] *= 2;
            }
            for &key in &keys[b * 20..b * 20 + 3] {
                counts[key] += counts[b * w];
            }
        });
        counts
    });
}

#[test]
fn within_a_segment() {
    same!({
        let start = offsets(30);
        let diagonal = Vec::from_iter(start.windows(2).map(|ends| (ends[0] < ends[1]).then(|| ends[1] - 1)));
        let mut values = vec![5; start[30]];
        batch!(for row in 0..30 {
            for k in start[row]..start[row + 1] {
                values[k] = k;
            }
            if let Some(at) = diagonal[row] {
                values[at] += 1000;
            }
        });
        values
    });
}

#[test]
fn outside_them_it_is_a_conflict() {
    let (keys, start) = ([1, 5, 3, 13], [0, 4, 8, 12, 16]);
    assert_panics("conflict on `y`: iteration 2 uses index 3", || {
        let mut y = [0; 16];
        batch!(
            min_batch = 1,
            for b in 0..4 {
                y[b * 4..(b + 1) * 4].fill(0);
                y[keys[b]] += 1;
            }
        );
        y
    });
    assert_panics("conflict on `y`: iteration 2 uses index 3", || {
        let mut y = [0; 16];
        batch!(
            min_batch = 1,
            for b in 0..4 {
                for k in start[b]..start[b + 1] {
                    y[k] = 0;
                }
                y[keys[b]] += 1;
            }
        );
        y
    });
}
