//! Each kind of reduction.

use ::std::cmp::Ord as _;
use ::std::convert::From as _;
use ::std::iter::Extend as _;
use ::std::{assert_eq, vec};

use crate::facade::batch;

decoys!();

fn folds() {
    let values = [3_u32, 1, 6, 1];
    let (mut sum, mut left, mut product, mut all, mut any, mut odd) = (0, 20, 1, 7, 0, 0);
    batch!(for value in values {
        sum += value;
        left -= value;
        product *= value;
        all &= value;
        any |= value;
        odd ^= value;
    });
    assert_eq!((sum, left, product, all, any, odd), (11, 9, 18, 0, 7, 5));
    let (mut total, mut spelt) = (0.5_f64, 0);
    batch!(for value in values {
        total += f64::from(value);
        spelt = value + spelt + 1;
    });
    assert_eq!((total.to_bits(), spelt), (11.5_f64.to_bits(), 15));
    assert_eq!(generic_sum(&values, 1), 12);
}

fn generic_sum<T>(values: &[T], mut sum: T) -> T
where
    T: ::std::marker::Copy + ::std::marker::Send + ::std::marker::Sync + ::std::ops::AddAssign,
{
    batch!(for value in values {
        sum += *value;
    });
    sum
}

fn extremes() {
    let values = [3_u32, 1, 6, 1];
    let (mut least, mut most, mut chosen, mut best, mut at) = (9_u32, 0, 0, 9, 9);
    let (mut is_small, mut has_six) = (true, false);
    batch!(for i in 0..4 {
        least = least.min(values[i]);
        most = ::std::cmp::max(most, values[i]);
        chosen = if values[i] > chosen { values[i] } else { chosen };
        if values[i] < best {
            best = values[i];
            at = i;
        }
        is_small = is_small && values[i] < 7;
        has_six = has_six || values[i] == 6;
    });
    assert_eq!((least, most, chosen, best, at, is_small, has_six), (1, 6, 6, 1, 1, true, true));
}

fn ordered() {
    let (mut last, mut pushed, mut extended, mut digits) = (0, vec![9], vec![], 0_u32);
    let mut temporary;
    batch!(
        reduce(digits, 0, |a, b| a | b),
        for i in 0..3_u32 {
            temporary = i + 1;
            if i < 2 {
                last = temporary;
            }
            pushed.push(i);
            extended.extend([i, i]);
            digits |= 1 << (4 * i);
        }
    );
    assert_eq!((last, pushed, extended, digits), (2, vec![9, 0, 1, 2], vec![0, 0, 1, 1, 2, 2], 0x111));
}

pub(crate) fn check() {
    folds();
    extremes();
    ordered();
}
