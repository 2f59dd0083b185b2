//! Reductions in which order shows: argmin, last values, and pushes.

use std::collections::VecDeque;
use std::fmt::Write;

use test_support::{floats, keys, matrix, same};

#[test]
fn ties_go_as_the_comparison_says() {
    same!({
        let x = floats(200);
        let (mut low, mut first, mut high, mut last) = (f64::MAX, 0, f64::MIN, 0);
        batch!(for (i, &v) in x.iter().enumerate() {
            if v < low {
                low = v;
                first = i;
            }
            if v >= high {
                last = i;
                high = v;
            }
        });
        (low, first, high, last)
    });
}

#[test]
fn a_pivot_search() {
    same!({
        let (a, k) = (matrix(40, 3), 1);
        let (mut largest, mut pivot) = (a[k][k].abs(), k);
        batch!(for i in k + 1..40 {
            if a[i][k].abs() > largest {
                largest = a[i][k].abs();
                pivot = i;
            }
        });
        (largest, pivot)
    });
}

#[test]
fn an_argmax_that_keeps_only_the_index() {
    same!({
        let (x, mut at) = (floats(200), 0);
        batch!(for i in 1..200 {
            if x[i] > x[at] {
                at = i;
            }
        });
        at
    });
}

#[test]
fn a_best_value_by_a_key() {
    same!({
        let (x, mut peak) = (floats(200), 0.0f64);
        batch!(for &v in &x {
            if v.abs() > peak.abs() {
                peak = v;
            }
        });
        peak
    });
}

#[test]
fn a_best_pair() {
    same!({
        let (x, mut best) = (floats(200), (0, f64::MAX));
        batch!(for i in 0..200 {
            if x[i] < best.1 {
                best = (i, x[i]);
            }
        });
        best
    });
}

#[test]
fn a_best_struct() {
    same!({
        #[derive(Clone, Debug)]
        struct Hit {
            distance: f64,
            object: usize,
        }
        let (x, mut hit) = (floats(200), Hit { distance: 9.0, object: 0 });
        batch!(for object in 0..200 {
            let distance = x[object].abs();
            if distance < hit.distance {
                hit = Hit { distance, object };
            }
        });
        (hit.distance, hit.object)
    });
}

#[test]
fn the_closest_pair_with_several_companions() {
    same!({
        let x = keys(30, 5000);
        let (mut gap, mut left, mut right, mut label) = (usize::MAX, 0, None, String::new());
        batch!(for i in 0..30 {
            for j in 0..i {
                let distance = x[i].abs_diff(x[j]);
                if distance < gap {
                    (gap, left, right) = (distance, j, Some(i));
                    label = format!("{j}-{i}");
                }
            }
        });
        (gap, left, right, label)
    });
}

#[test]
fn a_time_step_limit_under_a_guard() {
    same!({
        let (speed, mut limit, mut zone) = (floats(100), 1e20, -1);
        batch!(for i in 0..100 {
            if speed[i] != 0.0 {
                let dt = 1.0 / speed[i].abs();
                if dt < limit {
                    limit = dt;
                    zone = i as i32;
                }
            }
        });
        (limit, zone)
    });
}

#[test]
fn companions_stay_when_nothing_beats_the_incoming_value() {
    same!({
        let (x, mut best, mut at) = (floats(100), -11.0, usize::MAX);
        batch!(for i in 0..100 {
            if x[i] < best {
                best = x[i];
                at = i;
            }
        });
        (best, at)
    });
}

#[test]
fn the_last_assignment_survives() {
    same!({
        let (x, mut last, mut never, mut changed) = (floats(200), None, 7, false);
        batch!(for i in 0..200 {
            if x[i] == 3.0 {
                last = Some(i);
                changed = true;
            }
            if x[i] > 99.0 {
                never = i;
            }
        });
        (last, never, changed)
    });
}

#[test]
fn temporaries_declared_at_the_top() {
    same!({
        let (n, a, mut y) = (12, floats(144), floats(144));
        let (mut sum, mut at, mut j);
        batch!(for i in 0..n {
            sum = 0.0;
            j = 0;
            while j < n {
                sum += a[i * n + j];
                j += 1;
            }
            for k in 0..n {
                at = i * n + k;
                y[at] = sum - a[at];
            }
        });
        y
    });
}

#[test]
fn a_temporary_assigned_in_both_branches() {
    same!({
        let (x, mut y, mut flux) = (floats(60), floats(60), 0.0);
        batch!(for i in 1..60 {
            if x[i] > 0.0 {
                flux = x[i - 1];
            } else {
                flux = -x[i];
            }
            flux *= 2.0;
            y[i] = flux;
        });
        (y, flux)
    });
}

#[test]
fn an_index_temporary_used_twice() {
    same!({
        let (h, w, mut y) = (12, 5, floats(60));
        let mut at;
        batch!(for i in 0..h {
            at = i * w;
            y[at] = 0.0;
            at = i * w + w - 1;
            y[at] = 1.0;
        });
        y
    });
}

#[test]
fn a_temporary_array_assigned_whole() {
    same!({
        let (x, mut y) = (floats(40), floats(40));
        let mut pair;
        batch!(for i in 0..40 {
            pair = [x[i], 0.0];
            pair[1] = pair[0] * 3.0;
            y[i] = pair[0] + pair[1];
        });
        y
    });
}

#[test]
fn pushes_and_extends_keep_their_order() {
    same!({
        let (x, mut small, mut large) = (keys(200, 9), vec![77], Vec::new());
        batch!(for i in 0..200 {
            if x[i] < 4 {
                small.push(i);
                small.extend(0..x[i]);
            } else {
                large.extend_from_slice(&[i, x[i]]);
            }
        });
        (small, large)
    });
}

#[test]
fn pushes_through_a_reference_and_a_field() {
    same!({
        struct Mesh {
            edges: VecDeque<(usize, usize)>,
        }
        fn link(mesh: &mut Mesh, names: &mut Vec<String>) {
            batch!(for i in 0..20 {
                for j in 0..i % 4 {
                    mesh.edges.push_back((i, j));
                }
                names.append(&mut vec![i.to_string(); i % 2]);
            });
        }
        let (mut mesh, mut names) = (Mesh { edges: VecDeque::new() }, Vec::new());
        link(&mut mesh, &mut names);
        (mesh.edges, names)
    });
}

#[test]
fn text_is_appended_in_order() {
    same!({
        let mut text = String::from("P2\n");
        batch!(for row in 0..20 {
            text.push('#');
            text.push_str("row ");
            writeln!(text, "{row}").unwrap();
        });
        text
    });
}
