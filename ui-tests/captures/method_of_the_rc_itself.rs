use batch::batch;

trait Owners { fn owners(&self) -> usize; }

impl Owners for Vec<f64> { fn owners(&self) -> usize { 1 } }
impl Owners for std::rc::Rc<Vec<f64>> { fn owners(&self) -> usize { Self::strong_count(self) } }

fn method_of_the_rc_itself(y: &mut [usize], table: std::rc::Rc<Vec<f64>>) {
    batch!(for i in 0..8 { y[i] = table.owners(); });
}

fn main() {}
