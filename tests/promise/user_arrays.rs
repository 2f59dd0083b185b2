//! Implementations of `batch::Array` that do not tell the truth.

use std::convert::Infallible;
use std::ops::Index;

use batch::batch;

use crate::support::assert_panics;

/// Claims to hold values of a type that has none.
struct Hollow;

impl Index<usize> for Hollow {
    type Output = Infallible;

    fn index(&self, _: usize) -> &Infallible {
        unimplemented!()
    }
}

impl batch::Array for Hollow {
    type Index = usize;
    type Element = Infallible;

    fn shape(&self) -> [usize; 1] {
        [4]
    }

    fn data(&self) -> &[Infallible] {
        &[]
    }

    fn data_mut(&mut self) -> &mut [Infallible] {
        &mut []
    }
}

#[test]
fn elements_of_no_size_are_not_conjured() {
    assert_panics("has elements outside its `data`", || {
        let mut hollow = Hollow;
        batch!(for i in 0..4 {
            std::hint::black_box(&mut hollow[i]);
        });
    });
}
