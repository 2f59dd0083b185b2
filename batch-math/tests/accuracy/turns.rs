//! Angles in quarter turns, from digits of π that are computed here and owe nothing to the crate's.

use std::sync::LazyLock;

use crate::wide::{Wide, exponent, scale, wide};

/// A fixed-point number, in base 2³². It starts with its integer part, and its digits may await a carry.
type Long = [i64; 48];

fn carry(mut x: Long) -> Long {
    for at in (1..x.len()).rev() {
        x[at - 1] += x[at] >> 32;
        x[at] &= 0xffff_ffff;
    }
    x
}

fn integer(value: i64) -> Long {
    std::array::from_fn(|at| if at == 0 { value } else { 0 })
}

fn add_multiple(x: Long, factor: i64, y: Long) -> Long {
    carry(std::array::from_fn(|at| x[at] + factor * y[at]))
}

fn divide(x: Long, divisor: i64) -> Long {
    let mut rest = 0;
    x.map(|digit| {
        let dividend = (rest << 32) + digit;
        rest = dividend % divisor;
        dividend / divisor
    })
}

/// atan(1 / n).
fn arccot(n: i64) -> Long {
    let (mut sum, mut power) = (integer(0), divide(integer(1), n));
    for term in 0..400 {
        sum = add_multiple(sum, 1 - term % 2 * 2, divide(power, 2 * term + 1));
        power = divide(power, n * n);
    }
    sum
}

/// The binary places of 2/π, by Machin's formula and long division.
static PLACES: LazyLock<Vec<bool>> = LazyLock::new(|| {
    let half_pi = add_multiple(add_multiple(integer(0), 8, arccot(5)), -2, arccot(239));
    let mut rest = integer(1);
    let next = |_| {
        rest = add_multiple(rest, 1, rest);
        let fits = rest >= half_pi;
        rest = add_multiple(rest, -i64::from(fits), half_pi);
        fits
    };
    (0..1400).map(next).collect()
});

/// The `count` digits of 2/π after the binary place `before`.
fn digits(before: i32, count: i32) -> u128 {
    let places = &*PLACES;
    (before..before + count).fold(0, |word, at| 2 * word + u128::from(at >= 0 && places[at as usize]))
}

/// A positive `x` in quarter turns: the nearest integer modulo 4, and the rest.
pub fn quarter_turns(x: f64) -> (u32, Wide) {
    let ulp = exponent(x) - 52;
    let ulps = scale(x, -ulp) as u128;
    // Five digits of 48 bits after the point, from the last, and then the integer part.
    let (mut product, mut fraction) = (0, [0; 5]);
    for at in (0..5).rev() {
        product = (product >> 48) + ulps * digits(ulp + 48 * at as i32, 48);
        fraction[at] = (product % (1 << 48)) as i64;
    }
    let rounds_up = fraction[0] >> 47;
    fraction[0] -= rounds_up << 48;
    let whole = (product >> 48) + ulps * digits(ulp - 2, 2) + rounds_up as u128;
    let rest =
        (0..5).fold(wide(0.0), |sum, at| sum + wide(scale(fraction[at] as f64, -48 * (at as i32 + 1))));
    (whole as u32 % 4, rest)
}

/// The multiples of 2^`ulp` with at most `bits` digits that lie nearest to whole quarter turns.
pub fn hardest_angles(ulp: i32, bits: u32) -> Vec<f64> {
    // They are the denominators of a continued fraction's convergents.
    let (mut above, mut below) = (1 << 127, digits(ulp, 127));
    let mut denominators: Vec<u128> = vec![0, 1];
    while let [.., before, last] = denominators[..]
        && below != 0
        && let Some(next) = (above / below).checked_mul(last).map(|product| product + before)
        && next >> bits == 0
    {
        denominators.push(next);
        (above, below) = (below, above % below);
    }
    denominators[1..].iter().rev().take(2).map(|&ulps| scale(ulps as f64, ulp)).collect()
}
