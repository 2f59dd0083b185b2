use batch::batch;

pub struct Grid(Vec<u8>);
impl Grid { fn row_mut(&mut self, y: usize) -> &mut [u8] { &mut self.0[y * 4..][..4] } }

pub fn run(grid: &mut Grid) {
    batch!(for y in 0..9 { grid.row_mut(y).fill(7); });
}

fn main() {}
