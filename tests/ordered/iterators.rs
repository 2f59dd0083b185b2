//! Any iterator as a header.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::BufRead;
use std::rc::Rc;

use test_support::{POOL_SIZES, floats, on_each_pool, on_pool, panic_message, same};

use crate::{Dice, mix, text};

#[test]
fn collections_readers_and_letters() {
    same!({
        let (text, mut stock) = (text(), BTreeMap::from_iter((0..200u64).map(|key| (key, key % 9))));
        let (mut total, mut lines, mut letters, mut peak) = (0, Vec::new(), String::new(), 0);
        batch!(for (key, count) in &mut stock {
            *count += key;
        });
        batch!(for count in stock.values().copied() {
            total ^= mix(count);
        });
        batch!(for line in text.as_bytes().lines() {
            lines.push(line.unwrap().to_uppercase());
        });
        batch!(for letter in 'a'..='z' {
            letters.push(letter);
        });
        batch!(for value in VecDeque::from_iter(0..99) {
            peak = peak.max(mix(value));
        });
        batch!(for _ in BTreeSet::<u8>::new() {
            peak += 1;
        });
        (stock, total, lines, letters, peak)
    });
}

#[test]
fn windows_of_a_shape_are_an_iterator() {
    same!({
        let (a, mut sums) = (ndarray::Array2::from_shape_vec((20, 10), floats(200)).unwrap(), Vec::new());
        batch!(for window in a.windows((3, 3)) {
            sums.push(window.sum());
        });
        sums
    });
}

#[test]
fn the_iterator_stays_on_the_caller() {
    same!({
        let (mut dice, shared, mut draws) = (Dice::new(), Rc::new(3), Vec::new());
        batch!(for draw in std::iter::repeat_with(|| dice.roll() + *shared).take(300) {
            draws.push(mix(draw));
        });
        batch!(for draw in (0..300).map(|_| {
            let value = &mut dice;
            value.roll()
        }) {
            draws.push(draw);
        });
        let mut rest = 0..500;
        batch!(for value in rest.by_ref().take(100) {
            draws.push(value);
        });
        batch!(for (value, _) in rest.by_ref().zip(0..100) {
            draws.push(value);
        });
        (draws, dice, rest)
    });
}

#[test]
fn counters_pass_through_adaptors() {
    same!({
        let (text, set) = (text(), BTreeSet::from_iter(0..300));
        let (mut y, mut rows, mut columns) = (vec![0; 1000], vec![0; 900], vec![vec![0; 300]; 2]);
        batch!(for (n, line) in text.lines().enumerate() {
            y[n] += line.len();
        });
        batch!(for (n, line) in text.lines().enumerate().skip(1).step_by(3).take(70) {
            y[n - 1] *= line.len();
        });
        batch!(for (n, value) in set.iter().enumerate().rev() {
            y[n + 1] += value;
        });
        batch!(for (n, value) in set.iter().rev().skip(2).enumerate() {
            y[2 * n] += value;
        });
        batch!(for (i, line) in (5..900).step_by(2).zip(text.lines()) {
            y[i] += line.len();
        });
        batch!(for (value, i) in set.iter().zip((0..250).rev()).rev() {
            y[i] += value;
        });
        batch!(for (n, line) in text.lines().enumerate() {
            for (j, word) in line.split_whitespace().enumerate() {
                rows[n * 3 + j] = word.len();
            }
        });
        batch!(for (n, line) in text.lines().enumerate() {
            for j in 0..2 {
                columns[j][n] = line.len() + j;
            }
        });
        (y, rows, columns)
    });
}

#[test]
fn segments_follow_the_counter() {
    same!({
        let (text, start) = (text(), Vec::from_iter((0..=300).map(|row| row * row / 100)));
        let mut values = vec![0; 900];
        batch!(for (row, line) in text.lines().enumerate() {
            for k in start[row]..start[row + 1] {
                values[k] = line.len() + row;
            }
        });
        values
    });
}

#[test]
fn an_enumerate_in_a_variable_counts_from_where_it_is() {
    same!({
        let (x, mut y) = (floats(200), vec![0.0; 200]);
        let mut numbered = x.iter().enumerate();
        numbered.nth(6);
        batch!(for (i, v) in numbered {
            y[i] = v + 1.0;
        });
        y
    });
}

