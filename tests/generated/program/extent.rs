//! Arrays that just fit the indices of a nest, or just fail to, since a wrong proof shows only at the edge.

use crate::trial;

/// Indices from here on are left out of bounds.
const MOST_ROWS: usize = 700;
const MOST_COLUMNS: usize = 6000;

/// The length that each row needs. A flat array is row 0.
pub struct Extent {
    lengths: Vec<usize>,
    trial: usize,
}

impl Extent {
    /// `rehearse` notes each index that the nest will use.
    pub fn of(trial: usize, rehearse: impl FnOnce(&mut Self)) -> Self {
        let mut extent = Self { lengths: Vec::new(), trial };
        trial::quietly(|| rehearse(&mut extent));
        extent
    }

    pub fn note(&mut self, row: usize, column: usize) {
        if row < MOST_ROWS && column < MOST_COLUMNS {
            self.lengths.resize(self.lengths.len().max(row + 1), 0);
            self.lengths[row] = self.lengths[row].max(column + 1);
        }
    }

    pub fn flat(self) -> Vec<i64> {
        self.ragged().pop().unwrap_or_default()
    }

    pub fn rectangular(mut self) -> Vec<Vec<i64>> {
        // Small, since each trial builds it twice.
        let longest = self.lengths.iter().copied().max().unwrap_or(0).min(MOST_ROWS);
        self.lengths.fill(longest);
        self.ragged()
    }

    /// Three of the trials lack one element, or the last row.
    pub fn ragged(mut self) -> Vec<Vec<i64>> {
        let used: Vec<_> = (0..self.lengths.len()).filter(|&row| self.lengths[row] > 0).collect();
        match (self.trial, used.len()) {
            (_, 0) => {}
            (3, count) => self.lengths[used[count - 1]] -= 1,
            (5, _) => _ = self.lengths.pop(),
            (7, count) => self.lengths[used[count / 2]] -= 1,
            _ => {}
        }
        let row = |(row, &len): (usize, &usize)| (1009 * row as i64 + 1..).take(len).collect();
        self.lengths.iter().enumerate().map(row).collect()
    }
}
