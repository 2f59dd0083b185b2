//! A method of the user's that has the name of an accessor, or of an image's iterator, is called.

use std::collections::HashMap;
use std::ops::{Index, Range};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use test_support::same;

/// Its methods take `&self`, and use other elements than their names suggest.
#[derive(Debug)]
struct Shared(Vec<AtomicUsize>);

impl Shared {
    fn new() -> Self {
        Self((0..40).map(AtomicUsize::new).collect())
    }

    fn swap(&self, at: usize, amount: usize) {
        self.0[at % 3].fetch_add(amount, Relaxed);
    }

    fn put_pixel(&self, x: i32, y: i32, amount: u8) -> bool {
        self.0[(x + y) as usize % 3].fetch_add(amount.into(), Relaxed) > 1 << 20
    }

    fn get_mut(&self, at: usize) -> &AtomicUsize {
        &self.0[at % 2]
    }

    fn row_mut(&self, at: usize) -> &[AtomicUsize] {
        &self.0[at % 2..]
    }
}

impl Index<usize> for Shared {
    type Output = usize;

    fn index(&self, _: usize) -> &usize {
        &7
    }
}

#[test]
fn methods_that_share_their_receiver() {
    same!({
        let shared = Arc::new(Shared::new());
        batch!(for i in 0..40 {
            shared.swap(i, 39 - i);
        });
        batch!(for y in 0..8 {
            for x in 0..5 {
                assert!(!shared.put_pixel(x, y, 2));
            }
        });
        batch!(for i in 0..40 {
            shared.get_mut(i).fetch_add(shared[i], Relaxed);
        });
        batch!(for i in 0..40 {
            shared.row_mut(i)[3].fetch_add(i, Relaxed);
        });
        shared
    });
}

#[test]
fn inside_a_closure_and_beside_a_real_swap() {
    same!({
        let (shared, last, mut y) = (Shared::new(), AtomicUsize::new(0), Vec::from_iter(0..80));
        let mut run = || {
            batch!(for i in 0..40 {
                shared.swap(i, i);
                y.swap(2 * i, 2 * i + 1);
                if i == 7 {
                    last.swap(i, Relaxed);
                }
            })
        };
        run();
        (shared, last, y)
    });
}

#[test]
fn a_concurrent_map_takes_any_key() {
    struct Map(HashMap<&'static str, Mutex<usize>>);

    impl Map {
        fn get_mut(&self, key: &str) -> MutexGuard<'_, usize> {
            self.0[key].lock().unwrap()
        }
    }

    same!({
        let (map, words) =
            (Map(["a", "b"].map(|key| (key, Mutex::new(0))).into()), ["a", "b", "a"].repeat(9));
        batch!(for i in 0..27 {
            *map.get_mut(words[i]) += i;
        });
        batch!(for word in words {
            *map.get_mut(word) += 1;
        });
        ["a", "b"].map(|key| *map.get_mut(key))
    });
}

#[test]
fn headers_with_an_image_s_names() {
    struct Frame(Vec<usize>);

    impl Frame {
        fn pixels(&mut self) -> &mut [usize] {
            &mut self.0[1..]
        }

        fn pixels_mut(&self) -> Range<usize> {
            2..self.0.len()
        }
    }

    same!({
        let (mut frame, mut y) = (Frame(vec![1; 30]), [0; 30]);
        batch!(for pixel in frame.pixels() {
            *pixel += 1;
        });
        let frame = frame;
        batch!(for i in frame.pixels_mut() {
            y[i] = i;
        });
        (frame.0, y)
    });
}

/// Its methods take `&self`, and arguments that could index no array.
#[derive(Debug, Default)]
struct Film(AtomicUsize);

impl Film {
    fn add(&self, amount: usize) -> usize {
        self.0.fetch_add(amount, Relaxed);
        amount
    }

    fn put_pixel(&self, x: f32, y: u8, amount: usize) {
        self.add((x * 2.0) as usize + usize::from(y) + amount);
    }

    fn get_mut(&self, key: &usize) -> usize {
        self.add(*key)
    }

    fn row_mut(&self, row: u128) -> usize {
        self.add(row as usize)
    }

    fn column_mut(&self, column: i32) -> usize {
        self.add(column as usize)
    }

    fn slice_mut(&self, range: Range<usize>) -> usize {
        self.add(range.sum())
    }

    fn swap(&self, a: usize, b: u16) {
        self.add(a * usize::from(b));
    }
}

