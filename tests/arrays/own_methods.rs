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
