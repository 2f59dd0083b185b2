//! Uneven segments whose boundaries are out of order.

use batch::batch;

use crate::support::{assert_panics, meet, same};

/// Rows of two elements, of which row 3 is skipped and has a start that is far too high.
fn starts_with_a_stray() -> Vec<usize> {
    (0..=12).map(|row| if row == 3 { 22 } else { 2 * row }).collect()
}

#[test]
fn a_start_out_of_order_is_a_conflict_on_every_pool() {
    assert_panics("conflict on `y`", || {
        let (start, mut y) = (starts_with_a_stray(), vec![0; 24]);
        batch!(
            min_batch = 1,
            for row in 0..12 {
                meet();
                if row != 3 {
                    y[start[row]..start[row] + 2].fill(row);
                }
            }
        );
        y
    });
}

#[test]
fn so_it_is_where_the_segments_descend() {
    assert_panics("conflict on `y`", || {
        let (mut start, mut y) = ((0..12).map(|row| 2 * row).collect::<Vec<_>>(), vec![0; 24]);
        start[8] = 1;
        batch!(
            min_batch = 1,
            for row in (0..12).rev() {
                meet();
                if row != 8 {
                    y[start[row]..start[row] + 2].fill(row);
                }
            }
        );
        y
    });
}

#[test]
fn an_exit_before_the_disorder_wins() {
    for stray in [3, 4, 7, 12] {
        let found = same!({
            let (mut start, mut y) = ((0..=40).map(|row| 2 * row).collect::<Vec<usize>>(), vec![0; 80]);
            start[stray..].fill(1);
        } [schedule = even,] {
            for row in 0..40 {
                meet();
                if start[row + 1] < start[row] {
                    return Err(row);
                }
                for at in start[row]..start[row + 1] {
                    y[at] = row;
                }
            }
        } Ok(y));
        assert_eq!(found, Err(stray - 1));
    }
}

#[test]
fn empty_rows_past_the_end_are_in_order() {
    same!({
        let (start, mut y) = ([0, 2, 4, 6, 9, 9, 12], vec![0; 6]);
        let len = [2, 2, 2, 0, 0, 0, 0];
    } [] {
        for row in (0..7).rev() {
            meet();
            for at in 0..len[row] {
                y[start[row] + at] = row + 1;
            }
        }
    } y);
}

#[test]
fn a_skipped_row_that_runs_backwards_hides_no_overlap() {
    assert_panics("conflict on `y`", || {
        let (start, mut y) = (starts_with_a_stray(), vec![0; 24]);
        batch!(
            min_batch = 1,
            for row in 0..12 {
                meet();
                if row != 3 {
                    y[start[row]..start[row + 1]].fill(row);
                }
            }
        );
        y
    });
}
