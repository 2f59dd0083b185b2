use batch::batch;

pub struct Table { cells: Vec<usize> }
impl std::ops::Index<usize> for Table { type Output = usize; fn index(&self, i: usize) -> &usize { &self.cells[i] } }
impl std::ops::IndexMut<usize> for Table { fn index_mut(&mut self, i: usize) -> &mut usize { &mut self.cells[i] } }

pub fn run(table: &mut Table) {
    batch!(for i in 0..9 { table[i] = i * i; });
}

fn main() {}
