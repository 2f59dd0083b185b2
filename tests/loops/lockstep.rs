//! Iterations that go through their inner loops together give the plain loop's bits.

use std::ops::{Deref, DerefMut, Index};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use batch::__private::lockstep_groups;
use batch::batch;
use test_support::{floats, keys, panic_message, same};

/// Numbers whose sums depend on their order.
fn rough(len: usize) -> Vec<f64> {
    keys(len, 1009).into_iter().map(|key| (key as f64 + 0.3).sqrt() - 15.7).collect()
}

fn rough_rows(rows: usize, columns: usize) -> Vec<Vec<f64>> {
    rough(rows * columns).chunks(columns).map(<[f64]>::to_vec).collect()
}

/// Whether lanes ran on this thread, in builds that can tell.
fn uses_lanes<R>(run: impl FnOnce() -> R) -> Option<bool> {
    #[cfg(target_arch = "x86_64")]
    if !is_x86_feature_detected!("avx2") {
        return None;
    }
    let before = lockstep_groups()?;
    batch::serial(run);
    Some(lockstep_groups()? > before)
}

/// `same!`, for a block that must also use lanes, or must not.
macro_rules! in_lanes {
    ($expected:literal, $body:block) => {{
        #[allow(unused_imports)]
        use test_support::twin::split_anywhere as anywhere;
        same!($body);
        assert_ne!(uses_lanes(|| $body), Some(!$expected));
    }};
    ($body:block) => {
        in_lanes!(true, $body)
    };
}

#[test]
fn inner_sums_of_any_length() {
    in_lanes!({
        let mut all = Vec::new();
        for (h, w) in [(70, 13), (1, 5), (3, 0), (4, 1), (5, 20), (16, 3), (17, 40), (33, 9)] {
            let (a, x, mut y) = (rough(h * w), rough(w), vec![0.0; h]);
            batch!(for i in 0..h {
                let mut sum = 0.0;
                for j in 0..w {
                    sum += a[i * w + j] * x[j];
                }
                y[i] = sum;
            });
            all.push(y);
        }
        all
    });
}

#[test]
fn matrix_products_in_either_order() {
    in_lanes!({
        let mut all = Vec::new();
        for (h, d, w) in [(23, 11, 37), (4, 0, 8), (3, 5, 40), (9, 12, 7), (8, 9, 16)] {
            let (a, b, mut c, mut e) = (rough(h * d), rough(d * w), rough(h * w), rough(h * w));
            batch!(for i in 0..h {
                let row = i * w;
                for j in 0..w {
                    let mut sum = 0.0;
                    for k in 0..d {
                        sum += a[i * d + k] * b[k * w + j];
                    }
                    c[row + j] = 0.3 * sum + 0.7 * c[row + j];
                }
            });
            anywhere::batch!(for i in 0..h {
                for k in 0..d {
                    let factor = a[i * d + k];
                    for j in 0..w {
                        e[i * w + j] -= factor * b[k * w + j];
                    }
                }
            });
            all.push((c, e));
        }
        all
    });
}

#[test]
fn nested_rows_and_elements_updated_in_place() {
    in_lanes!({
        let (a, b, mut c) = (rough_rows(21, 10), rough_rows(10, 19), rough_rows(21, 19));
        batch!(for i in 0..21 {
            for j in 0..c[0].len() {
                for k in 0..10 {
                    c[i][j] += a[i][k] * b[k][j];
                }
            }
        });
        c
    });
    in_lanes!({
        let (x, mut force) = (rough(30), vec![[0.5, 0.25]; 30]);
        batch!(for i in 0..30 {
            for j in 0..30 {
                if i != j {
                    force[i][0] += 1.0 / (x[j] - x[i] + 0.01);
                    force[i][1] -= x[j];
                }
            }
        });
        force
    });
}

