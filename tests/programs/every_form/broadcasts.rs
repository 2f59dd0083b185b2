//! Each kind of destination and operand of `broadcast!`.

use ::std::cmp::Ord as _;
use ::std::{assert_eq, vec};

use crate::facade::broadcast;

decoys!();

fn both(value: usize) -> (usize, usize) {
    (value + 1, value * 2)
}

fn lookup(table: &[usize], at: usize) -> usize {
    table[at]
}

pub(crate) fn check() {
    let (factor, source, mut first, mut second) = (2, vec![0_usize, 1, 2], vec![1_usize; 3], vec![0; 3]);
    broadcast!(first = factor * first + source);
    broadcast!(min_batch = 1, first += source);
    assert_eq!(first, [2, 4, 6]);
    broadcast!((first, second) = both(source));
    broadcast!(first[1..] = if source[..2] > 0 { second[1..] } else { 0 });
    assert_eq!(first, [1, 0, 4]);
    let (mut dot, mut most) = (0, 0_usize);
    broadcast!(dot += first * second);
    broadcast!(most = most.max(first));
    assert_eq!((dot, most), (16, 4));
    let made = broadcast!(lookup({ &first }, 2 - source));
    assert_eq!(made, [4, 0, 1]);
}
