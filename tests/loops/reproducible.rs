//! Float reductions have the same bits on every pool, schedule and vector width.

use std::ops::AddAssign;

use batch::__private::limit_vectors;
use batch::batch;
use test_support::{POOL_SIZES, keys, on_pool};

/// Numbers of many sizes, so that any change of grouping shows in their sum.
fn rough(len: usize) -> Vec<f32> {
    keys(len, 1 << 20).into_iter().map(|key| (key as f32 - 5e5) * 1.7f32.powi(key as i32 % 19)).collect()
}

fn generic_sum<T: Copy + Default + AddAssign + Send + Sync>(x: &[T], min_batch: usize) -> T {
    let mut sum = T::default();
    batch!(
        min_batch = min_batch,
        for i in 0..x.len() {
            sum += x[i];
        }
    );
    sum
}

/// One sum in five ways that must agree, and then other reductions.
fn reductions(x: &[f32], min_batch: usize) -> ([u32; 5], [u64; 4]) {
    let (mut sums, n) = ([0.0f32; 5], x.len());
    let [written, auto, even, stride, dynamic] = &mut sums;
    batch!(for i in 0..n {
        *written += x[i];
    });
    batch!(
        min_batch = min_batch,
        for i in 0..n {
            *auto += x[i];
        }
    );
    batch!(
        min_batch = min_batch,
        schedule = even,
        for i in 0..n {
            *even += x[i];
        }
    );
    batch!(
        min_batch = min_batch,
        schedule = stride,
        for i in 0..n {
            *stride += x[i];
        }
    );
    batch!(
        min_batch = min_batch,
        schedule = dynamic,
        threads = 2,
        for i in 0..n {
            *dynamic += x[i];
        }
    );
    let (mut dot, mut product, mut nested) = (0.1, 1.0, 0.0);
    batch!(
        min_batch = min_batch,
        for &v in x {
            dot -= f64::from(v) * 0.1 * f64::from(v);
            product *= 1.0 + f64::from(v) * 1e-12;
        }
    );
    batch!(
        min_batch = min_batch,
        collapse = 2,
        for i in 0..n / 7 {
            for j in 0..7 {
                nested += f64::from(x[7 * i + j]) / 3.0;
            }
        }
    );
    (sums.map(f32::to_bits), [dot, product, nested, generic_sum(x, min_batch).into()].map(f64::to_bits))
}

#[test]
fn bits_do_not_depend_on_threads_shares_or_vectors() {
    for len in [1, 5, 63, 64, 65, 1000, 4099, 40_001] {
        let x = rough(len);
        let expected = batch::serial(|| reductions(&x, usize::MAX));
        assert_eq!(expected.0, [expected.0[0]; 5], "{len}");
        // The limit holds for the whole process, which is harmless if this test passes.
        for bits in [128, 256, 512] {
            limit_vectors(bits);
            for (threads, min_batch) in POOL_SIZES.into_iter().zip([1, 1, 100, 3]) {
                let got = on_pool(threads, || reductions(&x, min_batch));
                assert_eq!(got, expected, "{len} items, {threads} threads, {bits} bits");
            }
        }
    }
}

#[test]
fn the_data_shows_regrouping_and_the_sum_is_accurate() {
    let x = rough(40_001);
    assert_ne!(x.iter().sum::<f32>(), x.iter().rev().sum::<f32>());
    let (exact, scale) =
        x.iter().fold((0.0, 0.0), |(sum, scale), &v| (sum + f64::from(v), scale + f64::from(v).abs()));
    let sum = f32::from_bits(reductions(&x, 1).0[0]);
    assert!((f64::from(sum) - exact).abs() < 1e-7 * scale);
}

#[test]
fn reduce_and_accumulate_repeat_on_one_pool_size() {
    let x = rough(5000);
    let run = || {
        let (mut sum, mut bins) = (0.0, [0.0; 3]);
        batch!(
            reduce(sum, 0.0, |a, b| a + b),
            for v in &x {
                sum += v;
            }
        );
        batch!(
            accumulate(bins),
            for i in 0..x.len() {
                bins[i % 3] += x[i];
            }
        );
        (sum, bins)
    };
    for threads in POOL_SIZES {
        let first: (f32, [f32; 3]) = on_pool(threads, run);
        on_pool(threads, || (0..20).for_each(|_| assert_eq!(run(), first)));
    }
}