#[cfg(feature = "ndarray")]
#[test]
fn ndarray_in_any_layout() {
    use ndarray::Array2;
    in_lanes!({
        let array = |h, w| Array2::from_shape_vec((h, w), rough(h * w)).unwrap();
        let (a, b, mut c) = (array(18, 11), array(21, 11).reversed_axes(), array(18, 21));
        batch!(for i in 0..18 {
            for k in 0..a.ncols() {
                for j in 0..21 {
                    c[[i, j]] += a[[i, k]] * b[[k, j]];
                }
            }
        });
        c.into_raw_vec_and_offset()
    });
}

#[test]
fn convolutions_of_floats_and_of_pixels() {
    in_lanes!({
        let (h, w, m) = (9, 35, 3);
        let image: Vec<f32> = rough((h + m) * (w + m)).into_iter().map(|value| value as f32).collect();
        let pixels: Vec<u8> = keys((h + m) * (w + m), 256).into_iter().map(|key| key as u8).collect();
        let (mut out, mut total) = (vec![0.0; h * w], 0_u64);
        batch!(for i in 0..h {
            for j in 0..w {
                let mut sum = 0.0;
                for p in 0..m {
                    for q in (0..m).rev() {
                        sum += image[p * m + q] * image[(i + p) * (w + m) + j + q];
                    }
                }
                out[i * w + j] = sum;
            }
            for j in 1..=w {
                let mut sum = 0;
                for q in 0..m {
                    sum += u32::from(pixels[i * w + j + q]);
                }
                if sum.is_multiple_of(3) {
                    continue;
                }
                total += u64::from(sum) * j as u64;
            }
        });
        (out, total)
    });
}

#[test]
fn extremes_an_argmin_and_loops_in_a_row() {
    in_lanes!({
        let (n, d, k) = (45, 5, 11);
        let (mut points, centres, mut labels, mut cost) =
            (floats(n * d), floats(k * d), vec![(0, 0.0); n], 0.0);
        points[7] = f64::NAN;
        batch!(for i in 0..n {
            let mut top = f64::NEG_INFINITY;
            for axis in 0..d {
                top = top.max(points[i * d + axis]);
            }
            let (mut least, mut nearest) = (f64::INFINITY, usize::MAX);
            for c in 0..k {
                let mut distance = 0.0;
                for axis in 0..d {
                    distance += (points[i * d + axis] - centres[c * d + axis] - top).powi(2);
                }
                if distance < least {
                    (least, nearest) = (distance, c);
                }
            }
            labels[i] = (nearest, top);
            cost += least.min(1e6);
        });
        (labels, cost)
    });
}

#[test]
fn loops_that_lanes_leave_one_by_one() {
    in_lanes!({
        let mut turns = vec![(0, 0, 0.0); 50];
        batch!(for i in 0..50 {
            let (re, im) = (i as f64 / 25.0 - 1.6, 0.3);
            let (mut a, mut b, mut count) = (0.0, 0.0, 0_u8);
            // A lane that went on counting would overflow.
            while count < 255 && !(a * a + b * b >= 4.0 || a == 7.0) {
                (a, b) = (a * a - b * b + re, 2.0 * a * b + im);
                count += 1;
            }
            let (mut root, mut odd) = (1.0_f64, 0);
            for step in 0..40 {
                if step % 2 == 0 {
                    continue;
                } else if (root * root - re - 2.0).abs() < 1e-9 {
                    break;
                }
                root = 0.5 * (root + (re + 2.0) / root);
                odd += step;
            }
            turns[i] = (count, odd, root);
        });
        turns
    });
}

#[test]
fn a_condition_protects_what_it_guards() {
    in_lanes!({
        let (x, divisors, slots, mut y) = (rough(20), keys(40, 3), keys(40, 60), vec![0.0; 40]);
        batch!(for i in 0..40 {
            let mut sum = 0.0;
            for k in 0..25_usize {
                if divisors[i] != 0 && slots[i] < x.len() {
                    let share = k / divisors[i];
                    sum += x[slots[i]] * share as f64;
                }
                if i > 100 && x[slots[k] + 100] > 0.0 {
                    sum += x[slots[k] + 200];
                }
                sum += if k >= i { (k - i) as f64 } else { 0.1 };
            }
            y[i] = sum;
        });
        y
    });
}

