//! Reads through pointers that must stay on their thread.

use std::cell::RefCell;
use std::rc::Rc;

use test_support::{floats, offsets, same};

struct Curve {
    gain: f64,
    knots: Vec<f64>,
}

impl Curve {
    fn at(&self, i: usize) -> f64 {
        self.gain * self.knots[i]
    }
}

#[test]
fn an_rc_is_indexed_dereferenced_and_called_on() {
    same!({
        let (table, slice, gain) = (Rc::new(floats(40)), Rc::<[f64]>::from(floats(41)), Rc::new(1.5));
        let (curve, mut y) = (Rc::new(Curve { gain: 2.0, knots: floats(40) }), floats(40));
        let borrowed = &table;
        batch!(for i in 0..40 {
            y[i] *= table[i] + table.len() as f64 + borrowed[39 - i] + *gain;
            y[i] += slice[i + 1] + (*slice)[i] + slice.iter().take(i).sum::<f64>();
            if i > 3 {
                y[i] -= curve.at(i) + curve.knots[i - 1];
            }
        });
        y
    });
}

#[test]
fn a_call_borrows_what_it_points_to() {
    fn window(x: &[f64], i: usize) -> f64 {
        x[i] - x[i + 1]
    }
    same!({
        let (shared, cell, mut y) = (Rc::new(floats(41)), RefCell::new(floats(41)), floats(40));
        let guard = cell.borrow();
        batch!(for i in 0..40 {
            y[i] = window(&shared, i) * shared[i] + window(&guard, i);
        });
        y
    });
}

#[test]
fn the_guards_of_a_ref_cell() {
    same!({
        let (first, second) = (Rc::new(RefCell::new(floats(40))), RefCell::new(vec![vec![2.0; 3]; 40]));
        let (x, rows, mut y) = (first.borrow(), second.borrow_mut(), floats(40));
        batch!(for i in 0..40 {
            for j in 0..rows[i].len() {
                y[i] += x[i] * rows[i][j] + x.first().unwrap();
            }
        });
        y
    });
}

#[test]
fn the_bounds_of_segments_behind_an_rc() {
    struct Pattern {
        start: Vec<usize>,
    }
    same!({
        let (start, pattern) = (Rc::new(offsets(30)), Rc::new(Pattern { start: offsets(30) }));
        let mut values = vec![1; start[30]];
        batch!(for row in 0..30 {
            for k in start[row]..start[row + 1] {
                values[k] += row;
            }
        });
        batch!(for row in 0..30 {
            values[pattern.start[row]..pattern.start[row + 1]].fill(row % 4);
        });
        values
    });
}

#[test]
fn a_method_that_every_type_has_is_left_alone() {
    trait Pipe: Sized {
        fn pipe<R>(self, function: impl FnOnce(Self) -> R) -> R {
            function(self)
        }
    }
    impl<T> Pipe for T {}
    same!({
        let (offset, mut y) = (3usize, [0; 40]);
        batch!(for i in 0..40 {
            y[i] = offset.pipe(|offset| offset + i);
        });
        y
    });
}

#[test]
fn a_lent_variable_may_get_its_type_from_the_call() {
    fn at(table: &[u64; 40], i: usize) -> u64 {
        table[i]
    }
    same!({
        let (table, mut y) = (Vec::from_iter(0..40).try_into().unwrap(), vec![0; 40]);
        batch!(for i in 0..40 {
            y[i] = at(&table, i);
        });
        y
    });
}
