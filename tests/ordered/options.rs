//! `ordered` beside reductions, written arrays, the other options and the attribute.

use std::collections::BTreeSet;

use test_support::{Meeting, POOL_SIZES, assert_panics, floats, keys, on_pool, permutation, same};

use crate::{Dice, mix};

#[test]
fn reductions_have_the_plain_loops_bits() {
    same!({
        let (x, mut log) = (floats(700), Vec::new());
        let (mut sum, mut peak, mut at, mut low, mut kept, mut last) =
            (0.1, 0.0f64, 0, f64::MAX, Vec::new(), None);
        batch!(
            ordered(log),
            for i in 0..700 {
                sum += (x[i] / 7.0).exp();
                peak = peak.max(x[i].sin());
                if x[i].cos() < low {
                    low = x[i].cos();
                    at = i;
                }
                for k in 0..i % 3 {
                    kept.push(Some((k, format!("{i}"))));
                }
                last = Some(mix(i as u64));
                log.push(sum);
            }
        );
        (log, sum, peak, at, low, kept, last)
    });
}

#[test]
fn the_term_of_a_reduction_is_computed_in_parallel() {
    on_pool(2, || {
        let (meeting, mut log, mut sum) = (Meeting::of(2), Vec::new(), 0);
        let term = |i: usize| (meeting.arrive(), i).1;
        batch::batch!(
            ordered(log),
            min_batch = 1,
            for i in 0..100 {
                sum += term(i);
                log.push(sum);
            }
        );
        assert_eq!((sum, log[3], meeting.threads()), (4950, 6, 2));
    });
}

#[test]
fn reduce_accumulate_scatter_and_mutate() {
    #[derive(Clone, Debug)]
    struct Cell(u64);
    impl Cell {
        fn grow(&mut self, by: u64) {
            self.0 = mix(self.0 + by);
        }
    }
    same!({
        let (to, key, mut dice) = (permutation(150), keys(150, 6), Dice::new());
        let (mut seen, mut bins, mut moved, mut cells) =
            (BTreeSet::new(), [0.0; 6], vec![0; 150], vec![Cell(1); 150]);
        batch!(
            ordered(dice),
            reduce(seen, BTreeSet::new(), |a, b| &a | &b),
            accumulate(bins),
            scatter(moved),
            mutate(cells),
            for i in 0..150 {
                let draw = dice.roll();
                seen.insert(mix(draw) % 20);
                bins[key[i]] += (draw as f64).ln();
                moved[to[i]] = mix(draw);
                cells[i].grow(draw);
            }
        );
        (seen, bins, moved, cells)
    });
}

#[test]
fn rows_columns_segments_and_recurrences_in_arrays() {
    same!({
        let (mut dice, mut rows, mut columns) = (Dice::new(), vec![1; 600], vec![vec![2; 200]; 3]);
        batch!(
            ordered(dice),
            for i in (0..200).rev() {
                let draw = dice.roll();
                for j in 0..3 {
                    rows[i * 3 + j] = mix(rows[i * 3 + j] + draw);
                    columns[j][i] ^= mix(draw);
                }
            }
        );
        let (start, mut values, mut sums) =
            (Vec::from_iter((0..=50).map(|r| r * r / 4)), vec![0; 625], vec![1; 51]);
        batch!(
            ordered(dice),
            for r in 0..50 {
                let draw = dice.roll();
                for k in start[r]..start[r + 1] {
                    values[k] = mix(draw + k as u64);
                }
                sums[r + 1] = sums[r] ^ mix(draw);
            }
        );
        (rows, columns, values, sums)
    });
}

#[test]
fn a_conflict_is_found_on_every_pool() {
    assert_panics("conflict on `y`", || {
        let (mut dice, mut y, w, len) = (Dice::new(), vec![0; 400], 3, [3, 4]);
        batch::batch!(
            ordered(dice),
            for i in 0..100 {
                let draw = dice.roll();
                for j in 0..len[i % 2] {
                    y[i * w + j] = mix(draw);
                }
            }
        );
    });
}

