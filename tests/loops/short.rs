//! Loops that run as one chunk, without a plan. They give the results and the panics of loops that are split.

use batch::batch;
use test_support::{floats, on_pool, panic_message};

/// Runs `work` so deep in other loops that none of its own is planned, however slow the build is.
fn unplanned<R: Send>(work: &(dyn Fn() -> R + Sync)) -> R {
    fn descend<R: Send>(levels: u32, work: &(dyn Fn() -> R + Sync)) -> Option<R> {
        let mut result = [None];
        batch!(
            min_batch = 1,
            for i in 0..1 {
                result[i] = if levels == 0 { Some(work()) } else { descend(levels - 1, work) };
            }
        );
        result[0].take()
    }
    descend(20, work).unwrap()
}

/// The block gives one value with the plain loop, without a plan, and split.
macro_rules! same_either_way {
    ($body:block) => {{
        let plain = {
            use test_support::plain as batch;
            $body
        };
        assert_eq!(unplanned(&|| $body), plain);
        test_support::same!($body);
    }};
}

#[test]
fn sums_of_up_to_64_terms_have_the_plain_bits() {
    same_either_way!({
        [64, 1, 16, 33, 63].map(|n| {
            let (x, mut sum) = (floats(n), 0.0);
            batch!(for i in 0..n {
                sum += x[i] / 3.0;
            });
            sum.to_bits()
        })
    });
}

#[test]
fn sums_on_both_sides_of_that_length_have_the_bits_of_the_split_loop() {
    let sum = |h: usize, w: usize| {
        let (x, mut sum) = (floats(h * w), 0.0);
        batch!(
            min_batch = 1,
            for (i, j) in batch::grid((0..h, 0..w)) {
                sum += x[i * w + j] / 3.0;
            }
        );
        sum.to_bits()
    };
    for (h, w) in [(2, 32), (5, 13), (3, 40)] {
        assert_eq!(unplanned(&|| sum(h, w)), on_pool(3, || sum(h, w)));
    }
}

#[test]
fn grids_whose_proofs_take_a_glance_or_a_search() {
    same_either_way!({
        [(8, 8, 8), (1, 9, 9), (9, 1, 1), (5, 3, 7), (9, 9, 9)].map(|(h, w, pitch)| {
            let (x, mut y) = (floats(h * pitch), vec![0.0; h * pitch]);
            batch!(for (i, j) in batch::grid((0..h, 0..w)) {
                y[i * pitch + j] = x[i * pitch + j];
            });
            batch!(for (i, j) in batch::grid(((0..h).rev(), (0..w).step_by(2))) {
                y[(h - 1 - i) * pitch + j] += x[i * pitch + j];
            });
            y
        })
    });
}

#[test]
fn columns_with_accesses_that_keep_their_checks() {
    same_either_way!({
        [(6, 5), (1, 4), (2, 1)].map(|(h, w)| {
            let mut u = floats(h * w);
            batch!(for j in 0..w {
                for i in 1..h {
                    u[i * w + j] += u[(i - 1) * w + j];
                }
            });
            batch!(for j in 0..w {
                for i in 0..h {
                    if i > 0 {
                        u[i * w + j] -= 0.5 * u[(i - 1) * w + j];
                    }
                }
            });
            u
        })
    });
}

#[test]
fn panics_are_those_of_the_split_loop() {
    let fill = |pitch: usize, len: usize| {
        let mut y = vec![0; len];
        batch!(
            min_batch = 1,
            for (i, j) in batch::grid((0..4, 0..5)) {
                y[i * pitch + j] = i;
            }
        );
    };
    for (pitch, len, words) in
        [(0, 20, "conflict on `y`"), (4, 20, "conflict on `y`"), (5, 19, "the len is 19")]
    {
        let message = unplanned(&|| panic_message(|| fill(pitch, len)));
        assert!(message.contains(words), "{message}");
        assert_eq!(message, on_pool(3, || panic_message(|| fill(pitch, len))));
    }
}

#[cfg(feature = "ndarray")]
mod layouts {
    use ndarray::{Array, Array3, ArrayRef2, ShapeBuilder, s};

    use super::*;

    /// Standard, column-major, with gaps between rows, reversed, and a standard part of a larger array.
    fn layouts((d, h, w): (usize, usize, usize)) -> [Array3<f64>; 5] {
        let standard = |d, h, w| Array::from_shape_vec((d, h, w), floats(d * h * w)).unwrap();
        [
            standard(d, h, w),
            Array::from_shape_vec((d, h, w).f(), floats(d * h * w)).unwrap(),
            standard(d, h, w + 2).slice_move(s![.., .., 1..w + 1]),
            standard(d, h, w).slice_move(s![..;-1, .., ..]),
            standard(d + 1, h, w).slice_move(s![1.., .., ..]),
        ]
    }

    #[test]
    fn each_layout_is_read_into_each() {
        same_either_way!({
            let mut results = Vec::new();
            for shape @ (d, h, w) in [(4, 3, 6), (3, 1, 5), (3, 4, 1), (3, 0, 2)] {
                for u in layouts(shape) {
                    for mut v in layouts(shape) {
                        batch!(for k in 1..d {
                            for j in 0..h {
                                for i in 0..w {
                                    v[[k, j, i]] += u[[k - 1, j, i]] - 2.0 * u[(k, h - 1 - j, w - 1 - i)];
                                }
                            }
                        });
                        batch!(for (k, j, i) in batch::grid((0..d, 0..h, 0..w)) {
                            v[[k, j, i]] -= u[[k, j, i]];
                        });
                        results.extend(v);
                    }
                }
            }
            results
        });
    }

    #[test]
    fn a_stretched_row_is_read_and_its_elements_outlive_the_loop() {
        same_either_way!({
            fn diagonal(names: &ArrayRef2<String>) -> Vec<&str> {
                let mut found = Vec::new();
                batch!(for i in 0..names.nrows() {
                    found.push(names[[i, i]].as_str());
                });
                found
            }
            let names = Array::from_shape_fn((5, 5), |(i, j)| format!("{i}{j}"));
            [diagonal(&names).concat(), diagonal(&names.row(2).broadcast((5, 5)).unwrap()).concat()]
        });
    }

    #[test]
    #[should_panic(expected = "out of bounds")]
    fn an_index_past_its_row_does_not_reach_the_next() {
        let (u, mut y) = (Array::from_elem((4, 3), 1), [0; 3]);
        batch!(for i in 0..3 {
            y[i] = u[[i, i + 1]];
        });
    }
}
