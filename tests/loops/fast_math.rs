//! `math = fast` changes rounding and nothing else, and its bits do not depend on the threads.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Add, AddAssign, Mul};

use batch::{batch, broadcast};
use test_support::{Meeting, POOL_SIZES, floats, keys, on_pool, same};

/// Positive numbers whose sums depend on their order.
fn rough(len: usize) -> Vec<f64> {
    keys(len, 1009).into_iter().map(|key| (key as f64 + 0.3).sqrt() / 7.0).collect()
}

/// The results are those of `exact` but for rounding, which differs, and they are the same on every pool.
#[track_caller]
fn assert_only_rounded(exact: &[f64], fast: impl Fn() -> Vec<f64> + Sync) {
    let alone = batch::serial(&fast);
    assert_eq!(alone.len(), exact.len());
    for (fast, exact) in alone.iter().zip(exact) {
        assert!((fast - exact).abs() <= 1e-12 * exact.abs().max(1.0), "{fast} is not {exact}");
    }
    assert_ne!(alone, exact, "nothing was rewritten");
    // A call of `meet` would cost the loops their lanes.
    for threads in POOL_SIZES {
        assert_eq!(on_pool(threads, &fast), alone, "on {threads} threads");
    }
}

/// Runs a block in which `batch!` is the plain loop, and then as it is written.
macro_rules! only_rounded {
    ($body:block) => {{
        let exact: Vec<f64> = {
            use test_support::plain as batch;
            $body
        };
        assert_only_rounded(&exact, || $body);
    }};
}

#[test]
fn each_standard_method_is_replaced() {
    macro_rules! methods {
        ($($name:ident($($argument:expr)?))*) => {$(
            only_rounded!({
                let (x, mut y) = (rough(300), vec![0.0; 300]);
                batch!(math = fast, min_batch = 1, for i in 0..300 {
                    y[i] = x[i].$name($($argument)?);
                });
                y
            });
        )*};
    }
    methods!(exp() exp2() exp_m1() ln() ln_1p() log2() log10() powf(1.7) cbrt() sin() cos() tan() atan2(0.3) tanh());
}

#[test]
fn receivers_of_every_kind() {
    fn generic<T: num_traits::Float + Send + Sync>(x: &[T], y: &mut [T]) {
        batch!(
            math = fast,
            for (y, x) in y.iter_mut().zip(x) {
                let half = *x / (T::one() + T::one());
                *y = x.exp() * half.sin() + (*x + half).ln();
            }
        );
    }
    let (x, narrow) = (rough(200), Vec::from_iter(rough(200).into_iter().map(|x| x as f32)));
    let exact = Vec::from_iter(x.iter().map(|x| x.exp() * (x / 2.0).sin() + (x + x / 2.0).ln()));
    assert_only_rounded(&exact, || {
        let mut y = vec![0.0; 200];
        generic(&x, &mut y);
        y
    });
    let mut y = vec![0.0; 200];
    generic(&narrow, &mut y);
    assert!(y.iter().zip(exact).all(|(&y, exact)| (f64::from(y) - exact).abs() < 1e-4));

    only_rounded!({
        let mut y = vec![0.0; 200];
        batch!(
            math = fast,
            min_batch = 1,
            for i in 0..200 {
                y[i] = f64::exp(x[i]) + x[..3].iter().map(|v| (v * x[i]).cos()).sum::<f64>();
            }
        );
        y
    });
}

#[test]
fn other_types_keep_their_own_methods_and_operators() {
    #[derive(Debug)]
    struct Term(String);

    impl Term {
        fn exp(self) -> Self {
            Self(format!("exp {}", self.0))
        }

        fn powf(&self, power: u8) -> usize {
            self.0.len() + usize::from(power)
        }
    }

    impl std::ops::Mul for Term {
        type Output = String;

        fn mul(self, other: Self) -> String {
            self.0 + "*" + &other.0
        }
    }

    same!({
        let terms = Vec::from_iter((0..9).map(|i| Term(i.to_string())));
        let (mut texts, mut counts, step) = (vec![String::new(); 9], vec![1; 9], 3);
        batch!(
            math = fast,
            for i in 0..9 {
                let own = Term(format!("x{i}"));
                texts[i] = own.exp().exp() * Term("y".into()) + "!";
                for k in 0..40 {
                    counts[i] += k * step + terms[i].powf(2) * i;
                    counts[i] -= i * step;
                }
            }
        );
        (texts, counts)
    });
}

