//! Each option that an error in `ui-tests` offers, applied to the loop that it refuses.

use std::cell::Cell;
use std::collections::BTreeSet;

use test_support::{keys, permutation, same};

/// The options must be ones that the case's error gives, and the block must give the plain loop's value with each.
macro_rules! remedies {
    ($case:literal, [$(($($option:tt)+)),+], $before:tt, $for_loop:tt, $after:expr) => {$(
        remedies!(@ $case, ($($option)+), $before, $for_loop, $after);
    )+};
    (@ $case:literal, ($($option:expr),+), { $($before:tt)* }, { $($for_loop:tt)+ }, $after:expr) => {{
        let error = include_str!(concat!("../../ui-tests/", $case, ".stderr"));
        $(assert!(error.contains(concat!("`", stringify!($option), "`")), "{} is not offered", stringify!($option));)+
        same!({
            $($before)*
            anywhere::batch!($($option,)+ $($for_loop)+);
            $after
        });
    }};
}

fn next(seed: &mut u64) -> u64 {
    *seed = seed.wrapping_mul(69069) + 1;
    *seed >> 40
}

#[test]
fn a_borrowed_seed_is_ordered_and_never_scratch() {
    remedies!(
        "advice/borrowed_seed",
        [(ordered(seed))],
        {
            let (mut seed, mut y) = (7, [0; 40]);
        },
        {
            for i in 0..40 {
                y[i] = next(&mut seed);
            }
        },
        (seed, y)
    );
    assert!(!include_str!("../../ui-tests/advice/borrowed_seed.stderr").contains("local"));
}

#[test]
fn scratch() {
    fn fill(out: &mut [usize], at: usize) {
        out.fill(at);
    }
    remedies!(
        "advice/scratch_as_a_slice",
        [(ordered(corner)), (local(corner))],
        {
            let (mut corner, mut y) = ([0; 4], [0; 40]);
        },
        {
            for i in 0..40 {
                fill(&mut corner[..], i);
                y[i] = corner[0] * corner[3];
            }
        },
        y
    );
    remedies!(
        "advice/several_scratch_arrays",
        [(ordered(lower, diag, upper)), (local(lower, diag, upper))],
        {
            let (mut lower, mut diag, mut upper, mut y) = ([0; 4], [0; 4], [0; 4], [0; 40]);
        },
        {
            for k in 0..40 {
                for i in 0..4 {
                    lower[i] = k;
                    diag[i] = i;
                    upper[i] = 1;
                }
                y[k] = lower[1] + diag[2] + upper[3];
            }
        },
        y
    );
    remedies!(
        "advice/scratch_filled_by_a_method",
        [(ordered(window)), (local(window))],
        {
            let (x, mut window, mut y) = (keys(43, 9), [0; 3], [0; 40]);
        },
        {
            for i in 0..40 {
                window.copy_from_slice(&x[i..i + 3]);
                window.sort();
                y[i] = window[1];
            }
        },
        y
    );
}

#[test]
fn writes_that_meet() {
    remedies!(
        "advice/histogram_through_a_temporary",
        [(ordered(shell)), (accumulate(shell))],
        {
            let (x, mut shell) = (keys(40, 5), [0; 5]);
            let mut bin;
        },
        {
            for i in 0..40 {
                bin = x[i];
                shell[bin] += 1;
            }
        },
        shell
    );
    remedies!(
        "advice/running_cursor",
        [(ordered(cursor, sorted))],
        {
            let (key, mut cursor, mut sorted) = (Vec::from_iter((0..40).map(|i| i % 2)), [0, 20], [0; 40]);
        },
        {
            for i in 0..40 {
                sorted[cursor[key[i]]] = i;
                cursor[key[i]] += 1;
            }
        },
        (sorted, cursor)
    );
    assert!(!include_str!("../../ui-tests/advice/running_cursor.stderr").contains("accumulate"));
    remedies!(
        "writes/through_a_table",
        [(ordered(y)), (scatter(y))],
        {
            let (to, mut y) = (permutation(40), [0; 40]);
        },
        {
            for i in 0..40 {
                y[to[i]] = i;
            }
        },
        y
    );
    remedies!(
        "writes/neighbour",
        [(ordered(u))],
        {
            let mut u = keys(40, 9);
        },
        {
            for i in 1..39 {
                u[i] += u[i - 1];
            }
        },
        u
    );
}

