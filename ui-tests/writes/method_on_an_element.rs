use batch::batch;

struct Cell(u32);

impl Cell {
    fn grow(&mut self) { self.0 += 1; }
}

fn method_on_an_element(cells: &mut [Cell]) {
    batch!(for i in 0..8 { cells[i].grow(); });
}

fn main() {}