#[test]
fn scratch_collapse_and_headers() {
    same!({
        let (mut dice, mut out, mut table) = (Dice::new(), Vec::new(), [[0; 30]; 9]);
        batch!(
            local(digits = Vec::new()),
            ordered(out),
            for (i, mut rest) in (0..80).zip((5..).step_by(37)) {
                digits.clear();
                while rest > 0 {
                    digits.push(rest % 10 + i);
                    rest /= 10;
                }
                out.extend_from_slice(&digits);
            }
        );
        batch!(
            collapse = 2,
            ordered(dice),
            for i in 0..9 {
                for j in 0..30 {
                    let draw = dice.roll();
                    table[i][j] = mix(draw);
                }
            }
        );
        batch!(
            collapse = 2,
            threads = 3,
            ordered(out),
            'rows: for i in 0..9 {
                'cells: for j in 0..30 {
                    if mix(table[i][j]) % 3 == 0 {
                        continue 'cells;
                    }
                    out.push(i * j);
                    if (i, j) > (7, 7) {
                        break 'rows;
                    }
                }
            }
        );
        (out, table)
    });
}

#[test]
fn state_gives_one_result_on_every_pool() {
    let run = || {
        let (mut seeds, mut draws) = ([1, 2, 3], Vec::new());
        batch::batch!(
            state(seed = &mut seeds),
            ordered(draws),
            for _ in 0..1000 {
                *seed = mix(*seed);
                let draw = *seed;
                draws.push(draw);
            }
        );
        (seeds, draws)
    };
    let expected = batch::serial(run);
    assert_eq!(
        (expected.1[0], expected.1[1], BTreeSet::from_iter(&expected.1).len()),
        (mix(1), mix(mix(1)), 1000)
    );
    POOL_SIZES.into_iter().for_each(|threads| assert_eq!(on_pool(threads, run), expected));
}

#[test]
fn an_option_is_evaluated_once() {
    on_pool(2, || {
        let (mut calls, mut log) = (0, Vec::new());
        let mut size = || (calls += 1, 1).1;
        batch::batch!(
            min_batch = size(),
            ordered(log),
            for i in 0..1000 {
                log.push(i)
            }
        );
        assert_eq!((calls, log.len()), (1, 1000));
    });
}

#[test]
fn loops_nest_either_way_round() {
    same!({
        let (mut log, mut rows) = (Vec::new(), vec![Vec::new(); 40]);
        batch!(
            ordered(log),
            for i in 0..40 {
                let mut total = 0;
                anywhere::batch!(for j in 0..i {
                    total ^= mix(j);
                });
                log.push(total);
            }
        );
        batch!(for (i, row) in rows.iter_mut().enumerate() {
            anywhere::batch!(
                ordered(row),
                for j in 0..i as u64 {
                    let value = mix(j);
                    row.insert(0, value);
                }
            );
        });
        (log, rows)
    });
}

#[batch::attr::batch]
fn marked(meeting: &Meeting, words: &str) -> Vec<String> {
    let (mut out, shout) = (Vec::new(), |word: &str| word.to_uppercase());
    #[batch(ordered(out), min_batch = 1)]
    for word in words.split(' ') {
        meeting.arrive();
        let loud = shout(word);
        #[cfg(not(test))]
        out.clear();
        out.insert(0, loud);
    }
    out
}

#[test]
fn the_attribute_takes_it() {
    let meeting = Meeting::of(2);
    assert_eq!(on_pool(2, || marked(&meeting, "a b c d e f")), ["F", "E", "D", "C", "B", "A"]);
    assert_eq!(meeting.threads(), 2);
}

#[test]
fn a_local_may_be_a_clone_or_start_from_an_ordered_variable() {
    same!({
        let (mut out, mut digits, mut room) = (vec![1], vec![0; 2], [0; 3]);
        let window = &mut room[..];
        batch!(
            local(digits, window),
            ordered(out),
            for i in 0..90 {
                digits.fill(mix(i) % 10);
                window.fill(digits[1] + 1);
                let sum = window.iter().sum::<u64>();
                out.push(sum + digits[0]);
            }
        );
        batch!(
            local(base = out.len() as u64),
            ordered(out),
            for i in 0..90 {
                base += 0;
                let value = mix(base + i);
                out.push(value);
            }
        );
        macro_rules! first_digit {
            () => {
                digits[0]
            };
        }
        batch!(
            local(digits),
            ordered(out),
            for i in 0..90 {
                digits[0] = mix(i) % 10;
                out.push(first_digit!());
            }
        );
        out
    });
}

#[test]
fn the_elements_of_a_state_are_made_once() {
    let (mut made, mut draws) = (0, Vec::new());
    let mut seeds = || {
        made += 1;
        [1, 2]
    };
    batch::batch!(
        state(seed = &mut seeds()),
        ordered(draws),
        for _ in 0..1000 {
            *seed = mix(*seed);
            let draw = *seed;
            draws.push(draw);
        }
    );
    assert_eq!((made, BTreeSet::from_iter(draws).len()), (1, 1000));
}