#[test]
fn variables_that_carry_a_value() {
    remedies!(
        "advice/several_kinds",
        [(ordered(sum, bins, seen))],
        {
            let (x, mut sum, mut y, mut bins, mut seen) = (keys(40, 5), 0, [0; 40], [0; 5], BTreeSet::new());
        },
        {
            for i in 0..40 {
                sum += x[i];
                y[i] = sum;
                bins[x[i]] += 1;
                seen.insert(x[i]);
            }
        },
        (y, bins, seen)
    );
    remedies!(
        "exits/break_with_writes",
        [(ordered(y))],
        {
            let mut y = [0; 40];
        },
        {
            for i in 0..40 {
                if i == 30 {
                    break;
                }
                y[i] = i;
            }
        },
        y
    );
}

#[test]
fn methods_and_cells() {
    #[derive(Debug)]
    struct Watch(u32);
    impl Watch {
        fn start(&mut self) {
            self.0 += 1;
        }
        fn stop(&mut self) {
            self.0 *= 2;
            self.0 %= 1009;
        }
    }
    remedies!(
        "advice/two_methods_of_one_variable",
        [(ordered(watch))],
        {
            let (mut watch, mut y) = (Watch(0), [1; 40]);
        },
        {
            for i in 0..40 {
                watch.start();
                y[i] *= 2;
                watch.stop();
            }
        },
        (watch, y)
    );
    remedies!(
        "captures/cell",
        [(ordered(hits))],
        {
            let hits = Cell::new(0);
        },
        {
            for _ in 0..40 {
                hits.set(hits.get() + 1);
            }
        },
        hits
    );
}

#[test]
fn a_helper_beside_a_written_field() {
    struct Chain {
        level: Vec<usize>,
    }
    impl Chain {
        fn before(&self, i: usize) -> usize {
            self.level[i - 1]
        }
    }
    remedies!(
        "advice/helper_reads_the_written_field",
        [(ordered(chain))],
        {
            let mut chain = Chain { level: keys(40, 9) };
        },
        {
            for i in 1..40 {
                chain.level[i] += chain.before(i);
            }
        },
        chain.level
    );
}

#[test]
fn accessors_at_items_and_neighbours() {
    remedies!(
        "arrays/swap_at_items",
        [(ordered(y)), (scatter(y))],
        {
            let (chosen, mut y) = (permutation(20), keys(40, 9));
        },
        {
            for i in chosen {
                y.swap(i, i + 20);
            }
        },
        y
    );
    remedies!(
        "arrays/swap_of_neighbours",
        [(ordered(y))],
        {
            let mut y = keys(40, 9);
        },
        {
            for i in 1..40 {
                y[i] += 1;
                y.swap(i - 1, i);
            }
        },
        y
    );
}

#[test]
fn containers_that_are_no_arrays() {
    #[derive(Debug)]
    struct Canvas(Vec<usize>);
    impl Canvas {
        fn put_pixel(&mut self, x: usize, y: usize, level: usize) {
            self.0[y * 4 + x] = level;
        }
        fn row_mut(&mut self, y: usize) -> &mut [usize] {
            &mut self.0[y * 4..][..4]
        }
    }
    remedies!(
        "arrays/setter_without_its_feature",
        [(ordered(canvas))],
        {
            let mut canvas = Canvas(vec![0; 160]);
        },
        {
            for y in 0..40 {
                for x in 0..4 {
                    canvas.put_pixel(x, y, x * y);
                }
            }
        },
        canvas
    );
    remedies!(
        "arrays/row_without_its_feature",
        [(ordered(grid))],
        {
            let mut grid = Canvas(vec![0; 160]);
        },
        {
            for y in 0..40 {
                grid.row_mut(y).fill(y);
            }
        },
        grid
    );
    // This error cannot name the variable.
    assert!(include_str!("../../ui-tests/arrays/type_that_is_no_array.stderr").contains("`ordered(..)`"));
    same!({
        let mut queue = std::collections::VecDeque::from(keys(40, 9));
        anywhere::batch!(
            ordered(queue),
            for i in 0..40 {
                queue[i] *= i;
            }
        );
        queue
    });
}