#[test]
fn rows_of_different_lengths() {
    in_lanes!({
        let starts: Vec<usize> =
            (0..=41).map(|row| 40 * row + keys(41, 9)[..row].iter().sum::<usize>()).collect();
        let (values, x) = (rough(starts[41]), rough(41));
        let mut y = vec![0.0; 41];
        batch!(for i in 0..41 {
            let mut sum = 0.0;
            for k in starts[i]..starts[i + 1] {
                let term = values[k] * x[i];
                if term > -100.0 {
                    sum += term;
                }
            }
            for j in i + 1..41 {
                sum -= x[j] * x[i];
            }
            y[i] = sum;
        });
        y
    });
}

#[test]
fn elements_updated_by_loops_of_different_lengths() {
    in_lanes!({
        let (starts, values) = (Vec::from_iter((0..=21).map(|row| row * (row + 80) / 2)), rough(1061));
        let (mut y, mut c) = (vec![0.0; 21], vec![0.0; 144]);
        batch!(for i in 0..21 {
            for k in starts[i]..starts[i + 1] {
                y[i] += values[k];
            }
        });
        batch!(for i in 0..12 {
            for j in 0..12 {
                for k in 0..=j {
                    c[i * 12 + j] += values[i * 12 + k] * values[k * 12 + j];
                }
            }
        });
        (y, c)
    });
}

#[test]
fn sweeps_down_columns_of_any_number() {
    in_lanes!({
        let mut all = Vec::new();
        for (h, w) in [(9, 150), (1, 9), (2, 7), (5, 8), (12, 64), (3, 71), (0, 20)] {
            let (f, mut u, mut ends, mut turned) =
                (rough(h * w + w), rough(h * w), vec![0.0; w], vec![0.0; h * w]);
            batch!(for j in 0..w {
                let (mut last, scale) = (f[j], 0.25);
                for i in 0..h {
                    let pivot = 1.0 / (40.0 + f[i * w + j]);
                    last = (u[i * w + j] - last) * pivot;
                    u[i * w + j] = last;
                }
                last += 1.0;
                for i in (1..h).rev() {
                    u[(i - 1) * w + j] -= scale * u[i * w + j];
                }
                ends[j] = last;
            });
            batch!(for i in 0..h {
                for j in 0..w {
                    turned[j * h + i] = u[i * w + j];
                }
            });
            all.push((u, ends, turned));
        }
        all
    });
    in_lanes!({
        let (mut rows, weights) = (rough_rows(10, 70), rough(70));
        batch!(for (j, &weight) in weights.iter().enumerate().rev() {
            for i in 1..rows.len() {
                rows[i][j] += weight * rows[i - 1][j];
            }
        });
        rows
    });
}

#[test]
fn a_sweep_that_may_panic_or_call_runs_as_written() {
    in_lanes!(false, {
        let (mut counts, mut words) = ([[1_u8; 20]; 12], vec![vec![std::num::Wrapping(3_u8); 20]; 12]);
        batch!(for j in 0..20 {
            for i in 1..12 {
                counts[i][j] += counts[i - 1][j];
            }
        });
        batch!(for j in 0..20 {
            for i in 1..12 {
                let above = words[i - 1][j];
                words[i][j] += above;
            }
        });
        (counts, words)
    });
    let (w, f, mut u) = (20, rough(105), vec![0.0; 200]);
    let message = panic_message(|| {
        batch::serial(|| {
            batch!(for j in 0..w {
                for i in 0..10 {
                    u[i * w + j] = f[i + 10 * j];
                }
            })
        })
    });
    assert!(message.contains("the index is 105"), "{message}");
    assert_eq!((u[9 * w + 9], u[11]), (f[99], 0.0));
}

