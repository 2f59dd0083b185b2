use batch::batch;

fn collapsed_bound_of_a_growing_row(rows: &mut [Vec<usize>]) {
    batch!(collapse = 2, for i in 0..3 { for j in 0..rows[0].len() { rows[i * 3 + j].push(j); } });
}

fn main() {}