#[test]
fn arguments_of_any_type() {
    same!({
        let film = Film::default();
        batch!(for y in 0..8 {
            for x in 0..5 {
                film.put_pixel(x as f32, y, 1);
            }
        });
        let (scale, mut total) = (0.5, 0);
        batch!(for y in 0..8 {
            for x in 0..5 {
                film.put_pixel(x as f32 * scale + scale, y, 1);
            }
        });
        batch!(for i in 0..40 {
            total += film.get_mut(&(2 * i + 1));
            film.get_mut(&i);
        });
        batch!(for i in 0..40 {
            film.row_mut(i);
        });
        batch!(for i in 0..40 {
            film.column_mut(i);
        });
        batch!(for i in 0..40 {
            film.slice_mut(2 * i..2 * i + 2);
        });
        batch!(for i in 0..40 {
            film.swap(2 * i, 2 * i as u16 + 1);
        });
        (film, total)
    });
}

#[test]
fn items_that_are_no_counters() {
    same!({
        let (shared, rows, points) = (Shared::new(), [1, 0, 1].repeat(9), [(1, 2), (0, 2), (1, 2)].repeat(9));
        batch!(for row in rows {
            shared.row_mut(row)[3].fetch_add(1, Relaxed);
        });
        batch!(for (x, y) in points {
            shared.put_pixel(x, y, 2);
        });
        shared
    });
}

#[test]
fn elements_that_are_indexed_further() {
    struct Rows([[AtomicUsize; 2]; 3]);

    impl Rows {
        fn get_mut(&self, at: usize) -> &[AtomicUsize; 2] {
            &self.0[at % 3]
        }
    }

    impl Index<usize> for Rows {
        type Output = [usize; 2];

        fn index(&self, _: usize) -> &[usize; 2] {
            &[3, 4]
        }
    }

    same!({
        let rows = Rows(Default::default());
        batch!(for i in 0..40 {
            rows.get_mut(i)[i % 2].fetch_add(rows[i + 1][1] + rows[0][0], Relaxed);
        });
        rows.0
    });
}

#[test]
fn temporaries_and_closures_as_arguments() {
    #[derive(Debug, Default)]
    struct Labels(AtomicUsize);
    impl Labels {
        fn put_pixel(&self, x: usize, y: usize, text: &str) {
            self.0.fetch_add(x + y + text.len(), Relaxed);
        }

        fn swap(&self, at: usize, measure: impl Fn(&str) -> usize) -> usize {
            at + measure("ab")
        }
    }
    same!({
        let (labels, mut total) = (Labels::default(), 0);
        batch!(for i in 0..40 {
            labels.put_pixel(i, 0, i.to_string().as_str());
        });
        batch!(for i in 0..40 {
            total += labels.swap(i, |text| text.len());
        });
        (labels, total)
    });
}

#[test]
fn it_gets_its_arguments_as_they_are_written() {
    struct Canvas(Mutex<HashMap<String, usize>>, AtomicUsize);

    impl Canvas {
        fn put_pixel(&self, x: usize, y: usize, count: &mut usize) {
            *count += x + y;
        }

        fn swap(&self, count: &mut usize, amount: usize) {
            *count += amount;
        }

        fn get(&self, key: &str) -> usize {
            key.len()
        }

        fn get_mut(&self, key: impl ToString) -> usize {
            *self.0.lock().unwrap().entry(key.to_string()).or_insert(1)
        }

        fn row_mut(&self, at: usize) -> usize {
            self.1.fetch_add(at, Relaxed) / 100_000
        }

        fn row(&self, at: usize) -> usize {
            at / 100_000
        }
    }

    same!({
        let (canvas, mut counts) = (Canvas(Mutex::default(), AtomicUsize::new(0)), [0; 40]);
        let calls = AtomicUsize::new(0);
        let next = || calls.fetch_add(1, Relaxed);
        batch!(for (i, count) in counts.iter_mut().enumerate() {
            canvas.put_pixel(i, 0, count);
            *count += 1;
        });
        batch!(for (i, count) in counts.iter_mut().enumerate() {
            canvas.swap(count, i);
            *count += 1;
        });
        batch!(for i in 0..40 {
            counts[i] += canvas.get(&format!("a{i}")) + canvas.get_mut(i);
        });
        batch!(for i in 0..40 {
            counts[i] += canvas.get_mut(i.to_string().as_str());
        });
        batch!(for i in 0..40 {
            counts[i] += canvas.row(format!("a{i}").len()) + canvas.row_mut(i);
        });
        batch!(for i in 0..40 {
            counts[i] += canvas.row(next()) + canvas.row_mut(i);
        });
        (counts, calls.into_inner(), canvas.0.into_inner().unwrap().len())
    });
}
