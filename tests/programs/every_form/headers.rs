//! Each kind of header.

use ::std::iter::Iterator as _;
use ::std::{assert_eq, vec};

use crate::facade::{batch, grid, items};

decoys!();

pub(crate) fn check() {
    let (source, mut cells, mut sum) = ([1, 2, 3, 4], vec![0; 4], 0);
    batch!(for i in (0..=3).rev().step_by(2) {
        cells[i] = i;
    });
    batch!(for cell in &mut cells {
        *cell += 1;
    });
    assert_eq!(cells, [1, 2, 1, 4]);
    batch!(
        for (i, (cell, value)) in cells.iter_mut().zip(source.iter().copied()).enumerate().skip(1).take(2) {
            *cell = i + value;
        }
    );
    assert_eq!(cells, [1, 3, 5, 4]);
    batch!(for (pair, window) in cells.chunks_mut(2).zip(source.windows(2)) {
        pair.copy_from_slice(window);
    });
    assert_eq!(cells, [1, 2, 2, 3]);
    batch!(for (i, j) in grid((0..2, 0..2)) {
        cells[i * 2 + j] += j;
    });
    assert_eq!(cells, [1, 3, 2, 4]);
    batch!(for value in items(source.iter().filter(|value| **value > 2)) {
        sum += *value;
    });
    batch!(for value in cells {
        sum += value;
    });
    assert_eq!(sum, 17);
}
