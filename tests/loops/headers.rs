//! What may stand after `in`.

use std::collections::{BTreeMap, VecDeque};

use test_support::{floats, keys, same};

#[test]
fn ranges_of_every_integer_type_up_to_their_ends() {
    macro_rules! check {
        ($($type:ty)*) => {$(same!({
            let mut seen = Vec::new();
            for (first, last) in [(<$type>::MAX - 20, <$type>::MAX), (<$type>::MIN, <$type>::MIN + 20)] {
                batch!(for i in first..=last { seen.push(i); });
            }
            seen
        });)*};
    }
    check!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
}

#[test]
fn a_range_over_a_whole_type() {
    same!({
        let mut table = [0u8; 256];
        batch!(for level in 0..=255u8 {
            table[level as usize] = !level;
        });
        table
    });
}

#[test]
fn signed_counters_shifted_into_indices() {
    same!({
        let (radius, mut kernel) = (9i32, [0; 19]);
        batch!(for d in -radius..=radius {
            kernel[(d + radius) as usize] = d * d.abs();
        });
        kernel
    });
}

#[test]
fn every_short_length() {
    same!({
        let mut rounds = Vec::new();
        for (start, end) in (0..20).map(|len| (3, 3 + len)).chain([(7, 2)]) {
            let (mut y, mut sum) = ([0; 24], 0.5);
            anywhere::batch!(for i in start..end {
                y[i] += i;
                sum += i as f64;
            });
            rounds.push((y, sum));
        }
        rounds
    });
}

#[test]
fn adaptors_on_a_range_in_any_order() {
    same!({
        let mut rounds = Vec::new();
        for step in [3, 1, 7] {
            let (mut y, mut order) = ([0; 90], Vec::new());
            batch!(for i in (1..90).rev().step_by(step) {
                y[i] += 1;
                order.push(i);
            });
            batch!(for i in (1..89).step_by(step).rev() {
                y[i] += 10;
                order.push(i);
            });
            batch!(for (k, i) in (4..90).skip(5).step_by(step).take(11).enumerate().rev() {
                y[i] += 100 * k;
                order.push(i);
            });
            rounds.push((y, order));
        }
        rounds
    });
}

#[test]
fn a_range_held_in_a_variable() {
    same!({
        let (interior, mut y) = (1..39, [0; 40]);
        batch!(for i in interior.clone() {
            y[i] = i;
        });
        batch!(for i in interior {
            y[i] *= 2;
        });
        y
    });
}

#[test]
fn a_header_is_evaluated_once() {
    same!({
        let (mut calls, mut y) = (0, [0; 40]);
        let mut end = || {
            calls += 1;
            40
        };
        batch!(for i in 0..end() {
            y[i] = i;
        });
        (calls, y)
    });
}

#[test]
fn an_open_range_that_something_else_ends() {
    same!({
        let (x, mut y) = (floats(30), [0.0; 40]);
        batch!(for (i, v) in (5..).zip(&x) {
            y[i] = *v;
        });
        batch!(for i in (2..).step_by(3).take(12) {
            y[i] -= 0.5;
        });
        y
    });
}

#[test]
fn collections_by_reference() {
    same!({
        let (vector, array, mut seen) = (keys(30, 99), [7, 8, 9, 10], Vec::new());
        let (slice, boxed) = (&vector[4..20], vector.clone().into_boxed_slice());
        batch!(for &v in &vector {
            seen.push(v);
        });
        batch!(for v in &array {
            seen.push(*v);
        });
        batch!(for v in slice {
            seen.push(*v);
        });
        batch!(for v in &boxed {
            seen.push(*v);
        });
        seen
    });
}

#[test]
fn collections_by_mutable_reference() {
    same!({
        fn negate(slice: &mut [i32]) -> i32 {
            batch!(for v in slice.iter_mut() {
                *v = -*v;
            });
            batch!(for v in &mut *slice {
                *v -= 1;
            });
            slice[0]
        }
        let (mut vector, mut array) = (Vec::from_iter(0..30), [1, 2, 3, 4]);
        batch!(for v in &mut vector {
            *v *= 3;
        });
        batch!(for v in &mut array {
            *v += 1;
        });
        (negate(&mut vector[5..]), vector, array)
    });
}

#[test]
fn collections_by_value() {
    same!({
        let words = Vec::from_iter((0..30).map(|i| i.to_string()));
        let (copy, mut moved) = (words.clone(), Vec::new());
        batch!(for word in words {
            moved.push(word);
        });
        batch!(for (k, mut word) in copy.into_iter().rev().enumerate().skip(3) {
            word.push_str(&k.to_string());
            moved.push(word);
        });
        batch!(for word in [String::from("a"), String::from("b")] {
            moved.push(word);
        });
        moved
    });
}

