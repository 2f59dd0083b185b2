//! Inferred arithmetic, bitwise, `min` and `max` reductions, and `reduce`.

use std::collections::{BTreeMap, BTreeSet};
use std::num::Wrapping;
use std::ops::{Add, AddAssign, Mul};

use test_support::{floats, keys, matrix, same};

#[test]
fn each_operator() {
    same!({
        let x = keys(300, 1000);
        let (mut sum, mut left, mut product, mut and, mut or, mut xor) =
            (5, 1_000_000, 3.0, usize::MAX, 0, 9);
        batch!(for i in 0..300 {
            sum += x[i];
            left -= x[i];
            product *= [0.5, -2.0][x[i] % 2];
            and &= x[i] | 0x30;
            or |= x[i];
            xor ^= x[i];
        });
        (sum, left, product, and, or, xor)
    });
}

#[test]
#[allow(clippy::assign_op_pattern)]
fn each_operator_spelt_out() {
    same!({
        let x = keys(300, 1000);
        let (mut a, mut b, mut c, mut d, mut e, mut f) = (5, 5, 1 << 20, 1.0, 0, 0u8);
        batch!(for i in 0..300 {
            a = a + x[i];
            b = x[i] + b + 1;
            c = c - x[i] + i;
            d = [0.5, 2.0][i % 2] * d;
            e = x[i] ^ e;
            f = f.wrapping_add(x[i] as u8);
        });
        (a, b, c, d, e, f)
    });
}

#[test]
fn sums_in_branches_and_inner_loops() {
    same!({
        let (a, mut balance, mut negatives) = (matrix(20, 7), 0.0, 0);
        batch!(for row in &a {
            for &v in row {
                if v < 0.0 {
                    balance -= v * v;
                    negatives += 1;
                } else {
                    balance += v;
                }
            }
        });
        batch!(for row in &a {
            row.iter().for_each(|v| balance += v);
        });
        (balance, negatives)
    });
}

#[test]
fn sums_behind_references_and_in_fields() {
    same!({
        #[derive(Debug, Default)]
        struct Totals {
            mass: f64,
            centre: (f64, f64),
        }
        fn weigh(x: &[f64], totals: &mut Totals, count: &mut usize) {
            batch!(for (i, m) in x.iter().enumerate() {
                totals.mass += m;
                totals.centre.0 += m * i as f64;
                totals.centre.1 -= m;
                *count += 1;
            });
        }
        let (mut totals, mut count) = (Totals::default(), 2);
        weigh(&floats(100), &mut totals, &mut count);
        (totals, count)
    });
}

#[test]
fn a_sum_into_one_element_of_an_outer_loop() {
    same!({
        let (a, mut sums) = (matrix(3, 40), [0.0; 3]);
        for r in 0..3 {
            batch!(
                accumulate(sums),
                for j in 0..40 {
                    sums[r] += a[r][j];
                }
            );
        }
        sums
    });
}

#[test]
fn a_sum_of_negative_zeros_stays_negative() {
    same!({
        let mut sum = -0.0;
        batch!(for _ in 0..50 {
            sum += -0.0f64;
        });
        sum
    });
}

#[test]
fn partial_sums_may_leave_the_types_range() {
    same!({
        let mut level = -120i8;
        batch!(for i in 0..40 {
            level += if i < 20 { 12 } else { -12 };
        });
        level
    });
}

#[test]
fn an_overflowing_sum_wraps() {
    let mut sum = 0u8;
    batch::batch!(
        min_batch = 1,
        for _ in 0..300 {
            sum += 1;
        }
    );
    assert_eq!(sum, 44);
}

#[test]
fn flags() {
    same!({
        let mut x = floats(100);
        let (mut all, mut any, mut sorted, mut has_zero) = (true, false, true, false);
        batch!(for i in 1..100 {
            all &= x[i] < 12.0;
            any |= x[i] > 10.0;
            sorted = sorted && x[i - 1] <= x[i];
            has_zero = x[i] == 0.0 || has_zero;
        });
        batch!(for v in &mut x {
            *v += 1.0;
            all = all && v.is_finite();
        });
        (all, any, sorted, has_zero)
    });
}

#[test]
fn extremes_as_methods_and_functions() {
    same!({
        let (x, k) = (floats(200), keys(200, 1000));
        let (mut a, mut b, mut c, mut d, mut e) = (0.0f64, f64::INFINITY, f32::MIN, usize::MAX, 0);
        batch!(for i in 0..200 {
            a = (x[i] - 1.0).abs().max(a);
            b = f64::min(b, x[i]);
            c = c.max(x[i] as f32).max(-3.0);
            d = d.min(k[i]);
            e = std::cmp::max(k[i], e);
        });
        (a, b, c, d, e)
    });
}

#[test]
fn extremes_by_an_if() {
    same!({
        let x = floats(200);
        let (mut low, mut high, mut error, mut step) = (1e20, -1e20, 0.0, 1e20);
        batch!(for i in 0..200 {
            if x[i] < low {
                low = x[i];
            }
            if high <= x[i] {
                high = x[i]
            }
            let change = (x[i] - 2.0).abs();
            error = if change > error { change } else { error };
            if x[i] != 0.0 && 1.0 / x[i] < step {
                step = 1.0 / x[i];
            }
        });
        (low, high, error, step)
    });
}

