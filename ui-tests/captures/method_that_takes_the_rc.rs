use batch::batch;
use std::rc::Rc;

struct Table;

trait Owners { fn owners(&self) -> usize { 1 } }

impl Owners for Table {}
impl Table { fn owners(self: &Rc<Self>) -> usize { Rc::strong_count(self) } }

fn method_that_takes_the_rc(y: &mut [usize], table: Rc<Table>) {
    batch!(for i in 0..8 { y[i] = table.owners(); });
}

fn main() {}