#[test]
fn a_literal_has_one_type_in_the_lanes_and_after_them() {
    in_lanes!({
        let (x, mut y) = (Vec::from_iter(rough(20).iter().map(|&value| value as f32)), vec![0.0; 20]);
        batch!(for i in 0..20 {
            let (step, big) = (0.1, 1 << 31);
            let [low, high] = [0.1, 0.3];
            let (mut sum, mut wide, mut count) = (0.0_f32, 0.0_f64, 0_u64);
            for k in 0..20 {
                sum += x[k] * step + low;
                wide += high as f64;
                count += big;
            }
            y[i] = sum as f64 * step as f64 + wide + count as f64 / big as f64;
        });
        y
    });
}

#[derive(Clone, Copy, Debug, Default)]
struct Inner {
    x: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Wrapper(Inner);

impl Deref for Wrapper {
    type Target = Inner;

    fn deref(&self) -> &Inner {
        &self.0
    }
}

impl DerefMut for Wrapper {
    fn deref_mut(&mut self) -> &mut Inner {
        &mut self.0
    }
}

#[test]
fn one_field_under_two_names() {
    same!({
        let (x, mut wrapped, mut raw) = (rough(20), [Wrapper::default(); 20], [Inner::default(); 20]);
        batch!(for i in 0..20 {
            for k in 0..20 {
                wrapped[i].x += x[k];
                wrapped[i].0.x *= 0.5;
            }
        });
        batch!(for i in 0..20 {
            for k in 0..20 {
                raw[i].x += x[k];
                raw[i].r#x *= 0.5;
            }
        });
        (wrapped, raw)
    });
}

#[test]
fn an_index_of_the_users_runs_once_where_lanes_share_no_turn() {
    struct Counting(AtomicUsize);

    impl Index<usize> for Counting {
        type Output = f64;

        fn index(&self, _: usize) -> &f64 {
            self.0.fetch_add(1, Relaxed);
            &0.5
        }
    }

    in_lanes!(false, {
        let (table, mut y) = (Counting(AtomicUsize::new(0)), vec![0.0; 21]);
        batch!(for i in 0..21 {
            let mut sum = 0.0;
            for k in 0..i {
                sum += table[k];
            }
            y[i] = sum;
        });
        (y, table.0.into_inner())
    });
}

#[test]
fn a_masked_lane_takes_no_arm_of_its_own() {
    static NEVER: LazyLock<Inner> = LazyLock::new(|| panic!("no iteration reads it"));
    in_lanes!({
        let (x, zero, mut y) = (rough(20), std::hint::black_box(0), vec![0.0; 20]);
        batch!(for i in 0..20 {
            let mut sum = 0.0;
            for k in 0..20 {
                if i < 10 {
                    sum += if i >= 10 { (k / zero) as f64 } else { x[k] };
                }
                if sum > 1e9 {
                    sum = NEVER.x;
                }
            }
            y[i] = sum;
        });
        y
    });
}

#[test]
fn an_element_that_an_iteration_skips_is_not_held() {
    fn push<const D: usize>(x: &[f64], forces: &mut [[f64; D]]) {
        batch!(for i in 0..forces.len() {
            for k in 0..x.len() {
                forces[i][0] += x[k];
                if D > 2 {
                    forces[i][2] += x[k];
                }
            }
        });
    }
    assert_ne!(uses_lanes(|| push(&rough(20), &mut [[0.0; 2]; 20])), Some(true));
    assert_ne!(uses_lanes(|| push(&rough(20), &mut [[0.0; 3]; 20])), Some(false));
    in_lanes!(false, {
        let (x, pivot, mut y, mut z) = (rough(20), std::hint::black_box(3), rough(20), vec![0.0; 20]);
        batch!(for i in 0..20 {
            for k in 0..20 {
                if i != pivot {
                    y[i] += x[k];
                }
            }
            z[i] = y[pivot];
        });
        (y, z)
    });
}

#[test]
fn what_cannot_be_written_twice_still_compiles() {
    #[derive(Clone, Copy, Default)]
    #[repr(C, packed)]
    struct Packed(u8, f64);

    same!({
        let (x, start, mut y, mut found) = (rough(40), Packed::default(), rough(80), vec![None; 20]);
        batch!(for i in 0..20 {
            let (mut at, mut sum) = (None, 0.0);
            for k in 0..20 {
                sum += x[k] * x[i];
            }
            if sum > 0.0 {
                at = Some(i);
            }
            found[i] = at;
        });
        batch!(for i in 0..20 {
            let mut packed = start;
            for k in 0..20 {
                if x[k] > x[i] {
                    packed.1 += x[k];
                }
            }
            y[i] += packed.1 + f64::from(packed.0);
        });
        batch!(for row in y.chunks_mut(4) {
            let (own, mut sum): (&mut [f64], f64) = (row, 0.0);
            for k in 0..20 {
                sum += x[k] * own[0];
            }
            own[1] = sum;
        });
        batch!(for i in 0..20 {
            #[allow(overflowing_literals)]
            let mut hash: i32 = 0x811c_9dc5;
            for k in 0..20 {
                hash = (hash ^ k).wrapping_mul(16_777_619);
            }
            y[i] += f64::from(hash);
        });
        (y, found)
    });
}

#[test]
fn items_of_the_header_and_iterators_inside() {
    #[derive(Clone, Copy, Debug)]
    #[repr(C, packed)]
    struct Body {
        tag: u8,
        at: f64,
        pull: f64,
    }
    in_lanes!({
        let (a, x, mut y) = (rough(27 * 10), rough(10), vec![0.0; 27]);
        batch!(for (row, out) in a.chunks(10).zip(y.iter_mut()) {
            let mut sum = *out;
            for (left, right) in row.iter().zip(&x) {
                sum += left * right;
            }
            *out = sum + row[0];
        });
        y
    });
    in_lanes!({
        let others: Vec<_> = rough(22).into_iter().map(|at| Body { tag: 1, at, pull: 0.0 }).collect();
        let mut bodies = others.clone();
        batch!(for (i, body) in bodies.iter_mut().enumerate().rev() {
            let own = &others[i];
            let mut pull = [0.0; 2];
            for (j, other) in others.iter().enumerate() {
                if i == j {
                    continue;
                }
                for axis in 0..2 {
                    pull[axis] += f64::from(other.tag) / (other.at - body.at + 0.1 + axis as f64);
                }
            }
            body.pull = pull[0] * pull[1] + own.at;
        });
        bodies
    });
}

#[test]
fn generic_code_has_lanes_only_for_primitives() {
    use std::ops::{Add, Mul};
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    fn product<T: Copy + Default + Send + Sync + Add<Output = T> + Mul<Output = T>>(a: &[T], y: &mut [T]) {
        let w = a.len() / y.len();
        batch!(for i in 0..y.len() {
            let mut sum = T::default();
            for j in 0..w {
                sum = sum + a[i * w + j] * a[j];
            }
            y[i] = sum;
        });
    }

    static PRODUCTS: AtomicUsize = AtomicUsize::new(0);
    #[derive(Clone, Copy, Default)]
    struct Counted(f64);
    impl Add for Counted {
        type Output = Self;
        fn add(self, other: Self) -> Self {
            Self(self.0 + other.0)
        }
    }
    impl Mul for Counted {
        type Output = Self;
        fn mul(self, other: Self) -> Self {
            PRODUCTS.fetch_add(1, Relaxed);
            Self(self.0 * other.0)
        }
    }

    let (a, mut y, mut own) = (rough(19 * 7), [0.0; 19], [Counted(0.0); 19]);
    let counted: Vec<_> = a.iter().map(|&value| Counted(value)).collect();
    assert_ne!(uses_lanes(|| product(&a, &mut y)), Some(false));
    product(&a, &mut y);
    product(&counted, &mut own);
    assert_eq!((own.map(|it| it.0), PRODUCTS.load(Relaxed)), (y, 19 * 7));
    assert_ne!(uses_lanes(|| product(&counted, &mut own)), Some(true));
}

#[test]
fn values_that_are_not_copy_still_compile() {
    in_lanes!(false, {
        let (words, mut lines) = (["a", "bc", "d"], vec![String::new(); 20]);
        let (start, tails) = (3, vec![String::from("x"); 20]);
        batch!(for i in 0..20 {
            let mut line = String::default();
            for k in 0..start {
                if tails[i] == tails[k] && *words[k] != *words[0] {
                    line += words[k];
                }
            }
            lines[i] = line;
        });
        lines
    });
}

#[test]
fn what_an_earlier_column_changes_is_seen() {
    in_lanes!(false, {
        let (w, x, mut rows, mut sums) = (40, rough(60), rough_rows(6, 41), rough(6 * 41));
        batch!(for (i, row) in rows.iter_mut().enumerate() {
            for j in 1..w {
                let mut sum = 0.0;
                for k in 0..j {
                    sum += row[k] * x[k];
                }
                row[j] = sum / 100.0;
            }
            let mut carried = 1.0;
            for j in 0..w {
                let mut sum = 0.0;
                for k in 0..10 {
                    sum += carried * x[j + k];
                }
                carried = sum / 100.0;
            }
            for j in 0..w {
                for k in 0..10 {
                    sums[i * 41 + j] += x[j + k] * 0.1;
                }
                sums[i * 41 + j + 1] = sums[i * 41 + j] + row[0];
            }
            row[0] = carried;
        });
        (rows, sums)
    });
}

#[test]
fn the_lowest_panic_wins_and_earlier_iterations_are_done() {
    let (x, mut slots, mut y) = (rough(10), vec![0; 32 * 12], vec![0.0; 32]);
    (slots[5 * 12 + 11], slots[6 * 12]) = (55, 66);
    let message = panic_message(|| {
        batch::serial(|| {
            batch!(for i in 0..32 {
                let mut sum = 1.0;
                for k in 0..12 {
                    sum += x[slots[i * 12 + k]];
                }
                y[i] = sum;
            })
        })
    });
    assert!(message.contains("the index is 55"), "{message}");
    assert_eq!(y.iter().position(|&sum| sum == 0.0), Some(5));
}

#[test]
fn explain_names_the_lanes_or_the_reason() {
    let text = batch::explain!(for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    });
    assert!(text.contains("i and j: 4 x 8 lanes"), "{text}");
    let text = batch::explain!(for i in 0..n {
        let mut sum = 0.0;
        for k in 0..n {
            sum += weight(i, k);
        }
        y[i] = sum;
    });
    assert!(text.contains("i: no lanes, as `weight(i, k)` is not plain arithmetic"), "{text}");
}

