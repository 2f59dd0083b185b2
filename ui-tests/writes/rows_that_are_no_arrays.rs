use batch::batch;

fn rows_that_are_no_arrays(rows: &mut [std::collections::VecDeque<f64>]) {
    batch!(for j in 0..8 { for i in 0..4 { rows[i][j] = 0.0; } });
}

fn main() {}