#[test]
fn zips_stop_at_the_shortest() {
    same!({
        let (a, b, mut c) = (floats(50), keys(41, 9), floats(45));
        batch!(for ((c, a), &b) in c.iter_mut().zip(a.iter()).zip(&b) {
            *c += a * b as f64;
        });
        batch!(for (i, (a, c)) in a.iter().copied().zip(c.iter_mut().rev()).enumerate() {
            *c -= a * i as f64;
        });
        c
    });
}

#[test]
fn enumerate_indexes_another_array() {
    same!({
        let (x, mut y, mut z) = (floats(40), [0.0; 40], [0.0; 40]);
        batch!(for (i, &v) in x.iter().enumerate().skip(1).step_by(2) {
            y[i] = v;
        });
        batch!(for (i, v) in x.iter().skip(3).rev().enumerate() {
            z[i + 1] = *v;
        });
        (y, z)
    });
}

#[test]
fn cloned_items() {
    same!({
        let (names, mut out) = (Vec::from_iter((0..20).map(|i| format!("n{i}"))), vec![String::new(); 20]);
        batch!(for (name, slot) in names.iter().cloned().zip(&mut out) {
            *slot = name + "!";
        });
        out
    });
}

#[test]
fn patterns_take_items_apart() {
    same!({
        struct Point {
            x: i32,
            y: i32,
        }
        let (mut points, pairs) = (Vec::from_iter((0..20).map(|x| Point { x, y: 0 })), [(1, [2, 3]); 20]);
        batch!(for (Point { x, y }, &(a, [b, _])) in points.iter_mut().zip(&pairs) {
            *y = *x * a + b;
        });
        Vec::from_iter(points.iter().map(|point| point.y))
    });
}

#[test]
fn shared_chunks_and_windows() {
    same!({
        let (x, mut seen) = (keys(23, 99), Vec::new());
        batch!(for part in x.chunks(4) {
            seen.push(part);
        });
        batch!(for part in x.chunks_exact(4).rev() {
            seen.push(part);
        });
        batch!(for part in x.rchunks(5) {
            seen.push(part);
        });
        batch!(for part in x.rchunks_exact(5) {
            seen.push(part);
        });
        batch!(for part in x[2..].windows(3).step_by(2) {
            seen.push(part);
        });
        format!("{seen:?}")
    });
}

#[test]
fn mutable_chunks() {
    same!({
        let (width, mut y) = (4, keys(23, 99));
        batch!(for (k, part) in y.chunks_mut(width).enumerate() {
            part[0] += k * part.len();
        });
        batch!(for part in y.chunks_exact_mut(3) {
            part.swap(0, 2);
        });
        batch!(for part in y.rchunks_mut(5) {
            part.sort_unstable();
        });
        batch!(for (k, part) in y.rchunks_exact_mut(width).enumerate().skip(1) {
            part[1] = k;
        });
        y
    });
}

#[test]
fn pixels_of_two_formats_side_by_side() {
    same!({
        let (rgb, mut grey) = (keys(90, 256), [0u8; 30]);
        batch!(for (out, pixel) in grey.iter_mut().zip(rgb.chunks_exact(3)) {
            *out = (pixel.iter().sum::<usize>() / 3) as u8;
        });
        grey
    });
}

#[test]
fn a_stencil_through_windows() {
    same!({
        let (x, mut y) = (floats(40), [0.0; 40]);
        batch!(for (out, near) in y[1..].iter_mut().zip(x.windows(3)) {
            *out = near[0] - 2.0 * near[1] + near[2];
        });
        y
    });
}

#[test]
fn an_iterator_held_in_a_variable() {
    same!({
        let (x, mut y) = (floats(30), floats(30));
        let (from, to) = (x.iter(), y.iter_mut());
        batch!(for (to, from) in to.zip(from) {
            *to *= from;
        });
        y
    });
}

#[test]
fn items_buffers_any_iterator() {
    same!({
        let (mut stock, queue) =
            (BTreeMap::from_iter((0..30).map(|key| (key, 1))), VecDeque::from(keys(30, 99)));
        let mut odd = [0; 30];
        batch!(for (key, count) in batch::items(&mut stock) {
            *count += key;
        });
        batch!(for (k, v) in batch::items(queue.iter().filter(|v| *v % 2 == 1)).enumerate() {
            odd[k] = *v;
        });
        (stock, odd)
    });
}

#[test]
fn items_yields_what_its_iterator_does() {
    let mut letters = String::new();
    batch::batch!(
        min_batch = 1,
        for letter in batch::items("a1b2c3".chars().filter(char::is_ascii_alphabetic)) {
            letters.push(letter);
        }
    );
    assert_eq!(letters, "abc");
}
