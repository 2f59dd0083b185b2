use batch::batch;

fn not_a_literal(a: &mut [[f64; 8]], depth: usize) {
    batch!(collapse = depth, for i in 0..8 { for j in 0..8 { a[i][j] = 0.0; } });
}

fn main() {}
