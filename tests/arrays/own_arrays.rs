//! A user's `Array` inside a `Vec`, and its other fields.

use std::ops::{Index, IndexMut};

use batch::batch;
use test_support::{assert_panics, meet, same};

/// Column-major, with its elements in a field that can be copied.
#[derive(Clone, Debug)]
struct Table {
    size: (usize, usize),
    gain: usize,
    cells: [usize; 60],
}

impl Table {
    fn new(rows: usize, columns: usize) -> Self {
        Self { size: (rows, columns), gain: 3, cells: std::array::from_fn(|at| at) }
    }
}

impl Index<(usize, usize)> for Table {
    type Output = usize;

    fn index(&self, (r, c): (usize, usize)) -> &usize {
        &self.cells[c * self.size.0 + r]
    }
}

impl IndexMut<(usize, usize)> for Table {
    fn index_mut(&mut self, (r, c): (usize, usize)) -> &mut usize {
        &mut self.cells[c * self.size.0 + r]
    }
}

impl batch::Array for Table {
    type Index = (usize, usize);
    type Element = usize;

    fn shape(&self) -> [usize; 2] {
        self.size.into()
    }
    fn data(&self) -> &[usize] {
        &self.cells
    }
    fn data_mut(&mut self) -> &mut [usize] {
        &mut self.cells
    }
}

#[test]
fn its_other_fields_are_read() {
    same!({
        let table = &mut Table::new(12, 5);
        batch!(for r in 0..table.size.0 {
            for c in 0..table.size.1 {
                table[(r, c)] += table.gain.pow(2) * r;
            }
        });
        table.cells
    });
}

#[test]
fn a_field_that_holds_the_elements_is_a_conflict() {
    assert_panics("conflict on `table`: `table.cells`", || {
        let mut table = Table::new(12, 5);
        batch!(for r in 1..12 {
            table[(r, 0)] = table.cells[r - 1];
        });
    });
}

#[test]
fn tables_of_different_shapes_nest() {
    same!({
        let mut tables = vec![Table::new(12, 5), Table::new(15, 4), Table::new(20, 3)];
        batch!(for r in 0..12 {
            for k in 1..3 {
                for c in 0..3 {
                    tables[k][(r, c)] += tables[k - 1][(r, c)];
                }
            }
        });
        tables
    });
}

#[test]
fn each_nested_table_has_its_own_bounds() {
    assert_panics("the len is 12 but the index is 12", || {
        let mut tables = vec![Table::new(15, 4), Table::new(12, 5)];
        batch!(
            min_batch = 1,
            for r in 0..13 {
                meet();
                for k in 0..2 {
                    tables[k][(r, 0)] = 1;
                }
            }
        );
    });
}