#[test]
fn large_variables_get_no_lanes() {
    macro_rules! through_a_buffer {
        ($expected:literal, $len:literal) => {
            in_lanes!($expected, {
                let (h, w) = (keys(30, 5).len(), 70);
                let mut u = rough(h * w);
                batch!(for j in 0..w {
                    let mut column = [0.0; $len];
                    for i in 0..h {
                        column[i] = u[i * w + j];
                    }
                    for i in 0..h {
                        u[i * w + j] = column[h - 1 - i];
                    }
                });
                u
            })
        };
    }
    through_a_buffer!(true, 32);
    through_a_buffer!(false, 33);
}

#[test]
fn a_strip_takes_no_integer_arithmetic_that_may_overflow() {
    in_lanes!(false, {
        let (h, w) = (20, 40);
        let mut u = vec![0_u8; h * w];
        batch!(for j in 0..w {
            for i in 0..h {
                u[i * w + j] = (j as u8) * 6 + i as u8;
            }
        });
        u
    });
}

#[test]
#[cfg(feature = "ndarray")]
fn a_short_row_leaves_earlier_iterations_finished() {
    let (h, w) = (20, 70);
    let mut u = vec![0.0; h * w];
    let mut rows = Vec::from_iter((0..w).map(|j| ndarray::Array1::<f64>::zeros(if j == 40 { 3 } else { h })));
    panic_message(|| {
        batch!(for j in 0..w {
            for i in 0..h {
                u[i * w + j] = -1.0;
                rows[j][i] = 1.0;
            }
        })
    });
    assert!(u.chunks(w).all(|row| row[..40] == [-1.0; 40]));
}

