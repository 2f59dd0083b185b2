//! The digits of 2/π, from which the tables for huge angles are made at compile time.

use crate::double::constants::TWO_OVER_PI;

/// The `count` digits of 2/π that end at the binary place `last`, as an integer.
pub const fn digits(last: i32, count: u32) -> u64 {
    if last < 1 {
        return 0;
    }
    let (word, used) = ((last - 1) as usize / 64, (last - 1) % 64 + 1);
    let before = if word == 0 { 0 } else { TWO_OVER_PI[word - 1] };
    let both = (before as u128) << 64 | TWO_OVER_PI[word] as u128;
    (both >> (64 - used)) as u64 & ((1 << count) - 1)
}

/// The same digits, if those before and these are each rounded to nearest. It is at most 2^(`count` - 1) in size.
pub const fn signed_digits(last: i32, count: u32) -> i64 {
    let own = digits(last, count) as i64;
    own - (own >> (count - 1) << count) + digits(last + 1, 1) as i64
}
