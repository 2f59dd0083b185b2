use batch::batch;
use std::rc::Rc;

trait Measure { fn len(&self) -> usize { 1 } }

impl Measure for &Rc<Vec<f64>> {}

fn method_of_a_reference_to_the_rc(y: &mut [usize], table: &Rc<Vec<f64>>) {
    batch!(for i in 0..8 { y[i] = table.len(); });
}

fn main() {}
