use batch::batch;

fn imperfect_nest(a: &mut [[f64; 8]]) {
    batch!(collapse = 2, for i in 0..8 {
        let value = i as f64;
        for j in 0..8 { a[i][j] = value; }
    });
}

fn main() {}
