use batch::batch;

fn triangle(a: &mut [[f64; 8]]) {
    batch!(collapse = 2, for i in 0..8 { for j in 0..i { a[i][j] = 0.0; } });
}

fn main() {}