#[test]
fn an_inner_loop_may_shadow_a_name_in_a_fixed_index() {
    same!({
        let (h, w, k) = (20, 70, 2_usize);
        let (mut levels, mut z) = (vec![(rough(h * w), 0); 2], rough_rows(h, w));
        batch!(for j in 0..w {
            for i in 0..h {
                levels[k.count_ones() as usize].0[i * w + j] += 1.0;
            }
            for k in 0..h {
                z[k][j] += 2.0;
            }
        });
        (levels, z)
    });
}

#[test]
fn a_strip_fuses_an_update_before_other_statements() {
    in_lanes!({
        let (h, w) = (20, 70);
        let (a, mut u) = (floats(h * w), vec![0.0; h * w]);
        batch!(
            math = fast,
            for j in 0..w {
                let mut sum = 0.0;
                for i in 0..h {
                    sum += a[i * w + j] * a[j];
                    u[i * w + j] = sum;
                }
            }
        );
        u
    });
}

#[test]
fn a_part_of_an_element_is_neither_borrowed_nor_moved() {
    #[derive(Clone, Copy, Debug)]
    #[repr(C, packed)]
    struct Packed(u8, [f64; 3]);

    #[derive(Clone, Debug)]
    struct Named(String, f64);

    impl Drop for Named {
        fn drop(&mut self) {}
    }

    same!({
        let (x, words, n) = (floats(50), vec!["a"; 50], 50);
        let (mut packed, mut named) = (vec![Packed(1, [0.5; 3]); 40], vec![Named(String::new(), 0.5); 40]);
        batch!(for i in 0..40 {
            for j in 0..n {
                packed[i].1[0] += x[j];
            }
        });
        batch!(for i in 0..40 {
            for j in 0..n {
                named[i].0 += words[j];
            }
        });
        batch!(for i in 0..40 {
            for j in 0..n {
                named[i].1 += x[j];
            }
        });
        (packed, named)
    });
}

