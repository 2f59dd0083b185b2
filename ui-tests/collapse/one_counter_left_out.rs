use batch::batch;

fn one_counter_left_out(a: &[[f64; 8]], sums: &mut [f64]) {
    batch!(collapse = 2, for i in 0..8 { for j in 0..8 { sums[i] += a[i][j]; } });
}

fn main() {}
