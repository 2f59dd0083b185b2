//! Broadcasts whose operands lie differently in memory.

use std::ops::Index;

use batch::broadcast;

use crate::support::{assert_gives, meet};
use crate::values::{INCOMING, Ranked, ranks};

/// Every second element of its data.
struct Sparse(Vec<usize>);

impl Index<usize> for Sparse {
    type Output = usize;

    fn index(&self, at: usize) -> &usize {
        &self.0[2 * at]
    }
}

impl batch::Array for Sparse {
    type Index = usize;
    type Element = usize;

    fn shape(&self) -> [usize; 1] {
        [self.0.len() / 2]
    }

    fn data(&self) -> &[usize] {
        &self.0
    }

    fn data_mut(&mut self) -> &mut [usize] {
        &mut self.0
    }
}

fn met<T>(value: T) -> T {
    meet();
    value
}

#[test]
fn a_slice_takes_an_operand_with_gaps() {
    assert_gives((0..50).map(|at| 2 * at + 1).collect(), || {
        let (x, mut y) = (Sparse((0..100).collect()), vec![1; 50]);
        broadcast!(min_batch = 1, y += met(x));
        y
    });
}

#[test]
fn a_term_that_ties_with_the_incoming_value_wins_a_maximum() {
    assert_gives(Ranked(9, 5), || {
        let (x, mut top) = (ranks(), INCOMING);
        broadcast!(min_batch = 1, top = top.max(met(x)));
        top
    });
}
