//! Functions and methods that have a standard name and another meaning.
//!
//! Each `min`, `max` and `wrapping_add` is associative and commutative, so regrouping cannot excuse another result.

use std::collections::VecDeque;
use std::ops::{Add, AddAssign, Deref, DerefMut};
use std::slice;

/// The farther from zero.
pub fn max(a: i64, b: i64) -> i64 {
    std::cmp::max_by_key(a, b, |&value| (value.abs(), value))
}

/// The nearer to zero.
pub fn min(a: i64, b: i64) -> i64 {
    std::cmp::min_by_key(a, b, |&value| (value.abs(), value))
}

/// Its `max` and `min` are the union and the intersection, which may be neither operand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Flags(pub i64);

impl Flags {
    pub fn max(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn min(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// Its `wrapping_add` wraps at 24, and its `+` does not.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hours(pub i64);

impl Hours {
    pub fn wrapping_add(self, other: Self) -> Self {
        Self((self.0 + other.0).rem_euclid(24))
    }
}

impl Add for Hours {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Hours {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

pub trait Degrees {
    fn wrapping_add(self, other: Self) -> Self;
}

impl Degrees for f64 {
    fn wrapping_add(self, other: Self) -> Self {
        (self + other).rem_euclid(360.0)
    }
}

/// Appending that skips a repeat, under the name that each collection leaves free.
pub trait Distinct {
    fn push(&mut self, _value: i64) {}
    fn push_back(&mut self, _value: i64) {}
}

impl Distinct for VecDeque<i64> {
    fn push(&mut self, value: i64) {
        self.extend((!self.contains(&value)).then_some(value));
    }
}

impl Distinct for Vec<i64> {
    fn push_back(&mut self, value: i64) {
        self.extend((!self.contains(&value)).then_some(value));
    }
}

/// It dereferences to a `Vec`, and hides that one's methods.
#[derive(Clone, Debug, Default)]
pub struct Buffer(pub Vec<i64>);

impl Buffer {
    pub fn len(&self) -> usize {
        self.0.len() - 2
    }

    pub fn push(&mut self, value: i64) {
        self.0.insert(0, value);
    }

    pub fn iter(&self) -> slice::Iter<'_, i64> {
        self.0[1..].iter()
    }

    /// Into about this many parts.
    pub fn chunks(&self, parts: usize) -> slice::Chunks<'_, i64> {
        self.0.chunks(self.0.len().div_ceil(parts))
    }

    pub fn windows(&self, radius: usize) -> slice::Windows<'_, i64> {
        self.0.windows(2 * radius + 1)
    }
}

impl Deref for Buffer {
    type Target = Vec<i64>;

    fn deref(&self) -> &Vec<i64> {
        &self.0
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut Vec<i64> {
        &mut self.0
    }
}
