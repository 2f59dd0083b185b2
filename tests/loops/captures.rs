//! What a body may use from around it.

use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use test_support::{floats, keys, same};

#[test]
fn a_local_closure_that_captures() {
    same!({
        let (gain, table) = (3.0, floats(8));
        let lookup = |k: usize| table[k % 8] * gain;
        let twice = |k| lookup(k) + lookup(k + 1);
        let mut y = [0.0; 40];
        batch!(for i in 0..40 {
            y[i] = twice(i) + (0..3).map(lookup).sum::<f64>();
        });
        y
    });
}

#[test]
fn functions_given_as_arguments() {
    same!({
        fn tabulate(
            y: &mut [f64],
            f: impl Fn(f64) -> f64 + Sync,
            g: &(dyn Fn(f64) -> f64 + Sync),
            h: fn(f64) -> f64,
        ) {
            batch!(for i in 0..y.len() {
                y[i] = f(g(h(i as f64)));
            });
        }
        let (shift, mut y) = (2.0, [0.0; 30]);
        tabulate(&mut y, |v| v + shift, &|v| v * shift, f64::sqrt);
        y
    });
}

#[test]
fn one_generic_function_at_two_types() {
    same!({
        fn double<T: Copy + std::ops::Add<Output = T>>(value: T) -> T {
            value + value
        }
        let mut y = [(None, None); 20];
        batch!(for i in 0..20 {
            y[i] = (i.checked_sub(3).map(double), (i as u8).checked_sub(5).map(double));
        });
        y
    });
}

#[test]
fn fields_beside_one_that_cannot_be_shared() {
    same!({
        struct Gas {
            κλ: f64,
            name: Rc<str>,
        }
        struct Flow {
            gas: Gas,
            ρe: Vec<f64>,
            p: Vec<f64>,
            work: f64,
        }
        impl Flow {
            fn update(&mut self) {
                batch!(for i in 0..self.p.len() {
                    self.p[i] = (self.gas.κλ - 1.0) * self.ρe[i];
                    self.work += self.p[i];
                });
            }
        }
        let mut flow =
            Flow { gas: Gas { κλ: 1.5, name: "air".into() }, ρe: floats(40), p: floats(40), work: 0.0 };
        flow.update();
        (flow.p, flow.work, flow.gas.name)
    });
}

#[test]
fn capital_names() {
    same!({
        #[allow(non_snake_case)]
        fn gemv(A: &[Vec<f64>], X: &[f64], Out: &mut [f64], N: usize) {
            const ALPHA: f64 = 2.0;
            static BIAS: [f64; 2] = [0.5, 1.5];
            batch!(for i in 0..N {
                for j in 0..N {
                    Out[i] += ALPHA * A[i][j] * X[j] + BIAS[j % 2];
                }
            });
        }
        let mut y = [0.0; 12];
        gemv(&test_support::matrix(12, 12), &floats(12), &mut y, 12);
        y
    });
}

#[test]
fn a_vec_stays_a_vec() {
    same!({
        let (seed, mut y) = (Vec::from([1, 2]), vec![Vec::new(); 20]);
        batch!(for i in 0..20 {
            let mut own = seed.clone();
            own.push(seed[i % 2] + seed.capacity());
            y[i] = own;
        });
        y
    });
}

#[test]
fn smart_pointers_and_maps_are_read_in_place() {
    same!({
        let (shared, names) =
            (Arc::new(floats(20)), std::collections::HashMap::from([(0, "even"), (1, "odd")]));
        let (text, mut y) = (String::from("abcdefghijklmnopqrstuvwxyz"), vec![String::new(); 20]);
        batch!(for i in 0..20 {
            y[i] = format!("{} {} {}", shared[i], names[&(i % 2)], &text[i..i + 2]);
        });
        y
    });
}

#[test]
fn options_are_matched_in_place() {
    same!({
        let (mask, scale, mut y) = (Some(keys(30, 2)), Some(2.0), floats(30));
        batch!(for i in 0..30 {
            if let Some(mask) = &mask
                && mask[i] == 0
            {
                continue;
            }
            y[i] *= match scale {
                Some(scale) if i > 4 => scale,
                _ => scale.unwrap_or(1.0) + 1.0,
            };
        });
        y
    });
}

#[test]
fn inner_names_shadow_outer_ones() {
    same!({
        let (k, total, mut y) = (100, 7, [0; 30]);
        batch!(for i in 0..30 {
            let before = k;
            let (k, mut total) = (i + k, total);
            for k in 0..k % 4 {
                total += k;
            }
            let add = |before: usize| before + k;
            y[i] = add(total) + before;
        });
        y
    });
}

#[test]
fn names_in_format_strings_and_struct_shorthand() {
    same!({
        #[derive(Clone, Debug, Default)]
        struct Label {
            width: usize,
            text: String,
        }
        let (width, unit, mut labels) = (6, "kg", vec![Label::default(); 20]);
        batch!(for i in 0..20 {
            let text = format!("{i:width$} {unit}");
            labels[i] = Label { width, text };
            assert!(labels[i].text.len() > labels[i].width, "{unit} is missing");
        });
        labels
    });
}

#[test]
fn two_names_that_differ_only_in_hygiene() {
    same!({
        macro_rules! add_scaled {
            ($y:ident, $term:expr) => {
                let k = 1000;
                batch!(for i in 0..$y.len() {
                    $y[i] += k * i + 2 * $term;
                });
            };
        }
        let (k, mut y) = (3, [0; 20]);
        add_scaled!(y, k + 1);
        y
    });
}

#[test]
fn a_macro_of_the_users_in_the_body() {
    same!({
        macro_rules! square {
            ($value:expr) => {
                $value * $value
            };
        }
        let (x, offset, mut y, mut sum) = (floats(30), 1.0, floats(30), 0.0);
        batch!(for i in 0..30 {
            y[i] = square!(x[i] + offset) - square!(y[i]);
            sum += square!(y[i]);
        });
        (y, sum)
    });
}

#[test]
fn atomics_and_locks() {
    same!({
        let (counts, log) = ([const { AtomicUsize::new(0) }; 4], Mutex::new(Vec::new()));
        batch!(for i in 0..60 {
            counts[i % 4].fetch_add(i, Ordering::Relaxed);
            log.lock().unwrap().push(i);
        });
        let mut log = log.into_inner().unwrap();
        log.sort_unstable();
        (counts, log)
    });
}

#[test]
fn a_channel() {
    same!({
        let (sender, receiver) = std::sync::mpsc::channel();
        batch!(for i in 0..40 {
            sender.send(i * i).unwrap();
        });
        std::collections::BTreeSet::from_iter(receiver.try_iter())
    });
}

#[test]
fn more_captures_than_one_tuple_holds() {
    same!({
        let [a, b, c, d, e, f, g, h, j, k, l, m, n, o, p, q, r, s, t, u] =
            std::array::from_fn(|bit| 1usize << bit);
        let mut y = [0; 20];
        batch!(for i in 0..20 {
            y[i] = (a + b + c + d + e + f + g + h + j + k) * i + l + m + n + o + p + q + r + s + t + u;
        });
        y
    });
}
