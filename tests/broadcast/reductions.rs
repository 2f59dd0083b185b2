use std::num::Wrapping;

use batch::{batch, broadcast};
use test_support::{INCOMING, Ranked, assert_gives, floats, keys, on_each_pool, ranks};

use crate::{each, met};

#[test]
fn a_scalar_destination_is_reduced_into() {
    on_each_pool(|| {
        let (x, k) = (floats(900), keys(900, 20));
        let (mut dot, mut left, mut bits, mut all) = (1.0, 100_000usize, 0u32, true);
        let (mut top, mut low) = (f64::MIN, 99);
        broadcast!(min_batch = 1, dot += x * x);
        broadcast!(min_batch = 1, left = left - k + 1);
        broadcast!(min_batch = 1, bits |= 1 << k);
        broadcast!(min_batch = 1, all &= x < 11.0);
        broadcast!(min_batch = 1, top = top.max(-x));
        broadcast!(min_batch = 1, low = (k + 3).min(low));
        assert_eq!(dot, 1.0 + x.iter().map(|x| x * x).sum::<f64>());
        assert_eq!(left, 100_900 - k.iter().sum::<usize>());
        assert_eq!((bits, all, top, low), ((1 << 20) - 1, false, 11.0, 3));
    });
}

#[test]
fn the_variable_may_come_last_or_in_a_function() {
    let (x, mut y) = (floats(300), floats(300));
    let (mut sum, mut product, mut top) = (1.0, 1u64, f64::MIN);
    broadcast!(min_batch = 1, sum = x * x + sum);
    broadcast!(min_batch = 1, product = (1 + u64::from(x == 11.0)) * product);
    broadcast!(min_batch = 1, top = f64::max(top, -x));
    assert_eq!(
        (sum, product, top),
        (1.0 + x.iter().map(|x| x * x).sum::<f64>(), 1 << x.iter().filter(|&&x| x == 11.0).count(), 11.0)
    );
    broadcast!(y = 2.0 + y);
    broadcast!(y = f64::min(-x, y));
    assert_eq!(y, each(300, |i| f64::min(-x[i], 2.0 + x[i])));
}

#[test]
fn generic_and_user_number_types_are_reduced() {
    fn total<T: Copy + Send + Sync + std::ops::AddAssign>(sum: &mut T, x: &[T]) {
        broadcast!(min_batch = 1, *sum += x);
    }

    let (mut small, mut real) = (Wrapping(1u8), 0.5f32);
    total(&mut small, &[Wrapping(200); 50]);
    total(&mut real, &[2.0; 50]);
    assert_eq!((small, real), (Wrapping(17), 100.5));
}

#[test]
fn a_float_sum_has_the_bits_of_the_same_loop_on_any_pool() {
    let x = each(70_001, |i| 1.0 / (1 + i) as f32);
    let mut expected = 0.0;
    batch::serial(|| {
        batch!(for i in 0..x.len() {
            expected += x[i];
        })
    });
    on_each_pool(|| {
        let mut sum = 0.0f32;
        broadcast!(min_batch = 1, sum += x);
        assert_eq!(sum.to_bits(), f32::to_bits(expected));
    });
}

#[test]
fn a_term_that_ties_with_the_incoming_value_wins_a_maximum() {
    assert_gives(Ranked(9, 5), || {
        let (x, mut top) = (ranks(), INCOMING);
        broadcast!(min_batch = 1, top = top.max(met(x)));
        top
    });
}