#[test]
fn an_operand_is_evaluated_once_and_in_order() {
    same!({
        let (x, mut seen) = ([0.0_f64; 4], vec![Vec::new(); 6]);
        batch!(
            math = fast,
            for i in 0..6 {
                let (mut calls, mut y) = (Vec::new(), [0.0; 8]);
                let mut at = |at: usize| {
                    calls.push(at);
                    at
                };
                y[at(4)] += x[at(0)].exp() * (x[at(1)] * x[at(2)] + x[at(3)]);
                seen[i] = calls;
                assert_eq!(y[4], 0.0);
            }
        );
        seen
    });
}

#[test]
fn products_are_fused_with_each_sign() {
    #[cfg(target_arch = "x86_64")]
    if !is_x86_feature_detected!("avx2") {
        return;
    }
    let (a, b, one) = (1.0 + 2f64.powi(-30), 1.0 - 2f64.powi(-30), 1.0);
    let (minus_one, mut y, lost) = (-one, vec![[0.0; 6]; 40], 2f64.powi(-60));
    batch!(
        math = fast,
        for i in 0..40 {
            let (mut up, mut down) = (minus_one, one);
            up += a * b;
            down -= a * b;
            y[i] = [a * b + minus_one, minus_one + a * b, a * b - one, up, one - a * b, down];
        }
    );
    let lost = if cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) { lost } else { 0.0 };
    assert_eq!(y, vec![[-lost, -lost, -lost, -lost, lost, lost]; 40]);
}

#[test]
fn inner_sums_of_any_length_are_regrouped() {
    for w in [16, 31, 32, 33, 47, 48, 100] {
        only_rounded!({
            let (a, x, mut y, mut total) = (rough(23 * w), rough(w), vec![1.0; 46], 0.0);
            let (first, second) = y.split_at_mut(23);
            batch!(
                math = fast,
                min_batch = 1,
                for i in 0..23 {
                    let mut pair = (0.5, [0.0; 2]);
                    for j in 0..w {
                        let term = a[i * w + j].ln_1p();
                        if j % 3 != 0 {
                            pair.0 -= term;
                        }
                        pair.1[1] += term * x[j];
                        first[i] += term;
                        total += term;
                    }
                    second[i] = pair.0 - pair.1[1];
                }
            );
            y.push(total);
            y
        });
    }
    let text = batch::explain!(
        math = fast,
        for i in 0..n {
            let mut s = 0.0;
            for j in 0..n {
                s += f(j);
            }
            y[i] = s;
        }
    );
    assert!(text.ends_with("inner loops whose float sums are regrouped\n  j\n"), "{text}");
}

#[test]
fn lanes_and_single_iterations_agree() {
    only_rounded!({
        let mut all = Vec::new();
        for (h, d, w) in [(23, 11, 37), (9, 31, 8), (13, 32, 20), (18, 70, 17)] {
            let (a, b, mut c, mut y) = (rough(h * d), rough(d * w), rough(h * w), vec![0.0; h]);
            batch!(
                math = fast,
                min_batch = 1,
                for i in 0..h {
                    for k in 0..d {
                        for j in 0..w {
                            c[i * w + j] += a[i * d + k] * b[k * w + j];
                        }
                    }
                }
            );
            batch!(
                math = fast,
                min_batch = 1,
                for i in 0..h {
                    let mut sum = b[0].exp();
                    for k in 0..d {
                        sum += a[i * d + k] * b[k];
                    }
                    y[i] = sum;
                }
            );
            all.extend(c.into_iter().chain(y));
        }
        all
    });
}

#[test]
fn a_sum_that_is_read_in_its_loop_keeps_its_order() {
    same!({
        let (x, mut y, mut z) = (floats(50), vec![0.0; 9 * 50], vec![0.0; 9]);
        batch!(
            math = fast,
            for i in 0..9 {
                let (mut running, mut count) = (0.0, 0);
                for j in 0..50 {
                    running += x[j];
                    z[i] += x[j];
                    count += j;
                    y[i * 50 + j] = running + z[i];
                }
                z[i] += count as f64;
            }
        );
        (y, z)
    });
}

#[test]
fn nan_and_infinity_still_behave() {
    same!({
        let x = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0];
        let mut y = [[0.0; 5]; 5];
        batch!(
            math = fast,
            for i in 0..5 {
                let mut sum = -0.0;
                for k in 0..40 {
                    sum += x[i] * f64::from(k).abs();
                }
                y[i] = [x[i].exp(), x[i].ln(), x[i].sin(), x[i] * 0.0 + 1.0, sum];
            }
        );
        y
    });
}

