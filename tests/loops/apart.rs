//! Iterations that never meet, though their elements or their indices seem to; and like ones that do.

use std::ops::{Deref, DerefMut};

use batch::batch;
use test_support::{assert_panics, meet, same};

#[derive(Clone, Debug, Default)]
struct Star {
    mass: i64,
    name: String,
    pull: [i64; 2],
    seen: Vec<usize>,
    ends: (u8, u64),
}

fn stars(count: usize) -> Vec<Star> {
    let star = |at: usize| Star {
        mass: at as i64 % 7,
        name: at.to_string(),
        ends: (1, at as u64),
        ..Star::default()
    };
    (0..count).map(star).collect()
}

/// A pointer whose own field and whose target's are spelled alike.
#[derive(Debug)]
struct Tagged {
    tag: i64,
    star: Box<Star>,
}

impl Deref for Tagged {
    type Target = Star;

    fn deref(&self) -> &Star {
        &self.star
    }
}

impl DerefMut for Tagged {
    fn deref_mut(&mut self) -> &mut Star {
        &mut self.star
    }
}

fn tagged(count: usize) -> Vec<Tagged> {
    stars(count).into_iter().map(|star| Tagged { tag: 5, star: star.into() }).collect()
}

#[test]
fn some_fields_are_written_and_others_read_anywhere() {
    same!({
        let mut sky = stars(24);
        batch!(for a in 0..sky.len() {
            for b in 0..sky.len() {
                sky[a].pull[b % 2] += sky[b].mass * sky[a].mass;
                if sky[b].name.len() > sky[a].name.len() {
                    sky[a].seen.push(b);
                }
            }
            sky[a].ends.0 += sky[(a * 5) % 24].ends.1 as u8 + sky[a].seen.len() as u8;
        });
        batch!(for a in 0..20 {
            for b in a..a + 4 {
                sky[a].mass += sky[b].pull[0];
            }
        });
        sky
    });
}

#[test]
fn fields_in_rows_and_under_a_flat_counter() {
    same!({
        let (mut rows, mut flat) = (vec![stars(6); 9], stars(54));
        batch!(for r in 1..8 {
            for c in 1..6 {
                rows[r][c].pull[0] = rows[r - 1][c].mass + rows[r + 1][c - 1].mass;
            }
        });
        batch!(for at in 0..54 {
            flat[at % 6 * 9 + at / 6].pull[1] = flat[at].mass;
        });
        (rows, flat)
    });
}

#[test]
fn fields_of_a_generic_tuple_and_of_no_elements() {
    same!({
        fn copy_next<T: Clone + Send + Sync>(pairs: &mut [(T, T)]) {
            batch!(for at in 0..16 {
                if at + 1 < pairs.len() {
                    pairs[at].0 = pairs[at + 1].1.clone();
                }
            });
        }
        let mut pairs: Vec<_> = (0..16).map(|at| (String::new(), at.to_string())).collect();
        copy_next(&mut pairs);
        copy_next::<u8>(&mut []);
        pairs
    });
}

#[test]
fn a_written_field_is_not_read_from_another_element() {
    assert_panics("conflict on `sky`: iteration 0 uses index 19", || {
        let mut sky = stars(20);
        batch!(
            min_batch = 1,
            for a in 0..20 {
                meet();
                sky[a].pull[0] = sky[0].mass + sky[19 - a].pull[1];
            }
        );
    });
}

#[test]
fn a_shared_field_keeps_its_bounds_check() {
    assert_panics("the len is 20 but the index is 20", || {
        let mut sky = stars(20);
        batch!(
            min_batch = 1,
            for a in 0..20 {
                meet();
                sky[a].pull[0] = sky[a + 1].mass;
            }
        );
    });
}

#[test]
fn behind_a_deref_whole_elements_are_owned() {
    same!({
        let (half, mut sky) = (10, tagged(20));
        batch!(for a in 0..half {
            sky[a].pull[0] = sky[a + half].mass + sky[a + half].tag;
            sky[a].ends.0 = sky[a + half].ends.1 as u8;
        });
        batch!(for a in 0..20 {
            if a != half {
                sky[a].pull[1] -= sky[half].mass;
            }
        });
        sky
    });
    assert_panics("conflict on `sky`: iteration 0 uses index 19", || {
        let mut sky = tagged(20);
        batch!(
            min_batch = 1,
            for a in 0..20 {
                meet();
                sky[a].star.mass = sky[19 - a].mass;
            }
        );
    });
}

#[test]
fn a_counter_cut_into_digits() {
    same!({
        let (w, h) = (7, 5);
        let (mut turned, mut planes, mut rows) = (vec![0; w * h], vec![0; 3 * w * h], vec![vec![0; h]; w]);
        batch!(for at in (2..w * h).rev() {
            let row = at / w;
            let column = at - row * w;
            turned[column * h + (h - 1 - row)] = at;
            rows[column][row] += at;
        });
        batch!(for at in 0..3 * w * h {
            planes[(at % 3 * h + at / (3 * w)) * w + at % (3 * w) / 3] = at;
        });
        let mut pixels = vec![0; 3 * 32];
        batch!(for at in 0..32usize {
            let start = ((at & 7) * 4 + (at >> 3)) * 3;
            pixels[start..start + 3].fill(at);
        });
        (turned, planes, rows, pixels)
    });
}

#[test]
fn digits_that_meet_name_the_loops_own_counter() {
    assert_panics("conflict on `sums`: iteration 16 uses index 4", || {
        let mut sums = [0; 20];
        batch!(
            min_batch = 1,
            for at in 9..40 {
                meet();
                sums[at / 4 + at % 4 * 2] = at;
            }
        );
    });
}

#[test]
fn a_level_of_a_tree_is_made_from_the_next() {
    same!({
        let mut tree: Vec<u64> = (0..121).collect();
        batch!(for child in (40..121).step_by(3) {
            tree[(child - 1) / 3] = tree[child] * tree[child + 1] + tree[child + 2];
        });
        tree
    });
    assert_panics("conflict on `tree`", || {
        let mut tree = [1; 64];
        batch!(
            min_batch = 1,
            for child in (2..64).step_by(2) {
                meet();
                tree[child / 2] = tree[child] + tree[child + 1];
            }
        );
    });
}

#[test]
fn counters_too_large_to_multiply() {
    same!({
        [1 << 58, 1 << 62, (1 << 63) - 9, u64::MAX - 30].map(|start: u64| {
            let (mut flat, mut columns, mut turned) = ([0; 90], [[0; 30]; 3], [0; 30]);
            batch!(for now in start..start + 30 {
                let since = (now - start) as usize;
                turned[since % 5 * 6 + since / 5] = now;
                for part in 0..3 {
                    flat[since * 3 + part] = now;
                    columns[part][since] = now;
                }
            });
            (flat, columns, turned)
        })
    });
}

#[test]
fn overlapping_rows_of_different_columns() {
    same!({
        let mut band = vec![vec![0; 12]; 14];
        batch!(for column in 0..12 {
            for row in column..column + 3 {
                band[row][column] = row + 1;
            }
        });
        band
    });
}

#[test]
fn updates_of_both_ends_are_sent_to_accumulate() {
    assert_panics("use the option `accumulate(degree)`", || {
        let mut degree = [0; 20];
        batch!(
            min_batch = 1,
            for a in 0..20 {
                meet();
                for b in a + 1..20 {
                    degree[a] += 1;
                    degree[b] += 1;
                }
            }
        );
    });
}
