use batch::batch;

fn inner_break(a: &[[f64; 8]], mut sum: f64) -> f64 {
    batch!(collapse = 2, for i in 0..8 { for j in 0..8 { if a[i][j] < 0.0 { break; } sum += a[i][j]; } });
    sum
}

fn main() {}