#[test]
fn a_large_array_in_the_body_is_not_kept_for_each_lane() {
    const LEN: usize = 16 << 10;
    fn of_rows(x: &[f64], y: &mut [f64]) {
        batch!(for i in 0..y.len() {
            let mut row = [0.0; LEN];
            for j in 0..LEN {
                row[j] = x[j] * i as f64;
            }
            y[i] = row[7];
        });
    }
    fn of_columns(x: &[f64], y: &mut [[f64; 20]]) {
        batch!(for i in 0..y.len() {
            for k in 0..20 {
                let mut row = [0.0; LEN];
                for j in 0..LEN {
                    row[j] = x[j + k] * i as f64;
                }
                y[i][k] = std::hint::black_box(row[7]);
            }
        });
    }
    let run = || {
        let (x, mut rows, mut columns) = (vec![2.0; LEN + 20], [0.0; 40], [[0.0; 20]; 2]);
        of_rows(&x, &mut rows);
        assert_eq!(rows[39], 78.0);
        // Where lanes are counted, they are on, and yet no optimiser removes those that decline.
        if lockstep_groups().is_none() {
            of_columns(&x, &mut columns);
            assert_eq!(columns[1], [2.0; 20]);
        }
    };
    std::thread::Builder::new()
        .stack_size(1 << 20)
        .spawn(move || batch::serial(run))
        .unwrap()
        .join()
        .unwrap();
}
