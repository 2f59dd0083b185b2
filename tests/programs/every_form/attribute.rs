//! The attribute form.

use ::std::assert_eq;

use crate::facade::attr::batch;

decoys!();

struct Ramp {
    cells: [usize; 3],
    step: usize,
}

impl Ramp {
    #[cfg_attr(not(any(feature = "renamed", feature = "reexported")), batch)]
    #[cfg_attr(any(feature = "renamed", feature = "reexported"), batch(crate = crate::facade))]
    fn climb(&mut self) -> usize {
        let (height, mut sum) = (|i: usize| i + 1, 0);
        #[batch]
        for i in 0..3 {
            self.cells[i] = self.step * height(i);
        }
        #[batch(min_batch = 1)]
        for i in 0..2 {
            #[batch]
            for j in i..3 {
                sum += self.cells[j];
            }
        }
        batch!(for i in 0..3 {
            sum += i;
        });
        sum
    }
}

pub(crate) fn check() {
    assert_eq!(Ramp { cells: [0; 3], step: 2 }.climb(), 25);
}
