//! `swap`, `get` and `get_mut` on a written slice.

use std::sync::Mutex;

use batch::batch;
use test_support::{assert_panics, floats, meet, permutation, same};

/// It cannot be cloned, so it must really be swapped.
#[derive(Debug)]
struct Unique(#[allow(dead_code, reason = "it is printed")] Box<usize>);

fn uniques(n: usize) -> Vec<Unique> {
    (0..n).map(|i| Unique(Box::new(i))).collect()
}

#[test]
fn swaps_in_blocks_columns_and_segments() {
    same!({
        let (w, starts, mut y) = (7, [0, 2, 2, 9, 30, 31, 70], uniques(70));
        batch!(for i in 0..35 {
            y.swap(2 * i, 2 * i + 1);
        });
        batch!(for r in 0..10 {
            for c in 0..=w / 2 {
                y.swap(r * w + c, r * w + w - 1 - c);
            }
        });
        batch!(for c in 0..w {
            y.swap(c, 9 * w + c)
        });
        batch!(
            mutate(y),
            for r in 0..6 {
                for k in starts[r] + 1..starts[r + 1] {
                    y.swap(k - 1, k);
                }
            }
        );
        y
    });
}

#[test]
fn swaps_beside_indexing() {
    same!({
        let mut y = floats(64);
        batch!(for i in (0..63).step_by(2) {
            if y[i] > y[i + 1] {
                y.swap(i, i + 1);
            }
        });
        batch!(for i in 0..32 {
            y[i] += 1.0;
            y.swap(i, i + 32);
        });
        y
    });
}

#[test]
fn swaps_under_scatter() {
    same!({
        let (to, mut y) = (permutation(64), uniques(64));
        batch!(
            scatter(y),
            for i in 0..32 {
                y.swap(to[2 * i], to[2 * i + 1]);
            }
        );
        batch!(
            scatter(y),
            for i in 0..64usize {
                let reversed = i.reverse_bits() >> (usize::BITS - 6);
                if i <= reversed {
                    y.swap(i, reversed);
                }
            }
        );
        y
    });
}

#[test]
fn a_header_in_a_variable() {
    same!({
        let (pairs, chosen, mut y) = (0..20, [7, 3, 11, 0, 16], uniques(40));
        batch!(
            mutate(y),
            for i in pairs {
                y.swap(2 * i, 2 * i + 1);
            }
        );
        batch!(
            scatter(y),
            for i in chosen {
                y.swap(i, i + 20);
            }
        );
        y
    });
}

#[test]
fn beside_ordered_statements() {
    same!({
        let (mut y, mut seen) = (floats(40), std::collections::BTreeSet::new());
        batch!(
            ordered(seen, y),
            for i in 0..20 {
                let other = 39 - i * i % 7;
                y.swap(i, other);
                seen.insert(other);
            }
        );
        (y, seen)
    });
}

#[test]
fn gets_past_the_end() {
    same!({
        let (to, mut y, mut missing) = (permutation(60), vec![1; 50], 0);
        batch!(for i in 0..60 {
            match y.get_mut(i) {
                Some(v) => *v += i,
                None => missing += 1,
            }
        });
        batch!(for i in 0..20 {
            if let Some(part) = y.get_mut(3 * i..3 * i + 3) {
                part.reverse();
            }
        });
        batch!(for i in 0..25 {
            y[2 * i] += y.get(2 * i + 1).copied().unwrap_or(9);
        });
        batch!(
            scatter(y),
            for i in 0..60 {
                if let Some(v) = y.get_mut(to[i]) {
                    *v *= i;
                }
            }
        );
        (y, missing)
    });
}

#[test]
fn receivers_behind_pointers_and_fields() {
    struct Holder {
        data: Box<[usize]>,
        by: usize,
    }

    same!({
        let (mut array, locked) = ([0; 40], Mutex::new(Vec::from_iter(0..40)));
        let holder = &mut Holder { data: (0..40).collect(), by: 20 };
        let (slice, mut guard) = (&mut array[..], locked.lock().unwrap());
        batch!(for i in 0..20 {
            *slice.get_mut(i).unwrap() = i;
            guard.swap(i, 39 - i);
            holder.data.swap(i, i + holder.by);
        });
        batch!(for i in 0..20 {
            array.swap(i, i + 20);
        });
        (array, guard.clone(), holder.data.clone())
    });
}

#[test]
fn arguments_are_evaluated_once_and_in_order() {
    fn next(cursor: &mut usize) -> usize {
        *cursor += 1;
        *cursor - 1
    }

    same!({
        let (mut y, mut ends) = (Vec::from_iter(0..90), [0; 30]);
        batch!(
            scatter(y),
            for i in 0..30 {
                let mut at = 3 * i;
                y.swap(at, next(&mut at) + 1);
                *y.get_mut(next(&mut at)).unwrap() += 100;
                ends[i] = at;
            }
        );
        (y, ends)
    });
}

#[test]
fn conflicts_and_bounds() {
    let n = std::hint::black_box(40);
    assert_panics("conflict on `y`", || {
        let mut y = uniques(n);
        batch!(
            min_batch = 1,
            for i in 0..n {
                meet();
                y.swap(i, n - 1 - i);
            }
        );
    });
    assert_panics("conflict on `y`", || {
        let mut y = uniques(n);
        batch!(
            min_batch = 1,
            scatter(y),
            for i in 0..n {
                meet();
                y.swap(i, i / 2);
            }
        );
    });
    assert_panics("the len is 40 but the index is 40", || {
        let mut y = uniques(n);
        batch!(
            min_batch = 1,
            for i in 0..20 {
                meet();
                y.swap(2 * i + 1, 2 * i + 2);
            }
        );
    });
}