#[test]
fn several_threads_share_it() {
    on_pool(3, || {
        let (x, mut y, meeting) = (rough(64), vec![0.0; 64], Meeting::of(2));
        batch!(
            math = fast,
            min_batch = 1,
            for i in 0..64 {
                meeting.arrive();
                y[i] = x[i].exp();
            }
        );
        assert!(meeting.threads() >= 2 && y.iter().all(|&y| y > 1.0));
    });
}

#[test]
fn broadcasts_ordered_loops_and_iterators_take_it() {
    let x = rough(300);
    let exact = Vec::from_iter(x.iter().map(|x| x.exp() * x + x.sin()));
    assert_only_rounded(&exact, || broadcast!(math = fast, min_batch = 1, x.exp() * x + x.sin()));
    let in_order = |min_batch: usize| {
        let mut y = Vec::new();
        batch!(
            math = fast,
            min_batch = min_batch,
            ordered(y),
            for i in 0..300 {
                let value = x[i].exp() * x[i] + x[i].sin();
                y.push(value);
            }
        );
        y
    };
    assert_only_rounded(&exact, || in_order(1));
    assert_only_rounded(&exact, || {
        let (mut y, items) = (Vec::new(), x.iter().chain(&[]));
        batch!(
            math = fast,
            for x in items {
                y.push(x.exp() * x + x.sin());
            }
        );
        y
    });
}

#[test]
fn own_operators_run_in_the_plain_order() {
    type Log = RefCell<Vec<&'static str>>;
    struct Noisy<'l>(&'l Log);
    struct Guard<'l>(&'l Log, f64);

    impl Mul for Noisy<'_> {
        type Output = Self;

        fn mul(self, _: Self) -> Self {
            noted(self.0, "*", self)
        }
    }

    impl Add for Noisy<'_> {
        type Output = Self;

        fn add(self, _: Self) -> Self {
            noted(self.0, "+", self)
        }
    }

    impl AddAssign for Noisy<'_> {
        fn add_assign(&mut self, _: Self) {
            noted(self.0, "+=", ());
        }
    }

    impl Drop for Guard<'_> {
        fn drop(&mut self) {
            noted(self.0, "drop", ());
        }
    }

    fn noted<T>(log: &Log, what: &'static str, value: T) -> T {
        log.borrow_mut().push(what);
        value
    }

    same!({
        let mut seen = vec![Vec::new(); 6];
        batch!(
            math = fast,
            for i in 0..6 {
                let log = Log::default();
                let new = |name| noted(&log, name, Noisy(&log));
                let (mut y, mut z) =
                    ([new("a") * new("b") + new("c"), new("c") + new("a") * new("b")], [0.0]);
                y[noted(&log, "index", 0)] += new("a") * new("b");
                z[noted(&log, "index", 0)] += noted(&log, "a", 2.0_f64) * noted(&log, "b", 3.0_f64);
                noted(&log, "last", Guard(&log, 0.0).1.exp() * Guard(&log, 2.0).1 + noted(&log, "c", z[0]));
                seen[i] = log.take();
            }
        );
        seen
    });
}

#[test]
fn own_methods_take_any_receiver() {
    #[derive(Clone)]
    struct Draws(u32, String);
    struct Named(String);

    impl Draws {
        fn exp(&mut self) -> u32 {
            self.0 += 1;
            self.0
        }

        fn ln(&self) -> &str {
            &self.1
        }
    }

    impl Named {
        fn sin(self) -> usize {
            self.0.len()
        }
    }

    same!({
        let (pairs, mut y) = (vec![(Draws(1, "one".into()), 0)], vec![[0; 4]; 6]);
        batch!(
            math = fast,
            for i in 0..6 {
                let (mut own, boxed) = (Box::new(pairs[0].0.clone()), Box::new(Named("four".into())));
                #[cfg(any())]
                own.exp();
                let (drawn, anew) = ((*own).exp(), pairs[0].0.clone().exp());
                y[i] = [drawn as usize, anew as usize, pairs.first().unwrap().0.ln().len(), (*boxed).sin()];
            }
        );
        y
    });
}

#[test]
fn a_mutable_reference_is_a_receiver() {
    only_rounded!({
        let mut y = rough(300);
        batch!(
            math = fast,
            min_batch = 1,
            for y in y.iter_mut() {
                *y = y.exp();
            }
        );
        y
    });
}

