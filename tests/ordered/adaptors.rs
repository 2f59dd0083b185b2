//! `map`, `filter` and their kin in a header.

use test_support::{Meeting, floats, on_pool, same};

use crate::{mix, text};

#[test]
fn their_closures_run_on_several_threads() {
    on_pool(2, || {
        let (meetings, mut out) = ([(); 4].map(|()| Meeting::of(2)), Vec::new());
        let met = |which: usize, i: usize| (meetings[which].arrive(), i).1;
        batch::batch!(
            min_batch = 1,
            for v in (0..4).map(|i| met(0, i)) {
                out.push(v);
            }
        );
        batch::batch!(
            min_batch = 1,
            for v in (0..4).filter(|&i| met(1, i) > 1) {
                out.push(v);
            }
        );
        batch::batch!(
            min_batch = 1,
            for v in (0..4).filter_map(|i| met(2, i).checked_sub(3)) {
                out.push(v);
            }
        );
        batch::batch!(
            min_batch = 1,
            for v in (0..3).flat_map(|i| 0..met(3, i)) {
                out.push(v);
            }
        );
        assert_eq!(out, [0, 1, 2, 3, 2, 3, 0, 0, 0, 1]);
        assert_eq!(meetings.map(|meeting| meeting.threads()), [2; 4]);
    });
}

#[test]
fn chains_give_the_plain_loops_items() {
    same!({
        let (text, scale, mut out) = (text(), vec![3, 4], Vec::new());
        batch!(for v in (0..200).map(mix).filter(|v| v % 3 != 0).map(move |v| v % 100 * scale[1]) {
            out.push(v);
        });
        batch!(for (a, b) in text.lines().filter_map(|line| Some((line.find("w3")?, line.len()))) {
            out.push((a + b) as u64);
        });
        batch!(for word in text.lines().flat_map(str::split_whitespace).filter(|word| word.len() > 2) {
            if word.ends_with('1') {
                continue;
            }
            out.push(word.len() as u64);
        });
        batch!(for v in (0..).map(mix) {
            if v % 100 == 0 {
                break;
            }
            out.push(v);
        });
        batch!(for v in (0..50).flat_map(|i| 0..i) {
            if v == 30 {
                break;
            }
            out.push(v);
        });
        out
    });
}

#[test]
fn counters_survive_a_filter_and_follow_a_map() {
    same!({
        let (mut x, mut y) = (floats(200), vec![0.0; 200]);
        batch!(for i in (0..200).filter(|i| i % 3 == 0) {
            y[i] = 1.0;
        });
        batch!(for (i, v) in x.iter_mut().enumerate().filter(|(i, v)| **v > 0.0 && i % 2 == 0) {
            *v += 1.0;
            y[i] += *v;
        });
        batch!(for (i, v) in x.iter().map(|v| v * 2.0).enumerate() {
            y[i] += v;
        });
        batch!(for (n, v) in x.iter().filter(|v| **v < 1.0).enumerate() {
            y[n] -= v;
        });
        (x, y)
    });
}

#[test]
fn a_closure_with_a_state_or_a_shadowed_name_stays_in_the_header() {
    same!({
        let (mut total, mut offset, i, mut out) = (0, 5, 7, Vec::new());
        batch!(for v in (0..200).map(|k| {
            total += k;
            total
        }) {
            out.push(v);
        });
        batch!(for i in (0..200).filter(|k| k % i == 0) {
            out.push(i);
        });
        batch!(for v in (0..200).map(move |k| k + offset) {
            offset += v;
        });
        (total, offset, out)
    });
}

#[test]
fn a_move_closure_keeps_its_copy() {
    same!({
        let mut y = [1; 50];
        batch!(for (i, v) in (0..50).map(move |k| y[49 - k]).enumerate() {
            y[i] += v;
        });
        y
    });
}

#[test]
fn a_macro_that_may_break_keeps_a_flat_map_in_the_header() {
    assert_eq!(
        batch::explain!(for v in (0..9).flat_map(|i| table[i]) {
            stop_if!(v > 3);
        }),
        batch::explain!(for v in flattened {
            stop_if!(v > 3);
        })
    );
}