#[test]
fn best_values_flags_and_last_values() {
    same!({
        let (set, mut best, mut at, mut any, mut last) = (BTreeSet::from_iter(0..400u64), 0, 0, false, None);
        let (mut bins, mut moved, mut seen) = ([0; 7], vec![0; 400], BTreeSet::new());
        batch!(
            accumulate(bins),
            scatter(moved),
            for &value in &set {
                let score = mix(value) % 50;
                if score > best {
                    best = score;
                    at = value;
                }
                any = any || score == 49;
                last = Some(score);
                bins[score as usize % 7] += 1;
                moved[value as usize * 7 % 400] = score;
            }
        );
        batch!(
            reduce(seen, BTreeSet::new(), |a, b| &a | &b),
            for value in &set {
                seen.insert(mix(*value) % 90);
            }
        );
        (best, at, any, last, bins, moved, seen)
    });
}

#[test]
fn a_float_sum_and_a_state_do_not_depend_on_the_waves() {
    let x = VecDeque::from_iter((1..5000).map(|k| 1.0 / f64::from(k)));
    let run = |min_batch: usize| {
        let (mut forced, mut free, mut seeds, mut hash) = (0.0, 0.0, [1, 2, 3], 0);
        batch::batch!(
            min_batch = min_batch,
            for v in &x {
                forced += v;
            }
        );
        batch::batch!(for v in &x {
            free += v;
        });
        batch::batch!(
            min_batch = min_batch,
            state(seed = &mut seeds),
            for v in &x {
                *seed = mix(*seed ^ v.to_bits());
                hash ^= *seed;
            }
        );
        (forced, free, seeds, hash)
    };
    let expected = batch::serial(|| run(1));
    assert_eq!([expected.0, expected.1], [x.iter().sum::<f64>(); 2]);
    for (threads, min_batch) in POOL_SIZES.into_iter().zip([1, 1, 50, 3]) {
        assert_eq!(on_pool(threads, || run(min_batch)), expected);
    }
}

#[test]
fn a_loop_that_runs_in_order_goes_on_from_its_partials() {
    same!({
        let (mut stock, mut seen) =
            (BTreeMap::from_iter((0..200u64).map(|key| (key, Vec::new()))), BTreeSet::new());
        anywhere::batch!(
            reduce(seen, BTreeSet::new(), |a, b| &a | &b),
            for (key, marks) in &mut stock {
                if seen.insert(key % 70) {
                    note(marks);
                }
            }
        );
        (stock, seen)
    });
    fn note(marks: &mut Vec<u8>) {
        marks.push(1);
    }
}

#[test]
fn conflicts_and_bounds_are_checked_across_waves() {
    on_each_pool(|| {
        let (text, mut y) = (text(), vec![0; 299]);
        let conflict = panic_message(|| {
            batch::batch!(
                scatter(y),
                for (n, _) in text.lines().enumerate() {
                    y[n % 299] = 1;
                }
            );
        });
        let beyond = panic_message(|| {
            batch::batch!(
                min_batch = 1,
                for (n, _) in text.lines().enumerate() {
                    y[n] = 2;
                }
            );
        });
        assert!(conflict.starts_with("conflict on `y`") && beyond.contains("299"), "{conflict}, {beyond}");
        assert_eq!(y, [2; 299]);
    });
}

#[test]
fn counting_down_needs_an_exact_size_hint() {
    struct Loose(std::ops::Range<usize>);
    impl Iterator for Loose {
        type Item = usize;

        fn next(&mut self) -> Option<usize> {
            self.0.next()
        }
    }
    impl DoubleEndedIterator for Loose {
        fn next_back(&mut self) -> Option<usize> {
            self.0.next_back()
        }
    }
    impl ExactSizeIterator for Loose {
        fn len(&self) -> usize {
            self.0.len()
        }
    }
    let mut y = [0; 9];
    let message = panic_message(|| {
        batch::batch!(for (i, x) in Loose(0..6).enumerate().rev() {
            y[i] = x;
        })
    });
    assert!(message.contains("`size_hint` that is not exact"), "{message}");
}
