use batch::batch;

fn misspelt(y: &mut [f64]) {
    batch!(math = fats, for i in 0..8 { y[i] = y[i].exp(); });
}

fn main() {}
