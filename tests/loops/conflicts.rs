//! Loops that compile, but whose iterations meet. They panic on every pool, and say where.

use std::panic;
use std::sync::{Mutex, Once};

use batch::batch;
use test_support::{floats, keys, matrix, on_each_pool, panic_message};

/// The message and the place of every panic so far, on any thread.
static PANICS: Mutex<Vec<(String, String, u32)>> = Mutex::new(Vec::new());

/// Checks that `work` panics with these words, at the line of its source that ends in `// here`.
#[track_caller]
fn panics_here(words: &str, work: impl Fn() + Sync) {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if let (Some(message), Some(place)) = (info.payload().downcast_ref::<String>(), info.location()) {
                PANICS.lock().unwrap().push((message.clone(), place.file().to_owned(), place.line()));
            }
            print(info);
        }));
    });
    let (call, mut lines) =
        (panic::Location::caller().line(), (1..).zip(include_str!("conflicts.rs").lines()));
    let (line, _) = lines.find(|&(number, text)| number >= call && text.ends_with("// here")).unwrap();
    on_each_pool(|| {
        let message = panic_message(&work);
        assert!(message.contains(words), "{message}");
        let places = Vec::from_iter(PANICS.lock().unwrap().extract_if(.., |seen| seen.0 == message));
        assert!(places.iter().any(|(_, file, at)| (file.as_str(), *at) == (file!(), line)), "{places:?}");
    });
}

#[test]
fn rows_that_overlap() {
    panics_here("conflict on `overlapping`: iteration 0 uses index 6, which it does not own", || {
        let (w, mut overlapping) = (6, floats(200));
        batch!(
            min_batch = 1,
            for i in 0..30 {
                for j in 0..w + 1 {
                    overlapping[i * w + j] = 0.0; // here
                }
            }
        );
    });
}

#[test]
fn a_read_of_another_iterations_element() {
    panics_here("conflict on `self.heights`: iteration 0 uses index 29", || {
        struct Terrain {
            heights: Vec<f64>,
        }
        impl Terrain {
            fn mirror(&mut self) {
                batch!(
                    min_batch = 1,
                    for i in 0..30 {
                        let opposite = self.heights[29 - i]; // here
                        self.heights[i] = opposite;
                    }
                );
            }
        }
        Terrain { heights: floats(30) }.mirror();
    });
}

#[test]
fn a_read_through_a_table() {
    panics_here("conflict on `linked`: iteration 17 uses index 3", || {
        let (mut next, mut linked) = (Vec::from_iter(0..30), floats(30));
        next[17] = 3;
        batch!(
            min_batch = 1,
            for i in 0..30 {
                linked[i] += linked[next[i]]; // here
            }
        );
    });
}

#[test]
fn a_pivot_row_that_is_also_written() {
    panics_here("conflict on `pivoted`: iteration 0 uses index [5, 0]", || {
        let (k, mut pivoted) = (5, matrix(12, 4));
        batch!(
            min_batch = 1,
            for i in 0..12 {
                for j in 0..4 {
                    pivoted[i][j] -= pivoted[k][j]; // here
                }
            }
        );
    });
}

#[test]
fn a_guard_that_does_not_spare_the_pivot_row() {
    panics_here("conflict on `guarded`: iteration 5 uses index [5, 0]", || {
        let (k, mut guarded) = (5, matrix(12, 4));
        batch!(
            min_batch = 1,
            for i in 0..12 {
                if i != k + 1 {
                    for j in 0..4 {
                        guarded[i][j] -= guarded[k][j]; // here
                    }
                }
            }
        );
    });
}

#[test]
fn strips_that_spill_into_the_next_row() {
    panics_here("conflict on `strips`: iteration 20 uses index 22", || {
        let (w, mut strips) = (22, floats(200));
        batch!(
            min_batch = 1,
            for left in (0..w).step_by(4) {
                for r in 0..5 {
                    for c in left..left + 4 {
                        strips[r * w + c] += 1.0; // here
                    }
                }
            }
        );
    });
}

#[test]
fn two_levels_that_are_one() {
    panics_here("conflict on `levels`: the loop writes into index 1", || {
        struct Level {
            u: Vec<f64>,
        }
        let (from, to, mut levels) = (1, 1, [20, 20].map(|len| Level { u: floats(len) }));
        batch!(
            min_batch = 1,
            for i in 1..20 {
                levels[to].u[i] = levels[from].u[i - 1]; // here
            }
        );
    });
}

#[test]
fn segments_that_overlap() {
    panics_here("conflict on `segmented`: iteration 7 uses index 24", || {
        let (start, mut count, mut segmented) = (Vec::from_iter((0..60).step_by(3)), [3; 20], floats(60));
        count[7] = 4;
        batch!(
            min_batch = 1,
            for row in 0..20 {
                for k in 0..count[row] {
                    segmented[start[row] + k] = 0.0; // here
                }
            }
        );
    });
}

#[test]
fn a_helper_that_does_not_rise_with_the_counter() {
    panics_here("conflict on `transposed`: iteration 0 uses index 8", || {
        let (at, mut transposed) = (|i: usize, j: usize| j * 8 + i, floats(64));
        batch!(
            min_batch = 1,
            for i in 0..8 {
                for j in 0..8 {
                    transposed[at(i, j)] = 0.0; // here
                }
            }
        );
    });
}

#[test]
fn a_repeat_under_scatter() {
    panics_here("and another both use index 4, and one of them writes it", || {
        let (mut to, mut scattered) = (Vec::from_iter(0..40), floats(40));
        to[33] = 4;
        batch!(
            min_batch = 1,
            scatter(scattered),
            for i in 0..40 {
                scattered[to[i]] = 0.0; // here
            }
        );
    });
}

#[test]
fn a_read_of_what_scatter_writes() {
    on_each_pool(|| {
        let mut chained = floats(40);
        let message = panic_message(|| {
            batch!(
                min_batch = 1,
                scatter(chained),
                for i in 1..40 {
                    chained[i] = chained[i - 1];
                }
            )
        });
        assert!(message.starts_with("conflict on `chained`: iteration"), "{message}");
    });
}

#[test]
fn a_write_out_of_bounds() {
    panics_here("the len is 35 but the index is 35", || {
        let mut short = floats(35);
        batch!(
            min_batch = 1,
            for i in 0..40 {
                short[i] = 0.0; // here
            }
        );
    });
}

#[test]
fn a_read_out_of_bounds() {
    panics_here("the len is 36 but the index is 36", || {
        let (x, mut sum) = (floats(36), 0.0);
        batch!(
            min_batch = 1,
            for i in 0..36 {
                sum += x[i + 1]; // here
            }
        );
        unreachable!("{sum}");
    });
}

#[test]
fn a_column_that_one_row_lacks() {
    panics_here("the len is 9 but the index is 9", || {
        let mut ragged = matrix(4, 12);
        ragged[2].truncate(9);
        batch!(
            min_batch = 1,
            for j in 0..12 {
                for i in 0..4 {
                    ragged[i][j] = 0.0; // here
                }
            }
        );
    });
}

#[test]
fn a_bin_out_of_bounds() {
    panics_here("the len is 7 but the index is 7", || {
        let (key, mut bins) = (keys(100, 8), vec![0; 7]);
        batch!(
            min_batch = 1,
            accumulate(bins),
            for &k in &key {
                bins[k] += 1; // here
            }
        );
        bins.clear();
    });
}
