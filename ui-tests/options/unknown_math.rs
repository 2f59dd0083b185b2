use batch::batch;

fn main() {
    let mut y = [1.0_f64; 4];
    batch!(math = fats, for i in 0..4 { y[i] = y[i].exp(); });
    let _ = y;
}