#[test]
fn an_extreme_kept_by_the_first_branch() {
    same!({
        let (k, mut top, mut rounds) = (keys(100, 1000), 0, Vec::new());
        batch!(for i in 0..100 {
            top = if top > k[i] { top } else { k[i] };
        });
        // This spelling takes a NaN, and then forgets all that came before it.
        for nan_at in [100, 0, 49, 50, 97, 99] {
            let (mut x, mut low) = (floats(101), -20.0);
            x[nan_at] = f64::NAN;
            batch!(for &v in &x[..100] {
                low = if v >= low { low } else { v };
            });
            rounds.push(low);
        }
        (top, rounds)
    });
}

#[test]
fn extremes_pass_over_nan() {
    same!({
        let mut x = floats(100);
        (0..100).step_by(7).for_each(|i| x[i] = f64::NAN);
        let (mut by_method, mut by_test, mut stuck) = (f64::NAN, f64::MIN, f64::NAN);
        batch!(for &v in &x {
            by_method = by_method.max(v);
            if v > by_test {
                by_test = v;
            }
            if v > stuck {
                stuck = v;
            }
        });
        (by_method, by_test, stuck)
    });
}

#[test]
fn extremes_of_tuples_and_strings() {
    same!({
        let (k, words) = (keys(60, 9), Vec::from_iter(keys(60, 999).iter().map(usize::to_string)));
        let (mut least, mut last, mut top) = ((usize::MAX, 0), "", None);
        batch!(for i in 0..60 {
            least = least.min((k[i], i));
            last = last.max(words[i].as_str());
            top = top.max(Some(k[i]));
        });
        (least, last.to_owned(), top)
    });
}

#[test]
fn a_generic_dot_product() {
    same!({
        fn dot<T: Copy + Send + Sync + AddAssign + Mul<Output = T>>(x: &[T], mut sum: T) -> T {
            batch!(for i in 0..x.len() {
                sum += x[i] * x[i];
            });
            sum
        }
        (dot(&floats(100), 1.0), dot(&[Wrapping(77u8); 50], Wrapping(1)))
    });
}

#[test]
fn a_generic_maximum() {
    same!({
        fn largest<T: Copy + Send + Sync + PartialOrd>(x: &[T]) -> T {
            let mut best = x[0];
            batch!(for &v in x {
                if v > best {
                    best = v;
                }
            });
            best
        }
        (largest(&floats(100)), largest(&keys(100, 999)))
    });
}

#[test]
fn a_users_number_type() {
    same!({
        #[derive(Clone, Copy, Debug)]
        struct Complex(f64, f64);
        impl Add for Complex {
            type Output = Self;
            fn add(self, other: Self) -> Self {
                Self(self.0 + other.0, self.1 + other.1)
            }
        }
        let (x, mut checksum) = (floats(100), Complex(1.0, 2.0));
        batch!(for i in 0..100 {
            checksum = checksum + Complex(x[i], i as f64);
        });
        checksum
    });
}

#[test]
fn products_that_do_not_commute_keep_their_order() {
    same!({
        #[derive(Clone, Copy, Debug)]
        struct Affine(Wrapping<usize>, Wrapping<usize>);
        impl Mul for Affine {
            type Output = Self;
            fn mul(self, inner: Self) -> Self {
                Self(self.0 * inner.0, self.0 * inner.1 + self.1)
            }
        }
        let maps =
            Vec::from_iter(keys(300, 99).into_iter().map(|k| Affine(Wrapping(2 * k + 1), Wrapping(k * k))));
        let (mut right, mut left) = (maps[7], maps[8]);
        batch!(for &map in &maps {
            right = right * map;
            left = map * left;
        });
        (right, left)
    });
}

#[test]
fn reduce_merges_collections() {
    fn add_counts(mut all: BTreeMap<usize, u32>, more: BTreeMap<usize, u32>) -> BTreeMap<usize, u32> {
        more.into_iter().for_each(|(key, count)| *all.entry(key).or_default() += count);
        all
    }
    same!({
        let (x, mut counts, mut seen) = (keys(200, 17), BTreeMap::from([(99, 1)]), BTreeSet::new());
        batch!(
            reduce(counts, BTreeMap::new(), add_counts),
            reduce(seen, BTreeSet::new(), |a, b| &a | &b),
            for &key in &x {
                *counts.entry(key).or_default() += 1;
                seen.insert(key / 2);
            }
        );
        (counts, seen)
    });
}

#[test]
fn reduce_joins_in_index_order_after_the_incoming_value() {
    same!({
        let mut path = vec![1000];
        batch!(
            reduce(path, Vec::new(), |a, b| [a, b].concat()),
            for i in 0..100 {
                path = [path, vec![i]].concat();
            }
        );
        path
    });
}

#[test]
fn reduce_with_a_function_of_the_users() {
    same!({
        fn gcd(a: usize, b: usize) -> usize {
            if b == 0 { a } else { gcd(b, a % b) }
        }
        let (x, mut divisor) = (keys(100, 50), 0);
        batch!(
            reduce(divisor, 0, gcd),
            for v in &x {
                divisor = gcd(divisor, 12 * v);
            }
        );
        divisor
    });
}

#[test]
fn the_body_may_give_a_best_value_its_type() {
    test_support::same!({
        let (x, mut best, mut at, mut kept, mut count) =
            (test_support::floats(300), None, 0, None, Default::default());
        batch!(for i in 0..300 {
            if Some(x[i]) > best {
                best = Some(x[i]);
                at = i;
            }
            kept = if kept > Some(x[i]) { kept } else { Some(x[i]) };
        });
        batch!(for i in 0..300_usize {
            if i % 71 > count {
                count = i % 71;
            }
        });
        (best, at, kept, count)
    });
}
