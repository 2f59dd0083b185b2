use batch::batch;

pub struct Table { names: Vec<String>, cells: Vec<usize> }
impl std::ops::Index<usize> for Table { type Output = usize; fn index(&self, i: usize) -> &usize { &self.cells[i] } }
impl std::ops::IndexMut<usize> for Table { fn index_mut(&mut self, i: usize) -> &mut usize { &mut self.cells[i] } }
impl batch::Array for Table {
    type Index = usize;
    type Element = usize;
    fn shape(&self) -> [usize; 1] { [self.cells.len()] }
    fn data(&self) -> &[usize] { &self.cells }
    fn data_mut(&mut self) -> &mut [usize] { &mut self.cells }
}

pub fn run(table: &mut Table) {
    batch!(for i in 0..9 { table[i] = table.names[i].len(); });
}

fn main() {}