#[test]
fn updates_take_any_target_and_infer_their_literals() {
    #[derive(Clone, Copy)]
    struct Along(f64);

    impl Mul for Along {
        type Output = f64;

        fn mul(self, other: Self) -> f64 {
            self.0 * other.0
        }
    }

    same!({
        let mut y = vec![(0.0, 0.0, 0.0, 0); 6];
        batch!(
            math = fast,
            for i in 0..6 {
                let (mut totals, key, x) = (HashMap::<_, f64>::new(), i.to_string(), i as f64);
                *totals.entry(key).or_default() += x * x;
                let (mut v, mut narrow, mut wide) = ([1.0, x], 1.0_f32, 0_u64);
                let second = &v[1];
                v[0] += second * x;
                v[0] -= Along(x) * Along(2.0);
                narrow += 0.5 * 3.0;
                wide += (1 << 40) * (1 << i);
                y[i] = (totals.values().sum(), v[0], narrow, wide);
            }
        );
        y
    });
}

#[test]
fn an_element_whose_index_moves_is_no_sum() {
    same!({
        let (x, mut y, mut at) = (floats(40), vec![[0.0; 40]; 6], vec![0; 6]);
        let (mut z, mut w) = (y.clone(), y.clone());
        batch!(
            math = fast,
            for i in 0..6 {
                let (mut next, mut k) = ([0], 0);
                for j in 0..40 {
                    y[i][at[i]] += x[j];
                    z[i][next[0]] += x[j];
                    w[i][k] += x[j];
                    (at[i], next[0]) = (j, j);
                    k.clone_from(&j);
                }
            }
        );
        (y, z, w)
    });
}

#[test]
fn an_element_with_a_fixed_index_is_a_sum() {
    let text = batch::explain!(
        math = fast,
        for i in 0..n {
            for k in 0..m {
                let row = i * m;
                for j in 0..n {
                    y[row + k] += f(j);
                }
            }
        }
    );
    assert!(text.ends_with("inner loops whose float sums are regrouped\n  j\n"), "{text}");
}

#[test]
fn only_floats_that_are_added_are_regrouped() {
    struct Decayed(f64);

    impl AddAssign<Decayed> for f64 {
        fn add_assign(&mut self, term: Decayed) {
            *self = *self / 2.0 + term.0;
        }
    }

    same!({
        let (x, mut y, mut total) = (floats(40), vec![(0.0, 0, String::new()); 6], 0_usize);
        batch!(
            math = fast,
            for i in 0..6 {
                let (mut level, mut none, mut text) = (0.0_f64, Vec::<f64>::new(), String::new());
                for j in 0..40 {
                    let (digits, term) = (j.to_string(), i + j);
                    level += Decayed(x[j]);
                    text += &digits;
                    total += &term;
                }
                for j in 0..40 {
                    if i > 6 {
                        none[0] += x[j];
                    }
                }
                for j in 0..40 {
                    level += Decayed(x[j]);
                }
                for _j in 0..40 {
                    #[cfg(any())]
                    {
                        level += x[_j];
                    }
                }
                y[i] = (level, none.len(), text);
            }
        );
        (y, total)
    });
}

#[test]
fn lanes_agree_on_an_update_that_reads_its_array() {
    let x = rough(20 * 40);
    let columns = |from: usize, to: usize, y: &mut [f64]| {
        batch!(
            math = fast,
            for (i, j) in batch::grid((0..2, from..to)) {
                for k in 0..20 {
                    y[i * 40 + j] += y[i * 40 + j] * x[k * 40 + j];
                }
            }
        );
    };
    let (mut together, mut singly) = (rough(80), rough(80));
    batch::serial(|| columns(0, 40, &mut together));
    (0..40).for_each(|j| columns(j, j + 1, &mut singly));
    assert_eq!(together, singly);
}

#[test]
fn sin_cos_is_the_sine_and_the_cosine() {
    let (x, mut pairs, mut apart) = (rough(200), vec![(0.0, 0.0); 200], vec![(0.0, 0.0); 200]);
    batch!(
        math = fast,
        for i in 0..200 {
            pairs[i] = x[i].sin_cos();
        }
    );
    batch!(
        math = fast,
        for i in 0..200 {
            apart[i] = (x[i].sin(), x[i].cos());
        }
    );
    assert_eq!(pairs, apart);
    assert_ne!(pairs, Vec::from_iter(x.iter().map(|x| x.sin_cos())));
}

#[test]
fn a_sum_of_checked_lookups_is_not_regrouped() {
    macro_rules! regroups {
        (|$i:ident, $k:ident| $term:expr) => {
            batch::explain!(
                math = fast,
                for $i in 0..n {
                    let mut sum = 0.0;
                    for $k in 0..m {
                        sum += $term;
                    }
                    y[$i] = sum;
                }
            )
            .contains("regrouped")
        };
    }
    assert!(regroups!(|i, k| a[i * m + k] * x[k]));
    assert!(!regroups!(|i, k| a[i * m + k] * x[column[k]]));
    assert!(!regroups!(|i, k| a[i * m + k] * x[i.abs_diff(k)]));
}
