fn pick(row: &mut usize, i: usize) {
    *row = i % 2;
}

fn main() {
    let mut grid = [[0; 4]; 2];
    batch::batch!(for i in 0..4 { let row = &mut 0; pick(row, i); grid[*row][i] = 9; });
}
