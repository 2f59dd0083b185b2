//! Types on which a wrong order shows.

use std::cmp::Ordering;

/// A rank and a label. Only the rank counts in an ordering, so the label shows who won a tie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ranked(pub i32, pub usize);

impl PartialOrd for Ranked {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Ranked {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

/// Forty values, of which only two early ones tie with [`INCOMING`] for the top.
pub fn ranks() -> Vec<Ranked> {
    (0..40).map(|at| Ranked(if at == 2 || at == 5 { 9 } else { at as i32 % 7 }, at)).collect()
}

/// What a maximum of [`ranks`] starts from.
pub const INCOMING: Ranked = Ranked(9, usize::MAX);

/// A sequence whose `+` concatenates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Word(u128, u32);

impl Word {
    /// One of sixteen letters.
    pub fn letter(letter: usize) -> Self {
        Self(letter as u128 % 16, 4)
    }
}

impl std::ops::Add for Word {
    type Output = Self;

    fn add(self, later: Self) -> Self {
        Self(self.0 << later.1 | later.0, self.1 + later.1)
    }
}
