//! Indices that only look the same in every iteration, so that evaluating them once would be wrong.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use batch::batch;
use test_support::{assert_panics, assert_plain_or_conflict, meet, same};

/// The loop gives the plain result or a conflict. It writes to `$rows`, which are three of ten elements.
macro_rules! guarded {
    ($rows:ident, $($for_loop:tt)*) => {{
        let mut $rows = vec![vec![0; 10]; 3];
        $($for_loop)*
        assert_plain_or_conflict($rows, || {
            let mut $rows = vec![vec![0; 10]; 3];
            batch!(min_batch = 1, $($for_loop)*);
            $rows
        });
    }};
}

#[test]
fn a_variable_that_changes_in_part() {
    guarded!(
        a,
        for i in 0..10 {
            meet();
            let mut at = (0, 0);
            at.0 += i % 3;
            a[at.0][i] = 1;
        }
    );
}

#[test]
fn a_variable_that_a_method_changes() {
    guarded!(
        a,
        for i in 0..10 {
            meet();
            let mut seen = Vec::<u8>::new();
            seen.extend(0..i as u8 % 3);
            a[seen.len()][i] = 1;
        }
    );
    guarded!(
        a,
        for i in 0..10 {
            meet();
            let row = Cell::new(0usize);
            Cell::set(&row, i % 3);
            a[row.get()][i] = 1;
        }
    );
}

#[test]
fn a_name_that_means_something_else_outside_the_body() {
    const ROW: usize = 0;
    let (k, next) = (ROW, 1);
    macro_rules! each {
        ($name:ident, $body:expr) => {
            for $name in 1..3 {
                $body;
            }
        };
    }
    guarded!(
        a,
        for i in 0..10 {
            meet();
            let shift = {
                let next = 0;
                next + k
            };
            a[shift + next][i] = 1;
        }
    );
    guarded!(
        a,
        for i in 0..10 {
            meet();
            const ROW: usize = 2;
            a[ROW][i] = 1;
        }
    );
    guarded!(
        a,
        for i in 0..10 {
            meet();
            each!(k, a[k][i] = 1);
        }
    );
    guarded!(
        a,
        for i in 0..10 {
            meet();
            #[cfg(test)]
            let row = 1;
            #[cfg(not(test))]
            let row = 2;
            a[row][i] = 1;
        }
    );
}

#[test]
fn a_call_that_gives_another_value_each_time() {
    assert_panics("conflict on `a`", || {
        let (turn, mut a) = (AtomicUsize::new(0), vec![vec![0; 10]; 3]);
        batch!(
            min_batch = 1,
            for i in 0..10 {
                a[turn.fetch_add(1, Relaxed) % 3][i] = 1;
            }
        );
        a
    });
}

#[test]
fn a_call_that_does_not_is_accepted() {
    #[derive(Clone, Debug, PartialEq)]
    struct Level {
        u: Vec<usize>,
    }
    same!({
        let (mut levels, coarser) = (vec![Level { u: vec![0; 10] }; 3], |level: usize| level + 1);
        batch!(for i in 0..10 {
            levels[coarser(1)].u[i] = i;
        });
        levels
    });
}

#[test]
fn the_length_of_a_row_that_a_method_changes() {
    trait Grow {
        fn grow(&mut self);
    }
    impl Grow for Vec<usize> {
        fn grow(&mut self) {
            self.push(0);
        }
    }
    guarded!(
        a,
        for i in 0..3 {
            meet();
            a[i].grow();
            a[i][0] = a[0].len();
        }
    );
}

#[test]
fn a_fixed_index_may_be_a_constructor_that_cannot_be_compared() {
    struct Id(usize);

    #[derive(Debug)]
    struct Levels(Vec<Vec<usize>>);

    impl std::ops::Index<Id> for Levels {
        type Output = Vec<usize>;

        fn index(&self, id: Id) -> &Vec<usize> {
            &self.0[id.0]
        }
    }

    impl std::ops::IndexMut<Id> for Levels {
        fn index_mut(&mut self, id: Id) -> &mut Vec<usize> {
            &mut self.0[id.0]
        }
    }

    test_support::same!({
        let mut levels = Levels(vec![vec![0; 40]; 3]);
        batch!(for i in 0..40 {
            levels[Id(1)][i] = i;
        });
        levels
    });

    #[allow(non_snake_case)]
    fn Next(turn: &std::sync::atomic::AtomicUsize) -> Id {
        Id(turn.fetch_add(1, std::sync::atomic::Ordering::Relaxed) % 2)
    }

    test_support::assert_panics("an index that no counter enters", || {
        let (mut levels, turn) = (Levels(vec![vec![0; 40]; 3]), Default::default());
        batch!(for i in 0..40 {
            levels[Next(&turn)][i] = i;
        });
    });
}

#[test]
fn an_index_behind_a_mutable_reference_is_not_fixed() {
    fn advance(row: &mut usize) -> usize {
        *row = (*row + 1) % 2;
        *row
    }

    test_support::same!({
        let mut grid = vec![vec![0; 40]; 2];
        batch!(for i in 0..40 {
            let row = &mut 0;
            advance(row);
            grid[*row][i] = 9;
        });
        batch!(for i in 0..40 {
            let row = &mut 0;
            for _ in 0..3 {
                grid[advance(row)][i] += 1;
            }
        });
        grid
    });
}

#[test]
fn a_fixed_index_that_changes_in_a_cell_is_a_conflict() {
    let message = test_support::panic_message(|| {
        let mut grid = vec![vec![0; 40]; 2];
        batch!(for i in 0..40 {
            let row = std::cell::Cell::from(0);
            std::cell::Cell::set(&row, 1);
            grid[row.replace(0)][i] = 9;
        });
    });
    assert!(message.contains("an index that no counter enters"), "{message}");
}

#[test]
fn an_element_under_a_checked_index_is_still_a_place() {
    test_support::same!({
        let (mut grid, finest) = (vec![vec![Some(1); 40]; 2], || 1);
        batch!(for i in 0..40 {
            match grid[finest()][i] {
                Some(ref mut count) => *count += i,
                None => grid[finest()][i] = Some(0),
            }
        });
        grid
    });
}

#[test]
fn a_checked_index_need_not_be_reached() {
    #[derive(Clone, Debug)]
    struct Level(Vec<usize>);

    test_support::same!({
        let (mut levels, top) = (vec![Level(vec![0; 40]); 2], std::hint::black_box(1_usize));
        batch!(for i in 0..40 {
            let k = std::hint::black_box(top);
            if top > 5 {
                levels[k.min(2)].0[i] = 9;
            }
        });
        levels
    });
}

#[test]
fn a_fixed_index_may_come_from_a_let_that_is_used_again() {
    struct Level {
        row: usize,
        gain: usize,
    }

    test_support::same!({
        let (levels, mut grid) = ([Level { row: 1, gain: 3 }], vec![vec![1; 40]; 2]);
        batch!(for i in 0..40 {
            let top = &levels[levels.len() - 1];
            grid[top.row.min(5)][i] += top.gain * grid[top.row.min(5)][i];
        });
        grid
    });
}

#[test]
fn a_fixed_index_may_call_something_on_a_written_arrays_size() {
    test_support::same!({
        let mut levels = vec![vec![0; 40]; 4];
        batch!(for i in 0..40 {
            let k = levels.len().ilog2() as usize;
            levels[k][i] = levels[k].len();
        });
        levels
    });
}
